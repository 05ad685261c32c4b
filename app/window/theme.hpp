#pragma once

#include <imgui.h>

#include "render/view/sketch.hpp"

namespace vs::theme {

inline constexpr ImU32 bar = rgba(0x14171D);
inline constexpr ImU32 panel = rgba(0x1B1F27);
inline constexpr ImU32 well = rgba(0x101318);
inline constexpr ImU32 control = rgba(0x292F3A);
inline constexpr ImU32 control_hovered = rgba(0x343C4A);
inline constexpr ImU32 primary = rgba(0x2F6BB3);
inline constexpr ImU32 primary_hovered = rgba(0x3A7BC8);
inline constexpr ImU32 edge = rgba(0x2C323E);
inline constexpr ImU32 text = rgba(0xDDE2EB);
inline constexpr ImU32 muted = rgba(0x939DAF);
inline constexpr ImU32 faint = rgba(0x5A6373);
inline constexpr ImU32 accent = rgba(0x5AA2F5);
inline constexpr ImU32 accent_fill = rgba(0x5AA2F5, 0.3);
inline constexpr ImU32 good = rgba(0x6FD08C);
inline constexpr ImU32 caution = rgba(0xF0BE5A);
inline constexpr ImU32 danger = rgba(0xF57C74);

inline constexpr float font_size = 16;
inline constexpr float small_font_size = 14;

/// Once for each context.
void load_fonts();
ImFont* bold_font();
void apply(float scale);

}  // namespace vs::theme

/// Font Awesome 4.
namespace vs::icon {
inline constexpr const char* open = "\uF07C";
inline constexpr const char* save = "\uF0C7";
inline constexpr const char* camera = "\uF030";
inline constexpr const char* play = "\uF04B";
inline constexpr const char* pause = "\uF04C";
inline constexpr const char* first = "\uF049";
inline constexpr const char* back = "\uF048";
inline constexpr const char* forward = "\uF051";
inline constexpr const char* loop = "\uF079";
inline constexpr const char* frame = "\uF0B2";
inline constexpr const char* eye = "\uF06E";
inline constexpr const char* layers = "\uF1DE";
inline constexpr const char* help = "\uF11C";
inline constexpr const char* close = "\uF00D";
inline constexpr const char* undo = "\uF0E2";
inline constexpr const char* brush = "\uF1FC";
inline constexpr const char* download = "\uF019";
inline constexpr const char* warning = "\uF071";
inline constexpr const char* done = "\uF058";
inline constexpr const char* redo = "\uF01E";
inline constexpr const char* add = "\uF067";
inline constexpr const char* remove = "\uF014";
inline constexpr const char* move = "\uF047";
inline constexpr const char* up_down = "\uF07D";
inline constexpr const char* turn = "\uF021";
inline constexpr const char* aim = "\uF05B";
inline constexpr const char* file = "\uF016";
inline constexpr const char* folder = "\uF114";
inline constexpr const char* film = "\uF008";
inline constexpr const char* link = "\uF0C1";
inline constexpr const char* history = "\uF1DA";
inline constexpr const char* check = "\uF00C";
inline constexpr const char* magic = "\uF0D0";
inline constexpr const char* pin = "\uF041";
inline constexpr const char* fit = "\uF066";
inline constexpr const char* upload = "\uF093";
inline constexpr const char* down = "\uF107";
inline constexpr const char* next = "\uF105";
inline constexpr const char* info = "\uF05A";
inline constexpr const char* quit = "\uF011";
inline constexpr const char* video = "\uF03D";
}  // namespace vs::icon
