#include "calibrate/fit/anchor.hpp"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "calibrate/fit/algebra.hpp"

namespace vs::refine {
namespace {

constexpr double nominal_range_m = 100;
constexpr double roll_sigma = glm::radians(3.0), tilt_sigma = glm::radians(40.0), compass_sigma = glm::radians(5.0);
/// As shares of the rig's width.
constexpr double height_sigma = 0.05, position_sigma = 0.02;

Anchoring positions_of(const Rig& rig, const Rig& given, double sigma_m) {
    Anchoring anchoring;
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        if (!given[camera].lacks_position)
            anchoring.add_point(rig[camera].camera.pose.position, given[camera].camera.pose.position, sigma_m);
    }
    return anchoring;
}

}  // namespace

Pose Similarity::of(const Pose& pose) const {
    return {of(pose.position), pose.camera_from_world * glm::transpose(rotation)};
}

void Anchoring::add_point(glm::dvec3 own, glm::dvec3 wanted, double sigma_m) {
    points_.push_back({own, wanted, 1 / square(sigma_m)});
}

void Anchoring::add_direction(glm::dvec3 own, glm::dvec3 wanted, double sigma) {
    directions_ += glm::outerProduct(wanted, own) / square(sigma);
}

Anchoring::Point Anchoring::middle() const {
    Point middle{{}, {}, 0};
    for (const Point& point : points_) {
        middle.weight += point.weight;
        middle.own += (point.own - middle.own) * (point.weight / middle.weight);
        middle.wanted += (point.wanted - middle.wanted) * (point.weight / middle.weight);
    }
    return middle;
}

double Anchoring::spread_m() const {
    const Point mean = middle();
    double squares = 0;
    for (const Point& point : points_) squares += point.weight * square(glm::distance(point.wanted, mean.wanted));
    return points_.empty() ? 0 : std::sqrt(squares / mean.weight);
}

Similarity Anchoring::solve(double scale) const {
    const Point mean = middle();
    double squares = 0;
    glm::dmat3 moments(0);
    for (const Point& point : points_) {
        squares += point.weight * square(glm::distance(point.own, mean.own));
        moments += point.weight * glm::outerProduct(point.wanted - mean.wanted, point.own - mean.own);
    }
    if (spread_m() > 0 && squares > 0) scale = spread_m() / std::sqrt(squares / mean.weight);
    const Singular parts(scale * moments + directions_);
    const glm::dmat3 rotation = parts.left * glm::transpose(parts.right);
    return {rotation, scale, mean.wanted - scale * (rotation * mean.own)};
}

glm::dvec3 likely_up(const Rig& rig) {
    glm::dvec3 middle(0);
    glm::dvec3 upward(0);
    for (const Station& station : rig) {
        middle += station.camera.pose.position / static_cast<double>(rig.size());
        upward -= station.camera.pose.axis(1);
    }
    double width = 1e-12;
    for (const Station& station : rig) width = std::max(width, 2 * glm::distance(station.camera.pose.position, middle));
    Matrix level = Matrix::Zero(3, 3);
    for (const Station& station : rig) {
        const Pose& pose = station.camera.pose;
        for (const glm::dvec3 flat :
             {pose.axis(0) / roll_sigma, pose.axis(2) / tilt_sigma, (pose.position - middle) / (height_sigma * width)})
            level += column_of(flat).lazyProduct(column_of(flat).transpose());
    }
    const glm::dvec3 up = triple_at(least_direction(level), 0);
    return glm::dot(up, upward) < 0 ? -up : up;
}

Bearings bearings_of(const Rig& given) {
    const bool has_scale = positions_of(given, given, 1).spread_m() > 0;
    return {has_scale, has_scale || !std::ranges::all_of(given, &Station::lacks_aim)};
}

Similarity anchoring_for(const Rig& rig, const Rig& given, double range) {
    const double spread_m = positions_of(rig, given, 1).spread_m();
    Anchoring anchoring = positions_of(rig, given, std::max(position_sigma * spread_m, 1e-6));
    if (std::ranges::all_of(given, &Station::lacks_position)) anchoring.add_point(rig[0].camera.pose.position, {}, 1);
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        for (int axis = 0; axis < 3 && !given[camera].lacks_aim; ++axis)
            anchoring.add_direction(rig[camera].camera.pose.axis(axis), given[camera].camera.pose.axis(axis),
                                    compass_sigma);
    }
    if (std::ranges::all_of(given, &Station::lacks_aim)) {
        const glm::dvec3 up = likely_up(rig);
        anchoring.add_direction(up, {0, 0, 1}, roll_sigma);
        if (spread_m == 0) anchoring.add_direction(glm::cross(up, rig[0].camera.pose.axis(0)), {0, 1, 0}, 1);
    }
    return anchoring.solve(nominal_range_m / range);
}

}  // namespace vs::refine
