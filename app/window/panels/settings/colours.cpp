// The colour map over the histogram of the lit voxels.
#include <algorithm>
#include <numeric>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/settings.hpp"
#include "engine/shown_scene.hpp"
#include "render/view/view_range.hpp"
#include "scene/settings_table.hpp"

namespace vs::panels {
namespace {

/// Values on a logarithmic axis, whose ends are whole powers of ten.
struct Axis {
    double first, last;  ///< The exponents.
    float left, width;

    [[nodiscard]] float place(double value) const {
        return left + width * static_cast<float>(std::clamp((std::log10(value) - first) / (last - first), 0.0, 1.0));
    }
    [[nodiscard]] double value(float x) const {
        return std::pow(10.0, std::lerp(first, last, std::clamp<double>((x - left) / width, 0, 1)));
    }
};

void drag_range(SceneEditor& editor, const Axis& axis, const ViewSettings& view) {
    ImGuiStorage& state = *ImGui::GetStateStorage();
    const ImGuiID holds_low = ImGui::GetID("holds low");
    const float mouse = ImGui::GetMousePos().x;
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActivated()) state.SetBool(holds_low, 2 * mouse < axis.place(view.low) + axis.place(view.high));
    if (!ImGui::IsItemActive()) return;
    const Setting& limits = setting_named("view.low");
    const double value = ui::rounded(std::clamp(axis.value(mouse), limits.min, limits.max));
    ViewSettings& edited = editor.scene().settings->view;
    if (state.GetBool(holds_low)) {
        edited.low = std::max(std::min(value, view.high / 1.1), limits.min);
    } else {
        edited.high = std::min(std::max(value, edited.low * 1.1), limits.max);
    }
}

void histogram(const PlayerState& latest, SceneEditor& editor, const ViewSettings& view) {
    const auto& counts = latest.moment().histogram.counts;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), ui::px(58));
    const bool is_rays = latest.moment().scene->settings->projection.mode == ProjectionMode::rays;
    const Axis axis{is_rays ? 0.0 : -2.0, is_rays ? 5.0 : 3.0, corner.x, size.x};
    ImGui::InvisibleButton("histogram", size + ImVec2(0, ui::px(22)));
    ui::tooltip(fmt::format("{} lit voxels, by value. Both axes are logarithmic.",
                            std::accumulate(counts.begin(), counts.end(), 0ULL)),
                "Drag either end of the colours");
    drag_range(editor, axis, view);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float floor = corner.y + size.y;
    list.AddRectFilled(corner, corner + size, theme::well, ui::px(4), ImDrawFlags_RoundCornersTop);
    const double tallest = std::log1p(*std::max_element(counts.begin(), counts.end()));
    for (int bin = 0; bin < Histogram::bins; ++bin) {
        const std::uint32_t count = counts[static_cast<std::size_t>(bin)];
        if (count == 0) continue;
        const double level = std::log(Histogram::edge(bin) / view.low) / std::log(view.high / view.low);
        const auto height = static_cast<float>(std::log1p(count) / tallest) * (size.y - ui::px(6));
        list.AddRectFilled({axis.place(Histogram::edge(bin)), floor - height},
                           {axis.place(Histogram::edge(bin + 1)), floor},
                           level < 0 ? theme::control : ui::packed_colour(view.colours, level));
    }
    const float low = axis.place(view.low);
    const float high = axis.place(view.high);
    const float foot = floor + ui::px(6);
    list.AddRectFilled({corner.x, floor}, {low, foot}, theme::edge);
    list.AddRectFilled({high, floor}, {corner.x + size.x, foot}, ui::packed_colour(view.colours, 1));
    ui::colour_bar(view.colours, {low, floor}, {high, foot});
    for (const float x : {low, high}) {
        list.AddLine({x, corner.y}, {x, foot}, theme::text);
        list.AddTriangleFilled({x - ui::px(4), corner.y}, {x + ui::px(5), corner.y}, {x + 0.5F, corner.y + ui::px(6)},
                               theme::text);
    }
    for (int step = 0; step <= 5; ++step) {
        const double value = std::pow(10.0, axis.first + step);
        ui::draw_text({axis.place(value), foot + ui::px(2)}, {step == 0 ? 0 : (step == 5 ? 1 : 0.5F), 0},
                      value < 1000 ? fmt::format("{:g}", value) : fmt::format("{:g}k", value / 1000), theme::muted);
    }
}

}  // namespace

void colours(const PlayerState& latest, SceneEditor& editor) {
    Settings& settings = *editor.scene().settings;
    const ViewSettings view = with_range(editor.scene().settings->view, latest.brightest());
    histogram(latest, editor, view);
    ui::setting_row("view.low", settings, view.low);
    ui::setting_row("view.high", settings, view.high);
    ui::setting_row("view.colours", settings);
    ui::setting_row("view.mode", settings);
    if (view.mode == MarchMode::emission) ui::setting_row("view.opacity", settings);
}

}  // namespace vs::panels
