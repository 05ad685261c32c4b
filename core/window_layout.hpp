// What the window shows, and where. The window remembers one, and a scene's named views each have one.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace vs {

/// What fills the middle of the window.
enum class Middle : std::uint8_t { view, both, pictures };
inline constexpr std::array middle_names{"view", "both", "pictures"};

/// What is shown of a camera.
enum class Signal : std::uint8_t { frame, background, change, noise, passed, raw_depth, depth };
inline constexpr std::array signal_names{"frame", "background", "change", "noise", "passed", "raw_depth", "depth"};

struct WindowLayout {
    static constexpr double least_share = 0.15, most_share = 0.85;

    Middle middle = Middle::view;
    std::string camera;  ///< The one whose picture is shown alone. If the scene has none of this name, all are shown.
    double share = 0.5;  ///< The part of the middle that the pictures take beside the 3D view.
    Signal signal = Signal::frame;
    bool sources = true, inspector = true, timeline = true;  ///< The panels to the left, to the right and below.
    bool upright = false, stretch = false, histograms = false;
    bool operator==(const WindowLayout&) const = default;
};

struct LayoutSwitch {
    const char* key;
    bool WindowLayout::*is_on;
};

inline constexpr auto layout_switches = std::to_array<LayoutSwitch>({
    {"sources", &WindowLayout::sources},
    {"inspector", &WindowLayout::inspector},
    {"timeline", &WindowLayout::timeline},
    {"upright", &WindowLayout::upright},
    {"stretch", &WindowLayout::stretch},
    {"histograms", &WindowLayout::histograms},
});

}  // namespace vs
