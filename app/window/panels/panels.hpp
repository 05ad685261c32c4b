// Each draws into the current ImGui window.
#pragma once

#include "app/window/controls/widgets.hpp"
#include "app/window/workspace.hpp"

namespace vs {
class Renderer;
struct CameraState;
struct Moment;
struct SceneCamera;
struct Geodetic;
enum class Heights : std::uint8_t;
}  // namespace vs

namespace vs::panels {

/// What the status bar says of the machine.
struct Devices {
    std::string backend, drawing, handover;
    bool is_zero_copy = false;
};

void toolbar(Workspace& work);
void sources(Workspace& work);
void settings(Workspace& work);
void colours(const PlayerState& latest, SceneEditor& editor);
void plan(Workspace& work);
void camera(Workspace& work);
void align(Workspace& work);
void tracks(Workspace& work);
void timeline(Workspace& work);
/// What it needs, with its lanes if they are open.
float timeline_height(Workspace& work);
void timing(const PlayerState& latest, const Renderer& renderer);
void status(const PlayerState& latest, const Devices& devices);
// The cameras' pictures, the buttons above them and the line below.
void wall(Workspace& work);
void wall_bar(Workspace& work);
void wall_readout(Workspace& work);
/// The buttons that float over the view.
void view_controls(Workspace& work);
/// What the view offers while the scene is empty.
void welcome(Workspace& work);
/// What it offers while the cameras are not placed. Otherwise nothing.
void placing_offer(Workspace& work);

// Parts of those.
void camera_combo(SceneEditor& editor, ViewState& view, float width);
/// Picks, adds and removes cameras. Returns whether there is one.
bool camera_chooser(Workspace& work);
/// Below the last item, and opened if that was `pressed`.
void add_camera_menu(Workspace& work, bool pressed);
/// Returns whether the user changed it.
bool place_rows(Geodetic& place, Heights heights);
/// A time of the footage that is typed. Returns whether the user changed it.
bool time_row(const char* label, std::string_view help, const PlayerState& latest, double& time_s);
void place_form_row(bool& by_location);
void pose_rows(SceneEditor& editor, bool in_full);
/// A button that asks for a compass's reading, and turns the camera by it, and one that forgets the pose.
void compass_row(SceneEditor& editor, Forms& forms);
void outline_lens_rows(const PlayerState& latest, SceneEditor& editor, const ViewState& view);
void source_rows(Workspace& work);
void site_rows(SceneEditor& editor, Forms& forms);
void motion_rows(Workspace& work);
/// A camera's change, with its threshold as a handle.
void change_histogram(Workspace& work, std::size_t index, ImVec2 size);
void volume_rows(Workspace& work);
void export_tracks_items(Workspace& work);
void landmark_rows(Workspace& work);
/// The button that finds or corrects the cameras, or else its progress.
void refine_button(SceneEditor& editor, AlignmentState& alignment, float width);
/// What the rig lacks of scale and north, and the ways to give them.
void anchor_rows(Workspace& work);
/// What has happened to the cameras while the scene played.
void rig_change_rows(Workspace& work);
void doubt_rows(SceneCamera& camera);

// These open windows of their own.
void shortcuts(Workspace& work);
/// Lies over the timeline, and keeps all else from being used.
void video_progress(Exports& exports, ImVec2 low, ImVec2 high);

// These open a form.
/// For the selected camera, or for a new one.
void ask_for_address(Workspace& work, bool adds_camera);
void ask_for_video(Workspace& work);

/// Whether a camera has no picture to show.
bool is_absent(const CameraState& state);

// For a camera's picture that is drawn with this corner and size.
/// Says why there is none.
void draw_absence(const Moment& now, std::size_t index, ImVec2 corner, ImVec2 size);
/// Along its top, if it is live.
void draw_live_figures(const CameraState& state, ImVec2 corner, ImVec2 size);
/// The line below it, which starts at `corner`: its name with `more`, and how it is doing.
void draw_caption(Workspace& work, std::size_t index, ImVec2 corner, float width, std::string_view more = {});
void mask_tint(CameraPictures& pictures, SceneEditor& editor, ViewState& view, std::size_t camera, ImVec2 corner,
               ImVec2 size);
/// Paints while the last item is dragged.
void mask_brush(Workspace& work, ImVec2 corner, ImVec2 size);
void mask_tools(SceneEditor& editor, ViewState& view, Preferences& preferences);
/// Also places the chosen landmark where the last item is clicked.
void landmark_marks(Workspace& work, ImVec2 corner, ImVec2 size);

}  // namespace vs::panels
