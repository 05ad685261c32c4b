#include "engine/refine/suspects.hpp"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "calibrate/fit/align.hpp"
#include "engine/refine/footage.hpp"

namespace vs {
namespace {

using namespace refine;

/// What tracking tolerates, and how many standard errors rule out chance.
constexpr double tolerated_px = 2, sure_sigmas = 4;

/// Empty if nothing is wrong with the camera.
std::string fault_of(const Footage& footage, const Alignment& alignment, std::size_t index) {
    const Alignment::Fit& fit = alignment.fits[index];
    if (fit.break_s) {
        return fmt::format("it agrees with the others only {} about {:.1f} s; was it bumped or covered?",
                           fit.fits_after_break ? "after" : "before", *fit.break_s);
    }
    if (alignment.is_needless) return "";
    const Station& station = alignment.rig[index];
    const glm::dvec3 turn = station.turn_from(footage.rig[index]);
    const double slip_px = station.slip_px(glm::outerProduct(turn, turn));
    // Against most clocks, as the first may be the one that is wrong.
    std::vector<double> delays_s;
    double delay_variance = 0;
    for (std::size_t other = 0; other < alignment.rig.size(); ++other) {
        delays_s.push_back(alignment.rig[other].delay_s);
        delay_variance = std::max(delay_variance, alignment.fits[other].doubt.delay);
    }
    const double delay_s = station.delay_s - (delays_s.size() > 2 ? median_of(delays_s) : 0);

    std::string fault;
    if (slip_px > std::max(tolerated_px, sure_sigmas * station.slip_px(fit.doubt.turn)))
        fault = fmt::format("its aim is off by {:.2f} degrees ({:.0f} px)", glm::degrees(glm::length(turn)), slip_px);
    if (std::abs(delay_s) * fit.speed_px_s > tolerated_px && square(delay_s / sure_sigmas) > delay_variance)
        fault +=
            fmt::format("{}its clock is off by {:.0f} ms", fault.empty() ? "" : ", and ", 1000 * std::abs(delay_s));
    return fault;
}

}  // namespace

Suspects find_suspects(const Scene& scene, RefineOptions options, const BackendRequest& backend,
                       const RefineProgress& progress, const Warn& warn) {
    Suspects suspects;
    for (const double half : {0.0, 0.5}) {
        const auto tick = [&](double share) {
            if (progress && !progress(half + share / 2, "Watching")) throw Cancelled();
        };
        Footage footage;
        try {
            footage = watch(scene, options, backend, tick, warn);
            const Alignment alignment =
                align(footage.rig, footage.films, footage.names, options, [&](double) { tick(1); });
            for (std::size_t index = 0; index < footage.cameras.size(); ++index) {
                std::string fault = fault_of(footage, alignment, index);
                if (fault.empty() ||
                    std::ranges::count(suspects.cameras, footage.cameras[index], &Suspect::camera) != 0)
                    continue;
                if (suspects.is_judged && !alignment.fits[index].break_s)
                    fault =
                        fmt::format("by {:.0f} s {}, though not at the start; was it bumped?", footage.start_s, fault);
                suspects.cameras.push_back({footage.cameras[index], fault});
            }
            suspects.is_judged = true;
            suspects.is_relative = alignment.in_line;
        } catch (const Undetermined&) {
            if (footage.cameras.empty()) break;
        }
        options.from_s = footage.scene_end_s - options.duration_s;
        if (*options.from_s < footage.end_s) break;
    }
    return suspects;
}

}  // namespace vs
