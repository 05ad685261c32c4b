#pragma once

#include "core/settings.hpp"
#include "core/settings_fwd.hpp"
#include "render/handover/shared_images.hpp"
#include "render/passes/overlay_pass.hpp"

namespace vs {

/// The colour of changed pixels on a camera's picture, as 0xRRGGBB.
inline constexpr std::uint32_t motion_rgb = 0xFF4D6D;

struct MarchRequest {
    Grid grid;
    ViewSettings view;  ///< With `low` and `high` as numbers.
    std::size_t backdrop_camera = 0;
    glm::vec4 backdrop{0};  ///< Where that camera's picture lies in the view: corner and size. Size 0 for none.
    bool show_motion = false;
    int block_px = 1;  ///< Above 1, a quick draft: squares of this side share a ray.
    bool operator==(const MarchRequest&) const = default;
};

/// Marches the volume, and merges it with the overlay by depth.
class MarchPass {
public:
    explicit MarchPass(const Gpu& gpu);

    /// `overlay` has been recorded from `sketch`, which gives the viewpoint.
    void record(Commands& commands, const MarchRequest& request, const Sketch& sketch, const SharedImages& images,
                const OverlayPass& overlay);
    [[nodiscard]] const Image& target() const { return target_; }

private:
    /// Compiled when first needed.
    VkPipeline pipeline_for(const MarchRequest& request, const Lens& lens);
    void write_parameters(const MarchRequest& request, const Sketch& sketch);
    void write_rays(const Lens& lens);

    const Gpu& gpu_;
    Bindings bindings_;
    Handle<VkSampler> linear_, nearest_;
    Handle<VkPipelineLayout> layout_;
    std::array<Handle<VkPipeline>, 8> pipelines_;  ///< One for each choice of the shader's constants.
    HostBuffer parameters_, rays_;
    Image target_;
    std::optional<ColourMap> colours_;
    std::array<glm::vec2, 3> tabled_corners_{};  ///< Tell whether the table of rays is for another lens.
};

}  // namespace vs
