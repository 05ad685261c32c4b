// Controls in the theme's style. Text is always taken as it is, never as a format or an ImGui label.
#pragma once

#include <string_view>

#include <fmt/format.h>

#include "app/theme.hpp"
#include "core/settings.hpp"

namespace vs::ui {

/// A length at the present scale.
float px(float length);

void text(std::string_view words, ImU32 colour = theme::text);
void wrapped_text(std::string_view words, ImU32 colour = theme::muted);
/// On the last item's line, against the right edge.
void right_text(std::string_view words, ImU32 colour = theme::muted);
/// In the small font, with the `pivot` of its box at `at`. Returns its size.
ImVec2 draw_text(ImVec2 at, ImVec2 pivot, std::string_view words, ImU32 colour);
ImVec2 small_text_size(std::string_view words);
/// For the last item.
void tooltip(std::string_view words, std::string_view shortcut = {});

/// Flat until hovered, and lit while `on`.
bool tool_button(const char* icon, const char* label, std::string_view help, std::string_view shortcut = {},
                 bool on = false);
/// A combo box that shows `words`. If it is open, ImGui::EndCombo() must follow its entries.
bool begin_combo(std::string_view words, ImU32 colour = theme::text);
/// An entry in a combo box.
bool option(int id, std::string_view words, bool selected);
/// Returns whether it is open.
bool section(const char* title);
/// Puts a label on the left, and gives the next item the rest of the line.
void row_label(const char* label, std::string_view help);
/// A row of numbers that are dragged or typed, and kept from `min` to `max`.
bool drag_row(const char* label, std::string_view help, std::span<double> values, double speed, double min, double max,
              const char* format);
/// `automatic_value` is where the slider rests while the setting is automatic.
void setting_row(std::string_view name, Settings& settings, double automatic_value = 0);

}  // namespace vs::ui
