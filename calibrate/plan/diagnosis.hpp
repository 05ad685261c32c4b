// Why a rig would find nothing, from its geometry alone.
#pragma once

#include "scene/scene.hpp"

namespace vs {

struct Finding {
    enum class Severity : std::uint8_t {
        warning,  ///< Probably a mistake.
        fault,    ///< Nothing can be found.
    };

    Severity severity = Severity::warning;
    std::optional<std::size_t> camera;
    std::string text;  ///< In lower case and without a full stop, to follow the name of the camera or the scene.

    bool operator==(const Finding&) const = default;
};

/// `cameras` are the scene's, with lenses for the size of their pictures. Masks count once they are opened. Reads no
/// file, and takes a few milliseconds.
std::vector<Finding> diagnose(const Scene& scene, std::span<const Camera> cameras);
/// For a scene whose sources have not been opened.
std::vector<Finding> diagnose(const Scene& scene);

}  // namespace vs
