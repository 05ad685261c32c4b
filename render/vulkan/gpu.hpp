#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "render/vulkan/instance.hpp"

namespace vs {

struct GpuRequest {
    std::optional<int> number;              ///< The user's choice. No other is tried.
    VkSurfaceKHR surface = VK_NULL_HANDLE;  ///< It must present to this.
    std::map<int, std::string> failed;      ///< The numbers of those not to try again, each with its fault.
};

/// A Vulkan device with one queue.
class Gpu {
public:
    /// Opens the first that works: the device with the UUID `partner`, and then the most capable. If none does, the
    /// Error gives the fault of each.
    Gpu(const Instance& instance, const std::optional<DeviceUuid>& partner, const GpuRequest& request = {});
    ~Gpu();
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    operator VkDevice() const { return device_; }
    [[nodiscard]] const Instance& instance() const { return instance_; }
    [[nodiscard]] const GpuInfo& info() const { return info_; }
    /// The devices that were preferred to this one, each with its fault.
    [[nodiscard]] const std::vector<std::string>& passed_over() const { return passed_over_; }
    [[nodiscard]] std::uint32_t family() const { return family_; }
    /// Hold lock_queue() while using it.
    [[nodiscard]] VkQueue queue() const { return queue_; }
    [[nodiscard]] std::unique_lock<std::mutex> lock_queue() const { return std::unique_lock(queue_mutex_); }
    void wait_idle() const;

    /// Of the largest heap on the device.
    [[nodiscard]] std::size_t free_bytes() const;
    /// Memory with the `needed` properties, and the `wanted` ones too if there is such.
    [[nodiscard]] Handle<VkDeviceMemory> allocate(const VkMemoryRequirements& requirements,
                                                  VkMemoryPropertyFlags needed, VkMemoryPropertyFlags wanted,
                                                  const void* extension = nullptr) const;

private:
    void open(VkSurfaceKHR surface, bool is_shared);

    const Instance& instance_;
    GpuInfo info_;
    std::vector<std::string> passed_over_;
    std::uint32_t family_ = 0;
    VkDevice device_ = VK_NULL_HANDLE;
    VkQueue queue_ = VK_NULL_HANDLE;
    mutable std::mutex queue_mutex_;
};

}  // namespace vs
