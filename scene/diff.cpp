#include "scene/diff.hpp"

#include <algorithm>

#include "scene/address.hpp"
#include "scene/cloud_pose.hpp"
#include "scene/points.hpp"
#include "scene/saved_view.hpp"
#include "scene/scene.hpp"
#include "scene/settings_table.hpp"

namespace vs {
namespace {

class Comparison {
public:
    Comparison(const Scene& before, const Scene& after) : before_(before), after_(after) {}

    SceneDiff result() {
        for (const Setting& setting : all_settings()) {
            for (int index = 0; index < setting.count; ++index)
                note(setting.get(*before_.settings, index) != setting.get(*after_.settings, index), setting.cost);
        }
        compare_each(before_.cameras, after_.cameras);
        compare_each(before_.clouds, after_.clouds);
        note(before_.rig != after_.rig, Cost::redraw);
        note(before_.depth_filter != after_.depth_filter, Cost::relearn);
        compare(before_.fusion, after_.fusion);
        note(before_.terrain != after_.terrain || before_.site != after_.site, Cost::redraw);
        note(!is_same_file(before_.terrain.source, after_.terrain.source), Cost::relearn);
        note(!after_.terrain.source.empty() && before_.site != after_.site, Cost::relearn);
        note(before_.terrain.heights != after_.terrain.heights, Cost::relearn);
        note(before_.volume_source != after_.volume_source, Cost::redraw);
        note(!is_same_file(before_.volume_source, after_.volume_source), Cost::reopen);
        note(before_.zones != after_.zones || before_.views != after_.views, Cost::redraw);
        diff_.only_renames = renames_ && diff_.cost < Cost::reopen;
        note(renames_, Cost::reopen);
        return diff_;
    }

private:
    void note(bool differs, Cost cost) { diff_.cost = differs ? std::max(diff_.cost, cost) : diff_.cost; }

    /// Saving in another folder rewrites the paths.
    [[nodiscard]] bool is_same_file(const std::string& was, const std::string& now) const {
        if (was == now && before_.file == after_.file) return true;
        if (was.empty() || now.empty() || is_address(was) || was.starts_with(demo_source_prefix)) return was == now;
        std::error_code ignored;
        return weakly_canonical(before_.resolve(was), ignored) == weakly_canonical(after_.resolve(now), ignored);
    }
    [[nodiscard]] bool are_same_files(std::span<const std::string> was, std::span<const std::string> now) const {
        return std::ranges::equal(was, now, [&](const auto& a, const auto& b) { return is_same_file(a, b); });
    }

    template <class Sensor>
    void compare_each(const std::vector<Sensor>& was, const std::vector<Sensor>& now) {
        note(was.size() != now.size(), Cost::reopen);
        for (std::size_t index = 0; index < std::min(was.size(), now.size()); ++index) compare(was[index], now[index]);
    }

    void compare(const SceneCamera& was, const SceneCamera& now) {
        const bool moves_clock = was.time_offset_s != now.time_offset_s || was.clock_rate != now.clock_rate;
        diff_.moves_clocks = diff_.moves_clocks || moves_clock;
        note(was != now, Cost::redraw);
        note(was.pose != now.pose || was.calibration != now.calibration || moves_clock, Cost::relearn);
        note(is_placed(was) != is_placed(now) || was.readout_s != now.readout_s, Cost::relearn);
        note(was.mask_picture != now.mask_picture, Cost::relearn);
        note(was.threshold != now.threshold || was.sigmas != now.sigmas, Cost::relearn);
        note(was.is_enabled != now.is_enabled, Cost::reopen);
        note(was.depth.scale != now.depth.scale || was.depth.offset_m != now.depth.offset_m, Cost::relearn);
        note(is_remote(now) && was.name != now.name, Cost::reopen);  // the name chooses its node
        renames_ = renames_ || was.name != now.name;
        note(was.frame_rate != now.frame_rate || !is_same_file(was.timestamps, now.timestamps), Cost::reopen);
        note(!are_same_files(was.source, now.source) || !are_same_files(was.depth.source, now.depth.source) ||
                 !is_same_file(was.poses, now.poses) || !is_same_file(was.certificate, now.certificate),
             Cost::reopen);
        note(was.frame_numbers != now.frame_numbers || was.calibration.exif_turn != now.calibration.exif_turn,
             Cost::reopen);
        // A device is asked for that size, and points lie in a picture of it.
        note((is_live(was) || gives_points(was)) && was.calibration.resolution != now.calibration.resolution,
             Cost::reopen);
    }

    void compare(const SceneCloud& was, const SceneCloud& now) {
        note(was != now, Cost::redraw);
        note(was.pose != now.pose || was.points != now.points, Cost::recompute);
        // Points in a map's coordinates are put in the world as they are read.
        note(before_.site != after_.site ||
                 (after_.site && (was.heights != now.heights || is_placed_by_pose(was) != is_placed_by_pose(now))),
             Cost::reopen);
        note(was.frame_rate != now.frame_rate || was.time_offset_s != now.time_offset_s ||
                 !are_same_files(was.source, now.source),
             Cost::reopen);
    }

    void compare(const FusionSettings& was, const FusionSettings& now) {
        note(was != now, Cost::redraw);
        note(was.crop != now.crop || was.accumulate != now.accumulate, Cost::recompute);
    }

    const Scene& before_;
    const Scene& after_;
    SceneDiff diff_;
    bool renames_ = false;
};

}  // namespace

SceneDiff diff(const Scene& before, const Scene& after) {
    return Comparison(before, after).result();
}

}  // namespace vs
