#include "track/faint_strays.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {
namespace {

constexpr double memory_s = 60;
/// A picture that has been empty may not stay so. This is a stray for one second of that memory.
constexpr double fewest_strays = 1 / memory_s;
/// The width of the band in which a thing that is brighter than need be still feeds a hypothesis.
constexpr float slack_px = 6;

}  // namespace

FaintStrays::FaintStrays() {
    present_.reserve(FaintHypotheses::most);
}

void FaintStrays::forget() {
    lived_s_ = {};
    watched_s_ = 0;
    choices_ = {};
}

void FaintStrays::update(const FaintHypotheses& hypotheses, const FaintHypotheses::Sight& sight, const Grid& grid,
                         double elapsed_s) {
    frame_s_ = std::clamp(elapsed_s, 1e-4, 1.0);
    const double kept = std::exp(-frame_s_ / memory_s);
    watched_s_ = kept * watched_s_ + frame_s_;
    for (double& lived_s : lived_s_) lived_s = lived_s > 1e-6 ? kept * lived_s : 0;
    // Many hypotheses ride on the ray of one stray.
    present_.clear();
    for (const Hypothesis& one : hypotheses.all()) {
        glm::vec2 pixel;
        if (!one.is_stray() || !sight.views[one.loudest].locate(grid.to_grid(one.state.position), pixel)) continue;
        const auto is_same = [&](const auto& other) {
            return other.first == one.loudest && glm::distance(other.second, pixel) < slack_px;
        };
        if (std::ranges::any_of(present_, is_same)) continue;
        present_.emplace_back(one.loudest, pixel);
        lived_s_[static_cast<std::size_t>(sight.cameras[one.loudest])] += frame_s_;
    }

    views_ = sight.views.size();
    pixel_m_ = hypotheses.pixel_m();
    width_px_ = std::cbrt(static_cast<double>(grid.voxel_count())) * grid.voxel / pixel_m_;
    choices_ = {1};
    for (std::size_t view = 0; view < views_; ++view) {
        const glm::dvec2 size = sight.views[view].evidence.size;
        width_px_ = std::min(width_px_, std::sqrt(size.x * size.y));
        // Clutter that has just begun is not yet in the mean.
        const auto now = std::ranges::count(present_, view, &decltype(present_)::value_type::first);
        const double strays = std::max({lived_s_[static_cast<std::size_t>(sight.cameras[view])] / watched_s_,
                                        static_cast<double>(now), fewest_strays});
        for (std::size_t count = Hypothesis::most_loud; count > 0; --count)
            choices_[count] += strays * choices_[count - 1];
    }
}

/// The second ray has to meet the first in one number, and each further ray in two. So have their velocities, the more
/// closely the further they go.
double FaintStrays::meetings(std::size_t count, double seconds, double way_m) const {
    const auto share = [](double px) { return std::min(slack_px / px, 1.0); };
    const double numbers = 2 * static_cast<double>(count) - 3;
    return 3600 / std::max(seconds, frame_s_) * choices_[count] *
           std::pow(share(width_px_) * share(way_m / pixel_m_), numbers);
}

double FaintStrays::alarms(const Hypothesis& hypothesis) const {
    double sum = 0;
    for (std::size_t count = 2; count <= Hypothesis::most_loud; ++count) {
        // So many cameras have agreed for as long as it held without one fewer. Noise has to do the rest.
        const Hypothesis::Run& run = hypothesis.without_loudest[count - 2];
        sum += meetings(count, run.seconds, glm::distance(run.origin, hypothesis.state.position)) *
               std::exp(-hypothesis.without_loudest[count - 1].log_ratio);
    }
    return sum;
}

double FaintStrays::alarms_at_best(double seconds, double speed) const {
    if (views_ < 2 || views_ > Hypothesis::most_loud) return 0;
    return meetings(views_, seconds, std::min(seconds * speed, width_px_ * pixel_m_));
}

}  // namespace vs
