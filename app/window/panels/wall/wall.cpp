// The wall of pictures: the buttons above it, its grid, and the line below it.
#include <algorithm>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/wall/tile.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/pictures/signal_colours.hpp"
#include "core/settings.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {
namespace {

void signal_chooser(Workspace& work, bool is_narrow) {
    const std::span<const ui::Segment> signals = signals_of(work.editor.scene());
    const auto shown = static_cast<std::size_t>(work.view.layout().signal);
    const auto choose = [&](std::size_t index) { work.view.show_signal(static_cast<Signal>(index)); };
    if (is_narrow) {
        ImGui::SetNextItemWidth(ui::px(116));
        if (!ui::begin_combo(signal_choices[shown].label)) return ui::tooltip(signal_choices[shown].help, "Q");
        for (std::size_t index = 0; index < signals.size(); ++index) {
            if (ui::option(static_cast<int>(index), signals[index].label, index == shown)) choose(index);
        }
        return ImGui::EndCombo();
    }
    for (std::size_t index = 0; index < signals.size(); ++index) {
        if (index > 0) ImGui::SameLine();
        if (ui::tool_button("", signals[index].label, signals[index].help,
                            "Q goes through them. Right-click a picture to choose for it alone", index == shown))
            choose(index);
    }
}

void layers_menu(Layers& layers) {
    if (!ui::begin_menu("marks", ui::tool_button(icon::layers, "", "Choose what lies over the pictures."))) return;
    ImGui::Checkbox("Motion", &layers.motion);
    ImGui::Checkbox("Spots and their trails", &layers.detections);
    ImGui::Checkbox("Tracks", &layers.tracks);
    ImGui::Checkbox("Labels", &layers.labels);
    ImGui::Checkbox("Masks", &layers.masks);
    ImGui::EndPopup();
}

void show_legend(const Inspection::Painted& painted, ImVec2 right_middle, float& taken) {
    const Signal signal = painted.pane.signal;
    if (!painted.has_values || signal == Signal::passed || (signal == Signal::frame && !painted.pane.stretch)) return;
    const bool is_depth = signal == Signal::raw_depth || signal == Signal::depth;
    const std::string top = fmt::format("{:g} {}", ui::rounded(painted.high), is_depth ? "m" : "levels");
    float x = right_middle.x - ui::draw_text(right_middle, {1, 0.5F}, top, theme::muted).x - ui::px(6);
    constexpr int steps = 24;
    for (int step = steps; step-- > 0; x -= ui::px(3)) {
        ImGui::GetWindowDrawList()->AddRectFilled({x - ui::px(3), right_middle.y - ui::px(4)},
                                                  {x, right_middle.y + ui::px(4)},
                                                  signal_colour(signal, static_cast<float>(step) / (steps - 1)));
    }
    x -= ui::px(6);
    x -= ui::draw_text({x, right_middle.y}, {1, 0.5F}, fmt::format("{:g}", ui::rounded(painted.low)), theme::muted).x;
    taken = right_middle.x - x + ui::px(12);
}

/// Over the pictures' lower edge.
void explain_pick(Workspace& work, const WallState::Pick& pick, ImVec2 low, ImVec2 high) {
    const Moment& now = work.latest.moment();
    const CameraSpots::Spot* spot = pick.time_s == now.time_s ? spot_near(now, pick.camera, pick.pixel, 1) : nullptr;
    if (spot == nullptr) return;
    const ImVec2 padding(ui::px(9), ui::px(5));
    const float width = std::min(high.x - low.x - 4 * padding.x, ui::px(760));
    const std::string words = ui::wrapped(describe_fate(now, *spot), width);
    const char* end = words.data() + words.size();
    const ImVec2 size = ImGui::CalcTextSize(words.data(), end);
    const ImVec2 corner(std::round((low.x + high.x - size.x) / 2),
                        high.y - size.y - padding.y - tile_margin(work.view.layout()) - ui::px(9));
    ui::draw_plate(corner - padding, corner + size + padding);
    ImGui::GetWindowDrawList()->AddText(corner, spot->fate == Fate::tracked ? theme::good : theme::text, words.data(),
                                        end);
}

}  // namespace

