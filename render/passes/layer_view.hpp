// What the passes for points and for terrain share.
#pragma once

#include "core/geometry/camera.hpp"
#include "render/vulkan/bindings.hpp"

namespace vs {

/// The viewpoint as shaders/layer_view.glsl reads it, from bindings 0 and 1.
class ViewBuffers {
public:
    ViewBuffers(const Gpu& gpu, Bindings& bindings);

    /// Points count from `origin`. Nothing nearer than `near_m` is drawn.
    void write(const Camera& viewpoint, glm::dvec3 origin, double near_m, float opacity);

private:
    HostBuffer view_, table_;
};

/// A sampled image that holds `texels`. Waits for the upload.
Image upload_image(const Gpu& gpu, VkFormat format, glm::ivec2 size, std::span<const std::byte> texels);

}  // namespace vs
