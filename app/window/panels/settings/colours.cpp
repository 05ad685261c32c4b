// How the volume is drawn: the colour map over the histogram of the lit voxels, the opacity, slices and clipping.
#include <algorithm>
#include <numeric>
#include <tuple>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/settings.hpp"
#include "engine/shown_scene.hpp"
#include "render/passes/march_request.hpp"
#include "render/view/camera_knobs.hpp"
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

bool has_curve(const ViewSettings& view) {
    return view.mode != MarchMode::surface && view.slice == SliceAxis::none;
}

/// The opacity over the colours, with a knob at each knot.
void curve_row(ViewSettings& edited) {
    const Setting& setting = setting_named("view.curve");
    const std::string help = fmt::format("{}\nIn the scene file: view.curve", setting.help);
    ui::row_label(setting.label, help);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x - ui::px(50), ui::px(20)), ui::px(48));
    const ImVec2 origin = corner + ImVec2(ui::px(5), size.y - ui::px(5));
    const ImVec2 span(size.x - ui::px(10), ui::px(10) - size.y);
    constexpr int last = opacity_knots - 1;
    const auto fix_knots = [&] {
        const ViewSettings before = edited;
        for (std::size_t knot = 0; knot < opacity_knots; ++knot)
            edited.curve[knot] = ui::rounded(opacity_at(before, static_cast<double>(knot) / last), 2);
    };
    ImGui::InvisibleButton("curve", size);
    ui::tooltip(help, "Drag a knot up or down");
    const ImVec2 mouse = (ImGui::GetMousePos() - origin) / span;
    int& held = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("knot"));
    if (ImGui::IsItemActivated()) held = static_cast<int>(std::lround(std::clamp(mouse.x, 0.0F, 1.0F) * last));
    if (ImGui::IsItemActive() && ImGui::IsMousePosValid()) {
        if (edited.curve[0] == automatic) fix_knots();
        edited.curve[static_cast<std::size_t>(held)] = std::round(100.0 * std::clamp(mouse.y, 0.0F, 1.0F)) / 100;
    }

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float level) {
        return origin + span * ImVec2(level, static_cast<float>(opacity_at(edited, level)));
    };
    constexpr int steps = 10 * last;
    list.AddRectFilled(corner, corner + size, theme::well, ui::px(4));
    for (int step = 0; step < steps; ++step) {
        const float level = (static_cast<float>(step) + 0.5F) / steps;
        const float half = 0.5F * span.x / steps;
        list.AddRectFilled(at(level) - ImVec2(half, 0), {at(level).x + half, origin.y},
                           ui::packed_colour(edited.colours, level));
    }
    for (int step = 0; step <= steps; ++step) list.PathLineTo(at(static_cast<float>(step) / steps));
    list.PathStroke(theme::text, 0, ui::px(1));
    for (int knot = 0; knot <= last; ++knot) {
        list.AddCircleFilled(at(static_cast<float>(knot) / last), ui::px(5), theme::well);
        list.AddCircleFilled(at(static_cast<float>(knot) / last), ui::px(3), theme::text);
    }
    ImGui::SameLine(0, ui::px(4));
    const bool is_automatic = edited.curve[0] == automatic;
    if (ui::tool_button("", "Auto", "Use the curve that suits the rendering.", {}, is_automatic))
        is_automatic ? fix_knots() : edited.curve.fill(automatic);
}

/// One slider with two ends.
void clip_row(const Grid& grid, int axis, double& low, double& high) {
    constexpr std::array labels{"Clip x", "Clip y", "Clip z"};
    const char* label = labels[static_cast<std::size_t>(axis)];
    constexpr const char* help =
        "The part of the volume that is drawn.\nIn the scene file: view.clip_low and view.clip_high";
    ui::row_label(label, help);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), ImGui::GetFrameHeight());
    ImGui::InvisibleButton(label, size);
    ui::tooltip(help, "Drag either end, or right-click for all of it");
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    const double share =
        std::round(1000.0 * std::clamp((ImGui::GetMousePos().x - corner.x) / size.x, 0.0F, 1.0F)) / 1000;
    bool& holds_low = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("holds low end"));
    if (ImGui::IsItemActivated()) holds_low = 2 * share < low + high || low == 1;
    if (ImGui::IsItemActive() && ImGui::IsMousePosValid())
        (holds_low ? low : high) = holds_low ? std::min(share, high) : std::max(share, low);
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) std::tie(low, high) = std::pair(0.0, 1.0);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float rounding = ImGui::GetStyle().FrameRounding;
    const bool is_whole = low == 0 && high == 1;
    list.AddRectFilled(corner, corner + size, theme::control, rounding);
    if (!is_whole) {
        list.AddRectFilled(corner + ImVec2(static_cast<float>(low) * size.x, 0),
                           corner + size * ImVec2(static_cast<float>(high), 1), theme::accent_fill, rounding);
    }
    for (const double end : {low, high}) {
        const float x = corner.x + std::lerp(ui::px(3), size.x - ui::px(3), static_cast<float>(end));
        list.AddRectFilled({x - ui::px(1), corner.y + ui::px(4)}, {x + ui::px(1), corner.y + size.y - ui::px(4)},
                           theme::accent);
    }
    const auto metres = [&](double end) {
        return snapped(grid.corner()[axis] + end * grid.extent()[axis], grid.voxel);
    };
    ui::draw_text(corner + size / 2, {0.5F, 0.5F}, fmt::format("{:.7g} to {:.7g} m", metres(low), metres(high)),
                  is_whole ? theme::muted : theme::text);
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
    if (view.mode == MarchMode::surface) ui::setting_row("view.level", settings, view.level);
    if (has_curve(view)) curve_row(settings.view);
    if (!editor.scene().is_unfilmed() && settings.projection.mode != ProjectionMode::faint)
        ui::setting_row(settings.projection.mode == ProjectionMode::rays ? "view.colour_by" : "view.bodies", settings);
    ui::setting_row("view.slice", settings);
    if (view.slice != SliceAxis::none) ui::setting_row("view.slice_at", settings);
    for (int axis = 0; axis < 3; ++axis) {
        if (static_cast<int>(view.slice) - 1 != axis)
            clip_row(settings.grid, axis, settings.view.clip_low[axis], settings.view.clip_high[axis]);
    }
}

}  // namespace vs::panels
