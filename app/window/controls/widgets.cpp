#include "app/window/controls/widgets.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include "core/settings.hpp"
#include "scene/settings_table.hpp"

namespace vs::ui {
namespace {

constexpr float label_width = 100;

bool filled_button(const char* icon, const char* label, std::string_view id, ImU32 fill, float width) {
    const bool has_both = *icon != 0 && *label != 0;
    const std::string words = fmt::format("{}{}{}###{}", icon, has_both ? "  " : "", label, id);
    ImGui::PushStyleColor(ImGuiCol_Button, fill);
    const bool pressed = ImGui::Button(words.c_str(), {*label == 0 && width == 0 ? px(30) : width, 0});
    ImGui::PopStyleColor();
    return pressed;
}

float width_of(std::string_view words) {
    return words.empty() ? 0 : ImGui::CalcTextSize(words.data(), words.data() + words.size()).x;
}

/// Whether the space at `at` stands between a number and its unit.
bool joins_unit(std::string_view words, std::size_t at) {
    constexpr auto units = std::to_array<std::string_view>(
        {"%", "m", "mm", "cm", "km", "s", "ms", "h", "min", "px", "m/s", "Hz", "MB", "GB", "MiB", "GiB"});
    const std::string_view rest = words.substr(at + 1);
    return at > 0 && std::isdigit(static_cast<unsigned char>(words[at - 1])) != 0 &&
           std::ranges::count(units, rest.substr(0, rest.find_first_of(" \n.,;:)"))) > 0;
}

bool has_just_clicked() {
    constexpr double reading_s = 3;
    const ImGuiIO& io = ImGui::GetIO();
    const double since_s = ImGui::GetTime() - io.MouseClickedTime[ImGuiMouseButton_Left];
    return ImLengthSqr(io.MousePos - io.MouseClickedPos[ImGuiMouseButton_Left]) < square(px(12)) &&
           since_s < reading_s + ImGui::GetCurrentContext()->MouseStationaryTimer;
}

void choice_control(const Setting& setting, Settings& settings) {
    const auto current = static_cast<std::size_t>(setting.get(settings, 0));
    if (!begin_combo(setting.choices[current])) return tooltip(setting.help);
    for (std::size_t index = 0; index < setting.choices.size(); ++index) {
        if (ImGui::Selectable(setting.choices[index], index == current))
            setting.set(settings, 0, static_cast<double>(index));
    }
    ImGui::EndCombo();
}

void slider_control(const Setting& setting, Settings& settings, double automatic_value, const char* automatic_words) {
    const bool may_be_automatic = setting.may_be_automatic();
    const bool is_automatic = may_be_automatic && setting.get(settings, 0) == automatic;
    const bool whole = setting.is_whole();
    double value = is_automatic ? automatic_value : setting.get(settings, 0);
    // Ranges that start at 0 are squared and wide ones logarithmic, so that small values get room.
    const double low = setting.slider_min;
    const double high = setting.slider_max;
    const bool logarithmic = low > 0 && high > 50 * low;
    const double power = low == 0 ? 2 : 1;
    const double held = std::clamp(value, low, high);
    double share =
        logarithmic ? std::log(held / low) / std::log(high / low) : std::pow((held - low) / (high - low), 1 / power);

    const float width = ImGui::GetContentRegionAvail().x - (may_be_automatic ? px(50) : 0);
    ImGuiStorage& state = *ImGui::GetStateStorage();
    const ImGuiID typing = ImGui::GetID("typing");  // 1 when it starts, 2 while it goes on
    ImGui::SetNextItemWidth(width);
    if (const int stage = state.GetInt(typing); stage != 0) {
        if (stage == 1) ImGui::SetKeyboardFocusHere();
        ImGui::InputDouble("##typed", &value, 0, 0, "%.9g",
                           ImGuiInputTextFlags_AutoSelectAll | ImGuiInputTextFlags_CharsScientific);
        if (ImGui::IsItemEdited() && std::isfinite(value))
            setting.set(settings, 0, std::clamp(whole ? std::round(value) : value, setting.min, setting.max));
        state.SetInt(typing, ImGui::IsItemDeactivated() ? 0 : 2);
    } else {
        const std::string words = is_automatic && (automatic_words != nullptr || value == 0)
                                      ? (automatic_words != nullptr ? automatic_words : "auto")
                                      : fmt::format("{:.4g} {}", is_automatic ? rounded(value) : value, setting.unit);
        const bool moved = share_slider(share, words, width, !is_automatic);
        if (ImGui::IsItemClicked(ImGuiMouseButton_Right) || (ImGui::IsItemClicked() && ImGui::GetIO().KeyCtrl)) {
            state.SetInt(typing, 1);
        } else if (moved) {
            value = logarithmic ? low * std::pow(high / low, share) : low + (high - low) * std::pow(share, power);
            setting.set(settings, 0, whole ? std::round(value) : rounded(value));
        }
        tooltip(setting.help, "Right-click to type a value");
    }
    if (!may_be_automatic) return;
    ImGui::SameLine(0, px(4));
    if (tool_button("", "Auto", "Let the program choose this value.", {}, is_automatic)) {
        setting.set(settings, 0,
                    is_automatic ? std::clamp(value > 0 ? rounded(value) : 10, setting.min, setting.max) : automatic);
    }
}

}  // namespace

std::string count_of(std::size_t count, std::string_view thing) {
    return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

void text(std::string_view words, ImU32 colour) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(words.data(), words.data() + words.size());
    ImGui::PopStyleColor();
}

std::string shortened(std::string_view words, float width, bool is_small) {
    if (words.empty()) return {};
    const auto fitting = [&](std::string_view all, float room) {
        const char* end = all.data();
        const float taken = ImGui::GetFont()
                                ->CalcTextSizeA(is_small ? px(theme::small_font_size) : ImGui::GetFontSize(), room, 0,
                                                all.data(), all.data() + all.size(), &end)
                                .x;
        return std::pair(all.substr(0, static_cast<std::size_t>(end - all.data())), taken);
    };
    if (fitting(words, width + 1).first.size() == words.size()) return std::string(words);
    constexpr std::string_view ellipsis = "\u2026";
    const std::string_view kept = fitting(words, width - fitting(ellipsis, FLT_MAX).second).first;
    return fmt::format("{}{}", kept.substr(0, kept.find_last_not_of(' ') + 1), ellipsis);
}

std::string wrapped(std::string_view words, float width) {
    std::string lines(words);
    std::size_t start = 0;
    std::size_t last_space = 0;
    for (std::size_t at = 0; at <= words.size(); ++at) {
        const char letter = at < words.size() ? words[at] : '\n';
        if (letter != '\n' && (letter != ' ' || joins_unit(words, at))) continue;
        if (last_space > start && width_of(words.substr(start, at - start)) > width) {
            lines[last_space] = '\n';
            start = last_space + 1;
        }
        last_space = at;
        if (letter == '\n') start = at + 1;
    }
    return lines;
}

void fitted_text(std::string_view words, ImU32 colour) {
    text(shortened(words, ImGui::GetContentRegionAvail().x), colour);
}

void wrapped_text(std::string_view words, ImU32 colour, float width) {
    if (width == 0) width = ImGui::GetContentRegionAvail().x;
    // ImGui breaks after any point or comma, so it gets only the words that are longer than a line.
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + width);
    text(wrapped(words, width - 1), colour);
    ImGui::PopTextWrapPos();
}

