#pragma once

#include "render/view/sketch.hpp"
#include "render/vulkan/bindings.hpp"

namespace vs {

/// Draws a Sketch as premultiplied colour and depth, for the ray march to merge with the volume.
class OverlayPass {
public:
    /// Set N of `textures` must hold camera N's picture whenever the pass is recorded.
    OverlayPass(const Gpu& gpu, const Bindings& textures);

    /// `draw_first` may draw solid things into the same attachments. The march must follow, as that empties the colour.
    void record(Commands& commands, const Sketch& sketch, const std::function<void()>& draw_first = {});
    /// Once that has been submitted: clears the depth for the next frame, so that no frame has to wait for it.
    void clear_ahead();
    [[nodiscard]] const Image& colour() const { return colour_; }
    [[nodiscard]] const Image& depth() const { return depth_; }

private:
    const Gpu& gpu_;
    const Bindings& textures_;
    Handle<VkPipelineLayout> layout_;
    Handle<VkPipeline> pipeline_;
    Image colour_, depth_;
    HostBuffer vertices_;
    bool is_clear_ = false;
    Commands clearing_{gpu_};
};

}  // namespace vs
