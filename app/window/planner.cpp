#include "app/window/planner.hpp"

#include <algorithm>

#include <glm/common.hpp>

namespace vs {
namespace {

constexpr int survey_samples = 2000;
constexpr int finest_side = 256;
/// How many projections of a point into a camera a slice may take while something is dragged.
constexpr double hurried_projections = 120e3;

bool is_same(const Camera& a, const Camera& b) {
    return a.pose == b.pose && a.lens.size == b.lens.size && a.lens.focal == b.lens.focal &&
           a.lens.centre == b.lens.centre && a.lens.low == b.lens.low && a.lens.high == b.lens.high;
}

}  // namespace

void Planner::update(const Scene& scene, std::span<const Camera> cameras, const PlanSettings& settings, bool hurried,
                     const Plan::Sights& sights) {
    const Grid& grid = scene.grid();
    const bool changed = grid != grid_ || settings != settings_ || sights != sights_ || scene.cameras != described_ ||
                         !std::ranges::equal(cameras, cameras_, is_same);
    if (changed) {
        grid_ = grid;
        settings_ = settings;
        described_ = scene.cameras;
        cameras_.assign(cameras.begin(), cameras.end());
        std::vector<Plan::Mask> masks;
        for (const SceneCamera& camera : scene.cameras) masks.push_back(camera.mask_picture);
        plan_ = Plan(cameras_, std::move(masks), settings);
        sights_ = sights;
        plan_.set_ground(sights, grid.voxel);
        survey_ = PlanSurvey(plan_, grid, survey_samples);
    }
    const int layer = std::clamp(static_cast<int>(share * grid.size[axis]), 0, grid.size[axis] - 1);
    const bool moved = changed || axis != axis_ || layer != layer_;
    if (!moved && hurried) return;
    const auto affordable =
        static_cast<int>(std::sqrt(hurried_projections / (static_cast<double>(cameras.size()) + 1)));
    const glm::ivec2 voxels(grid.size[(axis + 1) % 3], grid.size[(axis + 2) % 3]);
    const glm::ivec2 cells = glm::min(voxels, hurried ? std::min(affordable, finest_side) : finest_side);
    if (!moved && cells == cells_) return;
    axis_ = axis;
    layer_ = layer;
    cells_ = cells;
    slice_.clear();
    for (int y = 0; y < cells.y; ++y) {
        for (int x = 0; x < cells.x; ++x) slice_.push_back(plan_.at(slice_point({x + 0.5, y + 0.5})));
    }
}

glm::dvec3 Planner::slice_point(glm::dvec2 at) const {
    glm::dvec3 voxel(grid_.size);
    voxel[axis_] = layer_ + 0.5;
    voxel[(axis_ + 1) % 3] *= at.x / cells_.x;
    voxel[(axis_ + 2) % 3] *= at.y / cells_.y;
    return grid_.to_world(voxel);
}

std::optional<glm::dvec3> Planner::voxel_on(glm::dvec3 eye, glm::dvec3 direction) const {
    const double distance = (slice_point({0, 0})[axis_] - eye[axis_]) / direction[axis_];
    const glm::dvec3 voxel = glm::floor(grid_.to_grid(eye + distance * direction));
    if (!(distance > 0) || voxel != glm::clamp(voxel, glm::dvec3(0), glm::dvec3(grid_.size - 1))) return std::nullopt;
    return grid_.to_world(voxel + 0.5);
}

}  // namespace vs
