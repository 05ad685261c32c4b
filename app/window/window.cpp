#include "app/window/window.hpp"

#include <algorithm>
#include <cstdlib>

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>

#include "app/cli/support/terminal.hpp"
#include "app/window/viewer.hpp"
#include "core/base/error.hpp"

namespace vs {
namespace {

std::string last_fault() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description != nullptr ? description : "no reason given";
}

float scale_from_environment() {
    const char* text = std::getenv("VOXELSCOPE_SCALE");
    const float scale = text != nullptr ? std::strtof(text, nullptr) : 0;
    return scale >= 0.5F && scale <= 4 ? scale : 0;
}

/// Feeds the window's input to Dear ImGui while it lives.
struct Input {
    explicit Input(GLFWwindow* window) { ImGui_ImplGlfw_InitForVulkan(window, true); }
    ~Input() { ImGui_ImplGlfw_Shutdown(); }
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
};

}  // namespace

Window::Library::Library() {
    if (glfwInit() == GLFW_TRUE) return;
    throw Error(
        "there is no display to open the window on ({}). `voxelscope screenshot` and `voxelscope process` work without "
        "one",
        last_fault());
}

Window::Library::~Library() {
    glfwTerminate();
}

Window::Window(const Preferences& preferences) : window_(nullptr, glfwDestroyWindow) {
    std::uint32_t count = 0;
    const char** extensions = glfwGetRequiredInstanceExtensions(&count);
    instance_ = std::make_unique<Instance>(std::span(extensions, count));

    glm::vec2 size(1600, 900);
    glm::vec2 least(820, 520);
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
        glm::ivec2 area(0);
        float scale = 1;
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &area.x, &area.y);
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
        if (scale_from_environment() > 0) scale = scale_from_environment();
        size *= scale;
        least *= scale;
        if (preferences.window_size.x > 0)
            size = {std::max<float>(preferences.window_size.x, least.x),
                    std::max<float>(preferences.window_size.y, least.y)};
        if (area.x > 0 && area.y > 0) size = {std::min<float>(size.x, area.x), std::min<float>(size.y, area.y)};
    }
    // The window manager needs room for its frame.
    least = {std::min(least.x, 0.85F * size.x), std::min(least.y, 0.85F * size.y)};
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_MAXIMIZED, preferences.maximised ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "voxelscope");
    window_.reset(glfwCreateWindow(static_cast<int>(size.x), static_cast<int>(size.y), "voxelscope", nullptr, nullptr));
    if (!window_) throw Error("cannot open the window: {}", last_fault());
    glfwSetWindowSizeLimits(window_.get(), static_cast<int>(least.x), static_cast<int>(least.y), GLFW_DONT_CARE,
                            GLFW_DONT_CARE);
    if (glfwCreateWindowSurface(*instance_, window_.get(), nullptr, &surface_) != VK_SUCCESS) {
        throw Error("Vulkan cannot draw on this display: {}", last_fault());
    }
}

Window::~Window() {
    vkDestroySurfaceKHR(*instance_, surface_, nullptr);
}

void Window::wake() {
    glfwPostEmptyEvent();
}

float Window::scale() const {
    if (scale_from_environment() > 0) return scale_from_environment();
    // Where the framebuffer is larger than the window, as on Wayland, that has done the scaling already.
    float content = 1;
    glfwGetWindowContentScale(window_.get(), &content, nullptr);
    return std::clamp(content / std::max(ImGui::GetIO().DisplayFramebufferScale.x, 1.0F), 0.5F, 4.0F);
}

void Window::store(Viewer& viewer, PreferenceFile& file) const {
    Preferences& preferences = viewer.preferences();
    if (glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) == GLFW_FALSE) {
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
    glfwSetWindowUserPointer(window, &viewer);
    glfwSetDropCallback(window, [](GLFWwindow* target, int count, const char** paths) {
        static_cast<Viewer*>(glfwGetWindowUserPointer(target))->drop({paths, paths + count});
    });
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
    const auto note_event = [&] {
        last_event_s = glfwGetTime();
        owed_frames = least_frames;
    };
    note_event();
    bool hurries = true;
    while (!viewer.is_done() && !stop_requested()) {
        const double before_s = glfwGetTime();
        hurries ? glfwPollEvents() : glfwWaitEventsTimeout(poll_s);
        if (!std::exchange(hurries, false) && glfwGetTime() - before_s < 0.95 * poll_s) note_event();
        if (glfwWindowShouldClose(window) == GLFW_TRUE) {
            glfwSetWindowShouldClose(window, GLFW_FALSE);
            viewer.quit();
            note_event();
        }
        if (before_s - stored_s > store_s) {
            store(viewer, file);
            stored_s = before_s;
        }
        glm::ivec2 pixels(0);
        glfwGetFramebufferSize(window, &pixels.x, &pixels.y);
        const bool hidden = pixels.x == 0 || pixels.y == 0 || glfwGetWindowAttrib(window, GLFW_ICONIFIED) == GLFW_TRUE;
        if (hidden || (owed_frames == 0 && glfwGetTime() - last_event_s > linger_s && !viewer.is_animated())) continue;

        ImGui_ImplGlfw_NewFrame();
        hurries = viewer.frame(scale(), &swapchain);
        owed_frames = std::max(owed_frames - 1, 0);
        if (hurries) note_event();
        if (title != viewer.title()) {
            title = viewer.title();
            glfwSetWindowTitle(window, title.c_str());
        }
    }
    store(viewer, file);
}

}  // namespace vs
