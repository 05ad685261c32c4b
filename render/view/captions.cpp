#include "render/view/captions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/files.hpp"
#include "core/results/moment.hpp"

namespace vs {
namespace {

struct Legend {
    std::string caption;  ///< At the left.
    std::string title;    ///< Of the scale at the right. Empty for no scale.
};

void draw_scale(const std::string& title, const ViewSettings& view, ImVec2 corner) {
    const ImVec2 margin(ui::px(6), ui::px(3));
    const ImVec2 title_size = ui::small_text_size(title);
    const ImVec2 end = corner - ImVec2(0, title_size.y + ui::px(3));
    const ImVec2 start = end - ImVec2(std::max(ui::px(120), title_size.x), ui::px(6));
    const ImVec2 top = start - ImVec2(0, title_size.y + ui::px(4));
    ui::draw_plate(top - margin, corner + margin);
    ui::draw_text(top, {0, 0}, title, theme::muted);
    ui::colour_bar(view.colour_by == ColourBy::camera ? ColourMap::grey : view.colours, start, end);
    ui::draw_text({start.x, corner.y}, {0, 1}, fmt::format("{:g}", ui::rounded(view.low)), theme::muted);
    ui::draw_text(corner, {1, 1}, fmt::format("{:g}", ui::rounded(view.high)), theme::muted);
}

void draw(const Legend& legend, const MarchRequest& march, ImVec2 low, ImVec2 high) {
    if (high.x - low.x < ui::px(420)) return;
    std::string caption = legend.caption;
    if (!legend.title.empty() && !march.shows_volume) {
        caption += ", volume hidden";
    } else if (!legend.title.empty() && march.view.slice != SliceAxis::none) {
        const int axis = static_cast<int>(march.view.slice) - 1;
        const glm::dvec3 at = march.grid.to_world(shown_part(march.view, march.grid.size).low);
        caption += fmt::format(", slice at {} = {:.6g} m", "xyz"[axis], at[axis]);
    } else if (!legend.title.empty() && march.view.mode == MarchMode::surface) {
        caption += fmt::format(", surface at {:g}", ui::rounded(march.view.level));
    }
    const ImVec2 size = ui::small_text_size(caption);
    const ImVec2 corner(low.x + ui::px(14), high.y - ui::px(25));
    const ImVec2 margin(ui::px(6), ui::px(3));
    ui::draw_plate(corner - margin, corner + size + margin);
    ui::draw_text(corner, {0, 0}, caption, theme::muted);
    if (!legend.title.empty() && march.shows_volume)
        draw_scale(legend.title, march.view, {high.x - ui::px(14), corner.y + size.y});
}

}  // namespace

void draw_labels(const Sketch& sketch, ImVec2 corner, ImVec2 low, ImVec2 high) {
    std::vector<std::pair<ImVec2, ImVec2>> taken;
    for (auto label = sketch.labels().rbegin(); label != sketch.labels().rend(); ++label) {
        ImVec2 at = corner + ImVec2(label->place.x, label->place.y) / ui::density();
        const ImVec2 half = ui::small_text_size(label->text) / 2 + ImVec2(ui::px(5), ui::px(1));
        // A tag at the edge moves inside.
        const ImVec2 inside(std::max(low.x + half.x + 1, std::min(at.x, high.x - half.x - 1)),
                            std::max(low.y + half.y + 1, std::min(at.y, high.y - half.y - 1)));
        if (label->is_tag && std::abs(inside.x - at.x) < half.x && std::abs(inside.y - at.y) < 2 * half.y) at = inside;
        const auto overlaps = [&](const auto& box) {
            return std::abs(box.first.x - at.x) < box.second.x + half.x &&
                   std::abs(box.first.y - at.y) < box.second.y + half.y;
        };
        const auto is_covered = [&](float x, float y) {
            return sketch.is_covered(label->place + glm::vec3(x * half.x, y * half.y, 0) * ui::density());
        };
        // Whole or not at all: a figure without its sign would mislead.
        if (at.x - half.x < low.x || at.y - half.y < low.y || at.x + half.x > high.x || at.y + half.y > high.y)
            continue;
        if (std::any_of(taken.begin(), taken.end(), overlaps)) continue;
        if (label->is_tag) {
            ui::draw_plate(at - half, at + half);
        } else if (is_covered(-1, -1) || is_covered(1, -1) || is_covered(-1, 1) || is_covered(1, 1)) {
            continue;
        } else {
            ui::draw_text(at + ImVec2(1, 1), {0.5F, 0.5F}, label->text, rgba(0, 0.7));
        }
        taken.emplace_back(at, half);
        ui::draw_text(at, {0.5F, 0.5F}, label->text, label->colour);
    }
}

void draw_legend(std::string time, const ShownScene& scene, const MarchRequest& march, ImVec2 low, ImVec2 high) {
    if (!scene.has_sources && scene.volume_source.empty()) return;
    if (!scene.has_sources) time = Path(scene.volume_source).filename().string();
    const std::string caption =
        march.backdrop.z > 0 ? fmt::format("{}, through {}", time, scene.sources[march.backdrop_camera].name) : time;
    // Without either nothing can light the volume, and its scale would be taken for that of the points.
    const bool can_be_lit = !scene.cameras.empty() || scene.fusion.accumulate;
    draw({caption, can_be_lit ? scene.quantity : ""}, march, low, high);
}

void draw_density_legend(const MarchRequest& march, ImVec2 low, ImVec2 high) {
    draw({fmt::format("Cubes of {:.2g} m", march.grid.voxel), "Tracks through a cube"}, march, low, high);
}

void draw_reading(const VoxelReading& reading, const Sketch& sketch, ImVec2 corner, ImVec2 extent) {
    const glm::dvec3 at = reading.position;
    if (const std::optional<glm::vec3> place = sketch.project(at)) {
        const ImVec2 middle = corner + ImVec2(place->x + 0.5F, place->y + 0.5F) / ui::density();
        const ImVec2 half(ui::px(4), ui::px(4));
        ImGui::GetWindowDrawList()->AddRect(middle - half, middle + half, theme::well, 0, 0, ui::px(3));
        ImGui::GetWindowDrawList()->AddRect(middle - half, middle + half, theme::text, 0, 0, ui::px(1));
    }
    const std::string words =
        fmt::format("{:g} at {:.6g}, {:.6g}, {:.6g} m", ui::rounded(reading.value), at.x, at.y, at.z);
    const ImVec2 end = corner + extent - ImVec2(ui::px(14), ui::px(62));
    const ImVec2 margin(ui::px(6), ui::px(3));
    ui::draw_plate(end - ui::small_text_size(words) - margin, end + margin);
    ui::draw_text(end, {1, 1}, words, theme::text);
}

}  // namespace vs
