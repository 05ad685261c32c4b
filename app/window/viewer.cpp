#include "app/window/viewer.hpp"

#include <imgui_internal.h>
#include <algorithm>

#include "app/window/alignment/alignment_state.hpp"
#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/input_throttle.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/controls/widgets.hpp"
#include "app/window/editing/drop.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/layout.hpp"
#include "app/window/reviewing/analyser.hpp"
#include "app/window/reviewing/density_images.hpp"
#include "app/window/reviewing/overview.hpp"
#include "app/window/reviewing/projector.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "calibrate/plan/planner.hpp"
#include "core/base/error.hpp"
#include "render/still.hpp"

namespace vs {
namespace {

theme::Context make_window_context() {
    theme::Context context = theme::make_context();
    ImGui::GetIO().ConfigDragClickToInputText = true;
    context->ConfigNavWindowingKeyNext = context->ConfigNavWindowingKeyPrev = 0;  // there is one window to switch to
    return context;
}

Picture cropped(const Picture& picture, glm::ivec4 rect) {
    Picture part{{std::min(rect.z, picture.size.x - rect.x), std::min(rect.w, picture.size.y - rect.y)}};
    for (int y = 0; y < part.size.y; ++y) {
        const std::uint32_t* row = row_of(picture.pixels.data(), picture.size.x, rect.y + y) + rect.x;
        part.pixels.insert(part.pixels.end(), row, row + part.size.x);
    }
    return part;
}

}  // namespace

// Torn down from the last: the player's thread, then the frame in flight, then the images that both use.
struct Viewer::Parts {
    Parts(const Gpu& gpu, Backend& backend, std::function<void()> wake)
        : handover(gpu, backend), density_images(gpu), renderer(gpu), player(backend, handover, std::move(wake)) {
        files.mind({[this] { return describe_ongoing(); }, [this] { analyser.stop_and_wait(); }});
    }

    [[nodiscard]] std::string describe_ongoing();

    /// At the start of a frame: tells each part what the player has done.
    void receive(const Showing& newest);

    theme::Context context = make_window_context();
    Handover handover;
    DensityImages density_images;
    Renderer renderer;
    Player player;

    Preferences preferences;
    Notices notices;
    Forms forms;
    FileDialog dialog;
    PlayerState latest;
    CameraPictures pictures{renderer};
    SceneEditor editor;
    SceneFiles files{editor, player, preferences, dialog, forms, notices};
    TrackList list{latest, notices};
    Selection selection{player, latest, list};
    ViewState view{latest, selection, editor, preferences};
    Reviewer reviewer{list, selection, view, editor, notices};
    Analyser analyser{player, list, editor, notices};
    Overview overview{latest, list, notices};
    Projector projector;
    ZoneEditor zones{editor, notices};
    TimelineState timeline{player, latest, list, selection};
    Planner planner;
    AlignmentState alignment{player, latest, editor, view, notices};
    Exports exports{player, latest, editor, files, list, selection, dialog, notices};
    Workspace work{player,    latest,   pictures, editor,   files,     view,        planner,
                   alignment, exports,  dialog,   forms,    notices,   preferences, list,
                   selection, reviewer, analyser, overview, projector, zones,       timeline};

