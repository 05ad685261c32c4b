#pragma once

#include "core/pictures/picture.hpp"
#include "render/passes/layer_request.hpp"
#include "render/passes/march_pass.hpp"
#include "render/vulkan/eraser.hpp"
#include "render/vulkan/swapchain.hpp"

struct ImDrawData;

namespace vs {

class PointsPass;
class ProbePass;
class TerrainPass;

/// Draws the 3D view and the interface into one picture, for a window or for a file. One frame is in flight at a
/// time: the pipeline overlaps it on its own thread. A Dear ImGui context must be current while it lives.
class Renderer {
public:
    explicit Renderer(const Gpu& gpu);
    ~Renderer();
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;

    /// Returns when the last frame no longer uses its images.
    void wait();
    /// `images` may be null. They must stay as they are until the next wait() has returned.
    void begin(SharedImages* images);
    /// After that: this frame's view has their volume in place of that of its own images. They must stay as those do.
    void replace_volume(SharedImages& images);
    /// At most once a frame, and only with images. The result stays in view_texture() until the next call.
    void draw_view(const MarchRequest& request, const Sketch& sketch, const LayerRequest& layers = {});
    /// At most once a frame too. It looks along a line in the world, whose `direction` has length 1.
    void probe(const MarchRequest& request, glm::dvec3 eye, glm::dvec3 direction);
    /// What the last frame's probe() found, once that frame has been waited for. Nothing if it had none.
    [[nodiscard]] const std::optional<VoxelReading>& reading() const { return reading_; }
    /// Returns whether the frame reached `window`, which may be null. The RGBA8 `background` shows where the interface
    /// leaves gaps.
    bool finish(ImDrawData& interface, Swapchain* window, std::uint32_t background = 0);
    /// The last finished frame.
    Picture read_back();

    // As Dear ImGui's texture identifiers.
    [[nodiscard]] std::uint64_t view_texture() const;
    [[nodiscard]] std::uint64_t picture_texture(std::size_t camera) const;
    [[nodiscard]] std::uint64_t motion_texture(std::size_t camera) const;
    /// For one of the shared images' extras that is RGBA8.
    [[nodiscard]] std::uint64_t extra_texture(std::size_t index) const;
    /// The GPU's time for the last view that was drawn.
    [[nodiscard]] double view_ms() const { return overlay_ms_ + march_ms_; }
    /// The part of that for marching the volume. The rest is for the overlay, with any points and terrain.
    [[nodiscard]] double march_ms() const { return march_ms_; }

private:
    const Gpu& gpu_;
    Handle<VkSampler> sampler_;
    Handle<VkQueryPool> clock_;
    Bindings textures_;
    OverlayPass overlay_;
    MarchPass march_;
    std::unique_ptr<PointsPass> points_;  ///< These three are made when first needed.
    std::unique_ptr<TerrainPass> terrain_;
    std::unique_ptr<ProbePass> probe_;
    bool probed_ = false;
    std::optional<VoxelReading> reading_;
    Image target_;
    Eraser eraser_{gpu_};
    SharedImages* images_ = nullptr;
    SharedImages* other_volume_ = nullptr;
    bool timed_ = false;
    double overlay_ms_ = 0, march_ms_ = 0;
    Commands commands_;
};

}  // namespace vs
