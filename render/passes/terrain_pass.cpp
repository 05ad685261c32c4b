#include "render/passes/terrain_pass.hpp"

#include <glm/common.hpp>

#include "core/stages/fusion.hpp"
#include "core/terrain/terrain.hpp"
#include "render/vulkan/pipelines.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> terrain_vert();
std::span<const std::byte> terrain_frag();
}  // namespace embedded

namespace {

constexpr VkDescriptorType sampled = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

/// At most `longest` points a side, each with 1 in its last word unless it is no-data.
Image upload_ground(const Gpu& gpu, const Terrain& terrain, int longest) {
    const int step = divide_up(std::max(terrain.size.x, terrain.size.y), longest);
    const glm::ivec2 size = glm::max(terrain.size / step, 2);
    std::vector<ViewPoint> points;
    glm::vec3 last(0);  // no-data needs some finite place, and one close by makes few fragments to discard
    for (int index = 0; index < size.x * size.y; ++index) {
        const glm::ivec2 at =
            (2 * glm::ivec2(index % size.x, index / size.x) * (terrain.size - 1) + size - 1) / (2 * (size - 1));
        bool is_valid = false;
        // A neighbour stands in for no-data, or thinning would widen every hole.
        for (int near = 0; near < square(step) && !is_valid; ++near) {
            const glm::ivec2 cell = glm::min(at + glm::ivec2(near % step, near / step), terrain.size - 1);
            const glm::vec3 point = row_of(terrain.points.data(), terrain.size.x, cell.y)[cell.x];
            is_valid = !std::isnan(point.z);
            if (is_valid) last = point;
        }
        points.push_back({last.x, last.y, last.z, is_valid ? 1U : 0U});
    }
    return upload_image(gpu, VK_FORMAT_R32G32B32A32_UINT, size, std::as_bytes(std::span(points)));
}

}  // namespace

TerrainPass::TerrainPass(const Gpu& gpu)
    : gpu_(gpu),
      bindings_(gpu, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sampled, sampled},
                VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, 1),
      view_(gpu, bindings_),
      nearest_(make_sampler(gpu, VK_FILTER_NEAREST)),
      linear_(make_sampler(gpu, VK_FILTER_LINEAR)),
      layout_(make_layout(gpu, bindings_)),
      pipeline_(make_overlay_pipeline(
          gpu, layout_, {embedded::terrain_vert(), embedded::terrain_frag(), VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP})) {}

void TerrainPass::prepare(const LayerRequest& request, const Camera& viewpoint, double near_m) {
    const Terrain& terrain = *request.terrain;
    const bool is_draped = request.is_draped && !terrain.drape.pixels.empty();
    if (request.terrain != terrain_) {
        // The picture keeps its detail on a software device too.
        ground_ = upload_ground(gpu_, terrain, gpu_.info().type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 256 : 1024);
        bindings_.bind(0, 2, ground_, nearest_);
    }
    if (request.terrain != terrain_ || is_draped != is_draped_) {
        const Picture& picture = is_draped ? terrain.drape : terrain.relief;
        picture_ = upload_image(gpu_, VK_FORMAT_R8G8B8A8_UNORM, picture.size, std::as_bytes(std::span(picture.pixels)));
        bindings_.bind(0, 3, picture_, linear_);
    }
    terrain_ = request.terrain;
    is_draped_ = is_draped;
    view_.write(viewpoint, terrain.origin, near_m, request.opacity);
}

void TerrainPass::draw(Commands& commands) const {
    const glm::uvec3 size = ground_.size();
    bind_for_drawing(commands, pipeline_, layout_, bindings_);
    vkCmdDraw(commands, 2 * size.x, size.y - 1, 0, 0);
}

}  // namespace vs
