#pragma once

#include <utility>

#include "app/window/editing/mask_editor.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/wall_state.hpp"
#include "render/view/navigation.hpp"

namespace vs {

class PlayerState;
class SceneEditor;
class Selection;

/// What the user looks at: the open tab, the viewpoint, the selected track, and the tool that a drag in the view uses.
class ViewState {
public:
    ViewState(const PlayerState& latest, Selection& selection, SceneEditor& editor, Preferences& preferences)
        : latest_(latest), selection_(selection), editor_(editor), preferences_(preferences) {}

    /// Starts afresh, on the tab that suits a scene which has just been opened.
    void take_opened(bool is_store);
    /// At the start of a frame, after the selection's.
    void update();

    [[nodiscard]] Tab tab() const { return preferences_.tab; }
    void open_tab(Tab tab) { preferences_.tab = tab; }
    void show_section(Tab tab, const std::string& title);
    [[nodiscard]] bool is_planning() const;
    [[nodiscard]] Layers& layers() const { return preferences_.layers; }
    /// The list of keys opens with the next frame.
    void ask_for_help() { wants_help_ = true; }
    bool take_wish_for_help() { return std::exchange(wants_help_, false); }

    [[nodiscard]] WindowLayout& layout() const { return preferences_.layout; }
    /// Whether there is any to fill the middle with.
    [[nodiscard]] bool has_pictures() const;
    /// The layout's, if there is.
    [[nodiscard]] Middle middle() const { return has_pictures() ? layout().middle : Middle::view; }
    [[nodiscard]] WallState& wall() { return wall_; }
    /// The camera whose picture has the wall to itself.
    [[nodiscard]] std::optional<std::size_t> alone() const;
    /// Gives the wall to that camera, and selects it, or else back to all.
    void toggle_alone(std::size_t camera);
    /// In every picture.
    void show_signal(Signal signal);
    /// Looks through a camera, or no longer does. Without the 3D view, it toggles that picture instead.
    void toggle_camera(std::size_t camera);

    /// For moving the view. The functions below also keep the selection and the tools in step with it.
    [[nodiscard]] Navigation& navigation() { return navigation_; }
    [[nodiscard]] const std::optional<std::size_t>& through() const { return navigation_.through(); }
    /// Selects that camera too.
    void look_through(std::optional<std::size_t> camera);
    void frame_all();

    /// By the list's id. Follows it and shows its evidence, at a time when it lives. 0 selects none.
    void select_track(int id);
    /// The selected one, or null.
    [[nodiscard]] const TrackRecord* track() const;
    /// True once after a track has been selected, for the table to scroll to it.
    bool take_new_track() { return std::exchange(has_new_track_, false); }

    // Both tools need a camera to look through, so that is the selected one if there is none.
    void toggle_painting();
    [[nodiscard]] bool is_painting() const { return tool_ == Tool::brush; }
    [[nodiscard]] MaskEditor& brush() { return brush_; }
    void toggle_marking();
    [[nodiscard]] bool is_marking() const { return tool_ == Tool::marker && tab() == Tab::align; }
    /// Whether the cameras and the box have handles outside the plan, and whether those move a hundredth as far.
    struct Posing {
        bool is_on = false, is_fine = false;
    };
    [[nodiscard]] Posing& posing() { return posing_; }
    /// Returns whether one was in use.
    bool put_tool_away() { return std::exchange(tool_, Tool::none) != Tool::none; }

private:
    enum class Tool : std::uint8_t { none, brush, marker };

    const PlayerState& latest_;
    Selection& selection_;
    SceneEditor& editor_;
    Preferences& preferences_;
    Navigation navigation_;
    WallState wall_;
    Tool tool_ = Tool::none;  ///< None unless a camera is looked through.
    MaskEditor brush_;
    Posing posing_;
    bool has_new_track_ = false;
    bool wants_help_ = false;
};

}  // namespace vs