    panels::Devices devices;
    Layout layout{renderer, density_images, devices};
    InputThrottle input;
    std::vector<std::string> dropped;
    bool with_panels = true;
    bool is_filming = false;  ///< For film().
    float scale = 0;
};

std::string Viewer::Parts::describe_ongoing() {
    const Moment& now = latest.moment();
    // Cameras that have never sent a picture are not being tracked.
    if (now.is_live && now.utc_zero_s) {
        return fmt::format("The live cameras will no longer be tracked{}. {}",
                           latest.status().recording ? " or recorded" : "",
                           list.store() != nullptr ? "The tracks so far stay in " + list.store()->file().string() + "."
                                                   : "The tracks so far are in no store, and will be lost.");
    }
    if (exports.job().is_running()) return "An export is not done yet.";
    return analyser.is_running()
               ? "The analysis is not done yet. What is done stays, and Analyse all goes on from there."
               : "";
}

void Viewer::Parts::receive(const Showing& newest) {
    const PlayerState::News news = latest.take(newest, player.status(), is_filming || exports.video() != nullptr);
    latest.set_time_style(preferences.time_style);
    const Moment& now = latest.moment();
    if (news.opened) {
        forms.close();
        notices.dismiss_errors();
        editor.take_opened(*now.scene);
        files.take_opened();
        analyser.stop_and_wait();
        list.take_opened();
        view.take_opened(list.is_opened());
        reviewer.take_opened();
        overview.take_opened();
        zones.take_opened();
        timeline.take_opened();
        alignment.take_opened();
    }
    // A store is opened to be reviewed, so it waits.
    if (news.starts_playing) player.set_playing(!list.is_opened());
    if (news.refused) editor.take_refusal(now);
    if (editor.cameras().size() != now.rig.cameras.size()) {
        view.look_through(std::nullopt);
        view.wall() = {};
    }
    editor.match_cameras(now);
    alignment.update();
    list.update(selection.id() != 0);
    analyser.update();
    selection.update();
    view.update();
    overview.update();
    timeline.update();
    if (view.tab() != Tab::tracks || !zones.is_open) zones.outline().reset();
    for (Message& message : player.take_messages()) notices.tell(std::move(message));
}

Viewer::Viewer(const Gpu& gpu, const BackendChoice& choice, std::function<void()> wake, const Preferences& preferences)
    : parts_(std::make_unique<Parts>(gpu, *choice.backend, std::move(wake))) {
    parts_->preferences = preferences;
    ui::keep_closed_sections_in(parts_->preferences.closed_sections);
    parts_->devices.backend = choice.explain();
    parts_->devices.drawing = gpu.info().name;
}

Viewer::~Viewer() = default;

void Viewer::keep_results(std::optional<Path> named) {
    parts_->player.keep_results(std::move(named));
}

std::vector<std::string> Viewer::open_and_wait(const Scene& scene, std::optional<double> time_s) {
    Parts& parts = *parts_;
    parts.player.open(scene, time_s);
    parts.player.wait_idle();
    std::vector<std::string> warnings;
    for (const Message& message : parts.player.take_messages()) {
        if (message.kind == Message::Kind::error) throw Error("{}", message.text);
        warnings.push_back(message.text);
        parts.notices.tell(message);
    }
    parts.renderer.wait();
    parts.receive(parts.handover.take()->showing);
    return warnings;
}

void Viewer::drop(std::vector<std::string> paths) {
    parts_->dropped = std::move(paths);
}

void Viewer::warn(const std::string& text) {
    parts_->notices.warn(text);
}

void Viewer::play() {
    parts_->player.set_playing(!parts_->list.is_opened());
}

void Viewer::compute_on(const BackendRequest& backend) {
    parts_->analyser.backend = backend;
    parts_->alignment.corrector().backend = backend;
}

void Viewer::select_track(int id) {
    parts_->view.navigation().centre_on_track(parts_->latest.moment(), id);
    parts_->view.select_track(id);
}

void Viewer::quit() {
    if (parts_->exports.video() != nullptr) parts_->exports.finish_video();
    parts_->files.quit();
}

bool Viewer::frame(float scale, Swapchain* window) {
    Parts& parts = *parts_;
    // Not so large that the panels leave no room for the view.
    const ImVec2 room = ImGui::GetIO().DisplaySize / ImVec2(760, 440);
    scale = std::min(scale * parts.preferences.zoom, std::max(scale, std::floor(4 * std::min(room.x, room.y)) / 4));
    if (std::exchange(parts.scale, scale) != scale) theme::apply(scale);
    const bool had_input = !parts.context->InputEventsQueue.empty();
    parts.renderer.wait();
    const bool is_settled = !parts.player.status().busy;
    Handover::Slot& slot = *parts.handover.take();
    parts.renderer.begin(slot.images.get());

    parts.input.begin_frame(*parts.context);
    parts.devices.is_zero_copy = slot.images->exported();
    parts.devices.handover = parts.handover.describe();
    parts.receive(slot.showing);
    parts.exports.begin_frame(is_settled, parts.view.navigation().orbit());
    if (!parts.dropped.empty()) take_dropped(parts.work, std::exchange(parts.dropped, {}));
    parts.layout.draw(parts.work, parts.with_panels, window != nullptr && !parts.exports.is_capturing());
    parts.dialog.update();
    parts.editor.send(parts.player, slot.showing.opening);
    parts.player.set_picture_sides(parts.pictures.settle_sides());
    parts.player.set_inspection(parts.pictures.settle_wishes());
    ImGui::Render();
    // The frame for a screenshot lacks the view's buttons, so the window does not get it.
    parts.renderer.finish(*ImGui::GetDrawData(), parts.exports.is_screenshot() ? nullptr : window, theme::edge);
    parts.exports.end_frame([&] { return cropped(parts.renderer.read_back(), parts.layout.captured_rect()); });
    return had_input;
}

Picture Viewer::still(glm::ivec2 size, bool with_panels, std::optional<std::size_t> through) {
    Parts& parts = *parts_;
    parts.with_panels = with_panels;
    if (through) parts.view.look_through(through);
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
    for (int round = 0; round < (with_panels ? 4 : 2); ++round) {
        frame(still_scale(size), nullptr);
        parts.player.wait_idle();
    }
    parts.notices.throw_first_error();
    return parts.renderer.read_back();
}

void Viewer::film(VideoExport& video, glm::ivec2 size, bool with_panels, const std::function<void()>& tick) {
    Parts& parts = *parts_;
    parts.player.wait_idle();
    still(size, with_panels);
    parts.is_filming = true;
    for (bool is_done = false; !is_done; tick()) {
        parts.player.wait_idle();
        parts.renderer.wait();
        parts.receive(parts.handover.take()->showing);
        parts.notices.throw_first_error();
        if (!video.prepare(parts.latest.moment(), true, parts.view.navigation().orbit())) continue;
        frame(still_scale(size), nullptr);
        is_done = video.add(parts.renderer.read_back(), parts.latest.moment());
    }
    parts.is_filming = false;
}

void Viewer::hide_machine() {
    parts_->latest.hide_machine();
}

Preferences& Viewer::preferences() {
    return parts_->preferences;
}

Workspace& Viewer::workspace() {
    return parts_->work;
}

bool Viewer::is_done() const {
    return parts_->files.has_quit();
}

bool Viewer::is_animated() const {
    Parts& parts = *parts_;
    return parts.dialog.is_open() || parts.exports.needs_frames() || parts.layout.is_draft() ||
           parts.alignment.needs_frames() || !parts.dropped.empty() || parts.handover.is_waiting() ||
           ImGui::IsAnyItemActive() || !parts.context->InputEventsQueue.empty() || parts.notices.is_fading() ||
           parts.projector.is_running() || parts.analyser.has_news() || parts.overview.has_news() ||
           parts.list.has_news();
}

void Viewer::wait_until_drawn() {
    parts_->renderer.wait();
}

std::string Viewer::title() const {
    return fmt::format("{}{} - voxelscope", parts_->files.is_modified() ? "*" : "", parts_->editor.scene().title());
}

double Viewer::time_s() const {
    return parts_->latest.moment().time_s;
}

std::string Viewer::describe_handover() const {
    return parts_->handover.describe();
}

}  // namespace vs
