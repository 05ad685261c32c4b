// Pairs of trails, from two cameras, that could show the same flight.
//
// Rays to one thing lie in a plane with the two cameras. Wrong aims and clocks make them miss that plane, but by an
// amount that changes along the flight in a way that a Correction to each camera explains.
#pragma once

#include "calibrate/fit/rig.hpp"

namespace vs::refine {

/// How wrong a camera may be.
struct Leeway {
    double aim = 0;      ///< A standard deviation per axis, in radians.
    double delay_s = 0;  ///< A limit.
    double zoom = 0;     ///< A standard deviation.
    /// A factor on the miss that errors in positions and lenses usually add, which is about a pixel.
    double roughness = 1;

    [[nodiscard]] Correction sigmas() const { return {aim, aim, aim, delay_s / 2, zoom}; }
};

/// Two trails over a stretch of time.
struct Link {
    std::array<std::size_t, 2> cameras{}, trails{};
    double start_s = 0, end_s = 0;  ///< On the first camera's clock.
};

/// A trail is one thing at a time.
bool clash(const Link& a, const Link& b);

/// The corrections of a link's two cameras, end to end.
using PairVector = std::array<double, 2 * unknowns>;

struct Pairing {
    /// If they are one flight, `miss + slopes . corrections` is noise of size 1.
    struct Equation {
        double miss = 0;
        PairVector slopes{};
    };

    Link link;
    /// For the miss's mean, its trend, its bend and so on.
    std::array<Equation, 5> equations;
    /// The logarithm of the odds that they are one flight, if the equations hold exactly.
    double reward = 0;
    /// The equations hold where the second camera's delay exceeds the first's by `shift_s`, give or take `step_s`.
    double shift_s = 0, step_s = 0;
    double odds = 0;  ///< The same as the reward, but for cameras that are anywhere within their leeway.
};

/// A Gaussian over the corrections of two cameras.
struct PairBelief {
    PairVector mean{};
    std::array<PairVector, 2 * unknowns> covariance{};

    /// The logarithm of the odds that the pairing is true; minus infinity if it is out of the question.
    [[nodiscard]] double odds_of(const Pairing& pairing) const;
};

/// The likeliest pairings of cameras `a` and `b`, best first.
std::vector<Pairing> find_pairings(const Rig& rig, const Courses& courses, std::span<const Leeway> leeways,
                                   std::size_t a, std::size_t b, double period_s);

/// Those that are likelier true than not with the rig as it is, and do not clash. `roughness` is as in a Leeway.
std::vector<Pairing> likely_pairings(const Rig& rig, const Courses& courses, double roughness, std::size_t a,
                                     std::size_t b, double period_s);

}  // namespace vs::refine
