#pragma once

#include <vector>

#include "core/geometry/camera.hpp"
#include "core/pictures/frame.hpp"
#include "demo/fliers.hpp"

namespace vs::demo {

/// A frame of the demo's size, in limited-range BT.709 4:2:0, that can be drawn on.
struct Picture : Frame {
    Picture();
    Picture(const Picture&) = delete;
    Picture& operator=(const Picture&) = delete;

    /// Draws the dark silhouette that `camera` sees, anti-aliased.
    void draw(const Figure& figure, const Camera& camera);

    std::vector<std::uint8_t> luma, cb, cr;
};

}  // namespace vs::demo
