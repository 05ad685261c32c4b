// How far each camera's spots lie from where the other cameras put them, at one moment. It is quick enough to follow a
// pose that is being dragged.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/geometry/camera.hpp"
#include "core/geometry/volume.hpp"
#include "core/results/observation.hpp"

namespace vs {

struct CameraMiss {
    struct Pair {
        glm::vec2 spot{0};
        glm::dvec3 expected{0};  ///< Where two other cameras' rays cross, or else the nearest point of one's ray.
    };
    /// The part of a spot's ray that is in the volume.
    struct Ray {
        glm::dvec3 from{0}, to{0};
    };

    std::optional<double> median_px;  ///< Of the pairs. Nothing without any.
    std::vector<Pair> pairs;
    std::vector<Ray> rays;  ///< Of those of its own spots that the others are held to.
};

/// One for each camera. Only what may lie in the volume counts. A camera that has spots at some of the tracked
/// `targets` holds the others to those alone, as glints on a blade or a branch have no partners.
std::vector<CameraMiss> find_misses(std::span<const Camera> cameras, std::span<const Observation> spots,
                                    const Grid& grid, std::span<const glm::dvec3> targets = {});

}  // namespace vs
