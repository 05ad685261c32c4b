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

    /// For RGBA8, and at most once between two submissions.
    void erase(Commands& commands, const Image& image, std::uint32_t colour);

private:
    const Gpu& gpu_;
    Image strip_;
    std::uint32_t colour_ = 0;
};

}  // namespace vs
