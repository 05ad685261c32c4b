#include "app/window/panels/timeline/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

using ui::px;
using Kind = TimelineState::Drag::Kind;

// Before scaling.
constexpr float names_width = 84, ruler_height = 22, activity_height = 22, tracks_height = 32, gap = 3;
constexpr float camera_height = 17, named_height = 13, usual_cameras_height = 80;

struct Lane {
    float top = 0, bottom = 0;

    [[nodiscard]] float height() const { return bottom - top; }
    [[nodiscard]] float middle() const { return std::round((top + bottom) / 2); }
    [[nodiscard]] bool has(float y) const { return y >= top && y < bottom; }
    /// One of `count` equal rows, on whole pixels.
    [[nodiscard]] Lane row(std::size_t index, std::size_t count) const {
        const float each = height() / static_cast<float>(count);
        const float start = top + each * static_cast<float>(index);
        return {std::round(start),
                std::max(std::round(start + each) - (each >= 3 ? 1.0F : 0.0F), std::round(start) + 1)};
    }
    [[nodiscard]] std::size_t row_at(float y, std::size_t count) const {
        const float rows = static_cast<float>(count);
        return static_cast<std::size_t>(std::clamp((y - top) / height() * rows, 0.0F, rows - 1));
    }
};

/// A camera's clips, in the scene's time as the editor has it, so that they follow a drag without delay.
class Footage {
public:
    Footage(const SceneCamera& camera, const SourceInfo& info)
        : offset_s_(camera.time_offset_s != 0 ? camera.time_offset_s : info.late_s),
          rate_(camera.clock_rate),
          info_(info) {
        if (info.clips || !has_source(camera) || !(info.duration_s > info.start_s)) return;
        const std::string& source = camera.source.empty() ? camera.depth.source[0] : camera.source[0];
        only_ = {{info.start_s, info.duration_s, Path(source).filename().string()}};
    }

    [[nodiscard]] double offset_s() const { return offset_s_; }
    [[nodiscard]] TimeSpan span_of(const Clip& clip) const {
        return {offset_s_ + rate_ * clip.start_s, offset_s_ + rate_ * clip.end_s};
    }
    [[nodiscard]] std::span<const Clip> all() const { return info_.clips ? *info_.clips : only_; }
    /// Those that have not ended before that time.
    [[nodiscard]] std::span<const Clip> from(double time_s) const {
        const std::span<const Clip> clips = all();
        return {std::partition_point(clips.begin(), clips.end(),
                                     [&](const Clip& clip) { return span_of(clip).to_s < time_s; }),
                clips.end()};
    }
    [[nodiscard]] bool is_gap(double length_s) const { return length_s > std::max(0.1, 1.5 / info_.frame_rate); }

private:
    double offset_s_, rate_;
    const SourceInfo& info_;
    std::vector<Clip> only_;
};

std::size_t count_camera_lanes(Workspace& work) {
    return work.list.has_footage() ? work.editor.scene().cameras.size() : 0;
}

/// It lives for one frame.
class Lanes {
public:
    Lanes(Workspace& work, ImVec2 low, ImVec2 high);

    void obey();
    void draw();

private:
    [[nodiscard]] double second_px() const { return (right_ - left_) / state_.shown().length_s(); }
    /// Kept just outside the view, as a float cannot hold a night at the scale of a frame.
    [[nodiscard]] float x_of(double time_s) const {
        return std::round(static_cast<float>(
            std::clamp(left_ + (time_s - state_.shown().from_s) * second_px(), left_ - 100.0, right_ + 100.0)));
    }
    [[nodiscard]] double time_at(float x) const {
        return state_.shown().from_s + (std::clamp(x, left_, right_) - left_) / second_px();
    }
    [[nodiscard]] Footage footage(std::size_t camera) const {
        return {work_.editor.scene().cameras[camera], work_.latest.moment().states[camera].source};
    }
    void fill(float from_x, float to_x, Lane lane, ImU32 colour, float rounding = 0) {
        list_.AddRectFilled({from_x, lane.top}, {to_x, lane.bottom}, colour, rounding);
    }
    void label(float from_x, float to_x, Lane lane, const std::string& words, ImU32 colour);
    const TrackBars::View& bars_view();
    [[nodiscard]] Lane track_rows(int rows) const;

