#pragma once

#include <imgui.h>

#include "render/text/drawing.hpp"
#include "render/text/fonts.hpp"
#include "render/text/icons.hpp"

namespace vs::theme {

inline constexpr ImU32 bar = rgba(0x14171D);
inline constexpr ImU32 panel = rgba(0x1B1F27);
inline constexpr ImU32 control = rgba(0x292F3A);
inline constexpr ImU32 control_hovered = rgba(0x343C4A);
inline constexpr ImU32 primary = rgba(0x2F6BB3);
inline constexpr ImU32 primary_hovered = rgba(0x3A7BC8);
inline constexpr ImU32 edge = rgba(0x2C323E);
inline constexpr ImU32 faint = rgba(0x5A6373);
inline constexpr ImU32 accent = rgba(0x5AA2F5);
inline constexpr ImU32 accent_fill = rgba(0x5AA2F5, 0.3);
inline constexpr ImU32 good = rgba(0x6FD08C);
inline constexpr ImU32 caution = rgba(0xF0BE5A);
inline constexpr ImU32 danger = rgba(0xF57C74);

/// Styles the controls, and sizes them and the text.
void apply(float scale);

}  // namespace vs::theme
