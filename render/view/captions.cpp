#include "render/view/captions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/files.hpp"
#include "core/results/moment.hpp"

namespace vs {
namespace {

/// `view` may be null.
void draw_caption_and_scale(const std::string& caption, const ViewSettings* view, ImVec2 low, ImVec2 high) {
    if (high.x - low.x < ui::px(420)) return;
    const ImVec2 end = high - ImVec2(ui::px(14), ui::px(28));
    const ImVec2 start = end - ImVec2(ui::px(120), ui::px(6));
    const ImVec2 caption_corner(low.x + ui::px(14), end.y + ui::px(3));
    const ImVec2 caption_end = caption_corner + ui::small_text_size(caption);
    const ImVec2 margin(ui::px(6), ui::px(3));
    ui::draw_plate(caption_corner - margin, caption_end + margin);
    ui::draw_text(caption_corner, {0, 0}, caption, theme::muted);
    if (view == nullptr) return;
    ui::draw_plate(start - ImVec2(margin.x, margin.x), ImVec2(end.x, caption_end.y) + margin);
    ui::colour_bar(view->colours, start, end);
    ui::draw_text({start.x, caption_corner.y}, {0, 0}, fmt::format("{:.3g}", view->low), theme::muted);
    ui::draw_text({end.x, caption_corner.y}, {1, 0}, fmt::format("{:.{}g}", view->high, view->high < 999 ? 3 : 5),
                  theme::muted);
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

void draw_legend(const Moment& now, const ShownScene& scene, const MarchRequest& march, ImVec2 low, ImVec2 high) {
    if (!scene.has_sources && scene.volume_source.empty()) return;
    const std::string time =
        scene.has_sources ? fmt::format("{:.3f} s", now.time_s) : Path(scene.volume_source).filename().string();
    const std::string caption =
        march.backdrop.z > 0 ? fmt::format("{}, through {}", time, scene.sources[march.backdrop_camera].name) : time;
    // Without either nothing can light the volume, and its scale would be taken for that of the points.
    const bool can_be_lit = !scene.cameras.empty() || scene.fusion.accumulate;
    draw_caption_and_scale(caption, can_be_lit ? &march.view : nullptr, low, high);
}

void draw_density_legend(const MarchRequest& march, ImVec2 low, ImVec2 high) {
    draw_caption_and_scale(fmt::format("Tracks through each cube of {:.2g} m", march.grid.voxel), &march.view, low,
                           high);
}

}  // namespace vs
