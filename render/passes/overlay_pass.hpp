#pragma once

#include "render/view/sketch.hpp"
#include "render/vulkan/bindings.hpp"
#include "render/vulkan/eraser.hpp"

namespace vs {

/// Draws a Sketch as premultiplied colour and depth, for the ray march to merge with the volume.
class OverlayPass {
public:
    /// Set N of `textures` must hold camera N's picture whenever the pass is recorded.
    OverlayPass(const Gpu& gpu, const Bindings& textures);

    /// `draw_first` may draw solid things into the same attachments.
    void record(Commands& commands, const Sketch& sketch, const std::function<void()>& draw_first = {});
    [[nodiscard]] const Image& colour() const { return colour_; }
    [[nodiscard]] const Image& depth() const { return depth_; }

private:
    const Gpu& gpu_;
    const Bindings& textures_;
    Handle<VkPipelineLayout> layout_;
    Handle<VkPipeline> pipeline_;
    Image colour_, depth_;
    Eraser eraser_{gpu_};
    HostBuffer vertices_;
};

}  // namespace vs
