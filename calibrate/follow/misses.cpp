#include "calibrate/follow/misses.hpp"

#include <Eigen/LU>

namespace vs::follow {
namespace {

Eigen::Matrix3d inverse_of(const Eigen::Matrix3d& information) {
    return (information + 1e-12 * information.trace() * Eigen::Matrix3d::Identity()).inverse();
}

}  // namespace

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

void Misses::add_to(Equations& equations, std::span<const double> weights) const {
    Eigen::Matrix3d information = Eigen::Matrix3d::Zero();
    Eigen::Vector3d pull = Eigen::Vector3d::Zero();
    std::array<Eigen::Matrix<double, unknowns, 3>, max_cameras> couplings;
    const Eigen::Index group_size = equations.information.rows();
    const auto block_at = [&](std::size_t row, std::size_t column) {
        return equations.information.block<unknowns, unknowns>(index_of(rays_[row].camera) % group_size,
                                                               index_of(rays_[column].camera));
    };
    for (std::size_t index = 0; index < count_; ++index) {
        const Ray& ray = rays_[index];
        const Eigen::Matrix<double, unknowns, 2> weighted = weights[index] * ray.by_camera.transpose();
        const Eigen::Index first = index_of(ray.camera);
        block_at(index, index) += weighted * ray.by_camera;
        equations.pull.segment<unknowns>(first) += weighted * ray.miss;
        couplings[index] = weighted * ray.by_place;
        information += weights[index] * ray.by_place.transpose() * ray.by_place;
        pull += weights[index] * ray.by_place.transpose() * ray.miss;
    }
    const Eigen::Matrix3d covariance = inverse_of(information);
    // Where its rays are in several groups, each must count on the others standing still. It then takes the target to
    // stand still too, or they would all mend the same miss, and overshoot.
    const bool is_in_one_group =
        index_of(rays_[0].camera) / group_size == index_of(rays_[count_ - 1].camera) / group_size;
    for (std::size_t row = 0; row < count_; ++row) {
        const Eigen::Matrix<double, unknowns, 3> absorbed = couplings[row] * covariance;
        const Eigen::Index first = index_of(rays_[row].camera);
        equations.pull.segment<unknowns>(first) -= absorbed * pull;
        for (std::size_t column = 0; is_in_one_group && column < count_; ++column)
            block_at(row, column) -= absorbed * couplings[column].transpose();
    }
}

}  // namespace vs::follow
