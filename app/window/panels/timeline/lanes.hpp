// The part of the timeline above its buttons: a ruler, the activity, the tracks, and each camera's clips.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "app/window/panels/panels.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "core/results/source_info.hpp"

namespace vs {
struct SceneCamera;
}

namespace vs::panels {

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
class CameraClips {
public:
    CameraClips(const SceneCamera& camera, const SourceInfo& info);

    [[nodiscard]] double offset_s() const { return offset_s_; }
    [[nodiscard]] TimeSpan span_of(const Clip& clip) const {
        return {offset_s_ + rate_ * clip.start_s, offset_s_ + rate_ * clip.end_s};
    }
    [[nodiscard]] std::span<const Clip> all() const { return info_.clips ? *info_.clips : only_; }
    /// Those that have not ended before that time.
    [[nodiscard]] std::span<const Clip> from(double time_s) const;
    [[nodiscard]] bool is_gap(double length_s) const { return length_s > std::max(0.1, 1.5 / info_.frame_rate); }

private:
    double offset_s_, rate_;
    const SourceInfo& info_;
    std::vector<Clip> only_;
};

/// Where the lanes are in this frame, and what lies under the pointer.
struct Lanes {
    /// Before scaling, the least height of a lane that has words in it.
    static constexpr float named_height = 13;

    Lanes(Workspace& workspace, ImVec2 low, ImVec2 high);

    [[nodiscard]] double second_px() const { return (right - left) / state.shown().length_s(); }
    /// Kept just outside the view, as a float cannot hold a night at the scale of a frame.
    [[nodiscard]] float x_of(double time_s) const;
    [[nodiscard]] double pointed_s() const;
    [[nodiscard]] CameraClips clips_of(std::size_t camera) const;
    [[nodiscard]] TrackBars::Frame bars_frame() const;
    [[nodiscard]] const TrackBars::View& bars() const { return state.bars().view(bars_frame()); }
    /// A few rows do not swell to fill the lane.
    [[nodiscard]] Lane track_rows(int rows) const;

    /// If the pointer is on one of its ends.
    [[nodiscard]] std::optional<double> other_end_of_range() const;
    [[nodiscard]] const TrackLife* pointed_track() const;
    [[nodiscard]] std::optional<std::size_t> pointed_camera() const;
    [[nodiscard]] const Clip* pointed_clip(const CameraClips& own) const;

    Workspace& work;
    TimelineState& state;
    const TimeScale& scale;
    ImVec2 mouse = ImGui::GetMousePos();
    std::size_t cameras;
    float names_left, left, right;
    Lane all, ruler, activity, tracks, clips;
};

/// With room for the names of a few cameras, and a line for each of many.
float usual_lanes_height(Workspace& work);
float least_lanes_height(Workspace& work);
/// Acts on the mouse, and gives tooltips. Returns whether the pointer is over the lanes.
bool obey_pointer(const Lanes& lanes);
void draw_lanes(const Lanes& lanes, bool is_hovered);

}  // namespace vs::panels
