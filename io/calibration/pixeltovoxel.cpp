// Pixeltovoxelprojector's metadata.json: a list of pictures, each with its camera's pose.
#include <algorithm>
#include <map>
#include <set>

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>

#include "core/axes.hpp"
#include "io/calibration/reader.hpp"

namespace vs::calibration {
namespace {

struct Shot {
    Pose pose;
    double fov_deg;
    Path picture;
};

Shot shot_in(const Node& entry, const Path& folder) {
    const auto number_or = [&](std::string_view name, double otherwise) {
        return entry.find(name) != nullptr ? entry.at(name).number() : otherwise;
    };
    const auto about = [&](glm::dvec3 axis, std::string_view name) {
        return glm::angleAxis(glm::radians(number_or(name, 0)), axis);
    };
    const glm::dquat turn = about({0, 0, 1}, "yaw") * about({0, 1, 0}, "roll") * about({1, 0, 0}, "pitch");
    std::string picture = entry.at("image_file").text;
    std::ranges::replace(picture, '\\', '/');
    return {pose_of_opengl(glm::mat3_cast(turn), vector_in(entry.at("camera_position"))), number_or("fov_degrees", 60),
            folder / picture};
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
    scene.settings.targets = {width_px * std::round(pixel_m * digit) / digit,
                              step_px * std::round(pixel_m * digit) / digit};
    reading.note(
        fmt::format("The job has no times, so its frames are a second apart. Targets are taken to be up to {:g} m "
                    "wide, and to fly up to {:g} m a frame.",
                    scene.settings.targets.max_size, scene.settings.targets.max_speed));
}

}  // namespace

bool read_pixeltovoxel(const Node& root, Reading& reading) {
    const auto is_entry = [](const Node& entry) {
        return entry.key.empty() && entry.find("camera_position") != nullptr;
    };
    if (std::ranges::none_of(root.children, is_entry)) return false;
    reading.result.format = "Pixeltovoxelprojector";
    const Path folder =
        proximate(absolute(reading.options.images.empty() ? reading.file.parent_path() / "." : reading.options.images));
    std::map<double, std::map<double, Shot>> cameras;
    std::set<double> moments;
    for (int number = 1; const Node& entry : root.children) {
        with_context(fmt::format("entry {}", number++), [&] {
            const double frame = entry.at("frame_index").number();
            if (!cameras[entry.at("camera_index").number()].emplace(frame, shot_in(entry, folder)).second)
                throw Error("its camera already has the frame {}", frame);
            moments.insert(frame);
        });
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
            moves = moves || shot.pose != first.pose || shot.fov_deg != first.fov_deg;
        }
        // It adds no half pixel, so the axis is at (W / 2, H / 2).
        const glm::dvec2 size = reading.size_of(first.picture);
        const double focal = size.x / 2 / std::tan(glm::radians(first.fov_deg) / 2);
        SceneCamera& camera =
            reading.add(fmt::format("cam{}", index), first.pose, {size, Intrinsics{{focal, focal}, size / 2.0}});
        camera.source = std::move(source);
        camera.frame_rate = 1;
        const auto start = moments.find(shots.begin()->first);
        camera.time_offset_s = static_cast<double>(std::distance(moments.begin(), start));
        if (moves) reading.note(fmt::format("{} moves during the job, and keeps its first pose.", camera.name));
        if (std::distance(start, moments.find(shots.rbegin()->first)) >= std::ssize(shots))
            reading.note(
                fmt::format("{} lacks frames that others have, so its later ones come too early.", camera.name));
    }
    guess_targets(reading.result.scene, reading);
    return true;
}

}  // namespace vs::calibration
