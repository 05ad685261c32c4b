#include "render/vulkan/eraser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <glm/packing.hpp>

#include "core/geometry/volume.hpp"

namespace vs {
namespace {

constexpr int strips = 4;
/// Every image gets a view, which needs more than transfers.
constexpr VkImageUsageFlags readable = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;

glm::ivec3 strip_size(const Image& image) {
    return {image.size().x, divide_up(image.size().y, strips), 1};
}

template <class Visit>
void for_each_strip(const Image& image, const Visit& visit) {
    VkBufferImageCopy strip = image.region();
    for (int top = 0, rows = strip_size(image).y; top < image.size().y; top += rows) {
        strip.imageOffset.y = top;
        strip.imageExtent.height = strip.bufferImageHeight =
            static_cast<std::uint32_t>(std::min(rows, image.size().y - top));
        visit(strip);
    }
}

}  // namespace

void Eraser::erase(Commands& commands, const Image& image, std::uint32_t colour) {
    const glm::ivec3 size = strip_size(image);
    const bool is_new = strip_.size() != size;
    if (is_new) strip_ = Image(gpu_, {VK_FORMAT_R8G8B8A8_UNORM, size, usage | readable});
    if (std::exchange(colour_, colour) != colour || is_new) {
        const glm::vec4 parts = glm::unpackUnorm4x8(colour);
        const VkClearColorValue value{{parts.x, parts.y, parts.z, parts.w}};
        const VkImageSubresourceRange range = strip_.range();
        commands.discard(strip_);
        vkCmdClearColorImage(commands, strip_, VK_IMAGE_LAYOUT_GENERAL, &value, 1, &range);
        commands.barrier();
    }
    std::array<VkImageCopy, strips> copies{};
    std::uint32_t count = 0;
    for_each_strip(image, [&](const VkBufferImageCopy& to) {
        copies[count++] = {to.imageSubresource, {}, to.imageSubresource, to.imageOffset, to.imageExtent};
    });
    commands.discard(image);
    vkCmdCopyImage(commands, strip_, VK_IMAGE_LAYOUT_GENERAL, image, VK_IMAGE_LAYOUT_GENERAL, count, copies.data());
    commands.barrier();
}

void Eraser::erase_depth(Commands& commands, const Image& image) {
    if (const VkDeviceSize bytes = count_of(strip_size(image)) * sizeof(float); zeros_bytes_ < bytes) {
        zeros_ = create(gpu_, vkCreateBuffer, vkDestroyBuffer,
                        {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                        "create a buffer");
        VkMemoryRequirements requirements{};
        vkGetBufferMemoryRequirements(gpu_, zeros_, &requirements);
        zeros_memory_ = gpu_.allocate(requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        check(vkBindBufferMemory(gpu_, zeros_, zeros_memory_, 0), "bind a buffer");
        zeros_bytes_ = bytes;
        vkCmdFillBuffer(commands, zeros_, 0, VK_WHOLE_SIZE, 0);
        commands.barrier();
    }
    std::array<VkBufferImageCopy, strips> copies{};
    std::uint32_t count = 0;
    for_each_strip(image, [&](const VkBufferImageCopy& to) { copies[count++] = to; });
    commands.discard(image);
    vkCmdCopyBufferToImage(commands, zeros_, image, VK_IMAGE_LAYOUT_GENERAL, count, copies.data());
    commands.barrier();
}

}  // namespace vs
