#pragma once

#include "render/vulkan/bindings.hpp"

namespace vs {

inline constexpr VkFormat overlay_colour_format = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkFormat overlay_depth_format = VK_FORMAT_D32_SFLOAT;

/// With push constants if their size is not 0.
Handle<VkPipelineLayout> make_layout(const Gpu& gpu, const Bindings& bindings, VkPushConstantRange constants = {});
Handle<VkPipeline> make_compute_pipeline(const Gpu& gpu, VkPipelineLayout layout, std::span<const std::byte> spirv);

struct Drawing {
    std::span<const std::byte> vertex, fragment;
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    bool blends = false;  ///< Premultiplied colour goes over what is there, and does not replace it.
};

/// It draws into the overlay's attachments, where the greater depth is nearer. Whether it writes depth is dynamic.
Handle<VkPipeline> make_overlay_pipeline(const Gpu& gpu, VkPipelineLayout layout, const Drawing& drawing);
/// With the first set of `bindings`, and writing depth.
void bind_for_drawing(Commands& commands, VkPipeline pipeline, VkPipelineLayout layout, const Bindings& bindings);

}  // namespace vs
