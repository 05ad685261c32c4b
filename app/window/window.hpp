#pragma once

#include <atomic>

#include <glm/vec4.hpp>

#include "app/window/desktop.hpp"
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
    [[nodiscard]] Swapchain::Pacing pacing() const;
    /// Asks for a frame, from any thread.
    void wake();
    /// Until the user closes it or a signal comes. Keeps the viewer's preferences in `file`.
    void run(Viewer& viewer, Swapchain& swapchain, PreferenceFile& file);

private:
    [[nodiscard]] float scale() const;
    void fill_screen(bool fills);
    void listen(Viewer& viewer);
    void wait_for_news(double limit_s) const;
    void store(Viewer& viewer, PreferenceFile& file) const;

    Desktop desktop_;
    std::unique_ptr<Instance> instance_;
    std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
    VkSurfaceKHR surface_ = VK_NULL_HANDLE;
    Viewer* viewer_ = nullptr;
    std::optional<glm::ivec4> framed_;  ///< While it fills the screen, the corner and size that it had before.
    std::atomic<bool> is_woken_ = true;
};

}  // namespace vs
