// From the GPS tags of videos to rough positions in a scene.
#pragma once

#include <map>
#include <span>

#include "io/video/tags.hpp"
#include "scene/scene.hpp"

namespace vs::refine {

struct TaggedPlaces {
    struct Place {
        glm::dvec3 position{0};
        double error_m = 0;  ///< One sigma on each axis.
    };

    std::map<std::size_t, Place> cameras;  ///< By their index in the scene. Only those that have no position.
    std::optional<GeoSite> site;           ///< For a scene that has none.
    std::vector<std::string> notes;        ///< What was taken, or why nothing.
};

/// `tags` has an entry for each camera. Gives no place at all if they would not tell the rig's scale.
TaggedPlaces tagged_places(const Scene& scene, std::span<const std::optional<VideoTags>> tags);

}  // namespace vs::refine
