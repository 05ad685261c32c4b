// The blobs of motion in a picture. blobs.hpp says how they are found.
#pragma once

#include <array>
#include <span>

#include "core/stages/motion.hpp"

namespace vs {

struct Blob {
    enum class Kind : std::uint8_t {
        point,  ///< As small as a blurred point.
        piece,  ///< Wider, and perhaps not all of its thing.
        group,  ///< All that touches, as tiles.
        mass,   ///< The same for what is too large for that.
    };

    glm::vec2 pixel{0};
    glm::vec3 spread{0};  ///< The second moments of its motion: uu, uv and vv.
    float weight = 0;     ///< The sum of its motion.
    float shade = 0;      ///< As in an Observation.
    glm::vec3 shape{0};
    glm::vec2 middle{0};         ///< Of that shape.
    glm::ivec2 low{0}, high{0};  ///< The first and the last pixel of its box.
    std::uint32_t seed = 0;      ///< The index of the pixel that it grew from.
    std::uint8_t job = 0;
    Kind kind = Kind::point;
    bool is_alone = false;  ///< It is most of the motion around it.
};

struct SpotJob {
    MotionMap map;
    Planes planes;
    MotionModel model = MotionModel::background;
};

/// A picture with more blobs, or more tiles that move, gives none.
inline constexpr int max_blobs = 16384;
inline constexpr int max_moving_tiles = 1 << 18;

class SpotKernels {
public:
    virtual ~SpotKernels() = default;

    struct Found {
        std::span<const Blob> blobs;  ///< Of all jobs, in no order.
        /// For each job. Above `max_blobs` it has too many, and only some of them are there.
        std::array<std::uint32_t, max_cameras> counts{};
        std::array<std::uint32_t, max_cameras> changed{};
    };

    /// `changed` has MotionJob::changed of each camera, which comes back with the blobs to spare a wait.
    virtual void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) = 0;
    /// Waits for that, and not for what was started since. Valid until the next start().
    virtual const Found& finish() = 0;
};

}  // namespace vs