void right_text(std::string_view words, ImU32 colour) {
    ImGui::SameLine();
    const float room = ImGui::GetContentRegionAvail().x;
    const std::string shown = shortened(words, room);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(room - width_of(shown), 0.0F));
    text(shown, colour);
}

void remark(const char* icon, ImU32 colour, std::string_view words) {
    ImGui::BeginGroup();
    text(icon, colour);
    ImGui::SameLine(px(21));
    wrapped_text(words, theme::text);
    ImGui::EndGroup();
}

void tooltip(std::string_view words, std::string_view shortcut) {
    if (words.empty() || ImGui::IsAnyItemActive() || has_just_clicked() || !ImGui::BeginItemTooltip()) return;
    wrapped_text(words, theme::text, px(330));
    if (!shortcut.empty()) wrapped_text(shortcut, theme::muted, px(330));
    ImGui::EndTooltip();
}

bool tool_button(const char* icon, const char* label, std::string_view help, std::string_view shortcut, bool on) {
    const bool pressed = filled_button(icon, label, help, on ? theme::accent_fill : 0, 0);
    tooltip(help, shortcut);
    return pressed;
}

bool button(const char* icon, const char* label, std::string_view help, bool primary, float width) {
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, primary ? theme::primary_hovered : theme::control_hovered);
    const bool pressed =
        filled_button(icon, label, help.empty() ? label : help, primary ? theme::primary : theme::control, width);
    ImGui::PopStyleColor();
    tooltip(help);
    return pressed;
}

