// How the timeline's lanes look.
#include <algorithm>
#include <cmath>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/timeline/lanes.hpp"
#include "app/window/reviewing/selection.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

using ui::px;
using Kind = TimelineState::Drag::Kind;

void fill(float from_x, float to_x, Lane lane, ImU32 colour, float rounding = 0) {
    ImGui::GetWindowDrawList()->AddRectFilled({from_x, lane.top}, {to_x, lane.bottom}, colour, rounding);
}

/// At the left of what shows of that stretch, if it fits there.
void label(const Lanes& lanes, float from_x, float to_x, Lane lane, const std::string& words, ImU32 colour) {
    from_x = std::max(from_x, lanes.left) + px(4);
    if (lane.height() < px(Lanes::named_height) - 1 || std::min(to_x, lanes.right) - from_x < px(8)) return;
    if (ui::small_text_size(words).x + px(3) <= std::min(to_x, lanes.right) - from_x)
        ui::draw_text({from_x, lane.middle()}, {0, 0.5F}, words, colour);
}

void draw_names(const Lanes& lanes, bool is_hovered) {
    const float room = lanes.left - lanes.names_left - px(6);
    const auto name = [&](float y, std::string_view words, ImU32 colour) {
        ui::draw_text({lanes.names_left, y}, {0, 0.5F}, ui::shortened(words, room, true), colour);
    };
    name(lanes.activity.middle(), "Activity", theme::muted);
    name(lanes.tracks.middle(), "Tracks", theme::muted);
    if (lanes.cameras == 0) return;
    const std::vector<SceneCamera>& cameras = lanes.work.editor.scene().cameras;
    const std::size_t selected = lanes.work.editor.selected();
    if (lanes.clips.height() / static_cast<float>(lanes.cameras) >= px(Lanes::named_height)) {
        for (std::size_t index = 0; index < lanes.cameras; ++index)
            name(lanes.clips.row(index, lanes.cameras).middle(), cameras[index].name,
                 index == selected ? theme::text : theme::muted);
        return;
    }
    const std::size_t named =
        is_hovered && lanes.state.drag().kind == Kind::none ? lanes.pointed_camera().value_or(selected) : selected;
    const float middle = lanes.clips.row(named, lanes.cameras).middle();
    name(std::max(std::min(middle, lanes.clips.bottom - px(6)), lanes.clips.top + px(6)), cameras[named].name,
         theme::text);
}

/// What stands on the ruler above the pointer. It may have no words.
struct Flag {
    std::string words;
    ImVec2 middle, half;

    [[nodiscard]] bool covers(float from_x, float to_x) const {
        return !words.empty() && to_x > middle.x - half.x && from_x < middle.x + half.x;
    }
};

Flag flag_of(const Lanes& lanes, bool is_hovered) {
    const TimelineState::Drag& drag = lanes.state.drag();
    const int decimals = std::clamp(static_cast<int>(std::ceil(std::log10(lanes.second_px()))), 0, 3);
    std::string words;
    if (drag.kind == Kind::slide && drag.camera < lanes.cameras) {
        words = fmt::format("Time offset {:.9g} s", lanes.clips_of(drag.camera).offset_s());
    } else if (const std::optional<TimeSpan> range = lanes.state.range(); range && drag.kind == Kind::range) {
        words = lanes.scale.text(range->from_s, decimals) + " to " + lanes.scale.text(range->to_s, decimals);
    } else if (is_hovered && drag.kind == Kind::none) {
        words = lanes.scale.text(lanes.pointed_s(), decimals);
    }
    const ImVec2 half(ui::small_text_size(words).x / 2 + px(6), px(9));
    const float x = std::round(std::max(std::min(lanes.mouse.x, lanes.right - half.x), lanes.left + half.x));
    return {words, {x, lanes.ruler.top + px(10)}, half};
}

void draw_ruler(const Lanes& lanes, const Flag& flag) {
    // Wide enough for the labels of any step that it may choose.
    const double rough_step_s = px(60) / lanes.second_px();
    const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(rough_step_s))), 0, 3);
    const std::string widest =
        lanes.scale.utc_zero_s && decimals == 0 ? "2000-00-00" : lanes.scale.text(lanes.state.whole().to_s, decimals);
    const float spacing = std::max(ui::small_text_size(widest).x + px(16), px(60));
    for (const TimeScale::Tick& tick : lanes.scale.ticks(lanes.state.shown(), spacing / lanes.second_px())) {
        const float x = lanes.x_of(tick.time_s);
        fill(x, x + px(1), {lanes.ruler.bottom - px(tick.label.empty() ? 3 : 16), lanes.ruler.bottom}, theme::faint);
        if (tick.label.empty()) continue;
        fill(x, x + px(1), {lanes.activity.top, lanes.all.bottom}, rgba(0xFFFFFF, 0.05));
        if (flag.covers(x + px(4), x + px(4) + ui::small_text_size(tick.label).x)) continue;
        label(lanes, x, lanes.right, {lanes.ruler.top + px(2), lanes.ruler.bottom - px(3)}, tick.label, theme::muted);
    }
}

