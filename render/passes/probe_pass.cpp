#include "render/passes/probe_pass.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstring>

#include "render/vulkan/pipelines.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> probe_comp();
}

namespace {

using glm::vec4;
#include "shaders/probe.h"

constexpr double step_voxels = 0.25;

/// With no samples if the ray misses what is shown.
ProbeRay ray_through(const MarchRequest& request, glm::dvec3 eye, glm::dvec3 direction, float enough) {
    const ShownPart part = shown_part(request.view, request.grid.size);
    double enter = 0;
    double leave = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
        const double along = std::abs(direction[axis]) < 1e-12 ? 1e-12 : direction[axis];
        const double first = (part.low[axis] - eye[axis]) / along;
        const double last = (part.high[axis] - eye[axis]) / along;
        enter = std::max(enter, std::min(first, last));
        leave = std::min(leave, std::max(first, last));
    }
    if (!(enter <= leave)) return {};
    const double count = std::max(std::ceil((leave - enter) / step_voxels), 1.0);
    const glm::dvec3 step = direction * (leave - enter) / count;
    return {{eye + enter * direction + 0.5 * step, count}, {step, enough}};
}

}  // namespace

ProbePass::ProbePass(const Gpu& gpu)
    : bindings_(gpu, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
                VK_SHADER_STAGE_COMPUTE_BIT, 1),
      nearest_(make_sampler(gpu, VK_FILTER_NEAREST)),
      layout_(make_layout(gpu, bindings_, {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(ProbeRay)})),
      pipeline_(make_compute_pipeline(gpu, layout_, embedded::probe_comp())),
      found_(gpu, probe_threads * sizeof(vec4), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) {
    bindings_.bind(0, 1, found_);
}

void ProbePass::record(Commands& commands, const MarchRequest& request, const Image& volume, glm::dvec3 eye,
                       glm::dvec3 direction) {
    const ViewSettings& view = request.view;
    const bool is_sliced = view.slice != SliceAxis::none;
    const bool is_surface = !is_sliced && view.mode == MarchMode::surface;
    grid_ = request.grid;
    enough_ = is_surface ? static_cast<float>(view.level) : FLT_MAX;
    least_ = is_sliced ? 0 : static_cast<float>(is_surface ? view.level : view.low);
    const ProbeRay ray = ray_through(request, grid_.to_grid(eye), direction, enough_);
    bindings_.bind(0, 0, volume, nearest_);
    commands.label("Probe");
    VkDescriptorSet set = bindings_.set(0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof ray, &ray);
    vkCmdDispatch(commands, 1, 1, 1);
    commands.barrier();
}

std::optional<VoxelReading> ProbePass::result() const {
    std::array<vec4, probe_threads> parts{};
    std::memcpy(parts.data(), found_.bytes().data(), sizeof parts);
    vec4 best(-1);
    for (const vec4 part : parts) {
        if (best.w < enough_ && part.w > best.w) best = part;
    }
    if (best.w < least_) return std::nullopt;
    return VoxelReading{grid_.to_world(glm::dvec3(best) + 0.5), best.w};
}

}  // namespace vs
