#include "app/window/panels/timeline/lanes.hpp"

#include "app/window/editing/scene_editor.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "app/window/viewing/player_state.hpp"

namespace vs::panels {
namespace {

using ui::px;

// Before scaling.
constexpr float names_width = 84, ruler_height = 22, activity_height = 22, tracks_height = 32, gap = 3;
constexpr float camera_height = 17, usual_cameras_height = 80;

std::size_t count_camera_lanes(Workspace& work) {
    return work.list.has_footage() ? work.editor.scene().cameras.size() : 0;
}

}  // namespace

CameraClips::CameraClips(const SceneCamera& camera, const SourceInfo& info)
    : offset_s_(camera.time_offset_s != 0 ? camera.time_offset_s : info.late_s), rate_(camera.clock_rate), info_(info) {
    if (info.clips || !has_source(camera) || !(info.duration_s > info.start_s)) return;
    const std::string& source = camera.source.empty() ? camera.depth.source[0] : camera.source[0];
    only_ = {{info.start_s, info.duration_s, Path(source).filename().string()}};
}

std::span<const Clip> CameraClips::from(double time_s) const {
    const std::span<const Clip> clips = all();
    const auto has_ended = [&](const Clip& clip) { return span_of(clip).to_s < time_s; };
    return {std::partition_point(clips.begin(), clips.end(), has_ended), clips.end()};
}

Lanes::Lanes(Workspace& workspace, ImVec2 low, ImVec2 high)
    : work(workspace),
      state(work.timeline),
      scale(state.scale()),
      cameras(count_camera_lanes(work)),
      names_left(low.x),
      left(low.x + px(names_width)),
      right(std::max(high.x, left + 1)),
      all{low.y, high.y} {
    // More height goes to the cameras until each has its name, and then to the tracks.
    const float room = all.height() - px(ruler_height) - px(activity_height) - px(tracks_height) - 2 * px(gap);
    const float of_cameras = std::clamp(room, 0.0F, px(camera_height) * static_cast<float>(cameras));
    ruler = {low.y, low.y + px(ruler_height)};
    activity = {ruler.bottom, ruler.bottom + px(activity_height) + std::round(std::max(room - of_cameras, 0.0F) / 3)};
    clips = {high.y - of_cameras, high.y};
    tracks = {activity.bottom + px(gap), clips.top - (cameras > 0 ? px(gap) : 0)};
}

float Lanes::x_of(double time_s) const {
    const double x = left + (time_s - state.shown().from_s) * second_px();
    return std::round(static_cast<float>(std::clamp(x, left - 100.0, right + 100.0)));
}

double Lanes::pointed_s() const {
    return state.shown().from_s + (std::clamp(mouse.x, left, right) - left) / second_px();
}

CameraClips Lanes::clips_of(std::size_t camera) const {
    return {work.editor.scene().cameras[camera], work.latest.moment().states[camera].source};
}

TrackBars::Frame Lanes::bars_frame() const {
    const double pixel_s = px(1) / second_px();
    const double bin_s = TimeScale::round_step_s(3 * pixel_s);
    return {state.shown(), pixel_s, static_cast<int>(tracks.height() / px(3)),
            scale.round_down(state.shown().from_s, bin_s), bin_s};
}

Lane Lanes::track_rows(int rows) const {
    return {tracks.top + 1, std::min(tracks.top + 1 + px(15) * static_cast<float>(rows), tracks.bottom)};
}

std::optional<double> Lanes::other_end_of_range() const {
    const std::optional<TimeSpan> range = state.range();
    if (!range || !ruler.has(mouse.y)) return std::nullopt;
    const float to_start = std::abs(mouse.x - x_of(range->from_s));
    const float to_end = std::abs(mouse.x - x_of(range->to_s));
    if (std::min(to_start, to_end) > px(5)) return std::nullopt;
    return to_start < to_end ? range->to_s : range->from_s;
}

const TrackLife* Lanes::pointed_track() const {
    const int rows = bars().rows;
    if (!track_rows(rows).has(mouse.y)) return nullptr;
    const auto row = static_cast<int>(track_rows(rows).row_at(mouse.y, static_cast<std::size_t>(rows)));
    return state.bars().nearest(pointed_s(), row, px(4) / second_px());
}

std::optional<std::size_t> Lanes::pointed_camera() const {
    return cameras > 0 && clips.has(mouse.y) ? std::optional(clips.row_at(mouse.y, cameras)) : std::nullopt;
}

const Clip* Lanes::pointed_clip(const CameraClips& own) const {
    const double reach_s = 0.5 / second_px();
    const std::span<const Clip> later = own.from(pointed_s() - reach_s);
    return !later.empty() && own.span_of(later[0]).from_s <= pointed_s() + reach_s ? later.data() : nullptr;
}

float least_lanes_height(Workspace& work) {
    const float cameras = std::min(4 * static_cast<float>(count_camera_lanes(work)), 32.0F);
    return px(ruler_height) + px(activity_height) + px(tracks_height) + 2 * px(gap) + px(cameras);
}

float usual_lanes_height(Workspace& work) {
    const float cameras = px(camera_height) * static_cast<float>(count_camera_lanes(work));
    return px(ruler_height) + px(activity_height) + px(tracks_height) + 2 * px(gap) +
           std::min(cameras, px(usual_cameras_height));
}

}  // namespace vs::panels
