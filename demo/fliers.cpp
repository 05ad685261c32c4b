#include "demo/fliers.hpp"

#include <numbers>

#include <glm/geometric.hpp>

#include "demo/site.hpp"

namespace vs::demo {
namespace {

/// A path is a function of the phase of the loop, with period 2 pi.
using Route = glm::dvec3 (*)(double phase);

glm::dvec3 figure_of_eight(double phase) {
    return {25 * std::sin(phase) - 4 * std::sin(2 * phase), 8 * std::sin(phase) + 11 * std::sin(2 * phase),
            23 + 2.5 * std::cos(phase)};
}

glm::dvec3 tilted_orbit(double phase) {
    return {11 + 15 * std::cos(phase), -10 - 15 * std::sin(phase), 43 + 5 * std::sin(phase + 2)};
}

glm::dvec3 thermal(double phase) {
    return {-7 + 14 * std::cos(phase), 6 + 14 * std::sin(phase), 54 + 1.5 * std::sin(phase + 1)};
}

glm::dvec3 wheel(double phase) {
    return {26 * std::cos(phase) + 2.5 * std::cos(2 * phase), 23 * std::sin(phase) - 2.5 * std::sin(2 * phase),
            32 + 2.5 * std::sin(2 * phase + 0.7)};
}

glm::dvec3 trefoil(double phase) {
    return {-5 + 7 * std::sin(phase) + 12 * std::sin(2 * phase), 4 + 7 * std::cos(phase) - 12 * std::cos(2 * phase),
            42 + 4 * std::sin(3 * phase)};
}

enum class Kind : std::uint8_t { drone, bird };

struct Flier {
    Kind kind;
    Route route;
    double lead;        ///< Added to the phase.
    glm::dvec2 offset;  ///< To the right of the route and above it.
    double span;
    int wing_beats;  ///< In one loop; 0 glides.
};

constexpr std::array<Flier, flier_count> fliers{{
    {Kind::drone, figure_of_eight, 0.4, {0, 0}, 0.6, 0},
    {Kind::drone, tilted_orbit, 2.1, {0, 0}, 0.65, 0},
    {Kind::bird, thermal, 0, {0, 0}, 0.92, 0},
    // A flock, in a loose V.
    {Kind::bird, wheel, 4.00, {0, 0.3}, 0.66, 47},
    {Kind::bird, wheel, 3.86, {2.2, 1.4}, 0.62, 50},
    {Kind::bird, wheel, 3.83, {-2.4, -1.0}, 0.64, 46},
    {Kind::bird, wheel, 3.70, {4.2, -0.6}, 0.6, 52},
    {Kind::bird, wheel, 3.64, {-4.6, 1.8}, 0.66, 45},
    {Kind::bird, wheel, 3.53, {6.2, 2.4}, 0.6, 49},
    {Kind::bird, wheel, 3.44, {-6.8, -1.8}, 0.62, 51},
    // One bird that chases another.
    {Kind::bird, trefoil, 1.0, {0, 0}, 0.58, 66},
    {Kind::bird, trefoil, 0.72, {1.2, 1.0}, 0.58, 71},
}};

constexpr glm::dvec3 zenith{0, 0, 1};
constexpr double radians_per_s = 2 * std::numbers::pi / loop_s;

glm::dvec3 position_of(const Flier& flier, double time_s) {
    const double phase = radians_per_s * time_s + flier.lead;
    const glm::dvec3 centre = flier.route(phase);
    const glm::dvec3 right = glm::normalize(glm::cross(flier.route(phase + 0.01) - centre, zenith));
    return centre + flier.offset.x * right + flier.offset.y * zenith;
}

/// A flier's own axes, each as long as half of its span.
struct Body {
    glm::dvec3 centre, right, forward, up;

    [[nodiscard]] glm::dvec3 at(double x, double y, double z) const {
        return centre + x * right + y * forward + z * up;
    }
};

/// Banks into turns, as lift must balance both gravity and the acceleration.
Body body_of(const Flier& flier, double time_s) {
    constexpr double step_s = 0.05;
    constexpr double gravity = 9.81;
    const glm::dvec3 before = position_of(flier, time_s - step_s);
    const glm::dvec3 now = position_of(flier, time_s);
    const glm::dvec3 after = position_of(flier, time_s + step_s);
    const glm::dvec3 lift = (before - 2.0 * now + after) / (step_s * step_s) + gravity * zenith;
    const glm::dvec3 forward = glm::normalize(after - before);
    const glm::dvec3 right = glm::normalize(glm::cross(forward, lift));
    const double half = flier.span / 2;
    return {now, half * right, half * forward, half * glm::cross(right, forward)};
}

Figure drone_figure(const Body& body, double span) {
    const auto arm = [&](double x, double y) { return Limb{body.centre, body.at(x, y, 0.12), 0.07 * span}; };
    return {{{body.at(0, -0.2, -0.05), body.at(0, 0.2, -0.05), 0.17 * span},
             arm(-0.62, -0.62),
             arm(-0.62, 0.62),
             arm(0.62, -0.62),
             arm(0.62, 0.62)}};
}

/// `beat` is the phase of the wings. Their tips lag behind the wrists.
Figure bird_figure(const Body& body, double span, double beat) {
    const double inner = 0.15 + 0.6 * std::sin(beat);
    const double outer = 0.75 * std::sin(beat - 0.6);
    const glm::dvec2 wrist = 0.45 * glm::dvec2(std::cos(inner), std::sin(inner));
    const glm::dvec2 tip = wrist + 0.5 * glm::dvec2(std::cos(outer), std::sin(outer));
    const glm::dvec3 left = body.at(-wrist.x, 0.1, wrist.y);
    const glm::dvec3 right = body.at(wrist.x, 0.1, wrist.y);
    return {{{body.at(0, -0.4, 0), body.at(0, 0.35, 0), 0.11 * span},
             {body.centre, left, 0.08 * span},
             {body.centre, right, 0.08 * span},
             {left, body.at(-tip.x, -0.12, tip.y), 0.05 * span},
             {right, body.at(tip.x, -0.12, tip.y), 0.05 * span}}};
}

}  // namespace

glm::dvec3 flier_position(int flier, double time_s) {
    return position_of(fliers.at(flier), time_s);
}

Figure flier_figure(int flier, double time_s) {
    const Flier& chosen = fliers.at(flier);
    const Body body = body_of(chosen, time_s);
    if (chosen.kind == Kind::drone) return drone_figure(body, chosen.span);
    return bird_figure(body, chosen.span, chosen.wing_beats * (radians_per_s * time_s + chosen.lead) + 0.3);
}

}  // namespace vs::demo
