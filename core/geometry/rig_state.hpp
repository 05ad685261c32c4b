#pragma once

#include "core/geometry/camera.hpp"

namespace vs {

/// When a camera's pixels are exposed.
struct CameraClock {
    double offset_s = 0;   ///< The scene time of its source's time 0.
    double readout_s = 0;  ///< From its first row to its last; 0 for a global shutter.
    double rate = 1;       ///< Scene seconds in a second of its source.

    /// When the row `v` of a picture with `rows` was exposed. `frame_s` is the time of the middle row.
    [[nodiscard]] double exposure_s(double frame_s, double v, int rows) const {
        return frame_s + readout_s * ((v + 0.5) / rows - 0.5);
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
