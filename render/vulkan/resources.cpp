#include "render/vulkan/resources.hpp"

#include "core/base/error.hpp"

namespace vs {
namespace {

constexpr VkPipelineStageFlags2 any_stage = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
constexpr VkAccessFlags2 any_access = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT;

VkExtent3D extent_of(glm::uvec3 size) {
    return {size.x, size.y, size.z};
}

VkImageMemoryBarrier2 change_of(VkImage image, const VkImageSubresourceRange& range, VkImageLayout from,
                                VkImageLayout to) {
    return {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
            nullptr,
            any_stage,
            any_access,
            any_stage,
            any_access,
            from,
            to,
            VK_QUEUE_FAMILY_IGNORED,
            VK_QUEUE_FAMILY_IGNORED,
            image,
            range};
}

void record(VkCommandBuffer buffer, std::span<const VkImageMemoryBarrier2> changes) {
    const VkDependencyInfo info{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                .imageMemoryBarrierCount = static_cast<std::uint32_t>(changes.size()),
                                .pImageMemoryBarriers = changes.data()};
    vkCmdPipelineBarrier2(buffer, &info);
}

}  // namespace

Image::Image(const Gpu& gpu, const Shape& shape) : shape_(shape) {
    const VkImageType type = shape.is_3d ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
    const VkExtent3D extent = extent_of(shape.size);
    VkImageFormatProperties most{};
    check(vkGetPhysicalDeviceImageFormatProperties(gpu.info().handle, shape.format, type, VK_IMAGE_TILING_OPTIMAL,
                                                   shape.usage, 0, &most),
          "use an image format");
    if (extent.width > most.maxExtent.width || extent.height > most.maxExtent.height ||
        extent.depth > most.maxExtent.depth) {
        throw Error("{} holds images of at most {} a side", gpu.info().name, most.maxExtent.width);
    }

    const VkExternalMemoryImageCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr,
                                                   VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    image_ = create(gpu, vkCreateImage, vkDestroyImage,
                    {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, shape.exported ? &external : nullptr, 0, type, shape.format,
                     extent, 1, 1, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_OPTIMAL, shape.usage},
                    "create an image");
    VkMemoryRequirements requirements{};
    vkGetImageMemoryRequirements(gpu, image_, &requirements);
    allocation_bytes_ = requirements.size;
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                              VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                  shape.exported ? &exported : nullptr, image_};
    memory_ = gpu.allocate(requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &dedicated);
    check(vkBindImageMemory(gpu, image_, memory_, 0), "bind an image");
    view_ = create(gpu, vkCreateImageView, vkDestroyImageView,
                   {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                    nullptr,
                    0,
                    image_,
                    shape.is_3d ? VK_IMAGE_VIEW_TYPE_3D : VK_IMAGE_VIEW_TYPE_2D,
                    shape.format,
                    {},
                    range()},
                   "create an image view");
}