void draw_activity(const Lanes& lanes) {
    const TimeSpan shown = lanes.state.shown();
    const Lane strip{lanes.activity.bottom - px(3), lanes.activity.bottom};
    const std::span<const Effort> effort =
        lanes.work.list.is_stored() ? lanes.work.list.facts().effort : std::span<const Effort>();
    // Lapses last, and a pixel wide at least, so that they show at any scale.
    for (const bool is_watched : {true, false}) {
        float drawn_x = -INFINITY;
        for (auto one = std::ranges::upper_bound(effort, shown.from_s, {}, &Effort::end_s);
             one != effort.end() && one->start_s < shown.to_s; ++one) {
            if (one->is_watched != is_watched) continue;
            const float to_x = std::max(lanes.x_of(one->end_s), lanes.x_of(one->start_s) + 1);
            if (to_x <= drawn_x) continue;
            fill(lanes.x_of(one->start_s), to_x, strip, is_watched ? rgba(0x3E7A54) : theme::caution);
            drawn_x = to_x;
        }
    }
    const TrackBars::View& view = lanes.bars();
    const TrackBars::Frame frame = lanes.bars_frame();
    const float tallest = strip.top - lanes.activity.top - px(2);
    for (std::size_t bin = 0; bin < view.counts.size(); ++bin) {
        if (view.counts[bin] == 0) continue;
        const double from_s = frame.first_bin_s + static_cast<double>(bin) * frame.bin_s;
        const float share = static_cast<float>(view.counts[bin]) / static_cast<float>(view.highest_count);
        fill(lanes.x_of(from_s), lanes.x_of(from_s + frame.bin_s), {strip.top - std::ceil(share * tallest), strip.top},
             theme::primary_hovered);
    }
    const Completeness& done = lanes.work.list.facts().completeness;
    if (lanes.work.list.is_stored() && done.is_partial && !effort.empty())
        label(lanes, lanes.x_of(effort.back().end_s), lanes.right, lanes.activity, "Not analysed", theme::faint);
}

void draw_tracks(const Lanes& lanes) {
    const TrackBars::View& view = lanes.bars();
    const auto lane_of = [&](int row) {
        return lanes.track_rows(view.rows).row(static_cast<std::size_t>(row), static_cast<std::size_t>(view.rows));
    };
    for (const TrackBars::Piece& piece : view.pieces) {
        const float from_x = lanes.x_of(piece.span.from_s);
        const float to_x = std::max(lanes.x_of(piece.span.to_s), from_x + 1);
        const ImU32 colour = piece.id != 0 ? rgba(track_rgb(piece.id), 0.85) : theme::muted;
        fill(from_x, to_x, lane_of(piece.row), piece.is_rejected ? theme::control_hovered : colour);
        if (piece.id != 0 && to_x - from_x > px(12))
            label(lanes, from_x, to_x, lane_of(piece.row), std::to_string(piece.id),
                  piece.is_rejected ? theme::muted : theme::well);
    }
    if (lanes.work.list.total() == 0 && !lanes.work.list.is_stored() && lanes.work.list.has_footage())
        label(lanes, lanes.left, lanes.right, lanes.tracks,
              "Tracks appear as it plays, or with Analyse all under Tracks.", theme::faint);
    const int id = lanes.work.selection.id();
    if (const std::optional<int> row = id != 0 ? lanes.state.bars().row_of_track(id) : std::nullopt) {
        const TrackSummary& sum = lanes.work.selection.row().track.summary;
        const Lane lane = lane_of(*row);
        ImGui::GetWindowDrawList()->AddRect({lanes.x_of(sum.start_s) - px(1), lane.top - px(1)},
                                            {lanes.x_of(sum.end_s) + px(2), lane.bottom + px(1)}, rgba(0xFFFFFF), 0, 0,
                                            px(1));
    }
}

