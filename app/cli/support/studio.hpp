// What `screenshot` and `movie` share: the window's frame loop without a window, set to a view.
#pragma once

#include "app/cli/commands.hpp"
#include "app/window/viewer.hpp"
#include "render/vulkan/gpu.hpp"
#include "scene/saved_view.hpp"

namespace vs::commands {

struct Shot {
    static constexpr glm::ivec2 usual_size{1600, 900};
    static constexpr int least_side = 16;

    std::optional<glm::ivec2> size;
    bool panels = false;
    std::optional<std::string> view;
    std::optional<int> track;
};

/// The scene's and the devices' options too.
void add_shot(Arguments& arguments, Common& common, Shot& shot);

class Studio {
public:
    /// Opens the scene at that time, or else at its start, and prints its warnings. Throws an Error if it has no such
    /// view or track.
    Studio(const Common& common, const Scene& scene, const Shot& shot, std::optional<double> time_s);

    [[nodiscard]] Viewer& viewer() { return viewer_; }
    /// Prints what was made, and by which devices. `output` may be standard output.
    void report(const Path& output, const std::string& made) const;

private:
    std::optional<SavedView> view_;  ///< First, as a wrong name should be told before any work.
    BackendChoice choice_;
    Instance instance_;
    Gpu gpu_;
    Viewer viewer_;
};

}  // namespace vs::commands
