#pragma once

#include <mutex>
#include <optional>

#include "render/vulkan/instance.hpp"

namespace vs {

/// A Vulkan device with one queue.
class Gpu {
public:
    /// Prefers the device with the UUID `partner`, then the most capable. With a `surface`, it must present to it.
    Gpu(const Instance& instance, const std::optional<DeviceUuid>& partner, VkSurfaceKHR surface = VK_NULL_HANDLE);
    ~Gpu();
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    operator VkDevice() const { return device_; }
    [[nodiscard]] const Instance& instance() const { return instance_; }
    [[nodiscard]] const GpuInfo& info() const { return info_; }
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
    const Instance& instance_;
    GpuInfo info_;
    std::uint32_t family_ = 0;
    VkDevice device_ = VK_NULL_HANDLE;
    VkQueue queue_ = VK_NULL_HANDLE;
    mutable std::mutex queue_mutex_;
};

}  // namespace vs
