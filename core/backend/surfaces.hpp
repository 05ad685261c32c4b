// The images that a backend paints and the renderer shows, described without reference to either.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "core/base/hd.hpp"

namespace vs {

using DeviceUuid = std::array<std::uint8_t, 16>;

enum class TexelFormat : std::uint8_t { rgba8, half, float32, words4 };

inline std::size_t texel_bytes(TexelFormat format) {
    return format == TexelFormat::half ? 2 : (format == TexelFormat::words4 ? 16 : 4);
}

/// Returns a new file descriptor for an object of the renderer's. The caller owns it.
using Exporter = std::function<int()>;

/// Either `host` or `export_memory` is set.
struct SurfaceImage {
    TexelFormat format = TexelFormat::rgba8;
    glm::ivec3 size{1};
    bool is_3d = false;
    void* host = nullptr;    ///< Packed texels, x fastest.
    Exporter export_memory;  ///< A dedicated allocation.
    std::size_t allocation_bytes = 0;
};

/// All images start as zeros, and nothing but one Surfaces writes them.
struct SurfaceSet {
    SurfaceImage volume;
    SurfaceImage bricks;  ///< The largest value in each brick. Tells the painter which bricks it has to clear.
    std::vector<SurfaceImage> pictures;
    std::vector<SurfaceImage> motions;
    /// Timeline semaphores; set when the images are exported.
    Exporter export_released, export_painted;
    std::vector<SurfaceImage> extras;  ///< Those that the depth and fusion kernels write.
};

/// A backend's hold on a SurfaceSet. It must be destroyed before the set's owner, and may outlive the backend.
class Surfaces {
public:
    virtual ~Surfaces() = default;
};

/// One of the renderer's images as a kernel writes it: through a CUDA surface, or as packed texels on the host.
struct Canvas {
    std::uint64_t surface = 0;
    void* host = nullptr;
    glm::ivec2 size{0};

    [[nodiscard]] VS_HD bool exists() const { return size.x > 0; }
};

/// Values on the timeline semaphores: painting waits for `released`, and then signals `painted`.
struct PaintOrder {
    std::uint64_t released = 0;
    std::uint64_t painted = 0;
};

}  // namespace vs
