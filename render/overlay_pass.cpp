#include "render/overlay_pass.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> overlay_vert();
std::span<const std::byte> overlay_frag();
}  // namespace embedded

namespace {

enum class Kind : std::int32_t { picture, stroke, stroke_depth };

struct Constants {
    glm::vec2 size;
    float near_m;
    Kind kind;
};

constexpr VkShaderStageFlags both_stages = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
constexpr VkFormat colour_format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT;

Handle<VkPipeline> make_pipeline(const Gpu& gpu, VkPipelineLayout layout) {
    const Handle<VkShaderModule> vertex = make_shader(gpu, embedded::overlay_vert());
    const Handle<VkShaderModule> fragment = make_shader(gpu, embedded::overlay_frag());
    constexpr VkStructureType stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    const std::array<VkPipelineShaderStageCreateInfo, 2> stages{
        {{stage, nullptr, 0, VK_SHADER_STAGE_VERTEX_BIT, vertex, "main"},
         {stage, nullptr, 0, VK_SHADER_STAGE_FRAGMENT_BIT, fragment, "main"}}};
    const VkVertexInputBindingDescription binding{0, sizeof(Sketch::Vertex)};
    const std::array<VkVertexInputAttributeDescription, 3> attributes{{
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Sketch::Vertex, place)},
        {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Sketch::Vertex, shape)},
        {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(Sketch::Vertex, colour)},
    }};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                          nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, nullptr, 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                       nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL};
    const VkPipelineColorBlendAttachmentState over{VK_TRUE,
                                                   VK_BLEND_FACTOR_ONE,
                                                   VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                   VK_BLEND_OP_ADD,
                                                   VK_BLEND_FACTOR_ONE,
                                                   VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                   VK_BLEND_OP_ADD,
                                                   0xF};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &over};
    const std::array states{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 3,
                                                   states.data()};
    const VkPipelineRenderingCreateInfo formats{
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &colour_format, depth_format};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            &formats,
                                            0,
                                            2,
                                            stages.data(),
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &viewport,
                                            &raster,
                                            &samples,
                                            &depth,
                                            &blend,
                                            &dynamic,
                                            layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateGraphicsPipelines(gpu, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "create a pipeline");
    return {gpu, pipeline, vkDestroyPipeline};
}

}  // namespace

OverlayPass::OverlayPass(const Gpu& gpu, const Bindings& textures) : gpu_(gpu), textures_(textures) {
    VkDescriptorSetLayout set = textures.layout();
    const VkPushConstantRange constants{both_stages, 0, sizeof(Constants)};
    layout_ = create(gpu, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &constants},
                     "create a pipeline layout");
    pipeline_ = make_pipeline(gpu, layout_);
}

void OverlayPass::record(Commands& commands, const Sketch& sketch) {
    const glm::ivec3 size(sketch.viewpoint().lens.size, 1);
    if (depth_.size() != size) {
        colour_ = Image(gpu_, {colour_format, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
        depth_ =
            Image(gpu_, {depth_format, size, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT});
    }
    const auto pictures = std::as_bytes(sketch.picture_vertices());
    const auto strokes = std::as_bytes(sketch.stroke_vertices());
    if (const std::size_t bytes = pictures.size() + strokes.size(); bytes >= vertices_.bytes().size()) {
        vertices_ = HostBuffer(gpu_, 2 * bytes + (1U << 20U), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    }
    std::copy(strokes.begin(), strokes.end(), std::copy(pictures.begin(), pictures.end(), vertices_.bytes().begin()));

    commands.label("Overlay");
    begin_rendering(commands, colour_, &depth_);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    VkBuffer buffer = vertices_;
    const VkDeviceSize start = 0;
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &start);
    const auto draw = [&](Kind kind, std::size_t texture, std::size_t first, std::size_t count) {
        const Constants constants{size, static_cast<float>(sketch.near_m()), kind};
        VkDescriptorSet set = textures_.set(texture);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_, 0, 1, &set, 0, nullptr);
        vkCmdPushConstants(commands, layout_, both_stages, 0, sizeof constants, &constants);
        vkCmdSetDepthWriteEnable(commands, kind == Kind::stroke ? VK_FALSE : VK_TRUE);
        vkCmdDraw(commands, static_cast<std::uint32_t>(count), 1, static_cast<std::uint32_t>(first), 0);
    };
    for (const Sketch::Patch& patch : sketch.patches()) draw(Kind::picture, patch.camera, patch.first, patch.count);
    // Colour before depth, or the soft edge of one stroke would cut a gap in those behind it.
    for (const Kind kind : {Kind::stroke, Kind::stroke_depth}) {
        draw(kind, 0, sketch.picture_vertices().size(), sketch.stroke_vertices().size());
    }
    vkCmdEndRendering(commands);
    commands.barrier();
}

}  // namespace vs
