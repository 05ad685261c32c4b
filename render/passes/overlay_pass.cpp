#include "render/passes/overlay_pass.hpp"

#include <utility>

#include "render/vulkan/pipelines.hpp"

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

Handle<VkPipeline> make_pipeline(const Gpu& gpu, VkPipelineLayout layout) {
    const VkVertexInputBindingDescription binding{0, sizeof(Sketch::Vertex)};
    const std::array<VkVertexInputAttributeDescription, 3> attributes{{
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(Sketch::Vertex, place)},
        {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(Sketch::Vertex, shape)},
        {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(Sketch::Vertex, colour)},
    }};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, attributes.data()};
    return make_overlay_pipeline(
        gpu, layout,
        {embedded::overlay_vert(), embedded::overlay_frag(), VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, input, true});
}

}  // namespace

OverlayPass::OverlayPass(const Gpu& gpu, const Bindings& textures) : gpu_(gpu), textures_(textures) {
    layout_ = make_layout(gpu, textures, {both_stages, 0, sizeof(Constants)});
    pipeline_ = make_pipeline(gpu, layout_);
}

void OverlayPass::record(Commands& commands, const Sketch& sketch, const std::function<void()>& draw_first) {
    const glm::ivec3 size(sketch.viewpoint().lens.size, 1);
    if (depth_.size() != size) {
        clearing_.wait();
        constexpr VkImageUsageFlags cleared = VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        colour_ = Image(gpu_, {overlay_colour_format, size,
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT | cleared});
        depth_ = Image(gpu_, {overlay_depth_format, size,
                              VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | cleared});
        is_clear_ = false;
    }
    const auto pictures = std::as_bytes(sketch.picture_vertices());
    const auto strokes = std::as_bytes(sketch.stroke_vertices());
    if (const std::size_t bytes = pictures.size() + strokes.size(); bytes >= vertices_.bytes().size()) {
        vertices_ = HostBuffer(gpu_, 2 * bytes + (1U << 20U), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    }
    std::copy(strokes.begin(), strokes.end(), std::copy(pictures.begin(), pictures.end(), vertices_.bytes().begin()));

    commands.label("Overlay");
    if (!std::exchange(is_clear_, false)) {
        commands.clear(colour_);
        commands.clear(depth_);
    }
    begin_rendering(commands, colour_, &depth_);
    if (draw_first) draw_first();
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

void OverlayPass::clear_ahead() {
    if (is_clear_ || depth_.size().x == 0) return;
    clearing_.begin();
    clearing_.clear(depth_);
    clearing_.submit();
    is_clear_ = true;
}

}  // namespace vs
