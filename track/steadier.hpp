#pragma once

#include "track/target.hpp"

namespace vs {

/// Whatever follows the cameras' own movements by the targets that they see.
class Steadier {
public:
    /// A confirmed target, with its claims at this moment before any has been doubted.
    struct Sight {
        std::uint64_t serial = 0;
        const Target* target = nullptr;
        std::span<const Claim> claims;
    };

    virtual ~Steadier() = default;

    /// Takes the history's last moment. Returns for each camera by how much it turned out to be turned further than its
    /// shot says, as a rotation vector in the world; or nothing if none is.
    virtual std::span<const glm::dvec3> steady(const History& history, std::span<const Sight> sights) = 0;
};

}  // namespace vs
