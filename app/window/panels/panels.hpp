// Each draws into the current ImGui window.
#pragma once

#include "app/window/panels/handles.hpp"
#include "app/window/panels/plan_layer.hpp"
#include "app/window/widgets.hpp"
#include "app/window/workspace.hpp"

namespace vs::panels {

void toolbar(Workspace& work);
void sources(Workspace& work);
void settings(Workspace& work);
void colours(Workspace& work);
void plan(Workspace& work);
void camera(Workspace& work);
void align(Workspace& work);
void tracks(Workspace& work);
void track_details(Workspace& work, const TrackRecord& track);
void timeline(Workspace& work);
void timing(Workspace& work);
void status(Workspace& work);
/// The buttons that float over the view.
void view_controls(Workspace& work);
/// What the view offers while the scene is empty.
void welcome(Workspace& work);

// Parts of those.
void camera_combo(Workspace& work, float width);
/// Picks, adds and removes cameras. Returns whether there is one.
bool camera_chooser(Workspace& work);
/// Below the last item, and opened if that was `pressed`.
void add_camera_menu(Workspace& work, bool pressed);
/// Returns whether the user changed it.
bool place_rows(Geodetic& place);
void place_form_row(bool& by_location);
void pose_rows(Workspace& work, bool in_full);
void outline_lens_rows(Workspace& work);
void source_rows(Workspace& work);
void site_rows(Workspace& work);
void volume_rows(Workspace& work);
void export_tracks_items(Workspace& work);
void landmark_rows(Workspace& work);

// These open windows of their own.
void notices(Workspace& work, ImVec2 bottom_centre, float width);
void unsaved_changes(Workspace& work);
void question(Workspace& work);
void shortcuts(Workspace& work);
/// Lies over the timeline, and keeps all else from being used.
void video_progress(Workspace& work, ImVec2 low, ImVec2 high);

// These set the question.
/// For the selected camera, or for a new one.
void ask_for_address(Workspace& work, bool adds_camera);
void ask_for_video(Workspace& work);

/// From dark on the left to bright on the right.
void colour_bar(ColourMap map, ImVec2 low, ImVec2 high);

// For a camera's picture that is drawn with this corner and size.
void mask_tint(Workspace& work, std::size_t camera, ImVec2 corner, ImVec2 size);
/// Paints while the last item is dragged.
void mask_brush(Workspace& work, ImVec2 corner, ImVec2 size);
void mask_tools(Workspace& work);
/// Also places the chosen landmark where the last item is clicked.
void landmark_marks(Workspace& work, ImVec2 corner, ImVec2 size);

/// Where each track that lives at this moment has its target.
std::vector<TrackPoint> present_targets(const Moment& now);
void sketch_tracks(const Workspace& work, Sketch& sketch, const Site& site, std::span<const TrackPoint> targets);
/// The track whose ring or trail is nearest to `pixel`; null if none is within reach.
const TrackRecord* track_under(const Moment& now, const Sketch& sketch, glm::vec2 pixel, float reach_px);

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
    PlanLayer plan_;
    Handles handles_;
    Sketch sketch_, drawn_sketch_;
    MarchRequest drawn_request_;
    LayerRequest drawn_world_;
    std::uint64_t drawn_serial_ = 0;
    int draft_block_px_ = 1;
    double changed_s_ = 0;
    bool was_following_ = false;
};

}  // namespace vs::panels
