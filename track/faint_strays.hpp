#pragma once

#include "track/faint_hypotheses.hpp"

namespace vs {

/// Counts the things that only one camera sees, and tells from them how often those of two or three cameras would pass
/// for a target. Decoys cannot: where such things are few they seldom meet, and yet some of those meetings last long.
class FaintStrays {
public:
    FaintStrays();

    void forget();
    /// After `hypotheses` have had this moment.
    void update(const FaintHypotheses& hypotheses, const FaintHypotheses::Sight& sight, const Grid& grid,
                double elapsed_s);

    /// How often in an hour strays would give a hypothesis as good.
    [[nodiscard]] double alarms(const Hypothesis& hypothesis) const;
    /// The same for a target that every camera has seen clearly for so long, at that speed.
    [[nodiscard]] double alarms_at_best(double seconds, double speed) const;

private:
    /// For strays of `count` cameras that keep together for that time and that way.
    [[nodiscard]] double meetings(std::size_t count, double seconds, double way_m) const;

    std::vector<std::pair<std::size_t, glm::vec2>> present_;  ///< Views and pixels.
    std::array<double, max_cameras> lived_s_{};               ///< Of each camera's strays. It fades, as the next does.
    double watched_s_ = 0;
    /// For each count, in how many ways so many strays of different cameras can be chosen, on average.
    std::array<double, Hypothesis::most_loud + 1> choices_{};
    std::size_t views_ = 0;
    double pixel_m_ = 1, width_px_ = 1, frame_s_ = 1;
};

}  // namespace vs
