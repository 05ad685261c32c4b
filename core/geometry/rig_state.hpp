#pragma once

#include "core/geometry/camera.hpp"

namespace vs {

/// How far a rolling shutter has come at a pixel, from -0.5 to 0.5. A sensor's rows run along its longer side, so in an
/// upright picture, as from a phone in portrait, they are the columns.
inline double rolled_share(glm::dvec2 pixel, glm::ivec2 size) {
    const int axis = size.y > size.x ? 0 : 1;
    return (pixel[axis] + 0.5) / size[axis] - 0.5;
}

/// When a camera's pixels are exposed.
struct CameraClock {
    double offset_s = 0;   ///< The scene time of its source's time 0.
    double readout_s = 0;  ///< From its first row to its last; 0 for a global shutter.
    double rate = 1;       ///< Scene seconds in a second of its source.

    /// When a pixel was exposed. `frame_s` is the time of the picture's middle.
    [[nodiscard]] double exposure_s(double frame_s, glm::dvec2 pixel, glm::ivec2 size) const {
        return frame_s + readout_s * rolled_share(pixel, size);
    }
};

/// How well a camera is known, as covariances. Zero takes that part as exact.
struct CameraDoubt {
    glm::dmat3 turn{0};  ///< Of a rotation vector in the world, in radians.
    double delay = 0;    ///< Of its clock's offset.
    double zoom = 0;     ///< Of its focal length's logarithm.
    glm::dmat3 position{0};
};

/// The error that all cameras share: the whole rig may be shifted, and turned and scaled about its centre. These are
/// variances on each axis.
struct SharedDoubt {
    glm::dvec3 centre{0};
    double shift = 0, turn = 0, scale = 0;
};

/// What is known of every camera at one time. Each list has an entry for each of the scene's cameras.
struct RigState {
    RigState() = default;
    explicit RigState(std::size_t count) : cameras(count), clocks(count), doubts(count), sways(count) {}

    /// The lens must be for the size of the camera's present frames.
    void place(std::size_t index, const Camera& camera) {
        cameras.at(index) = camera;
        ++version;
    }

    double time_s = 0;
    std::uint64_t version = 0;  ///< Rises whenever a camera is placed.
    std::vector<Camera> cameras;
    std::vector<CameraClock> clocks;
    std::vector<CameraDoubt> doubts;  ///< Each camera's own.
    SharedDoubt shared_doubt;
    std::vector<glm::dvec3> sways;  ///< The part of each aim that will pass, as a rotation vector in the world.
};

}  // namespace vs
