// Why a rig would find nothing, from its geometry alone.
#pragma once

#include "core/results/finding.hpp"
#include "scene/scene.hpp"

namespace vs {

/// `cameras` are the scene's, with lenses for the size of their pictures. Masks count once they are opened. Reads no
/// file, and takes a few milliseconds.
std::vector<Finding> diagnose(const Scene& scene, std::span<const Camera> cameras);
/// For a scene whose sources have not been opened.
std::vector<Finding> diagnose(const Scene& scene);

/// What is not known of the rig as a whole, in the words of a Finding. Empty if all is.
std::string describe_unknowns(const SceneRig& rig);

}  // namespace vs