    [[nodiscard]] std::optional<double> other_end_of_range() const;
    [[nodiscard]] const TrackLife* pointed_track();
    [[nodiscard]] std::optional<std::size_t> pointed_camera() const;
    [[nodiscard]] const Clip* pointed_clip(const Footage& own) const;
    void press();
    void slide(TimelineState::Drag& drag);
    void explain();
    void explain_activity();
    void explain_camera(std::size_t camera);

    void draw_names(float left);
    void draw_ruler();
    void draw_activity();
    void draw_tracks();
    void draw_camera(std::size_t camera);
    void draw_marks();
    void draw_flag(float x, const std::string& words, ImU32 colour);

    Workspace& work_;
    TimelineState& state_;
    const TimeScale& scale_;
    ImDrawList& list_ = *ImGui::GetWindowDrawList();
    ImVec2 mouse_ = ImGui::GetMousePos();
    std::size_t cameras_;
    float names_left_, left_, right_;
    Lane all_, ruler_, activity_, tracks_, clips_;
    TrackBars::Frame frame_;
    bool is_hovered_ = false;
};

Lanes::Lanes(Workspace& work, ImVec2 low, ImVec2 high)
    : work_(work),
      state_(work.timeline),
      scale_(state_.scale()),
      cameras_(count_camera_lanes(work)),
      names_left_(low.x),
      left_(low.x + px(names_width)),
      right_(std::max(high.x, left_ + 1)),
      all_{low.y, high.y} {
    // More height goes to the cameras until each has its name, and then to the tracks.
    const float room = all_.height() - px(ruler_height) - px(activity_height) - px(tracks_height) - 2 * px(gap);
    const float clips = std::clamp(room, 0.0F, px(camera_height) * static_cast<float>(cameras_));
    ruler_ = {low.y, low.y + px(ruler_height)};
    activity_ = {ruler_.bottom, ruler_.bottom + px(activity_height) + std::round(std::max(room - clips, 0.0F) / 3)};
    clips_ = {high.y - clips, high.y};
    tracks_ = {activity_.bottom + px(gap), clips_.top - (cameras_ > 0 ? px(gap) : 0)};
}

const TrackBars::View& Lanes::bars_view() {
    const double pixel_s = px(1) / second_px();
    const double bin_s = TimeScale::round_step_s(3 * pixel_s);
    frame_ = {state_.shown(), pixel_s, static_cast<int>(tracks_.height() / px(3)),
              scale_.round_down(state_.shown().from_s, bin_s), bin_s};
    return state_.bars().view(frame_);
}

/// A few rows do not swell to fill the lane.
Lane Lanes::track_rows(int rows) const {
    return {tracks_.top + 1, std::min(tracks_.top + 1 + px(15) * static_cast<float>(rows), tracks_.bottom)};
}

/// If the pointer is on one of its ends.
std::optional<double> Lanes::other_end_of_range() const {
    const std::optional<TimeSpan> range = state_.range();
    if (!range || !ruler_.has(mouse_.y)) return std::nullopt;
    const float to_start = std::abs(mouse_.x - x_of(range->from_s));
    const float to_end = std::abs(mouse_.x - x_of(range->to_s));
    if (std::min(to_start, to_end) > px(5)) return std::nullopt;
    return to_start < to_end ? range->to_s : range->from_s;
}

const TrackLife* Lanes::pointed_track() {
    const int rows = bars_view().rows;
    if (!track_rows(rows).has(mouse_.y)) return nullptr;
    const auto row = static_cast<int>(track_rows(rows).row_at(mouse_.y, static_cast<std::size_t>(rows)));
    return state_.bars().nearest(time_at(mouse_.x), row, px(4) / second_px());
}

std::optional<std::size_t> Lanes::pointed_camera() const {
    return cameras_ > 0 && clips_.has(mouse_.y) ? std::optional(clips_.row_at(mouse_.y, cameras_)) : std::nullopt;
}

