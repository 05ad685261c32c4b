// Frames that carry points.
#pragma once

#include <vector>

#include "core/base/pool.hpp"
#include "core/pictures/frame.hpp"

namespace vs {

/// A point of which only the place is known. That is taken to be good to half a pixel.
inline Observation plain_point(glm::vec2 pixel) {
    return {.pixel = pixel, .covariance = {0.25F, 0, 0.25F}, .radius_px = 1, .contrast = 1};
}

/// False for NaN.
inline bool is_in_picture(glm::vec2 pixel, glm::ivec2 size) {
    const glm::vec2 end = glm::vec2(size) - 0.5F;
    return pixel.x >= -0.5F && pixel.y >= -0.5F && pixel.x < end.x && pixel.y < end.y;
}

/// Makes one camera's frames. Its work follows the number of points, and not the size of the picture.
class Dots {
public:
    /// Otherwise the frames have a size but no picture, which spares a large rig its memory and its upload.
    bool draws = true;

    /// The frame has its own copy of the points, which must lie in the picture.
    FramePtr frame_of(std::span<const Observation> points, glm::ivec2 size, double time_s = 0,
                      std::shared_ptr<const Relayed> relayed = nullptr);

private:
    struct Drawn : Frame {
        std::vector<Observation> drawn;
        std::vector<std::uint8_t> luma;

        void paint(std::uint8_t level);
    };

    Pool<Drawn> pool_;
};

}  // namespace vs