std::size_t segments(std::span<const Segment> all, std::size_t lit) {
    // Buttons, as ImGui's tabs lose a click that comes in the same frame as the pointer.
    const float gap = px(2);
    float spare = ImGui::GetContentRegionAvail().x + gap;
    for (const Segment& segment : all) spare -= ImGui::CalcTextSize(segment.label).x + gap;
    std::size_t chosen = lit;
    ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, 0);
    for (std::size_t index = 0; index < all.size(); ++index) {
        const auto& [label, help] = all[index];
        if (index > 0) ImGui::SameLine(0, gap);
        const float width = std::floor(ImGui::CalcTextSize(label).x + spare / static_cast<float>(all.size()));
        if (filled_button("", label, help, index == lit ? theme::accent_fill : 0, std::max(width, 1.0F)))
            chosen = index;
        tooltip(help);
    }
    ImGui::PopStyleVar();
    return chosen;
}

bool begin_menu(const char* name, bool pressed) {
    if (pressed) ImGui::OpenPopup(name);
    if (!ImGui::IsPopupOpen(name)) return false;
    // One that would reach past the window's edge hangs from the item's right end.
    const bool hangs_left = ImGui::GetItemRectMin().x > ImGui::GetIO().DisplaySize.x - px(320);
    ImGui::SetNextWindowPos(
        {hangs_left ? ImGui::GetItemRectMax().x : ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + px(6)},
        ImGuiCond_Always, {hangs_left ? 1.0F : 0.0F, 0});
    return ImGui::BeginPopup(name);
}

bool menu_item(const char* icon, std::string_view words, std::string_view shortcut, bool enabled) {
    const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(0, px(2));
    const float room = ImGui::GetContentRegionAvail().x;
    const float width = ImGui::CalcTextSize(words.data(), words.data() + words.size()).x +
                        px(shortcut.empty() ? 34 : 56) + small_text_size(shortcut).x;
    ImGui::PushID(static_cast<int>(corner.y));
    const bool chosen = ImGui::Selectable(
        "##item", false, ImGuiSelectableFlags_SpanAllColumns | (enabled ? 0 : ImGuiSelectableFlags_Disabled),
        {width, ImGui::GetTextLineHeight() + px(4)});
    ImGui::PopID();
    const float middle = corner.y + ImGui::GetTextLineHeight() / 2;
    draw_text({corner.x + px(8), middle}, {0.5F, 0.5F}, icon, enabled ? theme::muted : theme::faint);
    ImGui::GetWindowDrawList()->AddText(corner + ImVec2(px(26), 0), enabled ? theme::text : theme::faint, words.data(),
                                        words.data() + words.size());
    draw_text({corner.x + room, middle}, {1, 0.5F}, shortcut, enabled ? theme::muted : theme::faint);
    return chosen;
}

bool begin_form(const char* title, bool wanted, float width) {
    if (wanted && !ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(screen / 2, ImGuiCond_Always, {0.5F, 0.5F});
    width = std::min(px(width), screen.x);
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, 0.95F * screen.y});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(18), px(14)});
    const bool is_open =
        ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoTitleBar);
    ImGui::PopStyleVar();
    if (!is_open) return false;
    ImGui::PushFont(theme::bold_font(), 0);
    text(title);
    ImGui::PopFont();
    ImGui::Dummy({0, px(2)});
    return true;
}

bool was_dragged(float distance) {
    const ImGuiIO& io = ImGui::GetIO();
    const ImVec2 way = io.MousePos - io.MouseClickedPos[ImGuiMouseButton_Left];
    return std::max(io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left], way.x * way.x + way.y * way.y) >
           square(px(distance));
}