const Clip* Lanes::pointed_clip(const Footage& own) const {
    const double reach_s = 0.5 / second_px();
    const std::span<const Clip> later = own.from(time_at(mouse_.x) - reach_s);
    return !later.empty() && own.span_of(later[0]).from_s <= time_at(mouse_.x) + reach_s ? later.data() : nullptr;
}

void Lanes::press() {
    TimelineState::Drag& drag = state_.drag();
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        drag = {Kind::pan};
    } else if (const std::optional<double> other_s = other_end_of_range(); other_s || ImGui::GetIO().KeyShift) {
        drag = {Kind::range, other_s.value_or(time_at(mouse_.x))};
        if (!other_s) state_.clear_range();
    } else if (const std::optional<std::size_t> camera = pointed_camera()) {
        work_.editor.select(*camera);
        const Footage own = footage(*camera);
        if (pointed_clip(own) != nullptr && !work_.editor.is_waiting())
            drag = {Kind::slide, work_.editor.scene().cameras[*camera].time_offset_s, 0, *camera};
    } else if (const TrackLife* track = pointed_track()) {
        work_.view.select_track(track->id);
    } else if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) && ruler_.has(mouse_.y) && state_.is_zoomed()) {
        state_.show(state_.whole());
    } else {
        state_.scrub_to(time_at(mouse_.x));
    }
}

void Lanes::slide(TimelineState::Drag& drag) {
    if (drag.camera >= cameras_) return state_.end_drag();
    const ImGuiIO& io = ImGui::GetIO();
    SceneCamera& camera = work_.editor.scene().cameras[drag.camera];
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) {
        camera.time_offset_s = drag.anchor_s;
        return state_.end_drag();
    }
    const double pixel_s = (io.KeyAlt ? 0.1 : 1) / second_px();
    if (!ImGui::IsItemActivated()) drag.moved_s += io.MouseDelta.x * pixel_s;
    // A click that trembles sets no clock.
    if (!ui::was_dragged(4)) return;
    if (io.MouseDelta.x != 0) {
        const double late_s = work_.latest.moment().states[drag.camera].source.late_s;
        const double per_second = std::pow(10.0, std::clamp(-std::floor(std::log10(pixel_s)), 0.0, 4.0));
        const double moved_s = std::round(drag.moved_s * per_second) / per_second;
        const double offset_s = std::round(((drag.anchor_s != 0 ? drag.anchor_s : late_s) + moved_s) * 1e6) / 1e6;
        // An offset of 0 would give the camera the one that its own clock shows.
        camera.time_offset_s = offset_s == 0 && late_s != 0 ? 1e-6 : std::clamp(offset_s, -1e7, 1e7);
    }
    if (ImGui::IsItemDeactivated() && camera.time_offset_s != drag.anchor_s) {
        work_.notices.note(fmt::format("The time offset of {} is now {:.9g} s. Ctrl+Z undoes that.", camera.name,
                                       camera.time_offset_s));
    }
}

void Lanes::obey() {
    const ImGuiIO& io = ImGui::GetIO();
    ImGui::SetCursorScreenPos({left_, all_.top});
    ImGui::InvisibleButton(
        "lanes", {right_ - left_, std::max(all_.height(), 1.0F)},
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    is_hovered_ = ImGui::IsItemHovered();
    if (is_hovered_ && !ImGui::IsItemActive()) {
        if (io.MouseWheel != 0 && !io.KeyShift) state_.zoom(std::pow(1.4, io.MouseWheel), time_at(mouse_.x));
        if (const float turns = io.MouseWheelH + (io.KeyShift ? io.MouseWheel : 0); turns != 0)
            state_.pan(-0.1 * turns * state_.shown().length_s());
        explain();
    }
    if (ImGui::IsItemActivated()) press();
    if (!ImGui::IsItemActive() && !ImGui::IsItemDeactivated()) return;

    TimelineState::Drag& drag = state_.drag();
    const bool has_moved = io.MouseDelta.x != 0 && !ImGui::IsItemActivated();
    if (drag.kind == Kind::scrub && has_moved) state_.scrub_to(time_at(mouse_.x));
    if (drag.kind == Kind::pan && has_moved) state_.pan(-io.MouseDelta.x / second_px());
    if (drag.kind == Kind::range && has_moved && std::abs(mouse_.x - x_of(drag.anchor_s)) >= px(3))
        state_.set_range(drag.anchor_s, time_at(mouse_.x));
    if (drag.kind == Kind::slide) slide(drag);
    if (drag.kind == Kind::slide || drag.kind == Kind::range) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemDeactivated()) state_.end_drag();
}

