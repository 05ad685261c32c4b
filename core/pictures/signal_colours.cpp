#include "core/pictures/signal_colours.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>
#include <glm/packing.hpp>
#include <glm/vec4.hpp>

#include "core/pictures/colour_map.hpp"
#include "core/results/layers.hpp"

namespace vs {
namespace {

/// Black in the middle, blue for darker and orange for brighter, and nearly white at both ends.
glm::vec3 change_colour(float share) {
    const float size = std::abs(2 * share - 1);
    const glm::vec3 hue = share < 0.5F ? glm::vec3(0.25F, 0.6F, 1) : glm::vec3(1, 0.55F, 0.15F);
    return glm::mix(hue * std::min(1.6F * size, 1.0F), glm::vec3(1), std::max(2 * size - 1.25F, 0.0F));
}

glm::vec3 colour_of(Signal signal, float share) {
    switch (signal) {
        case Signal::frame:
        case Signal::background:
            break;
        case Signal::change:
            return change_colour(share);
        case Signal::noise:
            return map_colour(ColourMap::lagoon, share);
        case Signal::passed:
            return map_colour(ColourMap::ember, 0.4F + 0.6F * share);
        case Signal::raw_depth:
        case Signal::depth:
            return map_colour(depth_colours, 1 - share);
    }
    return glm::vec3(share);
}

}  // namespace

std::uint32_t signal_colour(Signal signal, float share) {
    return glm::packUnorm4x8({colour_of(signal, share), 1});
}

}  // namespace vs
