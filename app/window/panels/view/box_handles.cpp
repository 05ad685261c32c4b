#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>

#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/view/posing.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/settings.hpp"
#include "render/view/scenery.hpp"

namespace vs::panels {
namespace {

constexpr int middle = 6;
constexpr float face_knob_px = 6;
constexpr std::uint32_t box_rgb = 0xA9B6CC;

glm::dvec3 point_of(const Grid& grid, int knob) {
    glm::dvec3 point = grid.center;
    if (knob != middle) point[knob / 2] += (knob % 2 - 0.5) * grid.extent()[knob / 2];
    return point;
}

/// Nothing for a face that is seen square on, as it could only move along the line of sight.
std::optional<glm::vec2> pixel_of(const Camera& viewpoint, const Grid& grid, int knob) {
    const glm::dvec3 sight = glm::normalize(point_of(grid, knob) - viewpoint.pose.position);
    return knob != middle && std::abs(sight[knob / 2]) > 0.97 ? std::nullopt : viewpoint.project(point_of(grid, knob));
}

/// How far a point moves in the view for each metre along an axis.
glm::dvec2 slope_at(const Camera& viewpoint, glm::dvec3 point, int axis) {
    const double step_m = 8 * viewpoint.depth(point) / viewpoint.lens.focal.y;
    const std::optional<glm::vec2> from = viewpoint.project(point);
    const std::optional<glm::vec2> to = viewpoint.project(point + glm::dmat3(step_m)[axis]);
    return from && to ? glm::dvec2(*to - *from) / step_m : glm::dvec2(0);
}

/// By whole voxels, while the opposite face stays.
Grid resized(Grid grid, int knob, const Camera& viewpoint, glm::dvec2 way_px) {
    const int axis = knob / 2;
    const int outward = 2 * (knob % 2) - 1;
    const glm::dvec2 slope = slope_at(viewpoint, point_of(grid, knob), axis) * grid.voxel;
    const double voxels = outward * glm::dot(way_px, slope) / std::max(glm::dot(slope, slope), 1e-12);
    const auto side = static_cast<int>(std::clamp<double>(std::round(grid.size[axis] + voxels), 1, max_grid_side));
    if (side == grid.size[axis]) return grid;
    grid.center[axis] =
        snapped(grid.center[axis] + 0.5 * outward * (side - grid.size[axis]) * grid.voxel, grid.voxel / 1e4);
    grid.size[axis] = side;
    return grid;
}

/// On the level, or from near its own height in the upright plane that faces the eye.
Grid moved(Grid grid, const Camera& viewpoint, glm::dvec2 way_px) {
    const glm::dvec3 sight = glm::normalize(grid.center - viewpoint.pose.position);
    const glm::ivec2 axes =
        std::abs(sight.z) > 0.15 ? glm::ivec2(0, 1) : glm::ivec2(std::abs(sight.x) > std::abs(sight.y) ? 1 : 0, 2);
    const glm::dmat2 slopes(slope_at(viewpoint, grid.center, axes.x), slope_at(viewpoint, grid.center, axes.y));
    if (glm::determinant(slopes) == 0 || way_px == glm::dvec2(0)) return grid;
    const glm::dvec2 way_m = glm::inverse(slopes) * way_px;
    const double grain_m = viewpoint.depth(grid.center) / viewpoint.lens.focal.y / 100;
    for (const int one : {0, 1})
        grid.center[axes[one]] = std::clamp(snapped(grid.center[axes[one]] + way_m[one], grain_m), -1e8, 1e8);
    return grid;
}

}  // namespace

bool BoxHandles::drag(SceneEditor& editor, ViewState& view, const Camera& viewpoint, ImVec2 corner) {
    const ImGuiIO& io = ImGui::GetIO();
    Settings& settings = *editor.scene().settings;
    if (!editor.scene().volume_source.empty() || editor.is_waiting()) {
        *this = {};
        return false;
    }
    if (!dragged_) {
        lit_.reset();
        if (!ImGui::IsItemHovered() || (ImGui::IsItemActive() && !ImGui::IsItemActivated())) return false;
        float nearest = ui::px(knob_px + 1) * ui::density();
        for (int knob = 0; knob <= middle; ++knob) {
            const std::optional<glm::vec2> at = pixel_of(viewpoint, settings.grid, knob);
            const float distance = at ? glm::distance(*at, ui::in_pixels(io.MousePos - corner)) : INFINITY;
            if (distance <= nearest) lit_ = knob;
            nearest = std::min(nearest, distance);
        }
        if (!lit_) return false;
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        ui::tooltip(lit_ == middle ? "Drag to move the volume" : "Drag to move this side of the volume");
        if (!ImGui::IsItemActivated() || !ImGui::IsMouseDown(ImGuiMouseButton_Left))
            return !ImGui::IsItemActivated() && io.MouseWheel == 0;
        dragged_ = settings.grid;
        way_px_ = {0, 0};
        return true;
    }
    const double fine_share = lit_ == middle ? 0.01 : 0.1;  // a side moves by whole voxels anyway
    way_px_ += glm::dvec2(ui::in_pixels(io.MouseDelta)) * (drags_finely(view) ? fine_share : 1);
    if (ui::was_dragged(3)) {
        view.navigation().keep_framed(false);
        dragged_ = lit_ == middle ? moved(settings.grid, viewpoint, way_px_)
                                  : resized(settings.grid, *lit_, viewpoint, way_px_);
    }
    if (ImGui::IsItemActive()) return true;
    if (*dragged_ != settings.grid) settings.targets.keeps_to_volume = true;
    settings.grid = *std::exchange(dragged_, std::nullopt);
    return true;
}

void BoxHandles::draw(const SceneEditor& editor, const Camera& viewpoint, ImVec2 corner) const {
    if (!editor.scene().volume_source.empty()) return;
    const Grid grid = dragged_.value_or(editor.scene().grid());
    const std::array corners = corners_of(grid);
    for (unsigned index = 0; index < 8 && dragged_; ++index) {
        for (const unsigned axis : {1U, 2U, 4U}) {
            if ((index & axis) == 0) draw_line(viewpoint, corner, corners[index], corners[index | axis], theme::accent);
        }
    }
    for (int knob = 0; knob <= middle; ++knob) {
        const std::optional<glm::vec2> at = pixel_of(viewpoint, grid, knob);
        if (!at) continue;
        draw_knob(corner + ImVec2(at->x, at->y) / ui::density(), knob == middle ? knob_px : face_knob_px,
                  knob == middle ? icon::move : "", lit_ == knob ? theme::text : rgba(box_rgb));
    }
    if (!dragged_) return;
    const glm::dvec3 extent = grid.extent();
    draw_drag_reading(lit_ == middle
                          ? fmt::format("Centre {:.7g}, {:.7g}, {:.7g} m", grid.center.x, grid.center.y, grid.center.z)
                          : fmt::format("{:.4g} \u00D7 {:.4g} \u00D7 {:.4g} m, {} \u00D7 {} \u00D7 {} voxels", extent.x,
                                        extent.y, extent.z, grid.size.x, grid.size.y, grid.size.z));
}

}  // namespace vs::panels
