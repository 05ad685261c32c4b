#pragma once

#include <span>
#include <string>

#include "core/backend/surfaces.hpp"
#include "render/vulkan/vulkan.hpp"

namespace vs {

struct GpuInfo {
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    std::string name;
    DeviceUuid uuid{};
    VkPhysicalDeviceType type{};
    VkPhysicalDeviceLimits limits{};
    std::uint32_t version = 0;
    std::string unusable;  ///< Why it cannot draw; empty if it can.
    bool exports = false;  ///< It can share images and timeline semaphores with CUDA.
    bool has_swapchain = false;
    bool reports_budget = false;
    bool has_priorities = false;
    int number = 0;  ///< What the user chooses it by. It is the same with any display, and without one.
};

/// The Vulkan loader. VOXELSCOPE_VALIDATE=1 turns on the validation layers, synchronisation checks included.
class Instance {
public:
    /// Throws an Error if Vulkan is not installed or has no driver.
    explicit Instance(std::span<const char* const> extensions = {});
    ~Instance();
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    operator VkInstance() const { return instance_; }
    /// In the order that the system prefers them.
    [[nodiscard]] std::vector<GpuInfo> gpus() const;
    [[nodiscard]] bool has_labels() const { return has_labels_; }

private:
    VkInstance instance_ = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    bool has_labels_ = false;
};

/// Warnings and errors from the validation layers so far, in this process. Each was printed.
int validation_faults();

VkFormat vulkan_format(TexelFormat format);
inline constexpr VkImageUsageFlags shared_image_usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                                        VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT;

}  // namespace vs
