#pragma once

#include "core/results/shown_scene.hpp"
#include "core/results/track.hpp"
#include "render/view/viewpoint.hpp"

namespace vs {

struct Moment;

/// Where the 3D view looks from: an orbit or a camera, which may keep everything in sight or follow a track.
class Navigation {
public:
    Navigation() = default;
    /// As it suits a scene that has just been opened.
    explicit Navigation(const ShownScene& scene);

    [[nodiscard]] Orbit& orbit() { return orbit_; }
    [[nodiscard]] PictureZoom& picture_zoom() { return picture_zoom_; }
    /// The camera that is looked through; nothing for the orbit.
    [[nodiscard]] const std::optional<std::size_t>& through() const { return through_; }
    void look_through(std::optional<std::size_t> camera);
    /// Whether the orbit moves so that everything is in sight. It does at first.
    void keep_framed(bool keeps) { keeps_framed_ = keeps; }

    /// Follows it too. 0 selects none.
    void select_track(const Moment& now, int id);
    /// For a still. Throws an Error that lists the tracks if this one does not live at this moment.
    void centre_on_track(const Moment& now, int id);
    [[nodiscard]] int selected_track() const { return selected_track_; }
    /// The selected one, or null.
    [[nodiscard]] const TrackRecord* track(const Moment& now) const;
    [[nodiscard]] bool follows_track() const { return follows_track_; }
    void stop_following() { follows_track_ = false; }

    // Once for each picture, in this order.
    void frame(std::span<const glm::dvec3> outline, glm::ivec2 size);
    void follow(const Moment& now, const Grid& grid, glm::ivec2 size, bool may_move_picture);
    [[nodiscard]] Camera viewpoint(const Moment& now, glm::ivec2 size) const;

private:
    Orbit orbit_;
    PictureZoom picture_zoom_;
    std::optional<std::size_t> through_;
    int selected_track_ = 0;
    bool keeps_framed_ = true;
    bool follows_track_ = false, was_following_ = false;
};

}  // namespace vs
