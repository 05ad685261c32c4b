// What the mouse does in the timeline's lanes, and their tooltips.
#include <algorithm>
#include <cmath>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/timeline/lanes.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"

namespace vs::panels {
namespace {

using ui::px;
using Kind = TimelineState::Drag::Kind;

void press(const Lanes& lanes) {
    TimelineState::Drag& drag = lanes.state.drag();
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        drag = {Kind::pan};
    } else if (const std::optional<double> other_s = lanes.other_end_of_range(); other_s || ImGui::GetIO().KeyShift) {
        drag = {Kind::range, other_s.value_or(lanes.pointed_s())};
        if (!other_s) lanes.state.clear_range();
    } else if (const std::optional<std::size_t> camera = lanes.pointed_camera()) {
        lanes.work.editor.select(*camera);
        const CameraClips own = lanes.clips_of(*camera);
        if (lanes.pointed_clip(own) != nullptr && !lanes.work.editor.is_waiting())
            drag = {Kind::slide, lanes.work.editor.scene().cameras[*camera].time_offset_s, 0, *camera};
    } else if (const TrackLife* track = lanes.pointed_track()) {
        lanes.work.view.select_track(track->id);
    } else if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && lanes.ruler.has(lanes.mouse.y) &&
               lanes.state.is_zoomed()) {
        lanes.state.show(lanes.state.whole());
    } else {
        lanes.state.scrub_to(lanes.pointed_s());
    }
}

void slide(const Lanes& lanes, TimelineState::Drag& drag) {
    if (drag.camera >= lanes.cameras) return lanes.state.end_drag();
    const ImGuiIO& io = ImGui::GetIO();
    SceneCamera& camera = lanes.work.editor.scene().cameras[drag.camera];
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
        camera.time_offset_s = drag.anchor_s;
        return lanes.state.end_drag();
    }
    const double pixel_s = (io.KeyAlt ? 0.1 : 1) / lanes.second_px();
    if (!ImGui::IsItemActivated()) drag.moved_s += io.MouseDelta.x * pixel_s;
    // A click that trembles sets no clock.
    if (!ui::was_dragged(4)) return;
    if (io.MouseDelta.x != 0) {
        const double late_s = lanes.work.latest.moment().states[drag.camera].source.late_s;
        const double per_second = std::pow(10.0, std::clamp(-std::floor(std::log10(pixel_s)), 0.0, 4.0));
        const double moved_s = std::round(drag.moved_s * per_second) / per_second;
        const double offset_s = std::round(((drag.anchor_s != 0 ? drag.anchor_s : late_s) + moved_s) * 1e6) / 1e6;
        // An offset of 0 would give the camera the one that its own clock shows.
        camera.time_offset_s = offset_s == 0 && late_s != 0 ? 1e-6 : std::clamp(offset_s, -1e7, 1e7);
    }
    if (ImGui::IsItemDeactivated() && camera.time_offset_s != drag.anchor_s) {
        lanes.work.notices.note(fmt::format("The time offset of {} is now {:.9g} s. Ctrl+Z undoes that.", camera.name,
                                            camera.time_offset_s));
    }
}

void explain_activity(const Lanes& lanes) {
    const TrackBars::Frame frame = lanes.bars_frame();
    const std::vector<int>& counts = lanes.bars().counts;
    const double time_s = lanes.pointed_s();
    const double bin = std::floor((time_s - frame.first_bin_s) / frame.bin_s);
    const auto count = static_cast<std::size_t>(counts[std::min(static_cast<std::size_t>(bin), counts.size() - 1)]);
    const double from_s = frame.first_bin_s + bin * frame.bin_s;
    const int decimals = frame.bin_s < 1 ? 3 : 0;
    const std::vector<Effort>& effort = lanes.work.list.facts().effort;
    const auto now = std::ranges::upper_bound(effort, time_s, {}, &Effort::end_s);
    std::string watch = lanes.work.list.is_stored() ? "Not analysed" : "Of what has been played";
    if (lanes.work.list.is_stored() && now != effort.end() && now->start_s <= time_s) {
        watch = fmt::format("{}: {} could see", now->is_watched ? "Watched" : "Not watched",
                            ui::count_of(static_cast<std::size_t>(now->cameras), "camera"));
    }
    ui::tooltip(fmt::format("{} from {} to {}", ui::count_of(count, "track"), lanes.scale.text(from_s, decimals),
                            lanes.scale.text(from_s + frame.bin_s, decimals)),
                watch);
}

