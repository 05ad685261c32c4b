#pragma once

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
inline constexpr const char* up = "\uF106";
inline constexpr const char* filter = "\uF0B0";
inline constexpr const char* label = "\uF02B";
inline constexpr const char* note = "\uF040";
inline constexpr const char* cut = "\uF0C4";
inline constexpr const char* reject = "\uF05E";
inline constexpr const char* circle = "\uF10C";
inline constexpr const char* square = "\uF096";
inline constexpr const char* left_right = "\uF07E";
}  // namespace vs::icon
