#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/results/moment.hpp"
#include "render/renderer.hpp"

void vs::panels::timing(const PlayerState& latest, const Renderer& renderer) {
    struct Row {
        const char* name;
        const char* help;
        double ms;
    };
    const Moment& now = latest.moment();
    constexpr std::array<const char*, stage_count> helps{"Copying frames to the GPU.",
                                                         "Finding the pixels that changed.",
                                                         "Lighting the voxels.",
                                                         "Blurring the volume.",
                                                         "Finding and refining maxima, and fading trails.",
                                                         "Writing the images that are shown."};
    std::array<Row, stage_count + 3> rows{};
    rows.front() = {"Decode", "Waiting for the decoders, which run on their own threads.", now.decode_ms};
    for (std::size_t stage = 0; stage < stage_count; ++stage)
        rows[stage + 1] = {stage_names[stage], helps[stage], now.stage_ms[stage]};
    rows[stage_count + 1] = {"Overlay", "Drawing lines, points and terrain, beside the stages before it.",
                             renderer.view_ms() - renderer.march_ms()};
    rows[stage_count + 2] = {"March", "Marching the volume, beside the stages before it.", renderer.march_ms()};

    double longest = 1e-3;
    for (Row& row : rows) {
        float& shown = *ImGui::GetStateStorage()->GetFloatRef(ImGui::GetID(row.name));
        shown = std::lerp(shown, static_cast<float>(row.ms), latest.status().playing ? 0.1F : 1.0F);
        row.ms = latest.hides_machine() ? 0 : shown;
        longest = std::max(longest, row.ms);
    }
    // In two columns, to leave the height to the settings.
    const float gap = ui::px(16);
    const ImVec2 size(std::max((ImGui::GetContentRegionAvail().x - gap) / 2, 1.0F), ui::px(19));
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Row& row = rows[index / 2 + index % 2 * ((rows.size() + 1) / 2)];
        if (index % 2 == 1) ImGui::SameLine(0, gap);
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        ImGui::Dummy(size);
        ui::tooltip(row.help);
        ui::draw_text(corner, {0, 0}, row.name, theme::muted);
        ui::draw_text(corner + ImVec2(size.x, 0), {1, 0},
                      latest.hides_machine() ? "-" : fmt::format("{:.{}f} ms", row.ms, row.ms < 10 ? 2 : 1),
                      theme::text);
        const ImVec2 bar = corner + ImVec2(0, size.y - ui::px(2));
        ImGui::GetWindowDrawList()->AddRectFilled(bar, corner + size, theme::control);
        ImGui::GetWindowDrawList()->AddRectFilled(
            bar, bar + ImVec2(size.x * static_cast<float>(row.ms / longest), ui::px(2)), theme::accent);
    }
}
