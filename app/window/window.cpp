#include "app/window/window.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_internal.h>

#include "app/cli/support/terminal.hpp"
#include "app/window/desktop_entry.hpp"
#include "app/window/viewer.hpp"
#include "core/base/error.hpp"

namespace vs {
namespace {

Window& owner_of(GLFWwindow* window) {
    return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

/// Feeds the window's input to Dear ImGui while it lives.
struct Input {
    explicit Input(GLFWwindow* window) { ImGui_ImplGlfw_InitForVulkan(window, true); }
    ~Input() { ImGui_ImplGlfw_Shutdown(); }
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
};

}  // namespace

Window::Window(const Preferences& preferences)
    : instance_(std::make_unique<Instance>(desktop_.vulkan_extensions())), window_(nullptr, glfwDestroyWindow) {
    const auto [size, least] = desktop_.fit_window(preferences.window_size);
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // a full screen stays while another is worked on
    glfwWindowHint(GLFW_MAXIMIZED, preferences.maximised ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, application_id);
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, application_id);
#ifdef GLFW_WAYLAND_APP_ID
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, application_id);
#endif
    window_.reset(glfwCreateWindow(size.x, size.y, "voxelscope", nullptr, nullptr));
    if (!window_) throw Error("cannot open the window: {}", Desktop::last_fault());
    glfwSetWindowSizeLimits(window_.get(), least.x, least.y, GLFW_DONT_CARE, GLFW_DONT_CARE);
    if (glfwCreateWindowSurface(*instance_, window_.get(), nullptr, &surface_) != VK_SUCCESS) {
        throw Error("Vulkan cannot draw on this display: {}", Desktop::last_fault());
    }
}

Window::~Window() {
    vkDestroySurfaceKHR(*instance_, surface_, nullptr);
}

Swapchain::Pacing Window::pacing() const {
    // Wayland takes no picture from a hidden window, so one that waited for the screen would stand still.
    return desktop_.is_wayland() ? Swapchain::Pacing::by_caller : Swapchain::Pacing::by_screen;
}

void Window::wake() {
    is_woken_ = true;
    // On Wayland, GLFW leaks an object with each such event, so there the wait looks at the flag often instead.
    if (!desktop_.is_wayland()) glfwPostEmptyEvent();
}

/// The screen that the window's middle is on. Wayland does not tell, so there it is the first.
void Window::fill_screen(bool fills) {
    if (fills == framed_.has_value()) return;
    GLFWwindow* window = window_.get();
    if (framed_) {
        glfwSetWindowMonitor(window, nullptr, framed_->x, framed_->y, framed_->z, framed_->w, GLFW_DONT_CARE);
        return framed_.reset();
    }
    glm::ivec4 rect(0);
    if (!desktop_.is_wayland()) glfwGetWindowPos(window, &rect.x, &rect.y);
    glfwGetWindowSize(window, &rect.z, &rect.w);
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    GLFWmonitor* chosen = glfwGetPrimaryMonitor();
    for (GLFWmonitor* monitor : std::span(monitors, desktop_.is_wayland() ? 0 : static_cast<std::size_t>(count))) {
        glm::ivec2 corner(0);
        glfwGetMonitorPos(monitor, &corner.x, &corner.y);
        const GLFWvidmode* mode = glfwGetVideoMode(monitor);
        const glm::ivec2 at = glm::ivec2(rect) + glm::ivec2(rect.z, rect.w) / 2 - corner;
        if (mode != nullptr && at.x >= 0 && at.y >= 0 && at.x < mode->width && at.y < mode->height) chosen = monitor;
    }
    const GLFWvidmode* mode = chosen != nullptr ? glfwGetVideoMode(chosen) : nullptr;
    if (mode == nullptr) return;
    framed_ = rect;
    glfwSetWindowMonitor(window, chosen, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void Window::listen(Viewer& viewer) {
    viewer_ = &viewer;
    GLFWwindow* window = window_.get();
    glfwSetWindowUserPointer(window, this);
    glfwSetDropCallback(window, [](GLFWwindow* target, int count, const char** paths) {
        owner_of(target).viewer_->drop({paths, paths + count});
        owner_of(target).wake();
    });
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* target) { owner_of(target).wake(); });
    glfwSetWindowCloseCallback(window, [](GLFWwindow* target) { owner_of(target).wake(); });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* target, int, int) { owner_of(target).wake(); });
    glfwSetWindowContentScaleCallback(window, [](GLFWwindow* target, float, float) { owner_of(target).wake(); });
}

