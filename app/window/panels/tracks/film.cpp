// What each camera saw of the selected track, in a loop and as a strip.
#include <algorithm>

#include "app/window/exporting/exports.hpp"
#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/reviewing/projector.hpp"
#include "app/window/reviewing/selection.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {
namespace {

constexpr float loop_px = 64, still_px = 40;

void draw_frame(Projector& projector, const Crop* crop, ImVec2 corner, float side) {
    const ImVec2 end = corner + ImVec2(side, side);
    crop != nullptr ? projector.draw(*crop, corner, end)
                    : ImGui::GetWindowDrawList()->AddRectFilled(corner, end, theme::well);
}

std::string describe(const Crop* crop, const std::string& time) {
    if (crop == nullptr) return fmt::format("{}: this camera did not see the target.", time);
    return fmt::format("{}: {} pixels across.\nGrey levels {:.0f} to {:.0f} are stretched from black to white.", time,
                       Crop::side * crop->step, crop->low, crop->high);
}

/// The loop, and beside it frames from the first to the last.
void strip(Workspace& work, const Film& film, int camera) {
    Projector& projector = work.projector;
    const auto index = static_cast<std::size_t>(camera);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float loop = ui::px(loop_px);
    const float gap = ui::px(2);
    const float room = std::max(ImGui::GetContentRegionAvail().x - loop - 3 * gap, ui::px(still_px));
    const auto fitting = static_cast<std::size_t>(std::max(std::round(room / ui::px(still_px)), 1.0F));
    const float pitch = std::floor((room + gap) / static_cast<float>(fitting));
    const std::size_t stills = std::min(fitting, film.frames());
    const auto frame_of = [&](std::size_t still) {
        return still * (film.frames() - 1) / std::max<std::size_t>(stills - 1, 1);
    };
    const ImVec2 first = corner + ImVec2(loop + 3 * gap, loop - pitch + gap);

    ImGui::PushID(camera);
    const bool is_clicked = ImGui::InvisibleButton("strip", {loop + 3 * gap + room, loop});
    ImGui::PopID();
    if (!ImGui::IsItemVisible()) return;
    const float along = (ImGui::GetMousePos().x - first.x) / pitch;
    const std::size_t pointed =
        along < 0 ? projector.frame() : frame_of(std::min(static_cast<std::size_t>(along), stills - 1));
    if (ImGui::IsItemHovered())
        ui::tooltip(describe(film.at(pointed, camera), work.list.time_scale().full(film.time_s(pointed))),
                    "Click to go there");
    if (is_clicked) {
        projector.hold(pointed);
        work.selection.go_to(film.time_s(pointed) - work.list.offset_s());
    }

    draw_frame(projector, film.at(projector.frame(), camera), corner, loop);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRect(corner, corner + ImVec2(loop, loop), rgba(camera_rgb(index)), 0, 0, ui::px(1));
    ui::draw_text({first.x, corner.y + gap}, {0, 0}, work.selection.camera_name(index), theme::muted);
    for (std::size_t still = 0; still < stills; ++still)
        draw_frame(projector, film.at(frame_of(still), camera), first + ImVec2(pitch * static_cast<float>(still), 0),
                   pitch - gap);
}

void controls(Workspace& work, const Film& film) {
    Projector& projector = work.projector;
    if (ui::tool_button(projector.is_paused ? icon::play : icon::pause, "", "Run or hold the film."))
        projector.is_paused = !projector.is_paused;
    ImGui::SameLine(0, ui::px(2));
    const auto last = static_cast<double>(film.frames() - 1);
    double share = last > 0 ? static_cast<double>(projector.frame()) / last : 1;
    if (ui::share_slider(share, fmt::format("Picture {} of {}", projector.frame() + 1, film.frames()),
                         std::max(ImGui::GetContentRegionAvail().x - ui::px(68), 1.0F)))
        projector.hold(static_cast<std::size_t>(std::lround(share * last)));
    if (ImGui::IsItemDeactivated()) work.selection.go_to(film.time_s(projector.frame()) - work.list.offset_s());
    ui::tooltip("A track is filmed at each of its first moments, and then twice a second.", "Drag to go through it");
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button(icon::film, "Clip", "Save the film as a video.")) work.exports.ask_for_clip();
}

}  // namespace

void film_strips(Workspace& work) {
    const std::shared_ptr<const Film> film = work.selection.film();
    if (film->frames() == 0) return;
    work.projector.load(film);
    controls(work, *film);
    for (const int camera : film->cameras()) strip(work, *film, camera);
}

}  // namespace vs::panels
