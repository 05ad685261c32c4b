#include "render/text/drawing.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <glm/packing.hpp>

#include "core/pictures/colour_map.hpp"
#include "render/text/fonts.hpp"

namespace vs::ui {

float px(float length) {
    return std::round(length * ImGui::GetStyle().FontScaleDpi);
}

float density() {
    return ImGui::GetIO().DisplayFramebufferScale.x;
}

glm::vec2 in_pixels(ImVec2 at) {
    return glm::vec2(at.x, at.y) * density();
}

double rounded(double value, int figures) {
    return std::stod(fmt::format("{:.{}g}", value, figures));
}

ImVec2 small_text_size(std::string_view words) {
    if (words.empty()) return {0, px(theme::small_font_size)};  // ImGui would look for the end of a null string
    return ImGui::GetFont()->CalcTextSizeA(px(theme::small_font_size), FLT_MAX, 0, words.data(),
                                           words.data() + words.size());
}

ImVec2 draw_text(ImVec2 at, ImVec2 pivot, std::string_view words, ImU32 colour) {
    const ImVec2 size = small_text_size(words);
    ImGui::GetWindowDrawList()->AddText(nullptr, px(theme::small_font_size), at - pivot * size, colour, words.data(),
                                        words.data() + words.size());
    return size;
}

void draw_plate(ImVec2 low, ImVec2 high) {
    ImGui::GetWindowDrawList()->AddRectFilled(low, high, rgba(0x0D0F14, 0.85), px(4));
}

ImU32 packed_colour(ColourMap map, double level) {
    return glm::packUnorm4x8({map_colour(map, static_cast<float>(std::clamp(level, 0.0, 1.0))), 1});
}

void colour_bar(ColourMap map, ImVec2 low, ImVec2 high) {
    constexpr int steps = 16;
    for (int step = 0; step < steps; ++step) {
        const float from = static_cast<float>(step) / steps;
        const float to = static_cast<float>(step + 1) / steps;
        const ImU32 left = packed_colour(map, from);
        const ImU32 right = packed_colour(map, to);
        ImGui::GetWindowDrawList()->AddRectFilledMultiColor(
            {std::lerp(low.x, high.x, from), low.y}, {std::lerp(low.x, high.x, to), high.y}, left, right, right, left);
    }
}

}  // namespace vs::ui
