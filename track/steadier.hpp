#pragma once

#include "track/target.hpp"

namespace vs {

/// Whatever follows the cameras' own movements by the targets that they see.
class Steadier {
public:
    /// A confirmed target, with its claims at this moment before any has been doubted.
    struct Sight {
        const Target* target = nullptr;
        std::span<const Claim> claims;
    };

    /// By how much a camera turns out to be turned further than its shot says.
    struct Turn {
        glm::dvec3 by{0};   ///< A rotation vector in the world.
        double doubt2 = 0;  ///< Its variance on each axis.
    };

    virtual ~Steadier() = default;

    /// Takes the history's last moment. Returns a turn for each camera, or nothing if none has moved.
    virtual std::span<const Turn> steady(const History& history, std::span<const Sight> sights) = 0;
};

}  // namespace vs
