#include "calibrate/follow/misses.hpp"

#include <numeric>
#include <optional>

#include <Eigen/LU>

namespace vs::follow {
namespace {

Eigen::Matrix3d inverse_of(const Eigen::Matrix3d& information) {
    return (information + 1e-12 * information.trace() * Eigen::Matrix3d::Identity()).inverse();
}

}  // namespace

Vector Group::part_of(const Vector& all) const {
    Vector part(size());
    for (std::size_t camera = number, place = 0; camera < cameras; camera += count_among(cameras))
        part.segment<unknowns>(index_of(place++)) = all.segment<unknowns>(index_of(camera));
    return part;
}

void Group::set_part(Vector& all, const Vector& part) const {
    for (std::size_t camera = number, place = 0; camera < cameras; camera += count_among(cameras))
        all.segment<unknowns>(index_of(camera)) = part.segment<unknowns>(index_of(place++));
}

bool Misses::take(const History& history, const Steadier::Sight& sight, CameraSet cameras) {
    const Target& target = *sight.target;
    count_ = 0;
    for (const Claim& claim : sight.claims) {
        if (claim.index < 0 || !claim.is_held || claim.is_shared || !cameras[claim.camera]) continue;
        const Shot& shot = history.shot(history.last(), claim.camera);
        const glm::dvec3 arm = target.state.position +
                               target.state.velocity * (shot.exposed_s(claim.expected) - target.time_s) -
                               shot.camera.pose.position;
        const glm::dvec2 bias = target.eyes[claim.camera].bias;
        Ray& ray = rays_[count_++];
        ray.camera = claim.camera;
        for (int axis = 0; axis < 2; ++axis) {
            const glm::dvec3 along = axis == 0 ? claim.du : claim.dv;
            ray.by_place.row(axis) = column_of(along);
            ray.by_camera.row(axis) << column_of(glm::cross(along, arm)).transpose(),
                glm::dot(along, target.state.velocity);
            ray.miss[axis] = claim.miss[axis] + bias[axis];
            ray.bias[axis] = bias[axis];
        }
        ray.noise2 = 2 / (claim.weight[0][0] + claim.weight[1][1]);
        ray.width_px = target.width_m * glm::length(claim.du);
    }
    return count_ >= 2;
}

void Misses::allow_for(const Vector& change) {
    for (Ray& ray : std::span(rays_).first(count_))
        ray.miss -= ray.by_camera * change.segment<unknowns>(index_of(ray.camera));
}

double Misses::residuals(bool with_bias, std::span<Eigen::Vector2d> left) const {
    const auto miss_of = [&](const Ray& ray) -> Eigen::Vector2d { return with_bias ? ray.miss : ray.miss - ray.bias; };
    Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
    Eigen::Vector3d pull = Eigen::Vector3d::Zero();
    for (const Ray& ray : rays()) {
        information += ray.by_place.transpose() * ray.by_place;
        pull += ray.by_place.transpose() * miss_of(ray);
    }
    const Eigen::Vector3d offset = inverse_of(information) * pull;
    double squares = 0;
    for (std::size_t index = 0; index < count_; ++index) {
        const Eigen::Vector2d residual = miss_of(rays_[index]) - rays_[index].by_place * offset;
        squares += residual.squaredNorm();
        if (!left.empty()) left[index] = residual;
    }
    return std::sqrt(squares / static_cast<double>(2 * count_ - 3));
}

/// Where some rays put the target.
struct Misses::Place {
    Eigen::Matrix3d covariance;
    Eigen::Vector3d offset;
};

Misses::Place Misses::place_by(std::span<const std::size_t> chosen, std::span<const double> weights) const {
    Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
    Eigen::Vector3d pull = Eigen::Vector3d::Zero();
    for (const std::size_t index : chosen) {
        const Ray& ray = rays_[index];
        information += weights[index] * ray.by_place.transpose() * ray.by_place;
        pull += weights[index] * ray.by_place.transpose() * ray.miss;
    }
    const Eigen::Matrix3d covariance = inverse_of(information);
    return {covariance, covariance * pull};
}

void Misses::add_to(Equations& equations, std::span<const double> weights) const {
    constexpr std::size_t enough_rays = 4;
    const auto cameras = static_cast<std::size_t>(equations.pull.size() / unknowns);
    const std::size_t groups = Group::count_among(cameras);
    std::array<std::size_t, max_cameras> all, group_of;
    std::iota(all.begin(), all.begin() + count_, 0);
    for (std::size_t index = 0; index < count_; ++index) group_of[index] = rays_[index].camera % groups;
    std::optional<Place> by_all;
    Group::for_each(cameras, [&](Group group) {
        std::array<std::size_t, few_cameras> own;
        std::size_t count = 0;
        for (std::size_t index = 0; index < count_; ++index) {
            if (group_of[index] == group.number) own[count++] = index;
        }
        if (count == 0) return;
        // With too few rays of its own, a group takes the target to stand where all put it. Were it free to move that,
        // the groups would all mend the same miss, and overshoot.
        const bool places_it = count == count_ || count >= enough_rays;
        if (!places_it && !by_all) by_all = place_by(std::span(all).first(count_), weights);
        const Place place = places_it ? place_by(std::span(own).first(count), weights) : *by_all;

        auto block = group.block_of(equations.information);
        std::array<Eigen::Index, few_cameras> firsts;
        std::array<Eigen::Matrix<double, unknowns, 3>, few_cameras> couplings;
        for (std::size_t at = 0; at < count; ++at) {
            const Ray& ray = rays_[own[at]];
            const Eigen::Matrix<double, unknowns, 2> weighted = weights[own[at]] * ray.by_camera.transpose();
            firsts[at] = index_of(ray.camera / groups);
            couplings[at] = weighted * ray.by_place;
            block.block<unknowns, unknowns>(firsts[at], firsts[at]) += weighted * ray.by_camera;
            equations.pull.segment<unknowns>(index_of(ray.camera)) +=
                weighted * (ray.miss - ray.by_place * place.offset);
        }
        for (std::size_t row = 0; places_it && row < count; ++row) {
            const Eigen::Matrix<double, unknowns, 3> absorbed = couplings[row] * place.covariance;
            for (std::size_t column = 0; column < count; ++column)
                block.block<unknowns, unknowns>(firsts[row], firsts[column]).noalias() -=
                    absorbed * couplings[column].transpose();
        }
    });
}

}  // namespace vs::follow
