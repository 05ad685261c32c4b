// The blobs of motion in a picture. blobs.hpp says how they are found.
#pragma once

#include <array>
#include <span>

#include "core/stages/motion.hpp"

namespace vs {

struct alignas(8) Blob {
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
    Kind kind = Kind::point;
    bool is_alone = false;  ///< It is most of the motion around it.

    /// Rises from the top of the picture down. Only blobs that are the same share one.
    [[nodiscard]] VS_HD std::uint32_t rank() const { return seed << 2U | static_cast<std::uint32_t>(kind); }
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
        /// Each job's, in order of rank. One with a count above `max_blobs` has too many, and none are there.
        std::array<std::span<const Blob>, max_cameras> blobs;
        std::array<std::uint32_t, max_cameras> counts{};
        std::array<std::uint32_t, max_cameras> changed{};
    };

    /// `changed` has MotionJob::changed of each camera, which comes back with the blobs to spare a wait.
    virtual void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) = 0;
    /// Waits for that, and not for what was started since. Valid until the next start().
    virtual const Found& finish() = 0;
};

}  // namespace vs
