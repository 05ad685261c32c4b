#include "render/vulkan/instance.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <tuple>

#include "core/base/error.hpp"

namespace vs {
namespace {

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";
constexpr const char* install_hint = "install libvulkan1 and your GPU's driver, or mesa-vulkan-drivers";

// One count for the process, as the layers also report while an instance is being destroyed.
std::atomic<int> fault_count;

VkBool32 report(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/, VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
    ++fault_count;
    fmt::print(stderr, "Vulkan validation: {}\n", data->pMessage);
    return VK_FALSE;
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
    return std::any_of(extensions.begin(), extensions.end(),
                       [&](const auto& one) { return one.extensionName == name; });
}

bool exports_image(VkPhysicalDevice gpu, TexelFormat format, VkImageType type) {
    const VkPhysicalDeviceExternalImageFormatInfo handle{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO,
                                                         nullptr, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    const VkPhysicalDeviceImageFormatInfo2 image{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
                                                 &handle,
                                                 vulkan_format(format),
                                                 type,
                                                 VK_IMAGE_TILING_OPTIMAL,
                                                 shared_image_usage};
    VkExternalImageFormatProperties external{VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
    VkImageFormatProperties2 properties{VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, &external};
    return vkGetPhysicalDeviceImageFormatProperties2(gpu, &image, &properties) == VK_SUCCESS &&
           (external.externalMemoryProperties.externalMemoryFeatures & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) != 0;
}

bool exports_timeline(VkPhysicalDevice gpu) {
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    const VkPhysicalDeviceExternalSemaphoreInfo info{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &type,
                                                     VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalSemaphoreProperties properties{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    vkGetPhysicalDeviceExternalSemaphoreProperties(gpu, &info, &properties);
    return (properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT) != 0;
}

GpuInfo describe(VkPhysicalDevice gpu) {
    VkPhysicalDeviceIDProperties id{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &id};
    vkGetPhysicalDeviceProperties2(gpu, &properties);
    const VkPhysicalDeviceProperties& main = properties.properties;
    GpuInfo info{gpu, main.deviceName, std::to_array(id.deviceUUID), main.deviceType, main.limits, main.apiVersion};
    const auto extensions = enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, gpu, nullptr);
    if (main.apiVersion < VK_API_VERSION_1_3 || !lists(extensions, VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME)) {
        info.unusable = "its driver lacks Vulkan 1.3";
        return info;
    }
    VkFormatProperties half{};
    vkGetPhysicalDeviceFormatProperties(gpu, vulkan_format(TexelFormat::half), &half);
    if ((half.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) == 0) {
        info.unusable = "it cannot filter half floats";
    }
    info.has_swapchain = lists(extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    info.reports_budget = lists(extensions, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    info.has_priorities = lists(extensions, VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME);
    info.exports = lists(extensions, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME) &&
                   lists(extensions, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME) && exports_timeline(gpu) &&
                   exports_image(gpu, TexelFormat::rgba8, VK_IMAGE_TYPE_2D) &&
                   exports_image(gpu, TexelFormat::half, VK_IMAGE_TYPE_3D);
    return info;
}

}  // namespace

void check(VkResult result, const char* what) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY:
            throw Error("Vulkan cannot {}: out of memory", what);
        case VK_ERROR_OUT_OF_DEVICE_MEMORY:
            throw Error("Vulkan cannot {}: out of GPU memory", what);
        case VK_ERROR_DEVICE_LOST:
            throw Error("Vulkan cannot {}: the GPU was reset or removed", what);
        case VK_ERROR_SURFACE_LOST_KHR:
            throw Error("Vulkan cannot {}: the window is gone", what);
        case VK_ERROR_INCOMPATIBLE_DRIVER:
            throw Error("Vulkan has no driver: {}", install_hint);
        case VK_ERROR_LAYER_NOT_PRESENT:
            throw Error("VOXELSCOPE_VALIDATE needs the package vulkan-validationlayers");
        default:
            if (result < 0) throw Error("Vulkan cannot {}: error {}", what, static_cast<int>(result));
    }
}

VkFormat vulkan_format(TexelFormat format) {
    constexpr std::array formats{VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R16_SFLOAT, VK_FORMAT_R32_SFLOAT,
                                 VK_FORMAT_R32G32B32A32_UINT};
    return formats[static_cast<std::size_t>(format)];
}

int validation_faults() {
    return fault_count;
}

Instance::Instance(std::span<const char* const> extensions) {
    if (volkInitialize() != VK_SUCCESS) throw Error("Vulkan is not installed: {}", install_hint);
    const char* setting = std::getenv("VOXELSCOPE_VALIDATE");
    const bool validate = setting != nullptr && std::string_view(setting) == "1";
    std::vector<const char*> names(extensions.begin(), extensions.end());
    has_labels_ = validate || lists(enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr),
                                    VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    if (has_labels_) names.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    if (validate) names.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);

    const VkValidationFeatureEnableEXT synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronisation};
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "voxelscope",
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pNext = validate ? &features : nullptr,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = validate ? 1U : 0U,
                                    .ppEnabledLayerNames = &validation_layer,
                                    .enabledExtensionCount = static_cast<std::uint32_t>(names.size()),
                                    .ppEnabledExtensionNames = names.data()};
    check(vkCreateInstance(&info, nullptr, &instance_), "start");
    volkLoadInstance(instance_);
    if (!validate) return;
    const VkDebugUtilsMessengerCreateInfoEXT messenger{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = report};
    check(vkCreateDebugUtilsMessengerEXT(instance_, &messenger, nullptr, &messenger_), "report faults");
}

Instance::~Instance() {
    if (messenger_ != VK_NULL_HANDLE) vkDestroyDebugUtilsMessengerEXT(instance_, messenger_, nullptr);
    vkDestroyInstance(instance_, nullptr);
}

std::vector<GpuInfo> Instance::gpus() const {
    std::vector<GpuInfo> gpus;
    for (VkPhysicalDevice gpu : enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_)) {
        gpus.push_back(describe(gpu));
    }
    // Mesa moves the display's own device to the front, so the system's order cannot number them.
    std::vector<GpuInfo*> sorted;
    sorted.reserve(gpus.size());
    for (GpuInfo& gpu : gpus) sorted.push_back(&gpu);
    std::ranges::stable_sort(sorted, {}, [](const GpuInfo* gpu) { return std::tie(gpu->type, gpu->name, gpu->uuid); });
    for (int number = 0; GpuInfo * gpu : sorted) gpu->number = number++;
    return gpus;
}

}  // namespace vs