Answer accept_or_cancel(const char* accept, bool may_accept) {
    // A key that ends typing or closes a list is not an answer too.
    const bool has_keys = !ImGui::GetIO().WantTextInput && !ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopupId) &&
                          !ImGui::IsWindowAppearing();
    const bool enter = ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
    ImGui::Dummy({0, px(4)});
    ImGui::BeginDisabled(!may_accept);
    const bool accepted = button("", accept, {}, true, px(110)) || (has_keys && may_accept && enter);
    ImGui::EndDisabled();
    ImGui::SameLine();
    const bool cancelled =
        button("", "Cancel", {}, false, px(96)) || (has_keys && ImGui::IsKeyPressed(ImGuiKey_Escape, false));
    return accepted ? Answer::accept : (cancelled ? Answer::cancel : Answer::none);
}

bool share_slider(double& share, std::string_view words, float width, bool is_filled) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(width, ImGui::GetFrameHeight());
    auto held = static_cast<float>(share);
    ImGui::SetNextItemWidth(width);
    const bool moved = ImGui::SliderFloat("##slider", &held, 0, 1, "", ImGuiSliderFlags_NoInput);
    if (moved) share = held;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (is_filled && held > 0) {
        list.AddRectFilled(corner, corner + ImVec2(std::max(held * width, px(6)), size.y), theme::accent_fill,
                           ImGui::GetStyle().FrameRounding);
    }
    const char* end = words.data() + words.size();
    list.AddText(corner + (size - ImGui::CalcTextSize(words.data(), end)) / 2,
                 ImGui::GetColorU32(is_filled ? theme::text : theme::muted), words.data(), end);
    return moved;
}

void progress_bar(double share, std::string_view words, float width) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(width, 1.0F), ImGui::GetFrameHeight());
    ImGui::Dummy(size);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner, corner + size, theme::control, px(4));
    list.AddRectFilled(corner, corner + size * ImVec2(static_cast<float>(std::clamp(share, 0.02, 1.0)), 1),
                       theme::primary, px(4));
    draw_text(corner + size / 2, {0.5F, 0.5F}, shortened(words, size.x - px(8), true), theme::text);
}

