#pragma once

#include <map>

#include "render/handover/shared_images.hpp"
#include "render/passes/march_request.hpp"
#include "render/passes/overlay_pass.hpp"

namespace vs {

/// Marches the volume, and merges it with the overlay by depth.
class MarchPass {
public:
    explicit MarchPass(const Gpu& gpu);

    /// `overlay` has been recorded from `sketch`, which gives the viewpoint.
    void record(Commands& commands, const MarchRequest& request, const Sketch& sketch, const SharedImages& volume,
                const SharedImages& images, const OverlayPass& overlay);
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
    std::map<std::array<std::uint32_t, 4>, Handle<VkPipeline>>
        pipelines_;  ///< One for each choice of the shader's constants.
    HostBuffer parameters_, rays_;
    Image target_;
    std::optional<ViewSettings> coloured_;  ///< What the table of colours is for.
    Lens tabled_lens_;                      ///< What the table of rays is for.
};

}  // namespace vs
