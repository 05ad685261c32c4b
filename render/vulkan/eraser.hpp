#pragma once

#include "render/vulkan/resources.hpp"

namespace vs {

/// Fills images by copying a strip into them. Clearing goes through the rasteriser, and on a card that is made for
/// computing it takes up to ten times as long.
class Eraser {
public:
    /// What an image needs for that.
    static constexpr VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT;

    explicit Eraser(const Gpu& gpu) : gpu_(gpu) {}

    // Each at most once between two submissions.
    /// For RGBA8.
    void erase(Commands& commands, const Image& image, std::uint32_t colour = 0);
    void erase_depth(Commands& commands, const Image& image);

private:
    const Gpu& gpu_;
    Image strip_;
    std::uint32_t colour_ = 0;
    Handle<VkDeviceMemory> zeros_memory_;
    Handle<VkBuffer> zeros_;  ///< Copying depth from an image is as slow as clearing it.
    VkDeviceSize zeros_bytes_ = 0;
};

}  // namespace vs
