#include "render/renderer.hpp"

#include <imgui_impl_vulkan.h>

#include "render/passes/points_pass.hpp"
#include "render/passes/probe_pass.hpp"
#include "render/passes/terrain_pass.hpp"

namespace vs {
namespace {

// The sets of `textures_`: pictures, then motion, the view, and the extras.
constexpr std::size_t first_motion_set = max_cameras;
constexpr std::size_t view_set = 2 * first_motion_set;
constexpr std::size_t first_extra_set = view_set + 1;
/// The points, two for each depth camera, and the panes.
constexpr std::size_t most_extras = 2 + 2 * std::size_t{max_depth_cameras};
/// Before the overlay, before the march, and after it.
constexpr std::uint32_t stamps = 3;
constexpr VkFormat target_format = VK_FORMAT_R8G8B8A8_UNORM;

}  // namespace

Renderer::Renderer(const Gpu& gpu)
    : gpu_(gpu),
      sampler_(make_sampler(gpu, VK_FILTER_LINEAR)),
      clock_(create(gpu, vkCreateQueryPool, vkDestroyQueryPool,
                    {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, stamps},
                    "create a timer")),
      // Laid out as Dear ImGui's own, so that it can bind them too.
      textures_(gpu, {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}, VK_SHADER_STAGE_FRAGMENT_BIT,
                first_extra_set + most_extras),
      overlay_(gpu, textures_),
      march_(gpu),
      commands_(gpu) {
    ImGui_ImplVulkan_InitInfo info{};
    info.ApiVersion = VK_API_VERSION_1_3;
    info.Instance = gpu.instance();
    info.PhysicalDevice = gpu.info().handle;
    info.Device = gpu;
    info.QueueFamily = gpu.family();
    info.Queue = gpu.queue();
    info.DescriptorPoolSize = 16;
    info.MinImageCount = info.ImageCount = 2;
    info.UseDynamicRendering = true;
    info.PipelineRenderingCreateInfo = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1,
                                        &target_format};
    info.CheckVkResultFn = [](VkResult result) { check(result, "draw the interface"); };
    ImGui_ImplVulkan_Init(&info);
}

Renderer::~Renderer() {
    gpu_.wait_idle();
    ImGui_ImplVulkan_Shutdown();
}

void Renderer::wait() {
    commands_.wait();
    reading_ = probed_ ? probe_->result() : std::nullopt;
    std::array<std::uint64_t, stamps> ticks{};
    if (std::exchange(timed_, false) && vkGetQueryPoolResults(gpu_, clock_, 0, stamps, sizeof ticks, ticks.data(),
                                                              sizeof ticks[0], VK_QUERY_RESULT_64_BIT) == VK_SUCCESS) {
        const double tick_ms = gpu_.info().limits.timestampPeriod * 1e-6;
        overlay_ms_ = static_cast<double>(ticks[1] - ticks[0]) * tick_ms;
        march_ms_ = static_cast<double>(ticks[2] - ticks[1]) * tick_ms;
    }
}

void Renderer::begin(SharedImages* images) {
    wait();
    commands_.begin();
    ImGui_ImplVulkan_NewFrame();
    images_ = images;
    other_volume_ = nullptr;
    probed_ = false;
    if (images == nullptr) return;
    commands_.label("Hand-over");
    images->acquire(commands_);
    for (std::size_t camera = 0; camera < images->layout().cameras.size(); ++camera) {
        textures_.bind(camera, 0, images->picture(camera), sampler_);
        textures_.bind(first_motion_set + camera, 0, images->motion(camera), sampler_);
    }
    for (std::size_t index = 0; index < images->layout().extras.size(); ++index) {
        if (images->layout().extras[index].format == TexelFormat::rgba8)
            textures_.bind(first_extra_set + index, 0, images->extra(index), sampler_);
    }
}

void Renderer::replace_volume(SharedImages& images) {
    images.acquire(commands_);
    other_volume_ = &images;
}