/// Not every event is news: Wayland answers each picture with some.
void Window::wait_for_news(double limit_s) const {
    const ImVector<ImGuiInputEvent>& input = ImGui::GetCurrentContext()->InputEventsQueue;
    const int known = input.size();
    const double end_s = glfwGetTime() + limit_s;
    glfwPollEvents();
    for (double left_s = limit_s; left_s > 0 && !is_woken_ && input.size() == known; left_s = end_s - glfwGetTime())
        glfwWaitEventsTimeout(desktop_.is_wayland() ? std::min(left_s, Desktop::refresh_period_s()) : left_s);
}

float Window::scale() const {
    float wanted = Desktop::chosen_scale();
    if (wanted == 0) glfwGetWindowContentScale(window_.get(), &wanted, nullptr);
    // Where the framebuffer is larger than the window, as on Wayland, that has done the scaling already.
    return std::clamp(wanted / std::max(ImGui::GetIO().DisplayFramebufferScale.x, 1.0F), 0.5F, 4.0F);
}

void Window::store(Viewer& viewer, PreferenceFile& file) const {
    Preferences& preferences = viewer.preferences();
    if (!framed_ && glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) == GLFW_FALSE) {
        preferences.maximised = glfwGetWindowAttrib(window_.get(), GLFW_MAXIMIZED) == GLFW_TRUE;
        if (!preferences.maximised)
            glfwGetWindowSize(window_.get(), &preferences.window_size.x, &preferences.window_size.y);
    }
    try {
        file.store(preferences);
    } catch (const Error& error) {
        viewer.warn(fmt::format("The layout and recent files will not be kept: {}", error.what()));
    }
}

void Window::run(Viewer& viewer, Swapchain& swapchain, PreferenceFile& file) {
    GLFWwindow* window = window_.get();
    const Input input(window);
    listen(viewer);
    glfwShowWindow(window);

    // After an event, frames are drawn for a while, so that tooltips appear, and at least a few however slow they are,
    // as ImGui hides a new window until it has been measured. Then the window sleeps.
    constexpr double linger_s = 1.2;
    constexpr int least_frames = 4;
    constexpr double poll_s = 0.1;
    constexpr double store_s = 3;
    double stored_s = glfwGetTime();
    std::string title;
    double last_event_s = 0;
    int owed_frames = 0;
    bool hurries = true;
    while (!viewer.is_done() && !stop_requested()) {
        wait_for_news(hurries ? 0 : poll_s);
        const double now_s = glfwGetTime();
        if (is_woken_.exchange(false) || hurries) {
            last_event_s = now_s;
            owed_frames = least_frames;
        }
        hurries = false;
        if (glfwWindowShouldClose(window) == GLFW_TRUE) {
            glfwSetWindowShouldClose(window, GLFW_FALSE);
            viewer.quit();
        }
        if (now_s - stored_s > store_s) {
            store(viewer, file);
            stored_s = now_s;
        }
        fill_screen(viewer.preferences().full_screen);
        glm::ivec2 pixels(0);
        glfwGetFramebufferSize(window, &pixels.x, &pixels.y);
        const bool hidden = pixels.x == 0 || pixels.y == 0 || glfwGetWindowAttrib(window, GLFW_ICONIFIED) == GLFW_TRUE;
        if (hidden || (owed_frames == 0 && now_s - last_event_s > linger_s && !viewer.is_animated())) continue;

        ImGui_ImplGlfw_NewFrame();
        hurries = viewer.frame(scale(), &swapchain);
        owed_frames = std::max(owed_frames - 1, 0);
        if (title != viewer.title()) {
            title = viewer.title();
            glfwSetWindowTitle(window, title.c_str());
        }
        if (pacing() == Swapchain::Pacing::by_caller)
            std::this_thread::sleep_for(
                std::chrono::duration<double>(now_s + Desktop::refresh_period_s() - glfwGetTime()));
    }
    store(viewer, file);
}

}  // namespace vs
