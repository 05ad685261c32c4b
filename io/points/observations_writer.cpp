#include "io/points/observations_writer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <glm/common.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/settings.hpp"
#include "io/export/file_name.hpp"
#include "io/export/png.hpp"
#include "io/export/save_scene.hpp"
#include "io/export/tracks.hpp"
#include "io/points/columns.hpp"

namespace vs {
namespace {

constexpr const char* scene_name = "scene.toml";

/// One for each camera. They differ also where the case of letters does not count.
std::vector<std::string> stems_of(const Scene& scene) {
    std::vector<std::string> stems;
    for (const SceneCamera& camera : scene.cameras) {
        std::string stem = as_file_name(camera.name);
        while (stem.empty() || std::ranges::count(stems, lower_case(stem), lower_case) > 0) stem += '_';
        stems.push_back(std::move(stem));
    }
    return stems;
}

std::string mask_name(const std::string& stem) {
    return stem + "-mask.png";
}

/// Whether its mask has to be copied to that file.
bool needs_copy(const Scene& scene, const SceneCamera& camera, const Path& file) {
    std::error_code ignored;
    return !camera.mask.empty() && !equivalent(scene.resolve(camera.mask), file, ignored);
}

/// The same lens, as measured on pictures of `size`.
Calibration for_size(Calibration calibration, glm::ivec2 size) {
    if (calibration.resolution.value_or(size) != size) {
        if (calibration.intrinsics) calibration.intrinsics = intrinsics_for(calibration, size);
        calibration.skew *= static_cast<double>(size.x) / calibration.resolution.value_or(size).x;
    }
    calibration.resolution = size;
    return calibration;
}

/// As it would be in a picture of the size `to`.
Observation rescaled(Observation spot, glm::ivec2 from, glm::ivec2 to) {
    if (from == to) return spot;
    const glm::vec2 scale = glm::vec2(to) / glm::vec2(from);
    const float area = scale.x * scale.y;
    spot.pixel = (spot.pixel + 0.5F) * scale - 0.5F;
    spot.radius_px *= scale.x;
    spot.covariance *= area;
    spot.shape *= area;
    spot.contrast *= area;
    spot.shade *= area;
    return spot;
}

}  // namespace

std::vector<std::pair<Path, Output>> ObservationsWriter::files_for(const Scene& scene, const Path& folder) {
    if (folder.empty() || folder == "-") throw Error("observations need the name of a folder");
    const auto refusal = [](const std::string& place, const char* why) {
        return Error("{}: cannot write observations, as {}", place, why);
    };
    if (scene.cameras.empty()) throw refusal(scene.title(), "it has no camera");
    if (scene.settings->projection.mode == ProjectionMode::faint)
        throw refusal(scene.title(), "faint mode has none: its targets are too weak to be spots in one picture");
    std::vector<std::pair<Path, Output>> files{{folder / scene_name, Output::scene}};
    const std::vector<std::string> stems = stems_of(scene);
    for (std::size_t index = 0; index < stems.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (has_depth(camera))
            throw refusal(scene.place(camera), "a depth camera has none: it finds its targets in 3D");
        if (!camera.poses.empty())
            throw refusal(scene.place(camera), "they would lack the poses of a camera that moves");
        files.emplace_back(folder / (stems[index] + ".csv"), Output::observations);
        if (const Path mask = folder / mask_name(stems[index]); needs_copy(scene, camera, mask))
            files.emplace_back(mask, Output::other);
    }
    return files;
}

ObservationsWriter::Folder::Folder(const Path& path) {
    std::error_code error;
    if (create_directories(path, error)) made = path;
    if (error) throw Error("cannot write in {}: {}", path.string(), describe_errno(error.value()));
}

ObservationsWriter::Folder::~Folder() {
    std::error_code ignored;
    if (!made.empty()) remove(made, ignored);
}

ObservationsWriter::ObservationsWriter(const Scene& scene, const Path& folder, Options options)
    : options_(std::move(options)), folder_(folder), replay_(moved_scene(scene, folder / scene_name)) {
    replay_.text.clear();  // its comments may hold passwords
    const std::vector<std::string> stems = stems_of(scene);
    const std::string head = fmt::format("{}{}\n", observations_columns, options_.has_utc ? ",utc" : "");
    for (std::size_t index = 0; index < stems.size(); ++index) {
        SceneCamera& camera = replay_.cameras[index];
        camera.source = {stems[index] + ".csv"};
        camera.frame_rate.reset();
        camera.timestamps.clear();
        camera.frame_numbers.clear();
        camera.certificate.clear();
        if (!needs_copy(scene, scene.cameras[index], folder / mask_name(stems[index]))) camera.mask_picture.reset();
        if (!camera.mask.empty()) camera.mask = mask_name(stems[index]);
        // It stays so only for a camera that never has a frame.
        camera.calibration.resolution = nominal_size(camera.calibration);
        sheets_.push_back({open_text_output(folder / camera.source[0], {head}, options_.is_live)});
    }
    { const OutputFile trial(replay_.file); }  // fails now, not after the work
}

void ObservationsWriter::make_room() {
    for (const SceneCamera& camera : replay_.cameras) set_aside(replay_.resolve(camera.source[0]), options_.tell);
    set_aside(replay_.file, options_.tell);
    write_masks();
}

void ObservationsWriter::begin(std::size_t camera, const Moment& moment) {
    SceneCamera& written = replay_.cameras[camera];
    const SourceInfo& source = moment.states[camera].source;
    sheets_[camera].size = moment.rig.cameras[camera].lens.size;
    written.calibration = for_size(moment.scene->cameras[camera].calibration, sheets_[camera].size);
    written.time_offset_s = moment.rig.clocks[camera].offset_s;
    written.clock_rate = 1;  // the times that are written run as the scene's do
    // With their rates, the same camera leads. A live camera's is only known from its times.
    if (!source.is_live) written.frame_rate = std::clamp(source.frame_rate, 1e-3, 1e6);
    is_scene_written_ = false;
}

void ObservationsWriter::add(const Moment& moment) {
    for (std::size_t camera = 0; camera < sheets_.size(); ++camera) {
        const CameraState& state = moment.states[camera];
        const double time_s = moment.time_s + state.lag_s;
        // A slow camera's frame serves several moments.
        if (!state.present || time_s <= sheets_[camera].last_s + same_moment_s) continue;
        if (std::isinf(std::exchange(sheets_[camera].last_s, time_s))) begin(camera, moment);
        add_frame(camera, moment, time_s);
    }
}

void ObservationsWriter::add_frame(std::size_t camera, const Moment& moment, double time_s) {
    const Sheet& sheet = sheets_[camera];
    const std::string time = fmt::format("{:.9f}", time_s - replay_.cameras[camera].time_offset_s);
    std::string utc = options_.has_utc ? "," : "";
    if (options_.has_utc && moment.utc_zero_s) utc += iso_8601(*moment.utc_zero_s + time_s);
    std::string rows;
    for (const Observation& seen : moment.observations) {
        if (seen.camera != camera) continue;
        // These are the fewest digits that read back as the very same numbers.
        Observation spot = rescaled(seen, moment.rig.cameras[camera].lens.size, sheet.size);
        fmt::format_to(std::back_inserter(rows), "{},{},{}", time, spot.pixel.x, spot.pixel.y);
        for (const float* measure : measures_of(spot)) fmt::format_to(std::back_inserter(rows), ",{}", *measure);
        fmt::format_to(std::back_inserter(rows), ",{:d},1{}\n", spot.is_part, utc);
    }
    // An empty frame says that nothing was there, which a camera that is blind cannot say.
    if (rows.empty() && moment.states[camera].blindness == Blindness::none)
        rows = fmt::format("{}{}1{}\n", time, std::string(std::ranges::count(observations_columns, ','), ','), utc);
    sheet.output->add(rows);
}

void ObservationsWriter::write_masks() const {
    for (const SceneCamera& camera : replay_.cameras) {
        if (!camera.mask_picture) continue;
        const Path path = replay_.resolve(camera.mask);
        OutputFile file(path);
        write_png(file, *camera.mask_picture);
        commit_output(file, path, Output::other, options_.tell);
    }
}

void ObservationsWriter::flush() {
    // The scene first, as it says what a camera's first rows mean.
    if (!std::exchange(is_scene_written_, true)) save_scene(replay_, replay_.file);
    for (const Sheet& sheet : sheets_) sheet.output->flush({});
}

void ObservationsWriter::commit() {
    if (options_.is_live) {
        flush();
        for (const Sheet& sheet : sheets_) sheet.output->commit();
        return;
    }
    write_masks();
    for (std::size_t camera = 0; camera < sheets_.size(); ++camera) {
        commit_output(*sheets_[camera].output, replay_.resolve(replay_.cameras[camera].source[0]), Output::observations,
                      options_.tell);
    }
    replace_scene(replay_, replay_.file, options_.tell);
}

}  // namespace vs