bool begin_combo(std::string_view words, ImU32 colour) {
    // Taken first, as an open combo box is the current window.
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const ImVec2 high = low + ImVec2(ImGui::CalcItemWidth(), ImGui::GetFrameHeight());
    const std::string shown = shortened(words, high.x - low.x - px(28));
    const bool open = ImGui::BeginCombo("##combo", "", ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
    list.AddText(low + ImGui::GetStyle().FramePadding, colour, shown.data(), shown.data() + shown.size());
    const ImVec2 tip(high.x - px(12), std::round((low.y + high.y) / 2) + px(2));
    const std::array chevron{tip + ImVec2(-px(4), -px(4)), tip, tip + ImVec2(px(4), -px(4))};
    list.AddPolyline(chevron.data(), chevron.size(), theme::muted, 0, 1.3F * ImGui::GetStyle().FontScaleDpi);
    return open;
}

bool option(int id, std::string_view words, bool selected) {
    ImGui::PushID(id);
    const bool chosen = ImGui::Selectable("##option", selected);
    ImGui::PopID();
    ImGui::SameLine(0, 0);
    text(words);
    return chosen;
}

void keep_closed_sections_in(std::vector<std::string>& titles) {
    ImGui::GetIO().UserData = &titles;
}

bool section(const char* title) {
    auto& closed = *static_cast<std::vector<std::string>*>(ImGui::GetIO().UserData);
    const bool was_open = std::ranges::find(closed, title) == closed.end();
    ImGui::Dummy({0, px(1)});
    ImGui::PushFont(theme::bold_font(), 0);
    ImGui::PushStyleColor(ImGuiCol_Header, 0U);
    ImGui::PushStyleColor(ImGuiCol_Text, 0U);  // hides the stock arrow
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float right = corner.x + ImGui::GetContentRegionAvail().x;
    ImGui::SetNextItemOpen(was_open);
    const bool open = ImGui::CollapsingHeader(title);
    if (open && !was_open) std::erase(closed, title);
    if (was_open && !open && ImGui::IsItemToggledOpen()) closed.emplace_back(title);
    ImGui::PopStyleColor(2);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float middle = corner.y + std::round(ImGui::GetFrameHeight() / 2);
    list.AddText(corner + ImVec2(0, ImGui::GetStyle().FramePadding.y), theme::text, title);
    list.AddLine({corner.x + ImGui::CalcTextSize(title).x + px(10), middle}, {right - px(20), middle}, theme::edge);
    ImGui::PopFont();
    draw_text({right - px(6), middle}, {0.5F, 0.5F}, open ? "\uF107" : "\uF105", theme::muted);
    return open;
}

void row_label(const char* label, std::string_view help) {
    const float start = ImGui::GetCursorPosX();
    ImGui::AlignTextToFramePadding();
    text(label, theme::muted);
    tooltip(help);
    ImGui::SameLine(start + px(label_width));
    ImGui::SetNextItemWidth(-FLT_MIN);
}

void value_row(const char* label, std::string_view help, std::string_view words, ImU32 colour) {
    row_label(label, help);
    const std::string shown = shortened(words, ImGui::GetContentRegionAvail().x);
    text(shown, colour);
    tooltip(shown == words ? help : words, shown == words ? "" : help);
}

bool text_row(const char* label, std::string_view help, std::string& words) {
    row_label(label, help);
    std::string typed = words;
    ImGui::PushID(label);
    ImGui::InputText("##text", &typed, ImGuiInputTextFlags_AutoSelectAll);
    ImGui::PopID();
    const bool finished = ImGui::IsItemDeactivatedAfterEdit() && typed != words;
    tooltip(help);
    if (finished) words = typed;
    return finished;
}

bool typed_row(const char* label, std::string_view help, double& value) {
    std::string words = std::isnan(value) ? "" : fmt::format("{:.6g}", value);
    if (!text_row(label, help, words)) return false;
    std::ranges::replace(words, ',', '.');
    // Frame rates and depth scales are often fractions, such as 30000/1001.
    double over = 0;
    double under = 1;
    if (std::sscanf(words.c_str(), "%lf /%lf", &over, &under) < 1 || !std::isfinite(over / under)) return false;
    value = over / under;
    return true;
}

bool drag_row(const char* label, std::string_view help, std::span<double> values, double speed, double min, double max,
              const char* format) {
    std::array<double, 4> edited{};
    std::copy(values.begin(), values.end(), edited.begin());
    row_label(label, help);
    ImGui::PushID(label);
    const bool changed =
        ImGui::DragScalarN("##values", ImGuiDataType_Double, edited.data(), static_cast<int>(values.size()),
                           static_cast<float>(speed), &min, &max, format, ImGuiSliderFlags_AlwaysClamp);
    ImGui::PopID();
    tooltip(help, "Drag, or click to type. Alt drags finely.");
    if (!changed || !std::all_of(edited.begin(), edited.end(), [](double value) { return std::isfinite(value); }))
        return false;
    std::copy_n(edited.begin(), values.size(), values.begin());
    return true;
}

void setting_row(std::string_view name, Settings& settings, double automatic_value, const char* automatic_words) {
    const Setting& setting = setting_named(name);
    const std::string help = fmt::format("{}\nIn the scene file: {}", setting.help, name);
    ImGui::PushID(&setting);
    if (setting.count == 3) {
        const bool whole = setting.is_whole();
        std::array values{setting.get(settings, 0), setting.get(settings, 1), setting.get(settings, 2)};
        if (drag_row(setting.label, help, values, whole ? 0.5 : 0.25 * settings.grid.voxel, setting.min, setting.max,
                     whole ? "%.0f" : "%.6g")) {
            for (int index = 0; index < 3; ++index)
                setting.set(settings, index, values[static_cast<std::size_t>(index)]);
        }
    } else {
        row_label(setting.label, help);
        setting.kind == Setting::Kind::choice ? choice_control(setting, settings)
                                              : slider_control(setting, settings, automatic_value, automatic_words);
    }
    ImGui::PopID();
}

}  // namespace vs::ui