void Lanes::explain() {
    if (other_end_of_range()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        ui::tooltip("Drag this end of the range.", "Shift+click clears the range");
    } else if (const std::optional<std::size_t> camera = pointed_camera()) {
        explain_camera(*camera);
    } else if (const TrackLife* track = pointed_track()) {
        ui::tooltip(fmt::format("Track {}, from {} for {:.1f} s{}{}", track->id, scale_.brief(track->start_s),
                                track->end_s - track->start_s, track->verdict == Judgement::none ? "" : ", ",
                                name_of(track->verdict)),
                    "Click to select it");
    } else if (activity_.has(mouse_.y)) {
        explain_activity();
    } else if (ruler_.has(mouse_.y)) {
        ui::tooltip("The wheel zooms, a right-drag pans, and a double-click shows everything.",
                    "Shift+drag sets a range");
    }
}

void Lanes::explain_activity() {
    const std::vector<int>& counts = bars_view().counts;
    const double time_s = time_at(mouse_.x);
    const double bin = std::floor((time_s - frame_.first_bin_s) / frame_.bin_s);
    const auto count = static_cast<std::size_t>(counts[std::min(static_cast<std::size_t>(bin), counts.size() - 1)]);
    const double from_s = frame_.first_bin_s + bin * frame_.bin_s;
    const int decimals = frame_.bin_s < 1 ? 3 : 0;
    const std::vector<Effort>& effort = work_.list.facts().effort;
    const auto now = std::ranges::upper_bound(effort, time_s, {}, &Effort::end_s);
    std::string watch = work_.list.is_stored() ? "Not analysed" : "Of what has been played";
    if (work_.list.is_stored() && now != effort.end() && now->start_s <= time_s) {
        watch = fmt::format("{}: {} could see", now->is_watched ? "Watched" : "Not watched",
                            ui::count_of(static_cast<std::size_t>(now->cameras), "camera"));
    }
    ui::tooltip(fmt::format("{} from {} to {}", ui::count_of(count, "track"), scale_.text(from_s, decimals),
                            scale_.text(from_s + frame_.bin_s, decimals)),
                watch);
}

void Lanes::explain_camera(std::size_t camera) {
    const std::string& name = work_.editor.scene().cameras[camera].name;
    const Footage own = footage(camera);
    if (const Clip* clip = pointed_clip(own)) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        const TimeSpan span = own.span_of(*clip);
        return ui::tooltip(fmt::format("{}: {}{}from {} to {}", name, clip->name, clip->name.empty() ? "" : ", ",
                                       scale_.brief(span.from_s), scale_.brief(span.to_s)),
                           "Drag to set its clock. Alt drags finely.");
    }
    const std::span<const Clip> all = own.all();
    const std::size_t next = all.size() - own.from(time_at(mouse_.x)).size();
    ui::tooltip(fmt::format("{}: no footage{}{}", name,
                            next > 0 ? " from " + scale_.brief(own.span_of(all[next - 1]).to_s) : "",
                            next < all.size() ? " until " + scale_.brief(own.span_of(all[next]).from_s) : ""));
}

/// At the left of what shows of that stretch, if it fits there.
void Lanes::label(float from_x, float to_x, Lane lane, const std::string& words, ImU32 colour) {
    from_x = std::max(from_x, left_) + px(4);
    if (lane.height() < px(named_height) - 1 || std::min(to_x, right_) - from_x < px(8)) return;
    if (ui::small_text_size(words).x + px(3) <= std::min(to_x, right_) - from_x)
        ui::draw_text({from_x, lane.middle()}, {0, 0.5F}, words, colour);
}

