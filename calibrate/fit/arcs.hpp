// The flights as splines in time. Each piece, an arc, is a polynomial of its own, so a fit's work grows linearly with
// the footage, and a trail that strays to another target spoils only that piece.
#pragma once

#include "calibrate/fit/flights.hpp"

namespace vs::refine {

struct Arc {
    static constexpr std::size_t most_terms = 4;

    /// What one camera saw of it.
    struct View {
        TrailId trail;
        std::span<const TrailPoint> spots;
    };

    double time_s = 0, reach_s = 1;  ///< Its middle, and half its length.
    std::size_t count = 0;           ///< Of its terms.
    std::array<glm::dvec3, most_terms> terms{};
    std::vector<View> views;

    /// From -1 to 1 over its length.
    [[nodiscard]] double phase_at(double at_s) const { return (at_s - time_s) / reach_s; }
    [[nodiscard]] glm::dvec3 position_at(double phase) const {
        return terms[0] + phase * (terms[1] + phase * (terms[2] + phase * terms[3]));
    }
    [[nodiscard]] glm::dvec3 velocity_at(double phase) const {
        return (terms[1] + phase * (2.0 * terms[2] + 3 * phase * terms[3])) / reach_s;
    }
};

/// How long an arc is for these films.
double arc_length_s(std::span<const Film> films);

/// An arc around each meeting, of which there must be one in each `length_s`, that stands still where the rays cross.
/// Of more than `most`, an even share is taken. The arcs refer to the films.
std::vector<Arc> arcs_of(const Rig& rig, std::span<const Film> films, const Courses& courses,
                         std::span<const Meeting> meetings, double length_s, std::size_t most);

/// How far the arcs usually are from the cameras that see them.
double range_of(const Rig& rig, std::span<const Arc> arcs);

}  // namespace vs::refine
