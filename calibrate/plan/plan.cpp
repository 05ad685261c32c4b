#include "calibrate/plan/plan.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/matrix.hpp"
#include "core/geometry/coverage.hpp"
#include "core/settings.hpp"
#include "core/stages/consensus.hpp"
#include "core/terrain/terrain.hpp"

namespace vs {
namespace {

/// How u and v change as a point moves, in pixels a metre along each of the world's axes.
std::array<glm::dvec3, 2> pixel_gradients(const Camera& camera, glm::dvec3 point) {
    const Lens& lens = camera.lens;
    const glm::dvec3 local = camera.pose.to_camera(point);
    const double depth = camera.depth(point);
    const glm::vec2 n(local.x / depth, local.y / depth);
    glm::dvec2 along_x(lens.focal.x, 0);
    glm::dvec2 along_y(lens.skew, lens.focal.y);
    if (lens.distorted) {
        const float h = 2e-3F * (1 + std::abs(n.x) + std::abs(n.y));
        along_x = (pixel_of(lens, n + glm::vec2(h, 0)) - pixel_of(lens, n - glm::vec2(h, 0))) / (2 * h);
        along_y = (pixel_of(lens, n + glm::vec2(0, h)) - pixel_of(lens, n - glm::vec2(0, h))) / (2 * h);
    }
    const glm::vec3 deeper = is_fisheye(lens) ? fisheye_depth_gradient(local / depth, 1, n) : glm::vec3(0, 0, 1);
    const glm::dvec3 of_x = glm::dvec3(glm::vec3(1, 0, 0) - n.x * deeper) / depth * camera.pose.camera_from_world;
    const glm::dvec3 of_y = glm::dvec3(glm::vec3(0, 1, 0) - n.y * deeper) / depth * camera.pose.camera_from_world;
    return {along_x.x * of_x + along_y.x * of_y, along_x.y * of_x + along_y.y * of_y};
}

double median(std::vector<double> values) {
    if (values.empty()) return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

}  // namespace

Plan::Plan(std::vector<Camera> cameras, std::vector<Mask> masks, const PlanSettings& settings)
    : cameras_(std::move(cameras)), masks_(std::move(masks)), settings_(settings) {
    masks_.resize(cameras_.size());
}

void Plan::set_ground(Sights sights, double margin_m) {
    sights_ = std::move(sights);
    margin_m_ = margin_m;
}

bool Plan::sees(std::size_t camera, glm::dvec3 point) const {
    const Lens& lens = cameras_[camera].lens;
    if (!cameras_[camera].sees(point)) return false;
    if (camera < sights_.size() && sights_[camera] && sights_[camera]->hides(point, margin_m_)) return false;
    const MaskPicture* mask = masks_[camera].get();
    const std::optional<glm::vec2> pixel = mask != nullptr ? cameras_[camera].project(point) : std::nullopt;
    return !pixel || mask->at(glm::min(glm::ivec2(*pixel + 0.5F), lens.size - 1), lens.size) != 0;
}

Prospect Plan::at(glm::dvec3 point) const {
    Prospect prospect;
    glm::dmat3 information(0);
    std::array<double, max_cameras> widths_px{};
    for (std::size_t camera = 0; camera < cameras_.size(); ++camera) {
        if (!sees(camera, point)) continue;
        const auto [u, v] = pixel_gradients(cameras_[camera], point);
        information += glm::outerProduct(u, u) + glm::outerProduct(v, v);
        // Off the axis a ball's image is an ellipse; this is the width of a disc as large.
        widths_px[static_cast<std::size_t>(prospect.cameras++)] =
            settings_.target_m * std::sqrt(glm::length(glm::cross(u, v)));
        prospect.seen_by.set(camera);
    }
    if (prospect.cameras == 0) return prospect;
    const int needed = std::min(cameras_needed(prospect.cameras, settings_.min_cameras), prospect.cameras);
    double* weakest = widths_px.data() + needed - 1;
    std::nth_element(widths_px.data(), weakest, widths_px.data() + prospect.cameras, std::greater());
    prospect.target_px = *weakest;
    const double scale = trace(information);
    if (prospect.cameras >= 2 && glm::determinant(information) > 1e-13 * scale * scale * scale)
        prospect.error_m = settings_.sigma_px * std::sqrt(trace(glm::inverse(information)));
    return prospect;
}

std::optional<Grid> Plan::fit() const {
    const auto seeing = [&](glm::dvec3 point) {
        int count = 0;
        for (std::size_t camera = 0; camera < cameras_.size(); ++camera) count += sees(camera, point) ? 1 : 0;
        return count;
    };
    for (int wanted = std::min(settings_.min_cameras, static_cast<int>(cameras_.size())); wanted >= 2; --wanted) {
        if (const std::optional<Grid> grid = grid_where(cameras_, [&](glm::dvec3 at) { return seeing(at) >= wanted; }))
            return grid;
    }
    return std::nullopt;
}

PlanSurvey::PlanSurvey(const Plan& plan, const Grid& grid, int count) {
    glm::ivec3 sides = grid.size;
    for (int stride = 2; static_cast<double>(sides.x) * sides.y * sides.z > 1.3 * count; ++stride)
        sides = glm::max((grid.size + stride / 2) / stride, 1);
    std::vector<double> errors_m;
    std::vector<double> widths_px;
    const int total = sides.x * sides.y * sides.z;
    for (int index = 0; index < total; ++index) {
        const glm::ivec3 at(index % sides.x, index / sides.x % sides.y, index / (sides.x * sides.y));
        const glm::dvec3 point = grid.corner() + (glm::dvec3(at) + 0.5) * grid.extent() / glm::dvec3(sides);
        const Prospect& prospect = samples.emplace_back(PlanSample{point, plan.at(point)}).prospect;
        if (prospect.cameras < 2) continue;
        by_two += 1.0 / total;
        by_three += prospect.cameras >= 3 ? 1.0 / total : 0;
        errors_m.push_back(prospect.error_m);
        widths_px.push_back(prospect.target_px);
    }
    error_m = median(std::move(errors_m));
    target_px = median(std::move(widths_px));
}

Pose next_pose(std::span<const Pose> others, const Grid& grid) {
    constexpr double turn = 2 * std::numbers::pi;
    const glm::dvec3 extent = grid.extent();
    double bearing = turn / 2;  // clockwise from north
    double radius_m = 0;
    double height_m = 0;
    std::vector<double> bearings;
    for (const Pose& other : others) {
        const glm::dvec3 offset = other.position - grid.center;
        bearings.push_back(std::atan2(offset.x, offset.y));
        radius_m += std::hypot(offset.x, offset.y) / static_cast<double>(others.size());
        height_m += other.position.z / static_cast<double>(others.size());
    }
    if (others.empty()) height_m = grid.corner().z + 0.03 * extent.z;
    if (radius_m < 0.05 * extent.x) radius_m = std::max(extent.x, extent.y);
    std::ranges::sort(bearings);
    double widest = 0;
    for (std::size_t index = 0; index < bearings.size(); ++index) {
        const double gap = (index + 1 < bearings.size() ? bearings[index + 1] : bearings[0] + turn) - bearings[index];
        if (gap < widest + 1e-6) continue;
        widest = gap;
        // Two cameras that face each other cannot range what flies between them.
        bearing = bearings[index] + (others.size() == 1 ? -turn / 4 : (others.size() == 2 ? gap / 3 : gap / 2));
    }
    // Round figures, as they end up in panels and scene files.
    const double digit = std::pow(10.0, 2 - std::floor(std::log10(radius_m)));
    const glm::dvec3 exact(grid.center.x + radius_m * std::sin(bearing), grid.center.y + radius_m * std::cos(bearing),
                           height_m);
    const glm::dvec3 position = glm::round(exact * digit) / digit + 0.0;
    const Aim aim = aim_of(rotation_towards(grid.center - position));
    return {position, rotation_of({std::round(10 * aim.heading) / 10, std::round(10 * aim.tilt) / 10, 0})};
}

}  // namespace vs
