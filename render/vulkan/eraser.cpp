#include "render/vulkan/eraser.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <glm/packing.hpp>

namespace vs {
namespace {

constexpr int strips = 4;
/// Every image gets a view, which needs more than transfers.
constexpr VkImageUsageFlags readable = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;

}  // namespace

void Eraser::erase(Commands& commands, const Image& image, std::uint32_t colour) {
    const glm::ivec3 size(image.size().x, divide_up(image.size().y, strips), 1);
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
    const VkImageSubresourceLayers layers = image.region().imageSubresource;
    for (int top = 0; top < image.size().y; top += size.y) {
        const glm::uvec2 extent(size.x, std::min(size.y, image.size().y - top));
        copies[count++] = {layers, {}, layers, {0, top, 0}, {extent.x, extent.y, 1}};
    }
    commands.discard(image);
    vkCmdCopyImage(commands, strip_, VK_IMAGE_LAYOUT_GENERAL, image, VK_IMAGE_LAYOUT_GENERAL, count, copies.data());
    commands.barrier();
}

}  // namespace vs
