#pragma once

#include "app/window/preferences.hpp"
#include "core/pictures/picture.hpp"
#include "engine/backends.hpp"
#include "scene/scene.hpp"

namespace vs {

class Gpu;
class Swapchain;
class VideoExport;
struct Workspace;

/// The player, the renderer and the panels, joined in one frame loop. It needs no window.
class Viewer {
public:
    /// `wake` is called from another thread when a frame is worth drawing.
    Viewer(const Gpu& gpu, const BackendChoice& choice, std::function<void()> wake,
           const Preferences& preferences = {});
    ~Viewer();
    Viewer(const Viewer&) = delete;
    Viewer& operator=(const Viewer&) = delete;

    /// As Player::keep_results().
    void keep_results(std::optional<Path> named);
    /// Must succeed before the first frame. Throws an Error if the scene does not open, and returns its warnings.
    std::vector<std::string> open_and_wait(const Scene& scene, std::optional<double> time_s);
    /// Scenes, stores, calibrations, videos or landmarks, in the next frame. A fault is shown in the window.
    void drop(std::vector<std::string> paths);
    /// Shown in the window.
    void warn(const std::string& text);
    /// Unless a store has been opened.
    void play();
    /// Where self-correction and the analysis of a whole recording compute.
    void compute_on(const BackendRequest& backend);
    /// Throws an Error if there is no such track at this moment.
    void select_track(int id);
    /// Asks about live tracking and unsaved changes first.
    void quit();

    /// Draws at ImGui's display size. Returns whether there was input, which may need another frame to settle.
    bool frame(float scale, Swapchain* window);
    void wait_until_drawn();
    /// Runs frames without a window until the layout and the pictures' sizes have settled.
    /// It first looks through a camera, if it is given one.
    Picture still(glm::ivec2 size, bool with_panels, std::optional<std::size_t> through = std::nullopt);
    /// Gives `video` each of its frames, without a window, and calls `tick` between them.
    void film(VideoExport& video, glm::ivec2 size, bool with_panels, const std::function<void()>& tick);
    /// Leaves the devices and the timings out of the panels, so that pictures of them repeat.
    void hide_machine();

    [[nodiscard]] Preferences& preferences();
    /// For a caller that works the window without a keyboard.
    [[nodiscard]] Workspace& workspace();
    [[nodiscard]] bool is_done() const;
    /// Whether it changes without input.
    [[nodiscard]] bool is_animated() const;
    [[nodiscard]] std::string title() const;
    [[nodiscard]] double time_s() const;
    [[nodiscard]] std::string describe_handover() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace vs
