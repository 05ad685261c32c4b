// What the window keeps from one run to the next.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include <glm/vec2.hpp>

#include "app/window/reviewing/time_scale.hpp"
#include "core/base/files.hpp"
#include "core/window_layout.hpp"
#include "render/view/view_options.hpp"

namespace vs {

enum class Tab : std::uint8_t { plan, cameras, align, settings, tracks, sensors };

/// Whether the timeline shows its lanes. By itself it does in a window that is tall enough.
enum class LanesChoice : std::uint8_t { usual, open, closed };

struct Limits {
    double least, most;
};

struct Preferences {
    static constexpr Limits left_limits{150, 640}, right_limits{320, 640}, zoom_limits{0.5, 3}, brush_limits{4, 400};
    static constexpr Limits target_limits{1e-4, 1e4}, sigma_limits{0.01, 20};
    static constexpr std::size_t most_recent = 10;

    /// Puts a scene file first among the recent ones.
    void note_recent(const Path& file);
    /// By quarters.
    void step_zoom(int steps);

    glm::ivec2 window_size{0};  ///< 0 until the window has been opened.
    bool maximised = false, full_screen = false;
    float zoom = 1;                 ///< On top of the screen's own scale.
    float left = 252, right = 340;  ///< The side panels' widths before scaling.
    WindowLayout layout;
    Tab tab = Tab::settings;
    std::vector<std::string> closed_sections;
    Layers layers;
    float brush = 48;  ///< The width of the mask's brush on the screen, before scaling.
    PlanQuantity plan_quantity = PlanQuantity::cameras;
    bool plan_dots = true;
    double target_m = 0.5, sigma_px = 0.5;
    std::vector<Path> recent;
    TimeStyle time_style = TimeStyle::usual;
    LanesChoice lanes = LanesChoice::usual;
    float lanes_height = 0;  ///< Before scaling; 0 suits the number of cameras.

    bool operator==(const Preferences&) const = default;
};

/// voxelscope/window.json in the user's XDG configuration folder. Nothing if the user has no home.
std::optional<Path> preferences_path();

/// A value that is damaged or missing reads as its default. A file of a newer format is neither read nor replaced.
class PreferenceFile {
public:
    explicit PreferenceFile(std::optional<Path> path);

    [[nodiscard]] const Preferences& stored() const { return stored_; }
    /// Does nothing if they are as stored. Takes on the recent files that another window has added since.
    /// Throws an Error if the file cannot be written, and then tries no more.
    void store(Preferences& preferences);

private:
    std::optional<Path> path_;
    Preferences stored_;
};

}  // namespace vs
