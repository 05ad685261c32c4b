#pragma once

#include "app/window/corrector.hpp"
#include "app/window/diagnostician.hpp"
#include "app/window/file_dialog.hpp"
#include "app/window/history.hpp"
#include "app/window/mask_editor.hpp"
#include "app/window/planner.hpp"
#include "app/window/preferences.hpp"
#include "app/window/video_export.hpp"
#include "core/settings.hpp"
#include "engine/player.hpp"
#include "render/renderer.hpp"
#include "render/view/scenery.hpp"
#include "render/view/viewpoint.hpp"

namespace vs {

/// A new scene, without cameras.
Scene blank_scene();

/// What the panels share. They edit `scene` freely, and send() passes the changes on. Only replace() adds or removes
/// cameras, so that `scene` always has as many as `moment`, which may be none.
struct Workspace {
    using Layers = vs::Layers;
    using Tab = vs::Tab;
    /// A form in the middle of the window.
    struct Question {
        std::string title;
        std::function<bool()> draw;  ///< Returns whether it has been answered.
        float width = 480;
    };
    struct Notice {
        Message message;
        double until_s;
    };

    Workspace(Player& its_player, Renderer& its_renderer) : player(its_player), renderer(its_renderer) {}

    /// At the start of a frame: takes on a newly opened scene, or undoes a change that was refused.
    void receive(const Showing& newest);
    /// At its end.
    void send();

    void tell(Message::Kind kind, std::string text);
    /// Runs `work`, and shows an Error that it throws.
    bool attempt(const std::function<void()>& work);

    /// With a replacement that is still on its way.
    [[nodiscard]] Document document() const { return awaited_.value_or(Document{scene, landmarks}); }
    /// With another number of cameras, it shows once the player has taken it on.
    void replace(Document next, std::size_t selection);
    /// Until then, edits to `scene` are lost.
    [[nodiscard]] bool is_waiting() const { return awaited_.has_value(); }
    void undo();
    void redo();
    [[nodiscard]] bool is_modified() const { return !describe_change(saved_, document()).empty(); }
    [[nodiscard]] bool is_demo() const { return scene.file.empty() && !scene.text.empty(); }
    [[nodiscard]] bool has_sources() const;
    /// Shows the outcome, and takes it on unless the cameras have been edited meanwhile.
    void correct(Correction outcome);

    /// Where file dialogs start.
    [[nodiscard]] Path folder() const;
    /// For the names of exports.
    [[nodiscard]] std::string stem() const;
    /// Runs `work` now, or after the user has said what becomes of unsaved changes.
    void leave_scene(std::function<void()> work);
    void start_new(Scene first = blank_scene());
    /// Empty is the demo. Offers to leave out the sources that are not there.
    void open(const Path& file);
    void ask_to_open();
    /// Asks for a name if there is none or `rename` is set. Asks too before it replaces what another program has
    /// written since. `then` runs if the scene was saved.
    void save(bool rename, const std::function<void()>& then = {});
    /// They replace those of the cameras that the file names. Throws an Error.
    void load_landmarks(const Path& file);
    void ask_for_screenshot();
    void ask_to_export(const std::string& extension);
    void finish_video();

    void show_section(Tab its_tab, const std::string& title);
    /// Renews `cameras`.
    void place_cameras();
    [[nodiscard]] bool is_planning() const { return tab == Tab::plan && !scene.cameras.empty(); }
    void update_plan();
    [[nodiscard]] bool is_marking() const { return marking && through && tab == Tab::align; }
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
    Showing showing;
    const Moment* moment = nullptr;  ///< That of `showing`.
    Player::Status status;
    Scene scene;
    std::vector<Landmark> landmarks;
    std::vector<Camera> cameras;  ///< The moment's, at the poses in `scene`, which they follow without delay.
    History history;
    Preferences preferences;
    std::string backend, drawing, handover;
    bool zero_copy = false;

    std::size_t selected = 0;
    Tab& tab = preferences.tab;
    int selected_track = 0;
    bool follows_track = false;
    bool reveals_track = false;  ///< The table has yet to scroll to it.
    MaskEditor masks;
    std::optional<std::size_t> through;
    Orbit orbit;
    Loupe loupe;
    bool keep_framed = true;  ///< Until the user moves the view, it keeps everything in sight.
    Layers& layers = preferences.layers;
    bool may_draft = false;  ///< On a slow device, the view may be coarse while it changes.
    bool is_draft = false;
    bool show_help = false;

    Planner planner;
    std::vector<Problem> problems;
    Corrector corrector;
    std::optional<Correction> correction;  ///< The last one.
    bool reveals_correction = false;       ///< The panel has yet to scroll to it.
    bool marking = false;
    bool solves_landmark_focal = false;

    std::vector<Notice> notices;
    std::optional<Question> question;
    std::unique_ptr<VideoExport> video;
    FileDialog dialog;
    std::function<void()> after_leaving;  ///< Set while the question about unsaved changes is open.
    std::optional<Path> screenshot;       ///< To be written from the next frame.
    bool done = false;

private:
    void take_opened(const Moment& latest);
    void take_refusal(const Moment& latest);
    void match_cameras(const Moment& latest);
    void follow_histogram();
    void open_checked(const Path& file);
    void write_scene(const Path& file, const std::function<void()>& then);
    // Those in the file beside the scene's.
    void open_own_landmarks();
    void save_own_landmarks(const Document& saving);

    Document saved_;
    std::optional<Document> awaited_;
    std::optional<std::size_t> awaited_selection_;
    Path landmarks_file_;
    Diagnostician diagnostician_;
    bool had_sources_ = false;
    Scene sent_;
    std::uint64_t opening_ = 0, refusals_ = 0, serial_ = 0, tracks_epoch_ = 0;
    double brightest_ = 0;
    PictureSides sides_{}, wanted_sides_{};
};

}  // namespace vs
