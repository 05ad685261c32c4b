#include "render/passes/march_pass.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/packing.hpp>

#include "core/pictures/colour_map.hpp"
#include "core/stages/show.hpp"
#include "render/view/scenery.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> march_comp();
}

namespace {

using glm::vec4;
#include "shaders/march.h"

constexpr VkDescriptorType sampled = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

bool needs_table(const Lens& lens) {
    return lens.distorted || lens.skew != 0;
}

int mode_of(const MarchRequest& request) {
    if (!request.shows_volume) return march_nothing;
    return request.view.slice != SliceAxis::none ? march_slice : static_cast<int>(request.view.mode);
}

void write_colours(const ViewSettings& view, MarchParameters& p) {
    for (int index = 0; index < march_colours; ++index) {
        const float level = static_cast<float>(index) / (march_colours - 1);
        // All that is below the range has the first entry.
        p.colours[index] = {map_colour(view.colours, level), index == 0 ? 0 : opacity_at(view, level)};
    }
    static_assert(tint_of_several < march_tints);
    p.tints[0] = glm::unpackUnorm4x8(rgba(0x8A97AD));
    p.tints[tint_of_several] = vec4(1);
    for (int camera = 0; camera < camera_tints; ++camera)
        p.tints[tint_of_camera(camera)] = glm::unpackUnorm4x8(rgba(camera_rgb(static_cast<std::size_t>(camera))));
}

}  // namespace

MarchPass::MarchPass(const Gpu& gpu)
    : gpu_(gpu),
      bindings_(gpu,
                {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sampled, sampled,
                 VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, sampled, sampled, sampled, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
                VK_SHADER_STAGE_COMPUTE_BIT, 1),
      linear_(make_sampler(gpu, VK_FILTER_LINEAR)),
      nearest_(make_sampler(gpu, VK_FILTER_NEAREST)),
      parameters_(gpu, sizeof(MarchParameters), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT),
      rays_(gpu, sizeof(vec4) * square(march_ray_side), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) {
    VkDescriptorSetLayout set = bindings_.layout();
    layout_ = create(gpu, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set}, "create a pipeline layout");
    bindings_.bind(0, 0, parameters_);
    bindings_.bind(0, 1, rays_);
}

VkPipeline MarchPass::pipeline_for(const MarchRequest& request, const Lens& lens) {
    const std::array<std::uint32_t, 4> flags{static_cast<std::uint32_t>(mode_of(request)), needs_table(lens),
                                             request.backdrop.z > 0, request.view.colour_by == ColourBy::camera};
    Handle<VkPipeline>& kept = pipelines_[flags];
    if (static_cast<VkPipeline>(kept) != VK_NULL_HANDLE) return kept;

    const std::array<VkSpecializationMapEntry, 4> entries{{{0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {3, 12, 4}}};
    const VkSpecializationInfo constants{entries.size(), entries.data(), sizeof flags, flags.data()};
    const Handle<VkShaderModule> shader = make_shader(gpu_, embedded::march_comp());
    const VkPipelineShaderStageCreateInfo stage{VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                nullptr,
                                                0,
                                                VK_SHADER_STAGE_COMPUTE_BIT,
                                                shader,
                                                "main",
                                                &constants};
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage, layout_};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateComputePipelines(gpu_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "create a pipeline");
    kept = {gpu_, pipeline, vkDestroyPipeline};
    return pipeline;
}

void MarchPass::write_rays(const Lens& lens) {
    if (std::exchange(tabled_lens_, lens) == lens) return;
    auto* rays = reinterpret_cast<vec4*>(rays_.bytes().data());
    for (int index = 0; index < square(march_ray_side); ++index) {
        const glm::vec2 share = glm::vec2(index % march_ray_side, index / march_ray_side) / (march_ray_side - 1.0F);
        glm::vec2 n;
        const bool seen = unproject(lens, share * glm::vec2(lens.size) - 0.5F, n);
        rays[index] = {ray_of(lens, within_fold(lens, n)), seen ? 1 : 0};
    }
}

void MarchPass::write_parameters(const MarchRequest& request, const Sketch& sketch) {
    const auto& [pose, lens] = sketch.viewpoint();
    const glm::dvec3 eye = request.grid.to_grid(pose.position);
    const glm::dvec3 size = request.grid.size;
    const ViewSettings& view = request.view;
    auto& p = *reinterpret_cast<MarchParameters*>(parameters_.bytes().data());
    p.eye = {eye, glm::distance(eye, glm::clamp(eye, glm::dvec3(0), size))};
    p.right = {pose.axis(0), glm::length(glm::max(eye, size - eye))};
    p.down = {pose.axis(1), sketch.near_m() / request.grid.voxel};
    p.forward = {pose.axis(2), request.block_px};
    p.lens = {lens.focal, lens.centre};
    p.range = {view.low, 1 / std::max(std::log2(view.high / view.low), 1e-3), view.opacity,
               view.mode == MarchMode::surface ? view.level : view.low};
    const ShownPart part = shown_part(view, request.grid.size);
    p.low = {part.low / size, static_cast<int>(view.slice) - 1};
    p.high = {part.high / size, 0};
    p.backdrop = request.backdrop;
    p.tint = glm::unpackUnorm4x8(rgba(motion_rgb, request.show_motion ? 0.5 : 0));
    if (needs_table(lens)) write_rays(lens);
    // The range follows the targets from frame to frame, and has no part in the colours.
    const ViewSettings look{.mode = view.mode, .colours = view.colours, .curve = view.curve};
    if (std::exchange(coloured_, look) != look) write_colours(look, p);
}

void MarchPass::record(Commands& commands, const MarchRequest& request, const Sketch& sketch,
                       const SharedImages& volume, const SharedImages& images, const OverlayPass& overlay) {
    const glm::ivec3 size = overlay.colour().size();
    if (target_.size() != size) {
        target_ =
            Image(gpu_, {VK_FORMAT_R8G8B8A8_UNORM, size,
                         VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    }
    write_parameters(request, sketch);
    bindings_.bind(0, 2, volume.volume(), linear_);
    bindings_.bind(0, 3, volume.bricks(), nearest_);
    bindings_.bind(0, 4, overlay.colour());
    bindings_.bind(0, 5, overlay.depth(), nearest_);
    bindings_.bind(0, 6, images.picture(request.backdrop_camera), linear_);
    bindings_.bind(0, 7, images.motion(request.backdrop_camera), linear_);
    bindings_.bind(0, 8, target_);

    commands.label("March");
    commands.discard(target_);
    VkDescriptorSet set = bindings_.set(0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_for(request, sketch.viewpoint().lens));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0, nullptr);
    const int tile_px = march_tile * request.block_px;
    const glm::uvec2 tiles(divide_up(size.x, tile_px), divide_up(size.y, tile_px));
    vkCmdDispatch(commands, tiles.x, tiles.y, 1);
    commands.barrier();
}

}  // namespace vs
