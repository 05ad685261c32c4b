// The cases for depth cameras, clouds and terrain. Each throws an Error if what was computed is wrong.
#pragma once

#include "bench/bench.hpp"
#include "bench/workload/workload.hpp"
#include "core/backend/backend.hpp"

namespace vs::bench {

// A scale whose pictures are smaller than a case's usual input shrinks that input.
Result measure_depth(Backend& backend, const Scale& scale);
Result measure_fusion(Backend& backend, const Scale& scale);
Result measure_terrain(Backend& backend, const Scale& scale);
/// Skipped without Vulkan.
Result measure_points(Backend& backend, const Scale& scale);

/// Images that the world's kernels write as they do the renderer's, and that can be read on the host.
class HostCanvases {
public:
    HostCanvases(Backend& backend, std::span<const TexelFormat> formats, glm::ivec2 size);

    [[nodiscard]] const Canvas& operator[](std::size_t index) const { return canvases_[index]; }
    /// Each image's texels, as the kernels so far have left them.
    const std::vector<std::vector<std::uint32_t>>& read();

private:
    Backend& backend_;
    std::array<std::uint16_t, 2> unused_{};
    std::vector<std::vector<std::uint32_t>> texels_;
    std::unique_ptr<Surfaces> surfaces_;
    std::vector<Canvas> canvases_;
};

}  // namespace vs::bench