void Renderer::draw_view(const MarchRequest& request, const Sketch& sketch, const LayerRequest& layers) {
    const bool has_points = layers.points.count() > 0;
    if (has_points && !points_) points_ = std::make_unique<PointsPass>(gpu_);
    if (layers.terrain && !terrain_) terrain_ = std::make_unique<TerrainPass>(gpu_);
    if (layers.terrain) terrain_->prepare(layers, sketch.viewpoint(), sketch.near_m());
    timed_ = gpu_.info().limits.timestampComputeAndGraphics == VK_TRUE;
    const auto stamp = [&](std::uint32_t index) {
        if (timed_) vkCmdWriteTimestamp2(commands_, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, clock_, index);
    };
    if (timed_) vkCmdResetQueryPool(commands_, clock_, 0, stamps);
    stamp(0);
    if (has_points)
        points_->prepare(commands_, images_->extra(0), layers.points, sketch.viewpoint(), sketch.near_m(),
                         layers.opacity);
    overlay_.record(commands_, sketch, [&] {
        if (layers.terrain) terrain_->draw(commands_);
        if (has_points) points_->draw(commands_);
    });
    stamp(1);
    march_.record(commands_, request, sketch, other_volume_ != nullptr ? *other_volume_ : *images_, *images_, overlay_);
    stamp(2);
    textures_.bind(view_set, 0, march_.target(), sampler_);
}

void Renderer::probe(const MarchRequest& request, glm::dvec3 eye, glm::dvec3 direction) {
    if (!probe_) probe_ = std::make_unique<ProbePass>(gpu_);
    probe_->record(commands_, request, (other_volume_ != nullptr ? other_volume_ : images_)->volume(), eye, direction);
    probed_ = true;
}

bool Renderer::finish(ImDrawData& interface, Swapchain* window, std::uint32_t background) {
    const ImVec2 pixels = interface.DisplaySize * interface.FramebufferScale;
    const glm::ivec3 size(std::lround(pixels.x), std::lround(pixels.y), 1);
    if (target_.size() != size) {
        target_ = Image(gpu_, {target_format, size,
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | Eraser::usage});
    }
    commands_.label("Interface");
    eraser_.erase(commands_, target_, background);
    begin_rendering(commands_, target_, nullptr);
    {
        const auto lock = gpu_.lock_queue();  // it uploads new glyphs through the queue
        ImGui_ImplVulkan_RenderDrawData(&interface, commands_);
    }
    vkCmdEndRendering(commands_);
    commands_.barrier();
    if (images_ != nullptr) images_->release(commands_);
    if (other_volume_ != nullptr) other_volume_->release(commands_);
    const bool shown = window != nullptr && window->copy(commands_, target_);
    commands_.submit();
    if (shown) window->present();
    overlay_.clear_ahead();
    return shown;
}

Picture Renderer::read_back() {
    const glm::vec<2, std::size_t> size = target_.size();
    Picture picture{size, std::vector<std::uint32_t>(size.x * size.y)};
    const HostBuffer buffer(gpu_, std::span(picture.pixels).size_bytes(), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    const VkBufferImageCopy region = target_.region();
    wait();
    commands_.begin();
    vkCmdCopyImageToBuffer(commands_, target_, VK_IMAGE_LAYOUT_GENERAL, buffer, 1, &region);
    commands_.barrier();
    commands_.submit();
    commands_.wait();
    std::memcpy(picture.pixels.data(), buffer.bytes().data(), buffer.bytes().size());
    return picture;
}

std::uint64_t Renderer::view_texture() const {
    return reinterpret_cast<std::uint64_t>(textures_.set(view_set));
}

std::uint64_t Renderer::picture_texture(std::size_t camera) const {
    return reinterpret_cast<std::uint64_t>(textures_.set(camera));
}

std::uint64_t Renderer::extra_texture(std::size_t index) const {
    return reinterpret_cast<std::uint64_t>(textures_.set(first_extra_set + index));
}

std::uint64_t Renderer::motion_texture(std::size_t camera) const {
    return reinterpret_cast<std::uint64_t>(textures_.set(first_motion_set + camera));
}

}  // namespace vs
