// Pixeltovoxelprojector's metadata.json: a list of pictures, each with its camera's pose.
#include "io/pixeltovoxel/metadata.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include "core/geometry/axes.hpp"
#include "core/settings.hpp"
#include "io/calibration/reader.hpp"

namespace vs::calibration {
namespace {

double number_or(const Node& entry, std::string_view name, double otherwise) {
    return entry.find(name) != nullptr ? entry.at(name).number() : otherwise;
}

Shot shot_in(const Node& entry, const Path& folder) {
    const auto about = [&](glm::dvec3 axis, std::string_view name) {
        return glm::angleAxis(glm::radians(number_or(entry, name, 0)), axis);
    };
    const glm::dquat turn = about({0, 0, 1}, "yaw") * about({0, 1, 0}, "roll") * about({1, 0, 0}, "pitch");
    const RayCamera camera{vector_in(entry.at("camera_position")), glm::mat3_cast(turn),
                           glm::radians(number_or(entry, "fov_degrees", 60))};
    camera.check();
    std::string name = entry.at("image_file").text;
    if (name.empty() || name.find('\0') != std::string::npos) throw Error("image_file must name a picture");
    std::ranges::replace(name, '\\', '/');
    // ray_voxel puts the folder before any name, even one that starts with a slash.
    std::error_code ignored;
    const Path within = folder / Path(name).relative_path();
    return {camera, Path(name).is_absolute() && !exists(within, ignored) ? Path(name) : within};
}

/// A job says nothing of its targets, so their size and speed follow from what a pixel covers.
void guess_targets(Scene& scene, Reading& reading) {
    constexpr double width_px = 16;
    constexpr double step_px = 64;
    std::vector<Pose> poses;
    for (const SceneCamera& camera : scene.cameras) poses.push_back(camera.pose);
    const std::optional<glm::dvec3> focus = where_axes_meet(poses);
    double pixel_m = 0;
    for (const SceneCamera& camera : scene.cameras) {
        // Where the axes do not meet, the middle of that program's grid serves.
        const double distance_m = glm::distance(camera.pose.position, focus.value_or(glm::dvec3(0, 0, 500)));
        pixel_m = std::max(pixel_m, distance_m / camera.calibration.intrinsics.value_or(Intrinsics{}).focal.x);
    }
    pixel_m = std::clamp(pixel_m * reading.options.scale, 1e-6, 1e4);
    const double digit = std::pow(10.0, 1 - std::floor(std::log10(pixel_m)));
    scene.settings->targets = {width_px * std::round(pixel_m * digit) / digit,
                               step_px * std::round(pixel_m * digit) / digit};
    reading.note(
        fmt::format("The job has no times, so its frames are a second apart. Targets are taken to be up to {:g} m "
                    "wide, and to fly up to {:g} m a frame.",
                    scene.settings->targets.max_size, scene.settings->targets.max_speed));
}

/// The first frame shows no motion, and a target may be missed in one more.
void suit_patience(TargetSettings& targets, std::ptrdiff_t frames, Reading& reading) {
    if (frames - 2 >= targets.patience) return;
    const int usual = std::exchange(targets.patience, std::max(static_cast<int>(frames) - 2, 3));
    reading.note(frames <= targets.patience
                     ? "A track takes four frames or more, so this job gives only detections."
                     : fmt::format("The job has only {} frames, so {} hits confirm a track, in place of the usual {}.",
                                   frames, targets.patience, usual));
}

}  // namespace

Shots shots_in(const Node& root, const Path& folder) {
    Shots shots;
    for (int number = 1; const Node& entry : root.children) {
        with_context(fmt::format("entry {}", number++), [&] {
            shots[number_or(entry, "camera_index", 0)].emplace(number_or(entry, "frame_index", 0),
                                                               shot_in(entry, folder));
        });
    }
    return shots;
}

bool read_pixeltovoxel(const Node& root, Reading& reading) {
    const auto is_entry = [](const Node& entry) {
        return entry.key.empty() && entry.find("camera_position") != nullptr;
    };
    if (std::ranges::none_of(root.children, is_entry)) return false;
    reading.result.format = "Pixeltovoxelprojector";
    const Path folder =
        proximate(absolute(reading.options.images.empty() ? reading.file.parent_path() / "." : reading.options.images));
    const Shots cameras = shots_in(root, folder);
    std::set<double> moments;
    for (const auto& [index, shots] : cameras) {
        for (const auto& [frame, shot] : shots) {
            if (shots.count(frame) > 1) throw Error("camera {} has the frame {} more than once", index, frame);
            moments.insert(frame);
        }
    }
    for (const auto& [index, shots] : cameras) {
        const Shot& first = shots.begin()->second;
        std::vector<std::string> source;
        bool moves = false;
        for (const auto& [frame, shot] : shots) {
            std::error_code ignored;
            if (!exists(shot.picture, ignored))
                throw Error("{} is missing; --images names the folder of the pictures", shot.picture.string());
            source.push_back(shot.picture.lexically_normal().string());
            moves = moves || shot.camera != first.camera;
        }
        // It adds no half pixel, so the axis is at (W / 2, H / 2).
        const glm::dvec2 size = reading.size_of(first.picture);
        const double focal = size.x / 2 / std::tan(first.camera.fov_rad / 2);
        const Pose pose = pose_of_opengl(first.camera.world_from_camera, first.camera.position);
        SceneCamera& camera =
            reading.add(fmt::format("cam{}", index), pose, {size, Intrinsics{{focal, focal}, size / 2.0}});
        camera.source = std::move(source);
        camera.frame_rate = 1;
        const auto start = moments.find(shots.begin()->first);
        camera.time_offset_s = static_cast<double>(std::distance(moments.begin(), start));
        if (moves) reading.note(fmt::format("{} moves during the job, and keeps its first pose.", camera.name));
        if (std::distance(start, moments.find(shots.rbegin()->first)) >= std::ssize(shots))
            reading.note(
                fmt::format("{} lacks frames that others have, so its later ones come too early.", camera.name));
    }
    std::size_t pictures = 0;
    for (const auto& [index, shots] : cameras) pictures += shots.size();
    if (cameras.size() > 1 && pictures == moments.size())
        reading.note("No two cameras share a frame_index, so they never see the same moment; set each time_offset.");
    guess_targets(reading.result.scene, reading);
    suit_patience(reading.result.scene.settings->targets, std::ssize(moments), reading);
    return true;
}

}  // namespace vs::calibration