void wall_bar(Workspace& work) {
    WindowLayout& layout = work.view.layout();
    const float buttons = ui::px(77) * static_cast<float>(signals_of(work.editor.scene()).size());
    const float room = ImGui::GetContentRegionAvail().x;
    const bool has_words = room > buttons + ui::px(440);
    ImGui::PushStyleVarX(ImGuiStyleVar_ItemSpacing, ui::px(2));
    signal_chooser(work, room < buttons + ui::px(180));
    ImGui::SameLine(0, ui::px(14));
    const auto toggle = [&](const char* icon, const char* label, const char* help, bool& is_on) {
        if (ui::tool_button(icon, has_words ? label : "", help, {}, is_on)) is_on = !is_on;
        ImGui::SameLine();
    };
    toggle(icon::contrast, "Stretch", "Stretch the contrast of the part that is shown.", layout.stretch);
    toggle(icon::upright, "Upright", "Turn each picture so that the sky is at the top.", layout.upright);
    toggle(icon::histogram, "Thresholds", "Show each camera's change as a histogram, with its threshold.",
           layout.histograms);
    layers_menu(work.view.layers());
    ImGui::SameLine();
    const bool is_alone = work.view.alone().has_value();
    if (work.editor.scene().cameras.size() > 1 &&
        ui::tool_button(is_alone ? icon::grid : icon::square, "",
                        is_alone ? "Show all pictures." : "Show only the chosen picture.", "Double-click a picture"))
        work.view.toggle_alone(work.view.alone().value_or(work.editor.selected()));
    ImGui::PopStyleVar();
}

void wall(Workspace& work) {
    const Moment& now = work.latest.moment();
    std::vector<std::size_t> cameras;
    std::vector<glm::ivec2> sizes;
    for (std::size_t camera = 0; camera < now.rig.cameras.size(); ++camera) {
        if (work.view.alone().value_or(camera) != camera) continue;
        cameras.push_back(camera);
        sizes.push_back(turned_size(now.rig.cameras[camera].lens.size, turns_of(work, camera)));
    }
    const float gap = ui::px(6);
    const ImVec2 low = ImGui::GetWindowPos() + ImVec2(gap, gap / 2);
    const ImVec2 room = ImGui::GetWindowSize() - ImVec2(gap, gap / 2);
    const glm::vec2 margin(gap, tile_margin(work.view.layout()) + gap / 2);
    const glm::ivec2 grid = best_grid(sizes, {room.x, room.y}, margin);
    const ImVec2 cell = room / ImVec2(static_cast<float>(grid.x), static_cast<float>(grid.y));
    const auto corner = [&](int column, int row) {
        return ImVec2(std::round(low.x + cell.x * static_cast<float>(column)),
                      std::round(low.y + cell.y * static_cast<float>(row)));
    };
    for (int index = 0; const std::size_t camera : cameras) {
        const glm::ivec2 place(index % grid.x, index / grid.x);
        ++index;
        ImGui::PushID(static_cast<int>(camera));
        tile(work, camera, corner(place.x, place.y), corner(place.x + 1, place.y + 1) - ImVec2(gap, gap / 2),
             cameras.size());
        ImGui::PopID();
    }
    if (const std::optional<WallState::Pick>& pick = work.view.wall().pick) explain_pick(work, *pick, low, low + room);
}

void wall_readout(Workspace& work) {
    const Moment& now = work.latest.moment();
    const ImVec2 size = ImGui::GetWindowSize();
    ImVec2 left = ImGui::GetWindowPos() + ImVec2(ui::px(8), std::round(size.y / 2));
    const ImVec2 right = left + ImVec2(size.x - ui::px(16), 0);
    const std::optional<CameraPixel>& pointed = work.pictures.wishes().probe;
    const Inspection* inspection = now.inspection.get();
    const bool has_reading = pointed && inspection != nullptr && inspection->probe;
    const std::size_t camera =
        has_reading ? inspection->probe->camera : work.view.alone().value_or(work.editor.selected());
    std::string words = "Wheel zooms, drag moves, right-click has more. Point at a spot for why it is no track.";
    if (has_reading) {
        left.x += ui::draw_text(left, {0, 0.5F}, ui::shortened(now.scene->cameras[camera].name, ui::px(90), true),
                                rgba(camera_rgb(camera)))
                      .x +
                  ui::px(10);
        words = describe_reading(now, *inspection->probe, inspection->reading);
    }
    float taken = 0;
    const bool has_room = !has_reading || ui::small_text_size(words).x + ui::px(180) < right.x - left.x;
    if (const Inspection::Painted* painted = has_room ? painted_pane(now, camera) : nullptr)
        show_legend(*painted, right, taken);
    ui::draw_text(left, {0, 0.5F}, ui::shortened(words, right.x - left.x - taken, true),
                  has_reading ? theme::text : theme::faint);
}

}  // namespace vs::panels
