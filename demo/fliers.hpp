// What flies in the demo. Every path and wing beat repeats a whole number of times in one loop.
#pragma once

#include <array>

#include "core/base/hd.hpp"

namespace vs::demo {

inline constexpr int flier_count = 12;

/// A rod with round ends, in the world.
struct Limb {
    glm::dvec3 from, to;
    double radius;
};

using Figure = std::array<Limb, 5>;

glm::dvec3 flier_position(int flier, double time_s);
Figure flier_figure(int flier, double time_s);

}  // namespace vs::demo
