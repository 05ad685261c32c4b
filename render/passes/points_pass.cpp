#include "render/passes/points_pass.hpp"

#include <glm/vec4.hpp>

#include "core/pictures/colour_map.hpp"
#include "core/results/layers.hpp"
#include "core/stages/fusion.hpp"
#include "render/vulkan/pipelines.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> points_splat_comp();
std::span<const std::byte> points_colour_comp();
std::span<const std::byte> points_vert();
std::span<const std::byte> points_frag();
}  // namespace embedded

namespace {

using glm::uvec4;
using glm::vec4;
#include "shaders/layers.h"

static_assert(points_a_row == point_image_width && layer_sources == max_clouds);
static_assert(by_height == static_cast<int>(PointColours::height) &&
              by_source == static_cast<int>(PointColours::source));

constexpr VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr VkDescriptorType stored = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
constexpr int splat_threads = 256;

}  // namespace

PointsPass::PointsPass(const Gpu& gpu)
    : gpu_(gpu),
      bindings_(gpu,
                {uniform, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, uniform, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, stored,
                 stored, stored},
                VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, 1),
      view_(gpu, bindings_),
      style_(gpu, sizeof(PointStyle), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT),
      sampler_(make_sampler(gpu, VK_FILTER_NEAREST)),
      layout_(make_layout(gpu, bindings_, {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(std::uint32_t)})),
      splat_(make_compute_pipeline(gpu, layout_, embedded::points_splat_comp())),
      colour_(make_compute_pipeline(gpu, layout_, embedded::points_colour_comp())),
      draw_(make_overlay_pipeline(gpu, layout_, {embedded::points_vert(), embedded::points_frag()})) {
    bindings_.bind(0, 2, style_);
    auto& style = *reinterpret_cast<PointStyle*>(style_.bytes().data());
    for (int index = 0; index < layer_colours; ++index)
        style.colours[index] = {map_colour(height_colours, static_cast<float>(index) / (layer_colours - 1)), 1};
}

void PointsPass::write_style(const PointsRequest& request) {
    auto& style = *reinterpret_cast<PointStyle*>(style_.bytes().data());
    style.counts = {request.count(), request.sources.size(), request.size_px, 0};
    style.heights = {request.low_m - request.origin.z, 1 / std::max(request.high_m - request.low_m, 1e-6), 0, 0};
    uvec4* entry = style.sources;
    for (const PointsRequest::Source& source : request.sources)
        *entry++ = {source.end, static_cast<unsigned>(source.colours), source.rgba, 0};
}

void PointsPass::prepare(Commands& commands, const Image& points, const PointsRequest& request, const Camera& viewpoint,
                         double near_m, float opacity) {
    const glm::ivec3 size(viewpoint.lens.size, 1);
    if (shown_.size() != size) {
        constexpr VkImageUsageFlags usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        nearness_ = Image(gpu_, {VK_FORMAT_R32_UINT, size, usage});
        owners_ = Image(gpu_, {VK_FORMAT_R32_UINT, size, usage});
        shown_ = Image(gpu_, {VK_FORMAT_R32G32B32A32_UINT, size, usage});
    }
    view_.write(viewpoint, request.origin, near_m, opacity);
    write_style(request);
    bindings_.bind(0, 3, points, sampler_);
    bindings_.bind(0, 4, nearness_);
    bindings_.bind(0, 5, owners_);
    bindings_.bind(0, 6, shown_);

    commands.label("Points");
    commands.discard(shown_);
    for (const Image* image : {&nearness_, &owners_}) {
        const VkClearColorValue zero{};
        const VkImageSubresourceRange range = image->range();
        commands.discard(*image);
        vkCmdClearColorImage(commands, *image, VK_IMAGE_LAYOUT_GENERAL, &zero, 1, &range);
    }
    commands.barrier();
    VkDescriptorSet set = bindings_.set(0);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0, nullptr);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, splat_);
    for (const std::uint32_t is_second : {0U, 1U}) {
        vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof is_second, &is_second);
        vkCmdDispatch(commands, points_a_row / splat_threads, (request.count() + points_a_row - 1) / points_a_row, 1);
        commands.barrier();
    }
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, colour_);
    const glm::uvec2 tiles(divide_up(size.x, points_tile), divide_up(size.y, points_tile));
    vkCmdDispatch(commands, tiles.x, tiles.y, 1);
    commands.barrier();
}

void PointsPass::draw(Commands& commands) const {
    bind_for_drawing(commands, draw_, layout_, bindings_);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

}  // namespace vs
