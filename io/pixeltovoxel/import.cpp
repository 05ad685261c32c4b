// A job of Pixeltovoxelprojector as a scene that plays its pictures.
#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

#include "core/geometry/axes.hpp"
#include "core/settings.hpp"
#include "io/calibration/pictures.hpp"
#include "io/pixeltovoxel/metadata.hpp"
#include "io/video/sources.hpp"

namespace vs::calibration {
namespace {

/// For each frame_index, how many frames it lies after the job's first. A frame that all cameras lack still counts.
std::map<double, std::int64_t> frames_of(const Shots& cameras) {
    std::vector<double> indices;
    for (const auto& [camera, shots] : cameras) {
        for (const auto& [index, shot] : shots) {
            if (shots.count(index) > 1) throw Error("camera {} has the frame {} more than once", camera, index);
            indices.push_back(index);
        }
    }
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    if (!(std::max(-indices[0], indices.back()) < 1e20)) throw Error("a frame_index is out of range");
    // They may also go in tens, or be the ticks of a clock.
    const auto is_whole = [](double index) { return index == std::floor(index); };
    const bool counts_ones =
        std::ranges::all_of(indices, is_whole) &&
        std::ranges::adjacent_find(indices, [](double a, double b) { return b - a == 1; }) != indices.end();
    const std::vector<double> steps = count_steps(indices);
    std::map<double, std::int64_t> frames;
    for (std::size_t at = 0; at < indices.size(); ++at) {
        const double frame = counts_ones ? indices[at] - indices[0] : steps[at];
        if (frame > 1e7) throw Error("the frame_index {} is more than 1e7 frames after the first", indices[at]);
        frames.emplace_hint(frames.end(), indices[at], static_cast<std::int64_t>(frame));
    }
    return frames;
}

/// The names with a star for the part in which they differ.
Path pattern_for(const std::vector<Path>& files) {
    const std::string first = files[0].filename().string();
    std::string_view start = first;
    std::string_view end = first;
    for (const Path& file : files) {
        const std::string name = file.filename().string();
        while (!name.starts_with(start)) start.remove_suffix(1);
        while (!name.ends_with(end)) end.remove_prefix(1);
    }
    constexpr std::string_view digits = "0123456789";
    start = start.substr(0, start.find_last_not_of(digits) + 1);
    end.remove_prefix(std::min(end.find_first_not_of(digits), end.size()));
    return files[0].parent_path() / fmt::format("{}*{}", start, end);
}

/// The frame at which their names start, if a scene finds just these files by the pattern and gives them these frames.
std::optional<double> start_by_names(const Path& pattern, const std::vector<Path>& files,
                                     const std::vector<double>& frames) {
    try {
        const Sequence found = Sequence::found(list_footage(pattern));
        if (found.files != files || found.kind == Numbering::Kind::seconds || timeline_of(found, 1).times_s != frames)
            return std::nullopt;
        return found.numbers[0] / usual_step(found.numbers);
    } catch (const Error&) {
        return std::nullopt;  // it matches nothing, as when a name has a bracket
    }
}

/// A pattern where one will do, as a job may have tens of thousands of pictures. `zero` is the number that the names in
/// the patterns so far have for the job's first frame. Names that disagree on it would pass for a late start.
void set_source(SceneCamera& camera, const std::multimap<double, Shot>& shots,
                const std::map<double, std::int64_t>& frames, std::optional<double>& zero) {
    const std::int64_t first = frames.at(shots.begin()->first);
    std::int64_t step = 0;
    for (const auto& [index, shot] : shots) step = std::gcd(step, frames.at(index) - first);
    if (step < 1 || step > 1000) step = 1;
    camera.frame_rate = 1 / static_cast<double>(step);
    camera.time_offset_s = static_cast<double>(first);

    std::vector<Path> files;
    std::vector<double> numbers;
    for (const auto& [index, shot] : shots) {
        std::error_code ignored;
        if (!exists(shot.picture, ignored))
            throw Error("{} is missing; --images names the folder of the pictures", shot.picture.string());
        files.push_back(shot.picture.lexically_normal());
        numbers.push_back(static_cast<double>(frames.at(index) - first) / static_cast<double>(step));
    }
    const Path pattern = pattern_for(files);
    if (const std::optional<double> start = files.size() > 1 ? start_by_names(pattern, files, numbers) : std::nullopt) {
        const double own_zero = *start * static_cast<double>(step) - static_cast<double>(first);
        if (std::abs(own_zero - zero.value_or(own_zero)) < 0.25) {
            zero = own_zero;
            camera.source = {pattern.string()};
            return;
        }
    }
    for (const Path& file : files) camera.source.push_back(file.string());
    if (numbers.back() >= static_cast<double>(numbers.size())) camera.frame_numbers = std::move(numbers);
}

SceneCamera& add_camera(const std::string& name, const std::multimap<double, Shot>& shots, Reading& reading) {
    const Shot& first = shots.begin()->second;
    if (std::ranges::any_of(shots, [&](const auto& shot) { return shot.second.camera != first.camera; }))
        reading.note(fmt::format("{} moves during the job, and keeps its first pose.", name));
    return reading.add(name, pose_of_opengl(first.camera.world_from_camera, first.camera.position), {});
}

/// ray_voxel reads the pixels as they are stored. It adds no half pixel, so the axis is at (W / 2, H / 2).
Calibration lens_of(const Shot& shot, Reading& reading) {
    const glm::dvec2 size = stored_size(shot.picture, reading);
    const double focal = size.x / 2 / std::tan(shot.camera.fov_rad / 2);
    return {.resolution = size, .intrinsics = Intrinsics{{focal, focal}, size / 2.0}, .exif_turn = false};
}

/// The first frame shows no motion, and a target may be missed in one more.
void suit_patience(TargetSettings& targets, std::ptrdiff_t frames, Reading& reading) {
    if (frames - 2 >= targets.patience) return;
    const int usual = std::exchange(targets.patience, std::max(static_cast<int>(frames) - 2, 3));
    reading.note(frames < 5
                     ? "A track takes five frames or more, so this job gives only detections."
                     : fmt::format("The job has only {} frames, so {} hits confirm a track, in place of the usual {}.",
                                   frames, targets.patience, usual));
}

}  // namespace

bool read_pixeltovoxel(const Node& root, Reading& reading) {
    const auto is_entry = [](const Node& entry) {
        return entry.key.empty() && (entry.has("camera_position") || entry.has("image_file"));
    };
    if (std::ranges::none_of(root.children, is_entry)) return false;
    reading.result.format = "Pixeltovoxelprojector";
    const Path folder =
        proximate(absolute(reading.options.images.empty() ? reading.file.parent_path() / "." : reading.options.images));
    const Shots cameras = shots_in(root, folder);
    if (const std::vector<std::string> faults = misnamed_keys(root); !faults.empty())
        throw Error("{}", fmt::join(faults, "; "));
    if (!std::ranges::all_of(root.children, [](const Node& entry) { return entry.has("fov_degrees"); }))
        reading.note(fmt::format("Where an entry has no fov_degrees, it is {}, as in ray_voxel.", usual_fov_deg));

    const std::map<double, std::int64_t> frames = frames_of(cameras);
    std::vector<std::string> names;
    std::vector<const std::multimap<double, Shot>*> shots_of;
    for (const auto& [index, shots] : cameras) {
        names.push_back(fmt::format("cam{}", index));
        shots_of.push_back(&shots);
    }
    std::optional<double> zero;
    for (const std::size_t index : reading.choose(names)) {
        const std::multimap<double, Shot>& shots = *shots_of[index];
        SceneCamera& camera = add_camera(names[index], shots, reading);
        set_source(camera, shots, frames, zero);
        camera.calibration = lens_of(shots.begin()->second, reading);
    }
    if (cameras.size() > 1 && root.children.size() == frames.size())
        reading.note("No two cameras share a frame_index, so they never see the same moment; set each time_offset.");
    reading.note("The job has no times, so its frames are a second apart.");
    suit_patience(reading.result.scene.settings->targets, std::ssize(frames), reading);
    return true;
}

}  // namespace vs::calibration