void Lanes::draw_names(float left) {
    const float room = left_ - left - px(6);
    const auto name = [&](float y, std::string words, ImU32 colour) {
        if (ui::small_text_size(words).x > room) {
            words.resize(std::min<std::size_t>(words.size(), 60));
            const auto is_in_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
            while (!words.empty() && ui::small_text_size(words + "\u2026").x > room) {
                while (words.size() > 1 && is_in_letter(words.back())) words.pop_back();
                words.pop_back();
            }
            words += "\u2026";
        }
        ui::draw_text({left, y}, {0, 0.5F}, words, colour);
    };
    name(activity_.middle(), "Activity", theme::muted);
    name(tracks_.middle(), "Tracks", theme::muted);
    if (cameras_ == 0) return;
    const std::vector<SceneCamera>& cameras = work_.editor.scene().cameras;
    const std::size_t selected = work_.editor.selected();
    if (clips_.height() / static_cast<float>(cameras_) >= px(named_height)) {
        for (std::size_t index = 0; index < cameras_; ++index)
            name(clips_.row(index, cameras_).middle(), cameras[index].name,
                 index == selected ? theme::text : theme::muted);
        return;
    }
    const std::size_t named =
        is_hovered_ && state_.drag().kind == Kind::none ? pointed_camera().value_or(selected) : selected;
    const float middle = clips_.row(named, cameras_).middle();
    name(std::max(std::min(middle, clips_.bottom - px(6)), clips_.top + px(6)), cameras[named].name, theme::text);
}

void Lanes::draw_ruler() {
    // Wide enough for the labels of any step that it may choose.
    const double rough_step_s = px(60) / second_px();
    const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(rough_step_s))), 0, 3);
    const std::string widest =
        scale_.utc_zero_s && decimals == 0 ? "2000-00-00" : scale_.text(state_.whole().to_s, decimals);
    const float spacing = std::max(ui::small_text_size(widest).x + px(16), px(60));
    for (const TimeScale::Tick& tick : scale_.ticks(state_.shown(), spacing / second_px())) {
        const float x = x_of(tick.time_s);
        fill(x, x + px(1), {ruler_.bottom - px(tick.label.empty() ? 3 : 16), ruler_.bottom}, theme::faint);
        if (tick.label.empty()) continue;
        fill(x, x + px(1), {activity_.top, all_.bottom}, rgba(0xFFFFFF, 0.05));
        label(x, right_, {ruler_.top + px(2), ruler_.bottom - px(3)}, tick.label, theme::muted);
    }
}

void Lanes::draw_activity() {
    const TimeSpan shown = state_.shown();
    const Lane strip{activity_.bottom - px(3), activity_.bottom};
    const std::span<const Effort> effort =
        work_.list.is_stored() ? work_.list.facts().effort : std::span<const Effort>();
    // Lapses last, and a pixel wide at least, so that they show at any scale.
    for (const bool is_watched : {true, false}) {
        float drawn_x = -INFINITY;
        for (auto one = std::ranges::upper_bound(effort, shown.from_s, {}, &Effort::end_s);
             one != effort.end() && one->start_s < shown.to_s; ++one) {
            if (one->is_watched != is_watched) continue;
            const float to_x = std::max(x_of(one->end_s), x_of(one->start_s) + 1);
            if (to_x <= drawn_x) continue;
            fill(x_of(one->start_s), to_x, strip, is_watched ? rgba(0x3E7A54) : theme::caution);
            drawn_x = to_x;
        }
    }
    const TrackBars::View& view = bars_view();
    const float tallest = strip.top - activity_.top - px(2);
    for (std::size_t bin = 0; bin < view.counts.size(); ++bin) {
        if (view.counts[bin] == 0) continue;
        const double from_s = frame_.first_bin_s + static_cast<double>(bin) * frame_.bin_s;
        const float share = static_cast<float>(view.counts[bin]) / static_cast<float>(view.highest_count);
        fill(x_of(from_s), x_of(from_s + frame_.bin_s), {strip.top - std::ceil(share * tallest), strip.top},
             theme::primary_hovered);
    }
    const Completeness& done = work_.list.facts().completeness;
    if (work_.list.is_stored() && done.is_partial && !effort.empty())
        label(x_of(effort.back().end_s), right_, activity_, "Not analysed", theme::faint);
}

