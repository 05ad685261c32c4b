#pragma once

#include "render/vulkan/resources.hpp"

namespace vs {

/// Shows finished pictures in a window, and follows its size.
class Swapchain {
public:
    Swapchain(const Gpu& gpu, VkSurfaceKHR surface);
    ~Swapchain();
    Swapchain(const Swapchain&) = delete;
    Swapchain& operator=(const Swapchain&) = delete;

    /// Records a copy of `picture` into the window's next image. False if the window cannot take one now.
    bool copy(Commands& commands, const Image& picture);
    /// After a successful copy() has been submitted.
    void present();

private:
    void rebuild(glm::ivec2 size);

    const Gpu& gpu_;
    VkSurfaceKHR surface_;
    Handle<VkSwapchainKHR> chain_;
    std::vector<VkImage> images_;
    Handle<VkSemaphore> acquired_;
    std::vector<Handle<VkSemaphore>> copied_;  ///< One for each image: only its next acquisition frees it.
    glm::ivec2 asked_size_{0}, size_{0};
    std::uint32_t current_ = 0;
    bool outdated_ = true;
};

}  // namespace vs