VkImageSubresourceRange Image::range() const {
    return {shape_.format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
}

VkBufferImageCopy Image::region(VkDeviceSize offset) const {
    const VkExtent3D extent = extent_of(shape_.size);
    return {offset, extent.width, extent.height, {range().aspectMask, 0, 0, 1}, {}, extent};
}

HostBuffer::HostBuffer(const Gpu& gpu, std::size_t bytes, VkBufferUsageFlags usage) {
    buffer_ = create(gpu, vkCreateBuffer, vkDestroyBuffer,
                     {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes, usage}, "create a buffer");
    VkMemoryRequirements requirements{};
    vkGetBufferMemoryRequirements(gpu, buffer_, &requirements);
    memory_ = gpu.allocate(requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                           VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    check(vkBindBufferMemory(gpu, buffer_, memory_, 0), "bind a buffer");
    void* mapped = nullptr;
    check(vkMapMemory(gpu, memory_, 0, VK_WHOLE_SIZE, 0, &mapped), "map a buffer");
    bytes_ = {static_cast<std::byte*>(std::memset(mapped, 0, bytes)), bytes};
}

Commands::Commands(const Gpu& gpu)
    : gpu_(gpu),
      pool_(create(gpu, vkCreateCommandPool, vkDestroyCommandPool,
                   {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, gpu.family()}, "create a command pool")),
      fence_(create(gpu, vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence")) {
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(vkAllocateCommandBuffers(gpu, &info, &buffer_), "create a command buffer");
}

Commands::~Commands() {
    if (running_) vkWaitForFences(gpu_, 1, fence_.address(), VK_TRUE, UINT64_MAX);
}

void Commands::begin() {
    wait();
    waits_.clear();
    signals_.clear();
    labelled_ = false;
    check(vkResetCommandPool(gpu_, pool_, 0), "reset its commands");
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(buffer_, &info), "record commands");
}

void Commands::wait_for(VkSemaphore semaphore, std::uint64_t value) {
    waits_.push_back({VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, value, any_stage});
}

void Commands::signal(VkSemaphore semaphore, std::uint64_t value) {
    signals_.push_back({VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, value, any_stage});
}

void Commands::submit() {
    if (labelled_) vkCmdEndDebugUtilsLabelEXT(buffer_);
    check(vkEndCommandBuffer(buffer_), "record commands");
    const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, buffer_};
    const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             .waitSemaphoreInfoCount = static_cast<std::uint32_t>(waits_.size()),
                             .pWaitSemaphoreInfos = waits_.data(),
                             .commandBufferInfoCount = 1,
                             .pCommandBufferInfos = &buffer,
                             .signalSemaphoreInfoCount = static_cast<std::uint32_t>(signals_.size()),
                             .pSignalSemaphoreInfos = signals_.data()};
    const auto lock = gpu_.lock_queue();
    check(vkQueueSubmit2(gpu_.queue(), 1, &info, fence_), "submit commands");
    running_ = true;
}

void Commands::wait() {
    if (!std::exchange(running_, false)) return;
    check(vkWaitForFences(gpu_, 1, fence_.address(), VK_TRUE, UINT64_MAX), "finish a frame");
    check(vkResetFences(gpu_, 1, fence_.address()), "reset a fence");
}

void Commands::barrier() {
    const VkMemoryBarrier2 memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,       nullptr,   any_stage, any_access,
                                  any_stage | VK_PIPELINE_STAGE_2_HOST_BIT, any_access};
    const VkDependencyInfo info{VK_STRUCTURE_TYPE_DEPENDENCY_INFO, nullptr, 0, 1, &memory};
    vkCmdPipelineBarrier2(buffer_, &info);
}

void Commands::barrier(VkImage image, const VkImageSubresourceRange& range, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier2 change = change_of(image, range, from, to);
    record(buffer_, {&change, 1});
}

void Commands::clear(const Image& image) {
    const VkImageSubresourceRange range = image.range();
    const VkClearColorValue black{};
    const VkClearDepthStencilValue furthest{};
    discard(image);
    if (range.aspectMask == VK_IMAGE_ASPECT_DEPTH_BIT)
        vkCmdClearDepthStencilImage(buffer_, image, VK_IMAGE_LAYOUT_GENERAL, &furthest, 1, &range);
    else
        vkCmdClearColorImage(buffer_, image, VK_IMAGE_LAYOUT_GENERAL, &black, 1, &range);
    barrier();
}

void Commands::change_owner(std::span<const Image* const> images, std::uint32_t from_family, std::uint32_t to_family) {
    changes_.clear();
    for (const Image* image : images) {
        VkImageMemoryBarrier2& change =
            changes_.emplace_back(change_of(*image, image->range(), VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL));
        change.srcQueueFamilyIndex = from_family;
        change.dstQueueFamilyIndex = to_family;
    }
    record(buffer_, changes_);
}

void Commands::label(const char* name) {
    if (!gpu_.instance().has_labels()) return;
    if (std::exchange(labelled_, true)) vkCmdEndDebugUtilsLabelEXT(buffer_);
    const VkDebugUtilsLabelEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, name};
    vkCmdBeginDebugUtilsLabelEXT(buffer_, &info);
}

}  // namespace vs
