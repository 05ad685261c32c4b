#include "render/text/fonts.hpp"

#include <array>
#include <span>

#include <imgui.h>

namespace vs {

namespace embedded {
std::span<const std::byte> font_regular();
std::span<const std::byte> font_bold();
std::span<const std::byte> font_icons();
}  // namespace embedded

namespace theme {
namespace {

void add_font(std::span<const std::byte> data, bool is_icons) {
    static constexpr std::array<ImWchar, 3> icon_range{0xE000, 0xF8FF, 0};  // Inter has glyphs of its own there
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.MergeMode = is_icons;
    config.GlyphExcludeRanges = is_icons ? nullptr : icon_range.data();
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<std::byte*>(data.data()), static_cast<int>(data.size()),
                                               is_icons ? 0.82F * font_size : font_size, &config);
}

}  // namespace

Context make_context() {
    Context context(ImGui::CreateContext(), ImGui::DestroyContext);
    ImGui::GetIO().IniFilename = nullptr;
    add_font(embedded::font_regular(), false);
    add_font(embedded::font_icons(), true);
    add_font(embedded::font_bold(), false);
    return context;
}

ImFont* bold_font() {
    return ImGui::GetIO().Fonts->Fonts[1];
}

void set_text_scale(float scale) {
    ImGui::GetStyle().FontSizeBase = font_size;
    ImGui::GetStyle().FontScaleDpi = scale;
}

}  // namespace theme
}  // namespace vs
