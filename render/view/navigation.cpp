#include "render/view/navigation.hpp"

#include <algorithm>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/results/moment.hpp"
#include "render/view/trails.hpp"

namespace vs {

Navigation::Navigation(const ShownScene& scene) {
    std::vector<Camera> level = scene.drawn_cameras();
    for (Camera& camera : level) camera.pose.camera_from_world *= glm::transpose(scene.level_from_world);
    orbit_ = Orbit::suited_to(level);
    orbit_.level_from_world = scene.level_from_world;
    if (scene.is_plan()) orbit_.tilt_deg = -36;  // high enough to read a level slice
}

void Navigation::look_through(std::optional<std::size_t> camera) {
    through_ = camera;
    picture_zoom_ = {};
}

void Navigation::select_track(const Moment& now, int id) {
    selected_track_ = id;
    follows_track_ = track(now) != nullptr;
    if (follows_track_) keeps_framed_ = false;
}

void Navigation::centre_on_track(const Moment& now, int id) {
    orbit_.distance_m = 1e10;  // nothing has been framed yet, and following only ever comes nearer
    std::string ids;
    for (const TrackPoint& target : present_targets(now)) {
        if (target.id == id) return select_track(now, id);
        ids += fmt::format("{}{}", ids.empty() ? "" : ", ", target.id);
    }
    throw Error("there is no track {} at {:.3f} s; the tracks then are: {}", id, now.time_s,
                ids.empty() ? "none" : ids);
}

const TrackRecord* Navigation::track(const Moment& now) const {
    const auto found = std::ranges::find(now.records, selected_track_, &TrackRecord::id);
    return found == now.records.end() ? nullptr : &*found;
}

void Navigation::frame(std::span<const glm::dvec3> outline, glm::ivec2 size) {
    if (keeps_framed_ && !through_) orbit_.frame(outline, size);
}

void Navigation::follow(const Moment& now, const Grid& grid, glm::ivec2 size, bool may_move_picture) {
    follows_track_ = follows_track_ && !keeps_framed_;
    // Nearer at first, and then as near as the user likes.
    if (!std::exchange(was_following_, follows_track_) && follows_track_)
        orbit_.distance_m = std::min(orbit_.distance_m, 1.6 * glm::length(grid.extent()));
    const TrackRecord* followed = follows_track_ ? track(now) : nullptr;
    const std::optional<TrackPoint> point = followed != nullptr ? followed->at(now.time_s) : std::nullopt;
    if (!point) return;
    orbit_.target = point->position;
    if (!through_ || !may_move_picture) return;
    const Camera& camera = now.rig.cameras[*through_];
    if (const std::optional<glm::vec2> pixel = camera.project(point->position)) {
        picture_zoom_.middle = (*pixel + 0.5F) / glm::vec2(camera.lens.size);
        picture_zoom_.pan({0, 0}, camera.lens.size, size);  // keeps the picture in the view
    }
}

Camera Navigation::viewpoint(const Moment& now, glm::ivec2 size) const {
    return through_ ? picture_zoom_.camera(now.rig.cameras[*through_], size) : orbit_.camera(size);
}

}  // namespace vs
