// What one camera saw, whatever its pose: the paths of small things through its picture.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "track/linker.hpp"

namespace vs {

/// Where a trail is at the time of one of its observations.
struct TrailPoint {
    double time_s = 0;
    glm::dvec2 pixel{0};
    double radius_px = 1;
    // Smoothing sets the rest.
    glm::dvec2 velocity{0};  ///< Pixels a second.
    double sigma_px = 0;
    glm::dvec2 raw{0};  ///< The pixel before it was smoothed.
};

/// In order of time, with gaps where the thing was hidden.
using Trail = std::vector<TrailPoint>;

/// Replaces each spot by a parabola through its neighbours, and drops those that stray from it.
Trail smoothed(const Trail& raw);

/// Keeps that many of the strongest spots that are things of their own, in no order.
void keep_strongest(std::vector<Observation>& spots, std::size_t count);

/// Keeps that many of the trails, the longest and cleanest first, and only some of a crowd.
void keep_most_useful(std::vector<Trail>& trails, std::size_t count);

/// Keeps the whole of each trail that a Linker finds in one camera's pictures.
class TrailFinder {
public:
    explicit TrailFinder(glm::ivec2 size);

    /// What one frame showed, later than the last.
    void add(double time_s, std::span<const Observation> observations);
    /// The pixels at which moving things are expected, which the background should not learn. The holds get
    /// `camera` as their job.
    void add_holds(int camera, double time_s, std::vector<Hold>& holds) const;
    /// The trails so far, smoothed, and the most useful first. Those that go on are cut here.
    std::vector<Trail> finish();
    /// Forgets the trails so far. Those that go on are still followed.
    void drop();

private:
    using Key = std::pair<std::int64_t, int>;

    void close(const Trail& spots);

    Camera camera_;
    History history_{1};
    Linker linker_{0};
    std::map<Key, Trail> open_;  ///< By the moment and the index of the last spot.
    std::int64_t cut_ = 0;       ///< The first moment since finish().
    std::vector<Trail> closed_;
};

}  // namespace vs
