#pragma once

#include <vector>

#include "core/base/camera_set.hpp"

namespace vs {

/// How far a spot has come on its way to being a track, and what stops it there.
enum class Fate : std::uint8_t {
    lone,             ///< It is in no trail.
    young,            ///< Its trail is too short to be compared.
    part,             ///< Its trail is that of a piece of something larger.
    still,            ///< Its trail goes nowhere.
    unmatched,        ///< No trail of another camera goes along.
    could_be_chance,  ///< Some do, but no better than clutter would.
    too_brief,        ///< They have not done so for long enough.
    refused,          ///< They do not hold up when they are followed back.
    // It is followed, but the scene rules it out.
    too_few_cameras,
    too_large,
    too_fast,
    outside,
    tracked,
};

/// One camera's newest spots.
struct CameraSpots {
    struct Spot {
        glm::vec2 pixel{0};
        float radius_px = 0;
        Fate fate = Fate::lone;
        CameraSet partners;         ///< The other cameras that have a part in its likeliest match.
        std::size_t trail_end = 0;  ///< Its trail follows that of the spot before it.
    };

    std::vector<Spot> spots;
    std::vector<glm::vec2> trails;  ///< Each from its spot back in time.
};

}  // namespace vs
