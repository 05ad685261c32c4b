#include "app/widgets.hpp"

#include <algorithm>

namespace vs::ui {
namespace {

constexpr float label_width = 100;

void choice_control(const Setting& setting, Settings& settings) {
    const auto current = static_cast<std::size_t>(setting.get(settings, 0));
    if (!begin_combo(setting.choices[current])) return tooltip(setting.help);
    for (std::size_t index = 0; index < setting.choices.size(); ++index) {
        if (ImGui::Selectable(setting.choices[index], index == current))
            setting.set(settings, 0, static_cast<double>(index));
    }
    ImGui::EndCombo();
}

/// Three figures, as a dragged value ends up in a scene file.
double rounded(double value) {
    return std::stod(fmt::format("{:.3g}", value));
}

void slider_control(const Setting& setting, Settings& settings, double automatic_value) {
    const bool may_be_automatic = setting.kind == Setting::Kind::number_or_auto;
    const bool is_automatic = may_be_automatic && setting.get(settings, 0) == automatic;
    const bool whole = setting.kind == Setting::Kind::integer;
    double value = is_automatic ? automatic_value : setting.get(settings, 0);
    // Ranges that start at 0 are squared and wide ones logarithmic, so that small values get room.
    const double low = setting.slider_min;
    const double high = setting.slider_max;
    const bool logarithmic = low > 0 && high > 50 * low;
    const double power = low == 0 ? 2 : 1;
    const double held = std::clamp(value, low, high);
    auto share = static_cast<float>(logarithmic ? std::log(held / low) / std::log(high / low)
                                                : std::pow((held - low) / (high - low), 1 / power));

    const float width = ImGui::GetContentRegionAvail().x - (may_be_automatic ? px(50) : 0);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(width, ImGui::GetFrameHeight());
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
        const bool moved = ImGui::SliderFloat("##slider", &share, 0, 1, "", ImGuiSliderFlags_NoInput);
        if (ImGui::IsItemClicked(ImGuiMouseButton_Right) || (ImGui::IsItemClicked() && ImGui::GetIO().KeyCtrl)) {
            state.SetInt(typing, 1);
        } else if (moved) {
            value = logarithmic ? low * std::pow(high / low, share) : low + (high - low) * std::pow(share, power);
            setting.set(settings, 0, whole ? std::round(value) : rounded(value));
        }
        tooltip(setting.help, "Right-click to type a value");
        ImDrawList& list = *ImGui::GetWindowDrawList();
        if (!is_automatic && share > 0) {
            list.AddRectFilled(corner, corner + ImVec2(std::max(share * width, px(6)), size.y), theme::accent_fill,
                               ImGui::GetStyle().FrameRounding);
        }
        const std::string words = is_automatic && value == 0
                                      ? "auto"
                                      : fmt::format("{:.4g} {}", is_automatic ? rounded(value) : value, setting.unit);
        list.AddText(corner + (size - ImGui::CalcTextSize(words.c_str())) / 2,
                     ImGui::GetColorU32(is_automatic ? theme::muted : theme::text), words.c_str());
    }
    if (!may_be_automatic) return;
    ImGui::SameLine(0, px(4));
    if (tool_button("", "Auto", "Let the program choose this value.", {}, is_automatic)) {
        setting.set(settings, 0,
                    is_automatic ? std::clamp(value > 0 ? rounded(value) : 10, setting.min, setting.max) : automatic);
    }
}

}  // namespace

float px(float length) {
    return std::round(length * ImGui::GetStyle().FontScaleDpi);
}

void text(std::string_view words, ImU32 colour) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(words.data(), words.data() + words.size());
    ImGui::PopStyleColor();
}

void wrapped_text(std::string_view words, ImU32 colour) {
    ImGui::PushTextWrapPos();
    text(words, colour);
    ImGui::PopTextWrapPos();
}

void right_text(std::string_view words, ImU32 colour) {
    ImGui::SameLine();
    const float spare =
        ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(words.data(), words.data() + words.size()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(spare, 0.0F));
    text(words, colour);
}

ImVec2 small_text_size(std::string_view words) {
    return ImGui::GetFont()->CalcTextSizeA(px(theme::small_font_size), FLT_MAX, 0, words.data(),
                                           words.data() + words.size());
}

ImVec2 draw_text(ImVec2 at, ImVec2 pivot, std::string_view words, ImU32 colour) {
    const ImVec2 size = small_text_size(words);
    ImGui::GetWindowDrawList()->AddText(nullptr, px(theme::small_font_size), at - pivot * size, colour, words.data(),
                                        words.data() + words.size());
    return size;
}

void tooltip(std::string_view words, std::string_view shortcut) {
    if (ImGui::IsAnyItemActive() || !ImGui::BeginItemTooltip()) return;
    ImGui::PushTextWrapPos(px(340));
    text(words);
    if (!shortcut.empty()) text(shortcut, theme::muted);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool tool_button(const char* icon, const char* label, std::string_view help, std::string_view shortcut, bool on) {
    const bool has_both = *icon != 0 && *label != 0;
    const std::string words = fmt::format("{}{}{}###{}", icon, has_both ? "  " : "", label, help);
    ImGui::PushStyleColor(ImGuiCol_Button, on ? theme::accent_fill : 0);
    const bool pressed = ImGui::Button(words.c_str(), {*label == 0 ? px(30) : 0, 0});
    ImGui::PopStyleColor();
    tooltip(help, shortcut);
    return pressed;
}

bool begin_combo(std::string_view words, ImU32 colour) {
    // Taken first, as an open combo box is the current window.
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const ImVec2 high = low + ImVec2(ImGui::CalcItemWidth(), ImGui::GetFrameHeight());
    const bool open = ImGui::BeginCombo("##combo", "", ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
    list.PushClipRect(low, high - ImVec2(px(20), 0), true);
    list.AddText(low + ImGui::GetStyle().FramePadding, colour, words.data(), words.data() + words.size());
    list.PopClipRect();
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

bool section(const char* title) {
    ImGui::Dummy({0, px(1)});
    ImGui::PushFont(theme::bold_font(), 0);
    ImGui::PushStyleColor(ImGuiCol_Header, 0U);
    ImGui::PushStyleColor(ImGuiCol_Text, 0U);  // hides the stock arrow
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float right = corner.x + ImGui::GetContentRegionAvail().x;
    const bool open = ImGui::CollapsingHeader(title, ImGuiTreeNodeFlags_DefaultOpen);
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

void setting_row(std::string_view name, Settings& settings, double automatic_value) {
    const Setting& setting = setting_named(name);
    const std::string help = fmt::format("{}\nIn the scene file: {}", setting.help, name);
    ImGui::PushID(&setting);
    if (setting.count == 3) {
        const bool whole = setting.kind == Setting::Kind::integer;
        std::array values{setting.get(settings, 0), setting.get(settings, 1), setting.get(settings, 2)};
        if (drag_row(setting.label, help, values, whole ? 0.5 : 0.25 * settings.grid.voxel, setting.min, setting.max,
                     whole ? "%.0f" : "%.6g")) {
            for (int index = 0; index < 3; ++index)
                setting.set(settings, index, values[static_cast<std::size_t>(index)]);
        }
    } else {
        row_label(setting.label, help);
        setting.kind == Setting::Kind::choice ? choice_control(setting, settings)
                                              : slider_control(setting, settings, automatic_value);
    }
    ImGui::PopID();
}

}  // namespace vs::ui
