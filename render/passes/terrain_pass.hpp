#pragma once

#include "render/passes/layer_request.hpp"
#include "render/passes/layer_view.hpp"

namespace vs {

class TerrainPass {
public:
    explicit TerrainPass(const Gpu& gpu);

    /// Before rendering begins. The request must have terrain, which is uploaded if it is new.
    void prepare(const LayerRequest& request, const Camera& viewpoint, double near_m);
    /// Into attachments like the overlay's.
    void draw(Commands& commands) const;

private:
    const Gpu& gpu_;
    Bindings bindings_;
    ViewBuffers view_;
    Handle<VkSampler> nearest_, linear_;
    Handle<VkPipelineLayout> layout_;
    Handle<VkPipeline> pipeline_;
    std::shared_ptr<const Terrain> terrain_;
    bool is_draped_ = false;
    Image ground_, picture_;
};

}  // namespace vs
