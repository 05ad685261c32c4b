// Text and colour bars in the current Dear ImGui window, for the 3D view and the panels alike.
#pragma once

#include <string_view>

#include <imgui.h>

#include "core/settings_fwd.hpp"
#include "render/view/sketch.hpp"

namespace vs::theme {

inline constexpr ImU32 well = rgba(0x101318);
inline constexpr ImU32 text = rgba(0xDDE2EB);
inline constexpr ImU32 muted = rgba(0x939DAF);

}  // namespace vs::theme

namespace vs::ui {

/// A length at the present scale.
float px(float length);
/// Pixels for each of ImGui's units.
float density();
glm::vec2 in_pixels(ImVec2 at);
/// To significant figures, as a dragged value ends up in a scene file.
double rounded(double value, int figures = 3);

/// In the small font, with the `pivot` of its box at `at`. Returns its size.
ImVec2 draw_text(ImVec2 at, ImVec2 pivot, std::string_view words, ImU32 colour);
ImVec2 small_text_size(std::string_view words);
/// Keeps text readable over a picture.
void draw_plate(ImVec2 low, ImVec2 high);

/// `level` is from 0 to 1.
ImU32 packed_colour(ColourMap map, double level);
/// From dark on the left to bright on the right.
void colour_bar(ColourMap map, ImVec2 low, ImVec2 high);

}  // namespace vs::ui
