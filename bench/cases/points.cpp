// The `points` case: the view's own pass for points, beside the GPU's rasteriser.
#include <random>

#include <glm/packing.hpp>

#include "bench/cases/ranging.hpp"
#include "bench/cases/with_vulkan.hpp"
#include "bench/timing.hpp"
#include "core/base/error.hpp"
#include "core/results/layers.hpp"
#include "core/stages/fusion.hpp"
#include "core/stages/terrain.hpp"
#include "render/passes/points_pass.hpp"
#include "render/vulkan/eraser.hpp"
#include "render/vulkan/pipelines.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> plain_points_vert();
std::span<const std::byte> plain_points_frag();
}  // namespace embedded

namespace bench {
namespace {

constexpr double near_m = 0.1;

/// Rolling ground that fills most of the view, in no order. A point's red and green say where it is.
Image scatter_points(const Gpu& gpu, int count) {
    const glm::ivec2 size(point_image_width, divide_up(count, point_image_width));
    std::minstd_rand random(4);
    std::uniform_real_distribution<float> across(-1, 1);
    std::vector<ViewPoint> points(Raster{nullptr, size}.count());
    for (ViewPoint& point : points) {
        const glm::vec2 at{across(random), across(random)};
        point = {60 * at.x, 45 * at.y, 4 * std::sin(9 * at.x) * std::cos(11 * at.y) + across(random),
                 glm::packUnorm4x8(glm::vec4(0.6F + 0.4F * at, 1, 1))};
    }
    return upload_image(gpu, VK_FORMAT_R32G32B32A32_UINT, size, std::as_bytes(std::span(points)));
}

/// Attachments like the overlay's, and a clock.
class Easel {
public:
    Easel(const Gpu& gpu, glm::ivec2 size)
        : colour(gpu,
                 {overlay_colour_format, {size, 1}, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | readable | Eraser::usage}),
          depth(gpu, {overlay_depth_format,
                      {size, 1},
                      VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | readable | Eraser::usage}),
          gpu_(gpu),
          clock_(create(gpu, vkCreateQueryPool, vkDestroyQueryPool,
                        {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2},
                        "create a timer")),
          commands_(gpu) {}

