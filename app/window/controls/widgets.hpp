// Controls in the theme's style. Text is always taken as it is, never as a format or an ImGui label.
#pragma once

#include <string_view>

#include <fmt/format.h>

#include "app/window/controls/theme.hpp"
#include "core/settings_fwd.hpp"

namespace vs::ui {

/// "1 camera", "2 cameras".
std::string count_of(std::size_t count, std::string_view thing);

/// Cut to that width, with an ellipsis, in the present font or in that of draw_text().
std::string shortened(std::string_view words, float width, bool is_small = false);
/// With line breaks, which part neither a number nor a number from its unit.
std::string wrapped(std::string_view words, float width);

void text(std::string_view words, ImU32 colour = theme::text);
/// It is shortened to the rest of the line.
void fitted_text(std::string_view words, ImU32 colour = theme::text);
/// A `width` of 0 is the rest of the line.
void wrapped_text(std::string_view words, ImU32 colour = theme::muted, float width = 0);
/// On the last item's line, against the right edge.
void right_text(std::string_view words, ImU32 colour = theme::muted);
/// With an icon in this colour before it.
void remark(const char* icon, ImU32 colour, std::string_view words);
/// For the last item. It keeps away from what a click has just opened.
void tooltip(std::string_view words, std::string_view shortcut = {});

/// Flat until hovered, and lit while `on`.
bool tool_button(const char* icon, const char* label, std::string_view help, std::string_view shortcut = {},
                 bool on = false);
/// With a frame, and in the accent's colour if it is the `primary` thing to do. A `width` of 0 suits the label.
bool button(const char* icon, const char* label, std::string_view help, bool primary = false, float width = 0);

struct Segment {
    const char* label;
    const char* help;
};
/// Buttons that share the rest of the line. Returns the one that is lit after this frame.
std::size_t segments(std::span<const Segment> all, std::size_t lit);
template <class Choice>
void choose(std::span<const Segment> all, Choice& choice) {
    choice = static_cast<Choice>(segments(all, static_cast<std::size_t>(choice)));
}

/// A menu below the last item, which opens if that was `pressed`. If it is open, ImGui::EndPopup() must follow.
bool begin_menu(const char* name, bool pressed);
bool menu_item(const char* icon, std::string_view words, std::string_view shortcut = {}, bool enabled = true);
/// Opens a form in the middle of the window if it is `wanted`. If it is open, ImGui::EndPopup() must follow.
bool begin_form(const char* title, bool wanted, float width);
/// Whether the left button has moved this far since it went down, also in the frame in which it comes up.
bool was_dragged(float distance);
/// The buttons that end a question, of which the first is `accept`. Enter and Esc press them too.
enum class Answer : std::uint8_t { none, accept, cancel };
Answer accept_or_cancel(const char* accept, bool may_accept = true);
/// From 0 to 1, drawn as a bar that is filled that far and shows `words`. Returns whether it was moved.
bool share_slider(double& share, std::string_view words, float width, bool is_filled = true);
void progress_bar(double share, std::string_view words, float width);

/// A combo box that shows `words`. If it is open, ImGui::EndCombo() must follow its entries.
bool begin_combo(std::string_view words, ImU32 colour = theme::text);
/// An entry in a combo box.
bool option(int id, std::string_view words, bool selected);
/// The titles of the closed sections are kept in `titles`, which must outlive the context.
void keep_closed_sections_in(std::vector<std::string>& titles);
/// Returns whether it is open.
bool section(const char* title);
/// Puts a label on the left, and gives the next item the rest of the line.
void row_label(const char* label, std::string_view help);
void value_row(const char* label, std::string_view help, std::string_view words, ImU32 colour = theme::text);
/// Returns true, with the new `words`, when the user has finished typing.
bool text_row(const char* label, std::string_view help, std::string& words);
/// The same for a number, where each value on the way would be costly. NaN shows as an empty field.
bool typed_row(const char* label, std::string_view help, double& value);
/// A row of numbers that are dragged or typed, and kept from `min` to `max`.
bool drag_row(const char* label, std::string_view help, std::span<double> values, double speed, double min, double max,
              const char* format);
/// `automatic_value` is where the slider rests while the setting is automatic. It then shows `automatic_words`, if any.
void setting_row(std::string_view name, Settings& settings, double automatic_value = 0,
                 const char* automatic_words = nullptr);

}  // namespace vs::ui