void draw_camera(const Lanes& lanes, std::size_t camera, bool is_pointed_at) {
    const Lane lane = lanes.clips.row(camera, lanes.cameras);
    const float opacity = lanes.work.editor.scene().cameras[camera].is_enabled ? 1.0F : 0.4F;
    const ImU32 unselected = rgba(is_pointed_at ? 0x5E6C86 : 0x414C5F);
    const ImU32 colour =
        ImGui::GetColorU32(camera == lanes.work.editor.selected() ? theme::primary : unselected, opacity);
    const CameraClips own = lanes.clips_of(camera);
    const std::span<const Clip> clips = own.from(lanes.state.shown().from_s);
    const auto is_shown = [&](std::size_t index) {
        return index < clips.size() && own.span_of(clips[index]).from_s <= lanes.state.shown().to_s;
    };
    // A gap and a run of clips are each a pixel wide at least, so that both show at any scale.
    float free_x = -INFINITY;
    for (std::size_t index = 0; is_shown(index);) {
        TimeSpan run = own.span_of(clips[index++]);
        for (; is_shown(index) && !own.is_gap(own.span_of(clips[index]).from_s - run.to_s); ++index)
            run.to_s = own.span_of(clips[index]).to_s;
        const float from_x = std::max(lanes.x_of(run.from_s), free_x);
        if (from_x > lanes.x_of(run.to_s)) continue;
        const float to_x = std::max(lanes.x_of(run.to_s), from_x + 1);
        fill(from_x, to_x, lane, colour);
        free_x = to_x + px(1);
    }
    for (std::size_t index = 0; is_shown(index); ++index) {
        const TimeSpan span = own.span_of(clips[index]);
        if (span.length_s() * lanes.second_px() < px(24)) continue;
        fill(lanes.x_of(span.from_s), lanes.x_of(span.from_s) + px(1), lane, rgba(0xFFFFFF, 0.22));
        label(lanes, lanes.x_of(span.from_s), lanes.x_of(span.to_s), lane, clips[index].name, rgba(0xDDE2EB, 0.8));
    }
}

void draw_marks(const Lanes& lanes, const Flag& flag, bool is_hovered) {
    if (const std::optional<TimeSpan> range = lanes.state.range()) {
        const float from_x = lanes.x_of(range->from_s);
        const float to_x = lanes.x_of(range->to_s);
        fill(lanes.left, std::max(from_x, lanes.left), {lanes.activity.top, lanes.all.bottom}, rgba(0x1B1F27, 0.65));
        fill(std::min(to_x, lanes.right), lanes.right, {lanes.activity.top, lanes.all.bottom}, rgba(0x1B1F27, 0.65));
        fill(from_x, to_x, lanes.ruler, rgba(0x5AA2F5, 0.2));
        for (const float x : {from_x, to_x}) {
            fill(x - px(2), x + px(2), lanes.ruler, theme::accent, px(1));
            fill(x, x + px(1), lanes.all, theme::accent);
        }
    }
    if (is_hovered && lanes.state.drag().kind == Kind::none)
        fill(lanes.mouse.x, lanes.mouse.x + px(1), lanes.all, rgba(0xFFFFFF, 0.25));
    if (const std::optional<double> now_s = lanes.state.now_s()) {
        const float x = lanes.x_of(*now_s);
        fill(x, x + px(1), {lanes.ruler.bottom - px(6), lanes.all.bottom}, theme::text);
        const ImVec2 tip(x + px(1) / 2, lanes.ruler.bottom);
        ImGui::GetWindowDrawList()->AddTriangleFilled(tip + ImVec2(-px(5), -px(7)), tip + ImVec2(px(5), -px(7)), tip,
                                                      theme::text);
    }
    if (flag.words.empty()) return;
    ImGui::GetWindowDrawList()->AddRectFilled(flag.middle - flag.half, flag.middle + flag.half, theme::control_hovered,
                                              px(4));
    ui::draw_text(flag.middle, {0.5F, 0.5F}, flag.words, theme::text);
}

}  // namespace

void draw_lanes(const Lanes& lanes, bool is_hovered) {
    draw_names(lanes, is_hovered);
    ImGui::GetWindowDrawList()->PushClipRect({lanes.left, lanes.all.top}, {lanes.right, lanes.all.bottom}, true);
    for (const Lane lane : {lanes.activity, lanes.tracks, lanes.clips})
        fill(lanes.left, lanes.right, lane, theme::well);
    const Flag flag = flag_of(lanes, is_hovered);
    draw_ruler(lanes, flag);
    draw_activity(lanes);
    draw_tracks(lanes);
    for (std::size_t camera = 0; camera < lanes.cameras; ++camera)
        draw_camera(lanes, camera, is_hovered && lanes.pointed_camera() == camera);
    draw_marks(lanes, flag, is_hovered);
    ImGui::GetWindowDrawList()->PopClipRect();
}

}  // namespace vs::panels
