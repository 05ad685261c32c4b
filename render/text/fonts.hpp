#pragma once

#include <memory>

struct ImFont;
struct ImGuiContext;

namespace vs::theme {

inline constexpr float font_size = 16;
inline constexpr float small_font_size = 14;

using Context = std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)>;

/// A Dear ImGui context that has the fonts, and is the current one.
Context make_context();
ImFont* bold_font();
/// The size of text, and of all that is measured with ui::px().
void set_text_scale(float scale);

}  // namespace vs::theme
