#include "calibrate/plan/shared_time.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/settings.hpp"

namespace vs {
namespace {

struct Period {
    std::size_t camera;
    double start_s, end_s;
};

}  // namespace

std::vector<Finding> diagnose_times(const Scene& scene, std::span<const CameraClock> clocks,
                                    std::span<const SourceInfo> sources) {
    std::vector<Period> periods;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const SourceInfo& info = sources[index];
        const double offset_s = clocks[index].offset_s;
        if (!scene.cameras[index].is_enabled) continue;
        // A depth camera needs no other.
        if (!info.is_live && info.duration_s > info.start_s && !has_depth(scene.cameras[index]))
            periods.push_back({index, offset_s + info.start_s, offset_s + info.duration_s});
    }
    if (periods.size() < 2 || scene.settings->projection.mode == ProjectionMode::rays) return {};

    std::vector<Finding> findings;
    for (const Period& own : periods) {
        double shared_s = 0;
        double longest_s = 0;
        double first_s = INFINITY;
        double last_s = -INFINITY;
        for (const Period& other : periods) {
            if (other.camera == own.camera) continue;
            shared_s = std::max(shared_s, std::min(own.end_s, other.end_s) - std::max(own.start_s, other.start_s));
            longest_s = std::max(longest_s, other.end_s - other.start_s);
            first_s = std::min(first_s, other.start_s);
            last_s = std::max(last_s, other.end_s);
        }
        // One camera may well run for longer than the others, or for less long.
        if (2 * shared_s >= std::min(own.end_s - own.start_s, longest_s)) continue;
        findings.push_back(
            {Finding::Severity::warning, own.camera,
             fmt::format("it shares {} with another camera, as its frames run from {:.1f} to {:.1f} s and theirs from "
                         "{:.1f} to {:.1f} s; check its time_offset",
                         shared_s > 0 ? fmt::format("only {:.1f} s", shared_s) : "no time", own.start_s, own.end_s,
                         first_s, last_s),
             shared_s > 0 ? Finding::Kind::unused_frames : Finding::Kind::no_frames});
    }
    if (findings.empty() && std::ranges::max(periods, {}, &Period::start_s).start_s >=
                                std::ranges::min(periods, {}, &Period::end_s).end_s) {
        findings.push_back({Finding::Severity::warning,
                            {},
                            "there is no time at which every camera has a frame; check time_offset",
                            Finding::Kind::no_frames});
    }
    return findings;
}

}  // namespace vs
