// The benchmark's input: a ring of cameras under a box of sky, and two frames from each.
#pragma once

#include <array>
#include <vector>

#include "bench/dense.hpp"
#include "core/camera.hpp"

namespace vs::bench {

struct Scale {
    int cameras = 0;
    glm::ivec2 picture{0};
    int grid = 0;  ///< Voxels along each side of the box.
};

enum class Scene : std::uint8_t {
    sky,   ///< 100 targets of 8 x 8 pixels, and one stray pixel in 100,000.
    busy,  ///< A tenth of the 32 x 32 pixel tiles change.
    full,  ///< Every pixel changes.
};

/// Grey levels: above the frames' noise, and below every change.
inline constexpr int change_threshold = 10;

struct Footage {
    Settings settings;
    std::vector<Camera> cameras;
    std::array<std::vector<std::vector<std::uint8_t>>, 2> pictures;  ///< By moment, then by camera; packed rows.
    std::vector<glm::dvec3> targets;

    /// Without its motion.
    [[nodiscard]] View view(std::size_t camera) const;
};

Footage make_footage(Scene scene, const Scale& scale);
/// Frames in the backend's memory. They may refer to `footage`.
std::vector<FramePtr> place_frames(Backend& backend, const Footage& footage, std::size_t moment);
/// Noise in every voxel.
Dense make_dense_volume(int side);

}  // namespace vs::bench