void Lanes::draw_tracks() {
    const TrackBars::View& view = bars_view();
    const auto lane_of = [&](int row) {
        return track_rows(view.rows).row(static_cast<std::size_t>(row), static_cast<std::size_t>(view.rows));
    };
    for (const TrackBars::Piece& piece : view.pieces) {
        const float from_x = x_of(piece.span.from_s);
        const float to_x = std::max(x_of(piece.span.to_s), from_x + 1);
        const ImU32 colour = piece.id != 0 ? rgba(track_rgb(piece.id), 0.85) : theme::muted;
        fill(from_x, to_x, lane_of(piece.row), piece.is_rejected ? theme::control_hovered : colour);
        if (piece.id != 0 && to_x - from_x > px(12))
            label(from_x, to_x, lane_of(piece.row), std::to_string(piece.id),
                  piece.is_rejected ? theme::muted : theme::well);
    }
    if (work_.list.total() == 0 && !work_.list.is_stored() && work_.list.has_footage())
        label(left_, right_, tracks_, "Tracks appear as it plays. Tracks, Analyse all finds them all.", theme::faint);
    const int id = work_.selection.id();
    if (const std::optional<int> row = id != 0 ? state_.bars().row_of_track(id) : std::nullopt) {
        const TrackSummary& sum = work_.selection.row().track.summary;
        const Lane lane = lane_of(*row);
        list_.AddRect({x_of(sum.start_s) - px(1), lane.top - px(1)}, {x_of(sum.end_s) + px(2), lane.bottom + px(1)},
                      rgba(0xFFFFFF), 0, 0, px(1));
    }
}

void Lanes::draw_camera(std::size_t camera) {
    const Lane lane = clips_.row(camera, cameras_);
    const ImU32 colour = camera == work_.editor.selected() ? theme::primary : rgba(0x414C5F);
    const Footage own = footage(camera);
    const std::span<const Clip> clips = own.from(state_.shown().from_s);
    const auto is_shown = [&](std::size_t index) {
        return index < clips.size() && own.span_of(clips[index]).from_s <= state_.shown().to_s;
    };
    // A gap and a run of clips are each a pixel wide at least, so that both show at any scale.
    float free_x = -INFINITY;
    for (std::size_t index = 0; is_shown(index);) {
        TimeSpan run = own.span_of(clips[index++]);
        for (; is_shown(index) && !own.is_gap(own.span_of(clips[index]).from_s - run.to_s); ++index)
            run.to_s = own.span_of(clips[index]).to_s;
        const float from_x = std::max(x_of(run.from_s), free_x);
        if (from_x > x_of(run.to_s)) continue;
        const float to_x = std::max(x_of(run.to_s), from_x + 1);
        fill(from_x, to_x, lane, colour);
        free_x = to_x + px(1);
    }
    for (std::size_t index = 0; is_shown(index); ++index) {
        const TimeSpan span = own.span_of(clips[index]);
        if (span.length_s() * second_px() < px(24)) continue;
        fill(x_of(span.from_s), x_of(span.from_s) + px(1), lane, rgba(0xFFFFFF, 0.22));
        label(x_of(span.from_s), x_of(span.to_s), lane, clips[index].name, rgba(0xDDE2EB, 0.8));
    }
}

/// On the ruler.
void Lanes::draw_flag(float x, const std::string& words, ImU32 colour) {
    const ImVec2 half(ui::small_text_size(words).x / 2 + px(6), px(9));
    const ImVec2 at(std::round(std::max(std::min(x, right_ - half.x), left_ + half.x)), ruler_.top + px(10));
    list_.AddRectFilled(at - half, at + half, theme::control_hovered, px(4));
    ui::draw_text(at, {0.5F, 0.5F}, words, colour);
}