void explain_camera(const Lanes& lanes, std::size_t camera) {
    const std::string& name = lanes.work.editor.scene().cameras[camera].name;
    const CameraClips own = lanes.clips_of(camera);
    if (const Clip* clip = lanes.pointed_clip(own)) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        const TimeSpan span = own.span_of(*clip);
        return ui::tooltip(fmt::format("{}: {}{}from {} to {}", name, clip->name, clip->name.empty() ? "" : ", ",
                                       lanes.scale.brief(span.from_s), lanes.scale.brief(span.to_s)),
                           "Drag to set its clock. Alt drags finely.");
    }
    const std::span<const Clip> all = own.all();
    const std::size_t next = all.size() - own.from(lanes.pointed_s()).size();
    ui::tooltip(fmt::format("{}: no footage{}{}", name,
                            next > 0 ? " from " + lanes.scale.brief(own.span_of(all[next - 1]).to_s) : "",
                            next < all.size() ? " until " + lanes.scale.brief(own.span_of(all[next]).from_s) : ""));
}

void explain(const Lanes& lanes) {
    if (lanes.other_end_of_range()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        ui::tooltip("Drag this end of the range.", "Shift+click clears the range");
    } else if (const std::optional<std::size_t> camera = lanes.pointed_camera()) {
        explain_camera(lanes, *camera);
    } else if (const TrackLife* track = lanes.pointed_track()) {
        ui::tooltip(fmt::format("Track {}, from {} for {:.1f} s{}{}", track->id, lanes.scale.brief(track->start_s),
                                track->end_s - track->start_s, track->verdict == Judgement::none ? "" : ", ",
                                name_of(track->verdict)),
                    "Click to select it");
    } else if (lanes.activity.has(lanes.mouse.y)) {
        explain_activity(lanes);
    } else if (lanes.ruler.has(lanes.mouse.y)) {
        ui::tooltip("The wheel zooms, a right-drag pans, and a double-click shows everything.",
                    "Shift+drag sets a range");
    }
}

}  // namespace

bool obey_pointer(const Lanes& lanes) {
    const ImGuiIO& io = ImGui::GetIO();
    ImGui::SetCursorScreenPos({lanes.left, lanes.all.top});
    ImGui::InvisibleButton(
        "lanes", {lanes.right - lanes.left, std::max(lanes.all.height(), 1.0F)},
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    const bool is_hovered = ImGui::IsItemHovered();
    if (is_hovered && !ImGui::IsItemActive()) {
        if (io.MouseWheel != 0 && !io.KeyShift) lanes.state.zoom(std::pow(1.4, io.MouseWheel), lanes.pointed_s());
        if (const float turns = io.MouseWheelH + (io.KeyShift ? io.MouseWheel : 0); turns != 0)
            lanes.state.pan(-0.1 * turns * lanes.state.shown().length_s());
        explain(lanes);
    }
    if (ImGui::IsItemActivated()) press(lanes);
    if (!ImGui::IsItemActive() && !ImGui::IsItemDeactivated()) return is_hovered;

    TimelineState::Drag& drag = lanes.state.drag();
    const bool has_moved = io.MouseDelta.x != 0 && !ImGui::IsItemActivated();
    if (drag.kind == Kind::scrub && has_moved) lanes.state.scrub_to(lanes.pointed_s());
    if (drag.kind == Kind::pan && has_moved) lanes.state.pan(-io.MouseDelta.x / lanes.second_px());
    if (drag.kind == Kind::range && has_moved && std::abs(lanes.mouse.x - lanes.x_of(drag.anchor_s)) >= px(3))
        lanes.state.set_range(drag.anchor_s, lanes.pointed_s());
    if (drag.kind == Kind::slide) slide(lanes, drag);
    if (drag.kind == Kind::slide || drag.kind == Kind::range) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemDeactivated()) lanes.state.end_drag();
    return is_hovered;
}

}  // namespace vs::panels
