#include "calibrate/plan/planner.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "core/settings.hpp"

namespace vs {
namespace {

constexpr int survey_samples = 2000;
constexpr int finest_side = 256;
/// How many projections of a point into a camera a slice may take while something is dragged.
constexpr double hurried_projections = 120e3;

}  // namespace

PlanSettings plan_settings(const Scene& scene, PlanSettings wanted) {
    wanted.min_cameras = scene.settings->projection.cameras_for_voxel();
    return wanted;
}

void Planner::update(const Scene& scene, std::span<const Camera> cameras, const PlanSettings& settings, bool hurried,
                     const Plan::Sights& sights) {
    const Grid& grid = scene.grid();
    const bool changed = grid != shown_.grid || settings != settings_ || sights != sights_ ||
                         scene.cameras != described_ || !std::ranges::equal(cameras, cameras_);
    if (changed) {
        shown_.grid = grid;
        settings_ = settings;
        described_ = scene.cameras;
        cameras_.assign(cameras.begin(), cameras.end());
        std::vector<Plan::Mask> masks;
        for (const SceneCamera& camera : scene.cameras) masks.push_back(camera.mask_picture);
        plan_ = Plan(cameras_, std::move(masks), settings);
        sights_ = sights;
        plan_.set_ground(sights, grid.voxel);
        survey_ = PlanSurvey(plan_, grid, survey_samples);
        shown_.samples = survey_.samples;
        shown_.target_m = settings.target_m;
    }
    const int layer = std::clamp(static_cast<int>(share * grid.size[axis]), 0, grid.size[axis] - 1);
    const bool moved = changed || axis != shown_.axis || layer != shown_.layer;
    if (!moved && hurried) return;
    const auto affordable =
        static_cast<int>(std::sqrt(hurried_projections / (static_cast<double>(cameras.size()) + 1)));
    const glm::ivec2 voxels(grid.size[(axis + 1) % 3], grid.size[(axis + 2) % 3]);
    const glm::ivec2 cells = glm::min(voxels, hurried ? std::min(affordable, finest_side) : finest_side);
    if (!moved && cells == shown_.cells) return;
    shown_.axis = axis;
    shown_.layer = layer;
    shown_.cells = cells;
    shown_.slice.clear();
    for (int y = 0; y < cells.y; ++y) {
        for (int x = 0; x < cells.x; ++x) shown_.slice.push_back(plan_.at(shown_.slice_point({x + 0.5, y + 0.5})));
    }
}

std::optional<glm::dvec3> Planner::voxel_on(glm::dvec3 eye, glm::dvec3 direction) const {
    const double distance = (shown_.slice_point({0, 0})[shown_.axis] - eye[shown_.axis]) / direction[shown_.axis];
    const glm::dvec3 voxel = glm::floor(shown_.grid.to_grid(eye + distance * direction));
    if (!(distance > 0) || voxel != glm::clamp(voxel, glm::dvec3(0), glm::dvec3(shown_.grid.size - 1)))
        return std::nullopt;
    return shown_.grid.to_world(voxel + 0.5);
}

}  // namespace vs
