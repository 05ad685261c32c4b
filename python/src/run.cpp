#include "python/src/run.hpp"

#include "core/base/error.hpp"
#include "engine/health/examiner.hpp"
#include "engine/reopening.hpp"
#include "engine/seek.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/outputs.hpp"
#include "io/export/tracks.hpp"
#include "io/video/mask.hpp"
#include "io/volume/volume_file.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"
#include "scene/points.hpp"

namespace vs::python {

TrackRow row_of(const TrackPoint& point) {
    return {point.time_s, point.id,      point.position,         point.velocity, point.cameras.count(),
            point.score,  point.error_m, point.cameras.words[0], point.cameras};
}

namespace {

void append_rows(std::span<const TrackPoint> points, double from_s, std::vector<TrackRow>& rows) {
    for (const TrackPoint& point : points) {
        if (point.time_s >= from_s) rows.push_back(row_of(point));
    }
}

void add_rows(std::span<const TrackPoint> points, double from_s, TrackSummariser& summariser) {
    for (const TrackPoint& point : points) {
        if (point.time_s >= from_s) summariser.add(point);
    }
}

/// Here the records serve only render(). A run that may have no end keeps little more than their trails need.
TrackLedger::Limits record_limits(const Scene& scene) {
    const bool has_end = !is_live(scene) && !std::ranges::all_of(scene.cameras, [](const SceneCamera& camera) {
        return camera.source.empty();
    });
    return has_end ? TrackLedger::Limits{} : TrackLedger::Limits{.tracks = 500, .points = 20'000};
}

const Scene& with_known_lenses(const Scene& scene) {
    require_calibrated(scene);
    return scene;
}

struct Borrowed : Frame {
    std::shared_ptr<const void> owner;
};

Levels levels_of(Scalar type) {
    const float white = type == Scalar::u8 ? 255 : 65535;
    return {0, white, 0, white};
}

/// Whether it is a plane of luma as it is.
bool is_plane(const Array& array) {
    const int sample = bytes_of(array.type);
    return array.shape.size() == 2 && (array.type == Scalar::u8 || array.type == Scalar::u16) &&
           array.strides[1] == sample && array.strides[0] >= array.shape[1] * sample && array.strides[0] < 1 << 30;
}

/// Whether a GPU's kernels, which read whole words, stay within it.
bool has_whole_words(const Array& array) {
    return reinterpret_cast<std::uintptr_t>(array.data) % 16 == 0 && array.strides[0] % 16 == 0 &&
           array.shape[1] * bytes_of(array.type) % 16 == 0;
}

}  // namespace

Warn Warnings::sink() {
    return [this](const std::string& line) {
        constexpr std::size_t most = 256;
        const std::lock_guard lock(mutex_);
        if (lines_.size() < most) lines_.push_back(hide_passwords(line));
    };
}

std::vector<std::string> Warnings::take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(lines_, {});
}

Run::Run(std::shared_ptr<Device> device, const Scene& scene, bool keeps_history)
    : device_(std::move(device)),
      engine_(with_known_lenses(scene), device_->backend(),
              {.task = Task::watch, .warn = warnings_.sink(), .record_limits = record_limits(scene)}),
      keeps_history_(keeps_history),
      pools_(scene.cameras.size()),
      point_cameras_(scene.cameras.size()) {
    if (scene.is_only_volume()) engine_.recompute();
    findings(false);
}

Findings Run::findings(bool concludes) {
    const auto& found = concludes ? engine_.examiner().conclude() : engine_.examiner().findings();
    warner_.tell(engine_.scene(), found);
    return *found;
}

void Run::note(const Moment& moment) {
    device_->wait();
    warner_.tell(moment);
    if (!keeps_history_) return;
    std::vector<TrackRow> rows;
    append_rows(moment.rows, first_s_, rows);
    tracks_.add(rows);
    detections_.add(detections());
    add_rows(moment.rows, first_s_, summariser_);
    if (!rows.empty()) ended_.add(summariser_.take_ended(rows.back().time_s, moment.period_s));
}

bool Run::step() {
    const MomentPtr moment = engine_.step();
    if (moment) note(*moment);
    return moment != nullptr;
}

void Run::seek(double time_s, const std::function<void()>& meanwhile) {
    tracks_.clear();
    detections_.clear();
    ended_.clear();
    summariser_ = {};
    first_s_ = -INFINITY;  // in case it is interrupted
    engine_.erase_tracks();
    vs::seek(engine_, time_s, [&] {
        meanwhile();
        return false;
    });
    first_s_ = engine_.moment()->time_s;
    note(*engine_.moment());
}

/// The engine would find the same faults, but only once it has moved on.
void Run::check_size(std::size_t camera, glm::ivec2 size) {
    const Scene& scene = engine_.scene();
    const SceneCamera& described = scene.cameras[camera];
    const bool is_first = engine_.aligner().used(camera) == 0;
    if (!is_first && size == engine_.rig().cameras[camera].lens.size) return;
    Calibration calibration = described.calibration;
    if (!calibration.resolution) calibration.resolution = is_first ? size : engine_.aligner().info(camera).size;
    try {
        with_context(fmt::format("camera \"{}\"", described.name), [&] { make_lens(calibration, size); });
        if (is_first) open_mask(scene, described, size);
    } catch (const Error& error) {
        throw std::invalid_argument(error.what());
    }
}

FramePtr Run::frame_of_points(std::size_t camera, const Array& pixels) {
    const SceneCamera& described = engine_.scene().cameras[camera];
    glm::ivec2 size = engine_.rig().cameras[camera].lens.size;
    try {
        if (engine_.aligner().used(camera) == 0 || described.calibration.resolution)
            size = size_for_points(described.calibration);
    } catch (const Error& error) {
        throw std::invalid_argument(fmt::format("camera \"{}\": {}", described.name, error.what()));
    }
    check_size(camera, size);
    std::vector<Observation> points;
    for (const glm::dvec2& pixel :
         std::span(reinterpret_cast<const glm::dvec2*>(pixels.data), static_cast<std::size_t>(pixels.shape.at(0)))) {
        if (is_in_picture(pixel, size)) {
            points.push_back(plain_point(pixel));
        } else if (!std::exchange(point_cameras_[camera].has_warned, true)) {
            warnings_.sink()(fmt::format("camera \"{}\": points outside its picture of {} x {} are left out",
                                         described.name, size.x, size.y));
        }
    }
    return point_cameras_[camera].dots.frame_of(points, size);
}

FramePtr Run::frame_of(std::size_t camera, const Array& given, const FrameLevels& levels) {
    const glm::ivec2 size = given.picture_size();
    check_size(camera, size);
    const bool is_uploaded = given.gpu != device_->gpu();
    // That model reads a frame again with the next, by when the caller may have filled the array anew.
    const bool is_read_again = motion_model_in_use(*engine_.scene().settings) == MotionModel::difference;
    if (!levels && is_plane(given) &&
        (is_uploaded || (!is_read_again && (given.gpu == host || has_whole_words(given))))) {
        const auto frame = std::make_shared<Borrowed>();
        frame->planes = {size, bytes_of(given.type), given.data, static_cast<int>(given.strides[0])};
        frame->planes.levels = levels_of(given.type);
        frame->on_device = given.gpu != host;
        frame->owner = given.owner;
        return frame;
    }

    Array grey = device_->within_reach(given, &staging_);
    const bool is_colour = grey.shape.size() == 3 && grey.shape[2] >= 3;
    const std::int64_t colour_stride = is_colour ? grey.strides[2] : 0;
    grey.shape.resize(2);
    grey.strides.resize(2);
    const auto [black, white] = levels.value_or(std::array{0.0, given.type == Scalar::u16 ? 65535.0 : 255.0});
    Conversion job = reading(grey);
    job.is_colour = is_colour;
    job.colour_stride = colour_stride;
    job.to_type = given.type == Scalar::u8 && !levels ? Scalar::u8 : Scalar::u16;
    job.scale = levels_of(job.to_type).white / (white - black);
    job.shift = -black * job.scale;
    job.to_pitch = round_up(size.x * bytes_of(job.to_type), 128);

    const std::shared_ptr<Converted> frame = pools_[camera].take();
    if (const auto bytes = static_cast<std::size_t>(job.to_pitch * size.y); frame->store.bytes < bytes) {
        frame->store = device_->backend().allocate(bytes);
        device_->wait();
    }
    job.to = frame->store.as<std::uint8_t>();
    if (!device_->kernels().convert(job)) {
        throw std::invalid_argument(
            fmt::format("the frame of camera \"{}\" holds NaN or infinity", engine_.scene().cameras[camera].name));
    }
    frame->planes = {size, bytes_of(job.to_type), job.to, static_cast<int>(job.to_pitch)};
    frame->planes.levels = levels_of(job.to_type);
    frame->on_device = device_->gpu() != host;
    return frame;
}

void Run::push(double time_s, const std::vector<std::optional<Array>>& frames, const std::vector<bool>& are_points,
               const std::vector<double>& lags_s, const FrameLevels& levels) {
    if (frames.size() != pools_.size() || are_points.size() != pools_.size() || lags_s.size() != pools_.size() ||
        engine_.aligner().has_sources())
        throw std::logic_error("these frames cannot be pushed");
    device_->kernels().wait();
    std::vector<FramePtr> loaded(frames.size());
    for (std::size_t camera = 0; camera < frames.size(); ++camera) {
        if (const std::optional<Array>& given = frames[camera])
            loaded[camera] = are_points[camera] ? frame_of_points(camera, *given) : frame_of(camera, *given, levels);
    }
    note(*engine_.step(time_s, loaded, lags_s));
}

void Run::apply(const Scene& scene) {
    const Scene& before = engine_.scene();
    if (needs_reopening(engine_, scene))
        throw std::invalid_argument(
            "other sources or cameras, or pictures that are cut or stretched otherwise, need a new Pipeline");
    Scene next = scene;
    // Moving a camera would move a volume that the scene leaves open.
    if (std::ranges::count(next.volume_is_open, true) > 0) next.complete_volume(before.grid());
    for (std::size_t index = 0; index < next.cameras.size(); ++index) {
        SceneCamera& camera = next.cameras[index];
        const glm::ivec2 size = engine_.aligner().info(index).size;
        camera.mask_picture = camera.mask == before.cameras[index].mask
                                  ? before.cameras[index].mask_picture
                                  : open_mask(next, camera, size.x > 0 ? std::optional(size) : std::nullopt);
    }
    engine_.apply(std::move(next));
    device_->wait();
}

std::vector<TrackRow> Run::tracks() {
    std::vector<TrackRow> rows;
    for (const TrackState& track : engine_.moment()->tracks) {
        if (track.is_reported()) rows.push_back(row_of(track.point));
    }
    std::ranges::sort(rows, {}, &TrackRow::id);
    return rows;
}

std::vector<DetectionRow> Run::detections() {
    std::vector<DetectionRow> rows;
    for (const Detection& found : engine_.moment()->detections) {
        rows.push_back({engine_.moment()->time_s, found.position, found.cameras.count(), found.score,
                        found.cameras.words[0], found.cameras});
    }
    return rows;
}

std::vector<TrackRow> Run::all_tracks() {
    std::vector<TrackRow> rows = tracks_.all();
    append_rows(engine_.waiting_rows(), first_s_, rows);
    return rows;
}

std::vector<TrackSummary> Run::summary() {
    TrackSummariser rest = summariser_;
    add_rows(engine_.waiting_rows(), first_s_, rest);
    std::vector<TrackSummary> tracks = ended_.all();
    std::ranges::copy(rest.take_all(), std::back_inserter(tracks));
    std::ranges::sort(tracks, {}, &TrackSummary::id);
    return tracks;
}

Array Run::volume() {
    // What is shown of a stored volume is scaled, and lacks its negative values.
    if (const Scene& scene = engine_.scene(); scene.is_only_volume()) {
        const HostVolume stored = read_volume(scene.resolve(scene.volume_source));
        const Array values = allocate_on_host(Scalar::f32, {stored.size().x, stored.size().y, stored.size().z});
        for (int x = 0; x < stored.size().x; ++x) {
            auto* slice = reinterpret_cast<float*>(values.at(x).data);
            stored.get_slice(HostVolume::Across::x, x, {slice, stored.slice_voxels(HostVolume::Across::x)});
        }
        return device_->within_reach(values);
    }
    const Volume& volume = engine_.volume();
    Array dense = device_->allocate(Scalar::f32, {volume.size.x, volume.size.y, volume.size.z});
    device_->kernels().unbrick(volume, reinterpret_cast<float*>(dense.data));
    return dense;
}

std::optional<Array> Run::picture(std::size_t camera) {
    const FramePtr frame = engine_.aligner().frames()[camera];
    if (!frame || frame->planes.luma == nullptr) return std::nullopt;
    const Planes planes = frame->on_device ? frame->planes : device_->backend().upload(frame->planes, staging_);
    const Scalar type = planes.sample_bytes == 1 ? Scalar::u8 : Scalar::u16;
    Array luma = Array::packed(nullptr, const_cast<std::uint8_t*>(planes.luma), type, {planes.size.y, planes.size.x});
    luma.strides[0] = planes.luma_pitch;
    Array picture = device_->allocate(type, luma.shape);
    Conversion job = reading(luma);
    job.to = picture.data;
    job.to_type = type;
    job.to_pitch = picture.strides[0];
    job.scale = static_cast<double>(levels_of(type).white) / (planes.levels.white - planes.levels.black);
    job.shift = -planes.levels.black * job.scale;
    device_->kernels().convert(job);
    return picture;
}

void write_tracks(const Path& path, const Array& rows, const Scene* scene, const Warn& tell) {
    scene != nullptr ? check_output(*scene, path, Output::tracks) : check_output_name(path, Output::tracks);
    const std::unique_ptr<TracksWriter> writer = open_tracks(path, {.site = scene ? scene->site : std::nullopt});
    for (const TrackRow& row :
         std::span(reinterpret_cast<const TrackRow*>(rows.data), rows.packed_bytes() / sizeof(TrackRow))) {
        CameraSet cameras = row.seen_by_all;
        cameras.words[0] = row.seen_by;
        writer->add({row.time_s, row.id, row.position, row.velocity, cameras, row.score, row.error_m});
    }
    commit_output(*writer, path, Output::tracks, tell);
}

}  // namespace vs::python
