#pragma once

#include <span>
#include <vector>

#include "core/geometry/camera.hpp"

namespace vs::demo {

/// All that one camera sees but the fliers, as limited-range BT.709 4:2:0. It is shaded once; after that a frame
/// costs a few integer operations a pixel.
class Backdrop {
public:
    explicit Backdrop(const Camera& camera);

    /// Writes the luma at `phase` of the loop, in radians, with sensor noise that depends on `seed` alone.
    void expose(double phase, std::uint32_t seed, std::span<std::uint8_t> luma) const;
    [[nodiscard]] std::span<const std::uint8_t> cb() const { return cb_; }
    [[nodiscard]] std::span<const std::uint8_t> cr() const { return cr_; }

private:
    glm::ivec2 size_;
    // Luma is mean + cosine * cos(phase) + sine * sin(phase) + grain, each in sixteenths of a code.
    std::vector<std::int16_t> mean_, grain_;
    std::vector<std::int8_t> cosine_, sine_;
    std::vector<std::uint8_t> cb_, cr_;
};

}  // namespace vs::demo
