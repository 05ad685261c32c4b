#include "app/cli/support/refinement_report.hpp"

#include <fmt/ranges.h>

namespace vs {
namespace {

std::string describe(const CameraChange& change, const SceneCamera& camera, bool by_landmarks) {
    if (!change.used && !camera.is_enabled) return "not enabled; unchanged";
    if (!change.used)
        return by_landmarks ? "no landmarks; unchanged" : "moving, or without footage of flights; unchanged";
    std::vector<std::string> parts;
    if (const glm::dvec3 at = camera.pose.position; change.was_unplaced) {
        parts.push_back(
            fmt::format("placed at ({:.2f}, {:.2f}, {:.2f}) +- {:.3f}", at.x, at.y, at.z, change.position_doubt_m));
    } else {
        parts.push_back(fmt::format("turned {:.3f} +- {:.3f} degrees", change.turned_deg, change.aim_doubt_deg));
        if (change.moved_m > 0)
            parts.push_back(fmt::format("moved {:.3f} +- {:.3f} m", change.moved_m, change.position_doubt_m));
    }
    if (change.delayed_s != 0)
        parts.push_back(
            fmt::format("clock {:+.1f} +- {:.1f} ms", 1000 * change.delayed_s, 1000 * change.clock_doubt_s));
    if (change.clock_rate) parts.push_back(fmt::format("clock rate {:.6f}", *change.clock_rate));
    if (change.readout_s) parts.push_back(fmt::format("readout {:.1f} ms", 1000 * *change.readout_s));
    if (change.zoom != 1) parts.push_back(fmt::format("focal length {:+.2f} %", 100 * (change.zoom - 1)));
    if (change.found_fov_deg) parts.push_back(fmt::format("field of view {:.2f} degrees", *change.found_fov_deg));
    if (change.distortion) parts.push_back(fmt::format("distortion {:.3f}", *change.distortion));
    const std::string before = std::isfinite(change.before_px) && !change.was_unplaced
                                   ? fmt::format("missed by {:.2f} px, now", change.before_px)
                                   : "now miss by";
    return fmt::format("{}; {} {} {} {:.2f}{}", fmt::join(parts, ", "), change.sightings,
                       by_landmarks ? "landmarks" : "sightings", before, change.after_px,
                       before.starts_with("now") ? " px" : "");
}

}  // namespace

std::vector<std::string> describe_changes(const Refinement& refinement, bool by_landmarks) {
    std::vector<std::string> lines;
    for (std::size_t index = 0; index < refinement.cameras.size(); ++index) {
        const SceneCamera& camera = refinement.scene.cameras[index];
        lines.push_back(fmt::format("{}: {}", camera.name, describe(refinement.cameras[index], camera, by_landmarks)));
    }
    return lines;
}

}  // namespace vs
