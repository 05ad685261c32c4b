// What one camera saw, whatever its pose: the paths of small things through its picture.
#pragma once

#include <span>
#include <vector>

#include "core/results/observation.hpp"
#include "core/stages/motion.hpp"
#include "track/assignment.hpp"
#include "track/pace.hpp"

namespace vs {

/// Where a trail is at the time of one of its observations.
struct TrailPoint {
    double time_s = 0;
    glm::dvec2 pixel{0};
    double radius_px = 1;
    glm::dvec2 velocity{0};     ///< Pixels a second; set by smoothing.
    double sigma_px = 0;        ///< Likewise.
    double velocity_sigma = 0;  ///< Likewise; from the scatter alone.
};

/// In order of time, with gaps where the thing was hidden.
using Trail = std::vector<TrailPoint>;

/// Replaces each spot by a parabola through its neighbours, and drops those that stray from it.
Trail smoothed(const Trail& raw);

/// Keeps that many of the strongest spots that are things of their own, in no order.
void keep_strongest(std::vector<Observation>& spots, std::size_t count);

/// Joins one camera's spots into trails. Where two trails come close, both go without spots until they part, as a
/// shared blob is in the wrong place for either.
class TrailFinder {
public:
    explicit TrailFinder(double fastest_px_s) : fastest_px_s_(fastest_px_s) {}

    /// What one frame showed, later than the last.
    void add(double time_s, std::span<const Observation> observations);
    /// The pixels at which moving things are expected, which the background should not learn. The holds get
    /// `camera` as their job.
    void add_holds(int camera, double time_s, glm::ivec2 size, std::vector<Hold>& holds) const;
    /// Smoothed, and the most useful first. In a crowd, only some are kept.
    std::vector<Trail> finish();

private:
    struct Open {
        Trail spots;
        glm::dvec2 velocity{0};
        int misses = 0;

        [[nodiscard]] bool is_settled() const { return spots.size() >= 3; }
        [[nodiscard]] bool has_moved() const;
        [[nodiscard]] glm::dvec2 expected(double time_s) const {
            return spots.back().pixel + velocity * (time_s - spots.back().time_s);
        }
    };

    void pair(bool settled, double time_s, std::span<const TrailPoint> spots, std::vector<bool>& taken);
    void close(const Open& trail);

    double fastest_px_s_;
    std::vector<Open> open_;
    std::vector<Trail> closed_;
    Assignment assignment_;
    Pace pace_;
    double last_s_ = -INFINITY;
};

}  // namespace vs
