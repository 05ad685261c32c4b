// The ways in which cameras join a draft.
#pragma once

#include <map>

#include "calibrate/fit/draft.hpp"
#include "calibrate/fit/two_views.hpp"

namespace vs::refine {

/// Looks for matches near the poses that were given, and within `reach_s` of the clocks, or of their hints. That needs
/// only a few seconds of flights. Nothing if no two cameras match.
std::optional<Draft> start_near(const Task& task, double reach_s, bool takes_hints);

/// The two tests of a camera that has joined a draft.
bool agrees_closely(const Draft& draft, std::size_t camera);
bool beats_chance(const Draft& draft, std::size_t camera);

/// Builds a rig from its pairs of cameras, whatever their poses and clocks. That needs longer flights.
class Builder {
public:
    /// `guesses` is as in a Search.
    Builder(const Task& task, int guesses) : task_(task), guesses_(guesses) {}

    /// The pairs that are worth starting from, the best first.
    std::vector<const TwoViews*> seeds();
    /// A draft of two cameras. Lenses of which nothing is known are tried with this logarithm of a zoom.
    std::optional<Draft> start(const TwoViews& seed, double zoom);
    /// Adds each camera that can be placed by the draft's flights.
    void extend(Draft& draft);

    /// The cameras that might have been placed if their pictures were flipped.
    [[nodiscard]] const std::vector<bool>& mirrored() const { return mirrored_; }
    /// Whether this camera and some other can be fitted as a pair.
    [[nodiscard]] bool has_partner(std::size_t camera);

private:
    const TwoViews& compare(std::size_t a, std::size_t b);
    bool join(Draft& draft, std::size_t camera, const TwoViews& views);

    const Task& task_;
    int guesses_;
    std::map<std::array<std::size_t, 2>, TwoViews> compared_;
    std::vector<bool> mirrored_ = std::vector<bool>(task_.given.size());
};

}  // namespace vs::refine
