#pragma once

#include <utility>
#include <vector>

#include <volk.h>

namespace vs {

/// Throws an Error that says "Vulkan cannot WHAT", and why.
void check(VkResult result, const char* what);

/// Owns an object of a device.
template <class T>
class Handle {
public:
    using Destroy = void (*)(VkDevice, T, const VkAllocationCallbacks*);

    Handle() = default;
    Handle(VkDevice device, T object, Destroy destroy) : device_(device), object_(object), destroy_(destroy) {}
    Handle(Handle&& other) noexcept { swap(other); }
    Handle& operator=(Handle other) noexcept {
        swap(other);
        return *this;
    }
    ~Handle() {
        if (object_ != VK_NULL_HANDLE) destroy_(device_, object_, nullptr);
    }

    operator T() const { return object_; }
    [[nodiscard]] const T* address() const { return &object_; }

private:
    void swap(Handle& other) noexcept {
        std::swap(device_, other.device_);
        std::swap(object_, other.object_);
        std::swap(destroy_, other.destroy_);
    }

    VkDevice device_ = VK_NULL_HANDLE;
    T object_ = VK_NULL_HANDLE;
    Destroy destroy_ = nullptr;
};

template <class Info, class T>
Handle<T> create(VkDevice device, VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, T*),
                 void (*destroy)(VkDevice, T, const VkAllocationCallbacks*), const Info& info, const char* what) {
    T object = VK_NULL_HANDLE;
    check(make(device, &info, nullptr, &object), what);
    return {device, object, destroy};
}

/// Calls a function that first gives a count and then fills an array.
template <class Item, class Function, class... Args>
std::vector<Item> enumerate(Function function, Args... args) {
    std::uint32_t count = 0;
    function(args..., &count, nullptr);
    std::vector<Item> items(count);
    if (count > 0) function(args..., &count, items.data());
    items.resize(count);
    return items;
}

}  // namespace vs
