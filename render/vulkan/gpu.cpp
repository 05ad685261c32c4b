#include "render/vulkan/gpu.hpp"

#include <algorithm>
#include <functional>

#include <fmt/ranges.h>

#include "core/base/error.hpp"

namespace vs {
namespace {

std::optional<std::uint32_t> drawing_family(const GpuInfo& gpu, VkSurfaceKHR surface) {
    constexpr VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    if (surface != VK_NULL_HANDLE && !gpu.has_swapchain) return std::nullopt;
    const auto families = enumerate<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, gpu.handle);
    for (std::uint32_t family = 0; family < families.size(); ++family) {
        VkBool32 presents = VK_TRUE;
        if (surface != VK_NULL_HANDLE &&
            vkGetPhysicalDeviceSurfaceSupportKHR(gpu.handle, family, surface, &presents) != VK_SUCCESS) {
            continue;
        }
        if ((families[family].queueFlags & needed) == needed && presents == VK_TRUE) return family;
    }
    return std::nullopt;
}

int merit(const GpuInfo& gpu, const std::optional<DeviceUuid>& partner) {
    if (gpu.uuid == partner) return 4;
    if (gpu.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return 3;
    return gpu.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 2;
}

}  // namespace

Gpu::Gpu(const Instance& instance, const std::optional<DeviceUuid>& partner, const GpuRequest& request)
    : instance_(instance) {
    std::vector<GpuInfo> gpus = instance.gpus();
    if (request.number) {
        std::erase_if(gpus, [&](const GpuInfo& gpu) { return gpu.number != request.number; });
        if (gpus.empty()) throw Error("there is no Vulkan device {}; `voxelscope devices` lists them", *request.number);
    }
    std::ranges::stable_sort(gpus, std::greater(), [&](const GpuInfo& gpu) { return merit(gpu, partner); });
    for (const GpuInfo& gpu : gpus) {
        info_ = gpu;
        try {
            if (request.failed.contains(gpu.number)) throw Error("{}", request.failed.at(gpu.number));
            open(request.surface, gpu.uuid == partner);
            return;
        } catch (const Error& error) {
            passed_over_.push_back(fmt::format("Vulkan device {}, {}: {}", gpu.number, gpu.name, error.what()));
        }
    }
    if (request.number) throw Error("{}", passed_over_.front());
    throw Error("no Vulkan device can draw; mesa-vulkan-drivers has one that runs on the CPU{}{}",
                gpus.empty() ? "" : "; ", fmt::join(passed_over_, "; "));
}

void Gpu::open(VkSurfaceKHR surface, bool is_shared) {
    if (!info_.unusable.empty()) throw Error("{}", info_.unusable);
    const std::optional<std::uint32_t> family = drawing_family(info_, surface);
    if (!family) throw Error("it cannot draw here");
    family_ = *family;

    // Dear ImGui asks for dynamic rendering by the extension's names.
    std::vector<const char*> extensions{VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME};
    if (surface != VK_NULL_HANDLE) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    if (info_.reports_budget) extensions.push_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    if (info_.exports) {
        extensions.push_back(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
        extensions.push_back(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
    }
    VkPhysicalDeviceVulkan13Features newer{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                           .synchronization2 = VK_TRUE,
                                           .dynamicRendering = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &newer, .timelineSemaphore = VK_TRUE};
    const float priority = 1;
    // The host waits for CUDA's results, and leaves the card idle while it tracks. Drawing should take its turn then.
    const bool gives_way = is_shared && info_.has_priorities;
    if (gives_way) extensions.push_back(VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME);
    const VkDeviceQueueGlobalPriorityCreateInfoEXT low{VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT,
                                                       nullptr, VK_QUEUE_GLOBAL_PRIORITY_LOW_EXT};
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, gives_way ? &low : nullptr, 0, family_, 1, &priority};
    const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    .pNext = &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                    .ppEnabledExtensionNames = extensions.data()};
    check(vkCreateDevice(info_.handle, &device, nullptr, &device_), "open the device");
    vkGetDeviceQueue(device_, family_, 0, &queue_);
}

Gpu::~Gpu() {
    vkDestroyDevice(device_, nullptr);
}

void Gpu::wait_idle() const {
    const auto lock = lock_queue();
    vkQueueWaitIdle(queue_);
}

std::size_t Gpu::free_bytes() const {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                                 info_.reports_budget ? &budget : nullptr};
    vkGetPhysicalDeviceMemoryProperties2(info_.handle, &properties);
    VkDeviceSize most = 0;
    for (std::uint32_t index = 0; index < properties.memoryProperties.memoryHeapCount; ++index) {
        const VkMemoryHeap& heap = properties.memoryProperties.memoryHeaps[index];
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) == 0) continue;
        const VkDeviceSize size = info_.reports_budget ? budget.heapBudget[index] : heap.size;
        most = std::max(most, size - std::min(size, budget.heapUsage[index]));
    }
    return most;
}

Handle<VkDeviceMemory> Gpu::allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags needed,
                                     VkMemoryPropertyFlags wanted, const void* extension) const {
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(info_.handle, &memory);
    for (const VkMemoryPropertyFlags flags : {needed | wanted, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((requirements.memoryTypeBits >> type & 1U) == 0 ||
                (memory.memoryTypes[type].propertyFlags & flags) != flags)
                continue;
            return create(device_, vkAllocateMemory, vkFreeMemory,
                          {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, extension, requirements.size, type},
                          "allocate memory");
        }
    }
    throw Error("{} has no suitable kind of memory", info_.name);
}

}  // namespace vs