    double time_ms(const std::function<void(Commands&)>& prepare, const std::function<void(Commands&)>& draw) {
        return median_ms([&] {
            commands_.begin();
            vkCmdResetQueryPool(commands_, clock_, 0, 2);
            vkCmdWriteTimestamp2(commands_, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, clock_, 0);
            if (prepare) prepare(commands_);
            eraser_.erase(commands_, colour, 0);
            commands_.clear(depth);
            begin_rendering(commands_, colour, &depth);
            draw(commands_);
            vkCmdEndRendering(commands_);
            commands_.barrier();
            vkCmdWriteTimestamp2(commands_, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, clock_, 1);
            commands_.submit();
            commands_.wait();
            std::array<std::uint64_t, 2> ticks{};
            check(vkGetQueryPoolResults(gpu_, clock_, 0, 2, sizeof ticks, ticks.data(), sizeof ticks[0],
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                  "read a timer");
            return static_cast<double>(ticks[1] - ticks[0]) * gpu_.info().limits.timestampPeriod * 1e-6;
        });
    }

    std::vector<std::uint32_t> read(const Image& image) {
        std::vector<std::uint32_t> texels(Raster{nullptr, image.size()}.count());
        const HostBuffer buffer(gpu_, std::span(texels).size_bytes(), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
        const VkBufferImageCopy region = image.region();
        commands_.begin();
        vkCmdCopyImageToBuffer(commands_, image, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &region);
        commands_.barrier();
        commands_.submit();
        commands_.wait();
        std::memcpy(texels.data(), buffer.bytes().data(), buffer.bytes().size());
        return texels;
    }

    Image colour, depth;

private:
    static constexpr VkImageUsageFlags readable = VK_IMAGE_USAGE_TRANSFER_SRC_BIT;

    const Gpu& gpu_;
    Eraser eraser_{gpu_};
    Handle<VkQueryPool> clock_;
    Commands commands_;
};

double draw_plainly(const Gpu& gpu, Easel& easel, const Image& points, std::uint32_t count, const Camera& viewpoint) {
    Bindings bindings(gpu,
                      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                       VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
                      VK_SHADER_STAGE_VERTEX_BIT, 1);
    ViewBuffers view(gpu, bindings);
    view.write(viewpoint, glm::dvec3(0), near_m, 1);
    const Handle<VkSampler> sampler = make_sampler(gpu, VK_FILTER_NEAREST);
    bindings.bind(0, 2, points, sampler);
    const Handle<VkPipelineLayout> layout = make_layout(gpu, bindings);
    const Handle<VkPipeline> pipeline = make_overlay_pipeline(
        gpu, layout, {embedded::plain_points_vert(), embedded::plain_points_frag(), VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
    return easel.time_ms({}, [&](Commands& commands) {
        bind_for_drawing(commands, pipeline, layout, bindings);
        vkCmdDraw(commands, count, 1, 0, 0);
    });
}

Result measure_on(const Gpu& gpu, const Scale& scale) {
    const glm::ivec2 size(std::min(scale.picture.x, 1920), std::min(scale.picture.y, 1080));
    const auto count = static_cast<std::uint32_t>(5'000'000LL * size.x * size.y / (1920 * 1080));
    const glm::dvec3 eye(0, -55, 60);
    const Camera viewpoint{{eye, rotation_towards(-eye)}, make_lens({.fov_deg = 70}, size)};
    const Image points = scatter_points(gpu, static_cast<int>(count));
    Easel easel(gpu, size);

    Result result{.baseline_ms = draw_plainly(gpu, easel, points, count, viewpoint)};
    const std::vector<std::uint32_t> plain_depths = easel.read(easel.depth);
    const std::vector<std::uint32_t> plain_colours = easel.read(easel.colour);
    PointsPass pass(gpu);
    const PointsRequest request{{{count, PointColours::rgb}}};
    result.ms =
        easel.time_ms([&](Commands& commands) { pass.prepare(commands, points, request, viewpoint, near_m, 1); },
                      [&](Commands& commands) { pass.draw(commands); });

    const std::vector<std::uint32_t> depths = easel.read(easel.depth);
    const std::vector<std::uint32_t> colours = easel.read(easel.colour);
    std::size_t covered = 0;
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < depths.size(); ++at) {
        // Shading scales a colour, and every point's blue is 1.
        const glm::vec4 shaded = glm::unpackUnorm4x8(colours[at]);
        const glm::vec3 miss = glm::vec3(shaded) - shaded.z * glm::vec3(glm::unpackUnorm4x8(plain_colours[at]));
        const float depth = float_of(plain_depths[at]);
        covered += depth > 0 ? 1 : 0;
        wrong += std::abs(float_of(depths[at]) - depth) > 1e-4F * depth || sum_abs(miss) > 0.02F ? 1 : 0;
    }
    // A rasteriser rounds places to as little as a sixteenth of a pixel, which moves some points to the next one.
    const auto steps = static_cast<std::size_t>(1) << std::min(gpu.info().limits.subPixelPrecisionBits, 8U);
    if (covered < depths.size() / 3 || wrong > 6 * covered / steps)
        throw Error("{} pixels differ from the baseline's, which covers {}", wrong, covered);
    return result;
}

}  // namespace

Result measure_points(Backend& backend, const Scale& scale) {
    return with_vulkan(backend, [&](const Gpu& gpu, const auto& /*used_bytes*/) {
        if (gpu.info().limits.timestampComputeAndGraphics != VK_TRUE)
            return Result{.skipped = "Vulkan has no timer here"};
        return measure_on(gpu, scale);
    });
}

}  // namespace bench
}  // namespace vs
