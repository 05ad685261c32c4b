#include "calibrate/health/misalignment.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/matrix.hpp"
#include "core/geometry/turns.hpp"

namespace vs {

using namespace refine;

double own_delay_s(const Alignment& alignment, std::size_t index) {
    std::vector<double> delays_s;
    for (const Station& station : alignment.rig) delays_s.push_back(station.delay_s);
    return alignment.rig[index].delay_s - (delays_s.size() > 2 ? median_of(delays_s) : 0);
}

std::string describe_misalignment(const Station& given, const Alignment& alignment, std::size_t index) {
    constexpr double sure_sigmas = 4;
    if (alignment.is_needless) return "";
    const Alignment::Fit& fit = alignment.fits[index];
    const Station& station = alignment.rig[index];
    const glm::dvec3 turn = station.turn_from(given);
    const double turn_px = slip_px(station.camera, turn);
    double delay_variance = 0;
    for (const Alignment::Fit& other : alignment.fits) delay_variance = std::max(delay_variance, other.doubt.delay);
    const double delay_s = own_delay_s(alignment, index);

    const Adjustment change = station.change_from(given);
    std::vector<std::string> errors;
    const double moved_m = glm::distance(station.camera.pose.position, given.camera.pose.position);
    if (moved_m > std::max(tolerated_px * alignment.range_m / station.focal_px(),
                           sure_sigmas * std::sqrt(trace(fit.doubt.position) / 3)))
        errors.push_back(fmt::format("its position is off by {:.2g} m", moved_m));
    if (turn_px > std::max(tolerated_px, sure_sigmas * slip_px(station.camera, fit.doubt.turn)))
        errors.push_back(
            fmt::format("its aim is off by {:.2f} degrees ({:.0f} px)", glm::degrees(glm::length(turn)), turn_px));
    // The lens counts by what it does half way to a corner.
    const double radius_px = station.corner_px() / 2;
    if (std::abs(change[part::zoom]) > std::max(tolerated_px / radius_px, sure_sigmas * std::sqrt(fit.doubt.zoom)))
        errors.push_back(fmt::format("its focal length is off by {:.1f} %", 100 * std::abs(change[part::zoom])));
    if (std::abs(change[part::bend]) * radius_px * square(radius_px / station.focal_px()) > tolerated_px)
        errors.emplace_back("its lens distorts in another way than the scene says");
    if (std::abs(delay_s) * fit.speed_px_s > tolerated_px && square(delay_s / sure_sigmas) > delay_variance)
        errors.push_back(fmt::format("its clock is off by {:.0f} ms", 1000 * std::abs(delay_s)));
    if (std::abs(change[part::readout]) / 4 * fit.speed_px_s > tolerated_px)
        errors.push_back(fmt::format("its shutter rolls for {:.0f} ms", 1000 * std::abs(station.readout_s)));
    return fmt::format("{}", fmt::join(errors, ", and "));
}

}  // namespace vs
