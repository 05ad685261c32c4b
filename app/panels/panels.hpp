// Each draws into the current ImGui window.
#pragma once

#include "app/widgets.hpp"
#include "app/workspace.hpp"

namespace vs::panels {

void toolbar(Workspace& work);
void sources(Workspace& work);
void settings(Workspace& work);
void colours(Workspace& work);
void camera(Workspace& work);
void tracks(Workspace& work);
void track_details(Workspace& work, const TrackRecord& track);
void timeline(Workspace& work);
void timing(Workspace& work);
void status(Workspace& work);
/// The buttons that float over the view.
void view_controls(Workspace& work);

// These open windows of their own.
void notices(Workspace& work, ImVec2 bottom_centre, float width);
void unsaved_changes(Workspace& work);
void shortcuts(Workspace& work);

/// From dark on the left to bright on the right.
void colour_bar(ColourMap map, ImVec2 low, ImVec2 high);

// For a camera's picture that is drawn with this corner and size.
void mask_tint(Workspace& work, std::size_t camera, ImVec2 corner, ImVec2 size);
/// Paints while the last item is dragged.
void mask_brush(Workspace& work, ImVec2 corner, ImVec2 size);
void mask_tools(Workspace& work);

/// Where each track that lives at this moment has its target.
std::vector<TrackPoint> present_targets(const Snapshot& now);
void sketch_tracks(const Workspace& work, Sketch& sketch, const Site& site, std::span<const TrackPoint> targets);
/// The track whose ring or trail is nearest to `pixel`; null if none is within reach.
const TrackRecord* track_under(const Snapshot& now, const Sketch& sketch, glm::vec2 pixel, float reach_px);

/// The 3D view.
class Viewport {
public:
    void draw(Workspace& work);
    /// The corner and size of the view in the last frame, in pixels.
    [[nodiscard]] glm::ivec4 rect() const { return rect_; }

private:
    void navigate(Workspace& work, const Site& site);
    void follow(Workspace& work, const Site& site);
    void sketch_scene(Workspace& work, const Site& site, const Camera& viewpoint);
    /// Those that fit between `low` and `high`.
    void draw_labels(ImVec2 corner, ImVec2 low, ImVec2 high) const;
    void march(Workspace& work, MarchRequest request);
    void point_at_things(Workspace& work, const Site& site, glm::vec2 mouse);

    glm::ivec4 rect_{0};
    Sketch sketch_, drawn_sketch_;
    MarchRequest drawn_request_;
    std::uint64_t drawn_serial_ = 0;
    int draft_block_px_ = 1;
    double changed_s_ = 0;
    bool was_following_ = false;
};

}  // namespace vs::panels