void Lanes::draw_marks() {
    if (const std::optional<TimeSpan> range = state_.range()) {
        const float from_x = x_of(range->from_s);
        const float to_x = x_of(range->to_s);
        fill(left_, std::max(from_x, left_), {activity_.top, all_.bottom}, rgba(0x1B1F27, 0.65));
        fill(std::min(to_x, right_), right_, {activity_.top, all_.bottom}, rgba(0x1B1F27, 0.65));
        fill(from_x, to_x, ruler_, rgba(0x5AA2F5, 0.2));
        for (const float x : {from_x, to_x}) {
            fill(x - px(2), x + px(2), ruler_, theme::accent, px(1));
            fill(x, x + px(1), all_, theme::accent);
        }
    }
    const TimelineState::Drag& drag = state_.drag();
    const float pointed_x = std::clamp(mouse_.x, left_, right_);
    const bool is_pointing = is_hovered_ && drag.kind == Kind::none;
    if (is_pointing) fill(pointed_x, pointed_x + px(1), all_, rgba(0xFFFFFF, 0.25));
    if (const std::optional<double> now_s = state_.now_s()) {
        const float x = x_of(*now_s);
        fill(x, x + px(1), {ruler_.bottom - px(6), all_.bottom}, theme::text);
        const ImVec2 tip(x + px(1) / 2, ruler_.bottom);
        list_.AddTriangleFilled(tip + ImVec2(-px(5), -px(7)), tip + ImVec2(px(5), -px(7)), tip, theme::text);
    }
    const int decimals = std::clamp(static_cast<int>(std::ceil(std::log10(second_px()))), 0, 3);
    if (drag.kind == Kind::slide && drag.camera < cameras_) {
        draw_flag(pointed_x, fmt::format("Time offset {:.9g} s", footage(drag.camera).offset_s()), theme::text);
    } else if (const std::optional<TimeSpan> range = state_.range(); range && drag.kind == Kind::range) {
        draw_flag(pointed_x, scale_.text(range->from_s, decimals) + " to " + scale_.text(range->to_s, decimals),
                  theme::text);
    } else if (is_pointing) {
        draw_flag(pointed_x, scale_.text(time_at(pointed_x), decimals), theme::text);
    }
}

void Lanes::draw() {
    draw_names(names_left_);
    list_.PushClipRect({left_, all_.top}, {right_, all_.bottom}, true);
    for (const Lane lane : {activity_, tracks_, clips_}) fill(left_, right_, lane, theme::well);
    draw_ruler();
    draw_activity();
    draw_tracks();
    for (std::size_t camera = 0; camera < cameras_; ++camera) draw_camera(camera);
    draw_marks();
    list_.PopClipRect();
}

}  // namespace

float least_lanes_height(Workspace& work) {
    const float cameras = std::min(4 * static_cast<float>(count_camera_lanes(work)), 32.0F);
    return px(ruler_height) + px(activity_height) + px(tracks_height) + 2 * px(gap) + px(cameras);
}

float usual_lanes_height(Workspace& work) {
    const float cameras = px(camera_height) * static_cast<float>(count_camera_lanes(work));
    return px(ruler_height) + px(activity_height) + px(tracks_height) + 2 * px(gap) +
           std::min(cameras, px(usual_cameras_height));
}

void timeline_lanes(Workspace& work, ImVec2 low, ImVec2 high) {
    const TimeScale& scale = work.timeline.scale();
    const std::string kind = scale.utc_zero_s ? scale.zone(work.timeline.shown().from_s) : "Time";
    ImGui::SetCursorScreenPos(low - ImVec2(ImGui::GetStyle().FramePadding.x, 0));
    ImGui::PushFont(nullptr, theme::small_font_size);
    const bool is_pressed = ui::tool_button("", fmt::format("{}  {}", kind, icon::down).c_str(), "");
    ImGui::PopFont();
    ui::tooltip("Choose the kind of time, the range and the zoom.", scale.date(work.timeline.shown().from_s));
    timeline_menu(work, is_pressed);

    Lanes lanes(work, low, high);
    lanes.obey();
    lanes.draw();
}

}  // namespace vs::panels
