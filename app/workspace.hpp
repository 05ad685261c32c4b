#pragma once

#include "app/file_dialog.hpp"
#include "app/mask_editor.hpp"
#include "pipeline/player.hpp"
#include "render/renderer.hpp"
#include "render/scenery.hpp"
#include "render/viewpoint.hpp"

namespace vs {

/// What the panels share. They edit `scene` freely, and send() passes the changes on.
struct Workspace {
    struct Layers {
        bool ground = true, axes = true, box = true, cameras = true, detections = true, labels = true, motion = true;
        bool tracks = true, masks = true;
    };
    enum class Tab : std::uint8_t { settings, cameras, tracks };
    struct Notice {
        Message message;
        double until_s;
    };

    Workspace(Player& its_player, Renderer& its_renderer) : player(its_player), renderer(its_renderer) {}

    /// At the start of a frame: takes on a newly opened scene, or undoes a change that was refused.
    void receive(const Snapshot& latest);
    /// At its end.
    void send();

    void tell(Message::Kind kind, std::string text);
    /// Runs `work`, and shows an Error that it throws.
    bool attempt(const std::function<void()>& work);
    [[nodiscard]] bool is_modified() const {
        return scene.settings != saved.settings || scene.cameras != saved.cameras;
    }
    /// Runs `work` now, or after the user has said what becomes of unsaved changes.
    void leave_scene(std::function<void()> work);
    /// Empty is the demo.
    void open(const Path& file);
    void ask_to_open();
    /// Asks for a name if there is none or `rename` is set. `then` runs if the scene was saved.
    void save(bool rename, const std::function<void()>& then = {});
    void ask_for_screenshot();
    void ask_to_export();
    /// Follows it and shows its evidence, at a time when it lives. 0 selects none.
    void select_track(int id);
    /// The selected one, or null.
    [[nodiscard]] const TrackRecord* track() const;
    [[nodiscard]] std::string describe_score(float score) const;
    /// Painting needs a camera to look through, so that is the selected one if there is none.
    void toggle_painting();
    [[nodiscard]] bool is_painting() const { return masks.is_open && through; }
    void look_through(std::optional<std::size_t> camera);
    /// Notes that a camera's picture is drawn this large, in pixels along its longer side.
    void show_picture(std::size_t camera, float side_px);
    /// The scene's view settings, with numbers for the automatic ones.
    [[nodiscard]] ViewSettings view_settings() const;

    Player& player;
    Renderer& renderer;
    const Snapshot* snapshot = nullptr;
    Player::Status status;
    Scene scene, saved;
    std::string backend, drawing, handover;
    bool zero_copy = false;

    std::size_t selected = 0;
    Tab tab = Tab::settings;
    int selected_track = 0;
    bool follows_track = false;
    bool reveals_track = false;  ///< The table has yet to scroll to it.
    MaskEditor masks;
    std::optional<std::size_t> through;
    Orbit orbit;
    Loupe loupe;
    bool keep_framed = true;  ///< Until the user moves the view, it keeps everything in sight.
    Layers layers;
    bool may_draft = false;  ///< On a slow device, the view may be coarse while it changes.
    bool is_draft = false;
    bool show_help = false;

    std::vector<Notice> notices;
    FileDialog dialog;
    std::function<void()> after_leaving;  ///< Set while the question about unsaved changes is open.
    std::optional<Path> screenshot;       ///< To be written from the next frame.
    bool done = false;

private:
    void follow_histogram();

    Scene sent_;
    std::uint64_t opening_ = 0, refusals_ = 0, serial_ = 0, tracks_epoch_ = 0;
    double brightest_ = 0;
    Player::PictureSides sides_{}, wanted_sides_{};
};

}  // namespace vs
