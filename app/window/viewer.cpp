#include "app/window/viewer.hpp"

#include <algorithm>

#include <imgui_internal.h>

#include "app/window/drop.hpp"
#include "app/window/input_pacer.hpp"
#include "app/window/layout.hpp"
#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/png.hpp"
#include "render/handover/handover.hpp"

namespace vs {
namespace {

using Context = std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)>;

Context make_context() {
    Context context(ImGui::CreateContext(), ImGui::DestroyContext);
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().ConfigDragClickToInputText = true;
    context->ConfigNavWindowingKeyNext = context->ConfigNavWindowingKeyPrev = 0;  // there is one window to switch to
    theme::load_fonts();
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

// Torn down from the last: the pipeline's thread, then the frame in flight, then the images that both use.
struct Viewer::Parts {
    Parts(const Gpu& gpu, Backend& backend, std::function<void()> wake)
        : handover(gpu, backend), renderer(gpu), player(backend, handover, std::move(wake)) {}

    Context context = make_context();
    Handover handover;
    Renderer renderer;
    Player player;
    Workspace work{player, renderer};
    Layout layout;
    InputPacer pacer;
    std::vector<std::string> dropped;
    bool with_panels = true;
    float scale = 0;
};

Viewer::Viewer(const Gpu& gpu, const BackendChoice& choice, std::function<void()> wake, const Preferences& preferences)
    : parts_(std::make_unique<Parts>(gpu, *choice.backend, std::move(wake))) {
    parts_->work.preferences = preferences;
    ui::keep_closed_sections_in(parts_->work.preferences.closed_sections);
    parts_->work.backend = choice.explain();
    parts_->work.drawing = gpu.info().name;
}

Viewer::~Viewer() = default;

std::vector<std::string> Viewer::open_and_wait(const Scene& scene, std::optional<double> time_s) {
    Parts& parts = *parts_;
    parts.player.open(scene, time_s);
    parts.player.wait_idle();
    std::vector<std::string> warnings;
    for (const Message& message : parts.player.take_messages()) {
        if (message.kind == Message::Kind::error) throw Error("{}", message.text);
        warnings.push_back(message.text);
        parts.work.tell(message.kind, message.text);
    }
    parts.renderer.wait();
    parts.work.receive(parts.handover.take()->showing);
    return warnings;
}

void Viewer::show(Engine& engine, std::optional<std::size_t> through) {
    Parts& parts = *parts_;
    PictureSides sides = uniform_sides(2 * least_picture_side);
    if (through) sides.at(*through) = 8 * least_picture_side;
    engine.paint(parts.handover, sides, {nullptr, 1, 0, 1});
    Showing& showing = parts.handover.take()->showing;

    // The panels take a camera without a source for one that is only planned.
    Moment moment = *showing.moment;
    Scene scene = engine.scene();
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        SceneCamera& camera = scene.cameras[index];
        if (!has_source(camera) && moment.states[index].used > 0) camera.source = {"pushed frames"};
    }
    moment.scene = std::make_shared<const Scene>(std::move(scene));
    showing.moment = std::make_shared<const Moment>(std::move(moment));
    parts.work.receive(showing);
}

Orbit& Viewer::orbit(bool keep_framed) {
    parts_->work.keep_framed = parts_->work.keep_framed && keep_framed;
    return parts_->work.orbit;
}

void Viewer::drop(std::vector<std::string> paths) {
    parts_->dropped = std::move(paths);
}

void Viewer::warn(const std::string& text) {
    parts_->work.tell(Message::Kind::warning, text);
}

void Viewer::play() {
    parts_->player.set_playing(true);
}

void Viewer::correct_on(const BackendRequest& backend) {
    parts_->work.corrector.backend = backend;
}

void Viewer::select_track(int id) {
    Workspace& work = parts_->work;
    work.orbit.distance_m = 1e10;  // nothing has been framed yet, and following only ever comes nearer
    std::string ids;
    for (const TrackPoint& target : panels::present_targets(*work.moment)) {
        if (target.id == id) return work.select_track(id);
        ids += fmt::format("{}{}", ids.empty() ? "" : ", ", target.id);
    }
    throw Error("there is no track {} at {:.3f} s; the tracks then are: {}", id, time_s(), ids.empty() ? "none" : ids);
}

void Viewer::quit() {
    if (parts_->work.video) parts_->work.finish_video();
    parts_->work.leave_scene([this] { parts_->work.done = true; });
}

bool Viewer::frame(float scale, Swapchain* window) {
    Parts& parts = *parts_;
    Workspace& work = parts.work;
    // Not so large that the panels leave no room for the view.
    const ImVec2 room = ImGui::GetIO().DisplaySize / ImVec2(760, 440);
    scale = std::min(scale * work.preferences.zoom, std::max(scale, std::floor(4 * std::min(room.x, room.y)) / 4));
    if (std::exchange(parts.scale, scale) != scale) theme::apply(scale);
    const bool had_input = !parts.context->InputEventsQueue.empty();
    parts.renderer.wait();
    const bool is_settled = !parts.player.status().busy;
    Handover::Slot& slot = *parts.handover.take();
    parts.renderer.begin(slot.images.get());

    parts.pacer.begin_frame(*parts.context);
    work.zero_copy = slot.images->exported();
    work.handover = parts.handover.describe();
    work.receive(slot.showing);
    const std::optional<Path> screenshot = work.screenshot;
    const bool films = work.video && work.video->prepare(*slot.showing.moment, is_settled, work.orbit);
    work.may_draft = window != nullptr && !screenshot && !work.video;
    if (!parts.dropped.empty()) take_dropped(work, std::exchange(parts.dropped, {}));
    parts.layout.draw(work, parts.with_panels);
    work.screenshot.reset();
    work.dialog.update();
    work.send();
    ImGui::Render();
    // The frame for a screenshot lacks the view's buttons, so the window does not get it.
    parts.renderer.finish(*ImGui::GetDrawData(), screenshot ? nullptr : window);

    if (screenshot) {
        work.attempt([&] {
            refuse_to_overwrite(work.scene, *screenshot);
            OutputFile file(*screenshot);
            write_png(file, cropped(parts.renderer.read_back(), parts.layout.view_rect()));
            file.commit();
            work.tell(Message::Kind::note, "Saved " + screenshot->string());
        });
    }
    if (films && work.video) {
        bool is_last = false;
        const Picture view = cropped(parts.renderer.read_back(), parts.layout.view_rect());
        if (!work.attempt([&] { is_last = work.video->add(view, *slot.showing.moment); })) work.video.reset();
        if (is_last) work.finish_video();
    }
    return had_input;
}

Picture Viewer::still(glm::ivec2 size, bool with_panels, std::optional<std::size_t> through) {
    Parts& parts = *parts_;
    parts.with_panels = with_panels;
    parts.work.look_through(through);
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
    // Large pictures get large text and lines, in steps of a quarter.
    const float scale = std::max(
        std::floor(4 * std::min(static_cast<float>(size.x) / 1600, static_cast<float>(size.y) / 900)) / 4, 1.0F);
    for (int round = 0; round < (with_panels ? 4 : 2); ++round) {
        frame(scale, nullptr);
        parts.player.wait_idle();
    }
    for (const Workspace::Notice& notice : parts.work.notices) {
        if (notice.message.kind == Message::Kind::error) throw Error("{}", notice.message.text);
    }
    return parts.renderer.read_back();
}

Preferences& Viewer::preferences() {
    return parts_->work.preferences;
}

bool Viewer::is_done() const {
    return parts_->work.done;
}

bool Viewer::is_animated() const {
    const Workspace& work = parts_->work;
    const auto fades = [](const Workspace::Notice& notice) { return std::isfinite(notice.until_s); };
    return work.dialog.is_open() || work.screenshot || work.video || work.is_draft || work.corrector.is_running() ||
           !parts_->dropped.empty() || parts_->handover.is_waiting() || ImGui::IsAnyItemActive() ||
           !parts_->context->InputEventsQueue.empty() || std::any_of(work.notices.begin(), work.notices.end(), fades);
}

std::string Viewer::title() const {
    const Workspace& work = parts_->work;
    return fmt::format("{}{} - voxelscope", work.is_modified() ? "*" : "", work.scene.title());
}

double Viewer::time_s() const {
    return parts_->work.moment->time_s;
}

std::string Viewer::describe_handover() const {
    return parts_->handover.describe();
}

}  // namespace vs
