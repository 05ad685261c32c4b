#pragma once

#include <optional>

#include "app/window/preferences.hpp"
#include "render/vulkan/swapchain.hpp"

struct GLFWwindow;

namespace vs {

class Viewer;

/// The desktop window, and the Vulkan instance that can draw in it.
class Window {
public:
    /// Hidden until run(). Without a display, throws an Error that names the commands that need none.
    explicit Window(const Preferences& preferences);
    ~Window();
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    [[nodiscard]] const Instance& instance() const { return *instance_; }
    [[nodiscard]] VkSurfaceKHR surface() const { return surface_; }
    /// Ends the wait for events, from any thread.
    static void wake();
    /// Until the user closes it or a signal comes. Keeps the viewer's preferences in `file`.
    void run(Viewer& viewer, Swapchain& swapchain, PreferenceFile& file);

private:
    struct Library {
        Library();
        ~Library();
    };

    [[nodiscard]] float scale() const;
    void store(Viewer& viewer, PreferenceFile& file) const;

    Library library_;
    std::unique_ptr<Instance> instance_;
    std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
    VkSurfaceKHR surface_ = VK_NULL_HANDLE;
};

}  // namespace vs
