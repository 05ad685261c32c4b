// The one file that sees Ceres, which is slow to compile. Derivatives are written out for the same reason.
#include "calibrate/fit/bundle.hpp"

#include <deque>
#include <mutex>

#include <ceres/loss_function.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/sized_cost_function.h>
#include <ceres/solver.h>
#include <Eigen/Cholesky>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/matrix.hpp"

namespace vs::refine {
namespace {

constexpr double outlier_sigmas = 3;

class RayCost final : public ceres::SizedCostFunction<2, unknowns, 3> {
public:
    RayCost(const Bundle::Ray& ray, const Correction& sigmas) : offset_(ray.offset) {
        const glm::dvec3 ahead = ray.bearing.direction;
        const glm::dvec3 aside = std::abs(ahead.z) < 0.9 ? glm::dvec3(0, 0, 1) : glm::dvec3(1, 0, 0);
        axes_[0] = glm::normalize(glm::cross(ahead, aside)) / ray.sigma;
        axes_[1] = glm::cross(ahead, axes_[0]);
        for (std::size_t row = 0; row < 2; ++row) {
            slopes_[row] = ray.bearing.slopes(-axes_[row]);
            for (std::size_t part = 0; part < unknowns; ++part) slopes_[row][part] *= sigmas[part] > 0 ? 1 : 0;
        }
    }

    bool Evaluate(const double* const* parameters, double* residuals, double** jacobians) const override {
        const glm::dvec3 towards = glm::dvec3(parameters[1][0], parameters[1][1], parameters[1][2]) + offset_;
        const double range = std::max(glm::length(towards), 1e-9);
        const glm::dvec3 direction = towards / range;
        for (std::size_t row = 0; row < 2; ++row) {
            const double miss = glm::dot(axes_[row], direction);
            residuals[row] = miss;
            for (std::size_t part = 0; part < unknowns; ++part)
                residuals[row] += slopes_[row][part] * parameters[0][part];
            if (jacobians == nullptr) continue;
            if (jacobians[0] != nullptr) std::ranges::copy(slopes_[row], jacobians[0] + row * unknowns);
            const glm::dvec3 by_point = (axes_[row] - miss * direction) / range;
            if (jacobians[1] != nullptr) std::copy_n(&by_point.x, 3, jacobians[1] + row * 3);
        }
        return true;
    }

private:
    glm::dvec3 offset_;
    std::array<glm::dvec3, 2> axes_{};
    std::array<Correction, 2> slopes_{};
};

ceres::Matrix stiffness_of(const Bundle::Restraint& restraint) {
    constexpr double held_sigma = 1e-6;
    ceres::Matrix stiffness = ceres::Matrix::Zero(unknowns + 1, unknowns);
    for (int part = 0; part < int{unknowns}; ++part) {
        const double sigma = restraint.sigmas[static_cast<std::size_t>(part)];
        stiffness(part, part) = sigma > 0 ? 1 / sigma : 1;
        if (part < 3) stiffness(unknowns, part) = restraint.held_axis[part] / held_sigma;
    }
    return stiffness;
}

ceres::Vector centre_of(const Bundle::Restraint& restraint) {
    Correction centre = restraint.expected;
    const double held = glm::dot(restraint.held_axis, glm::dvec3(centre[0], centre[1], centre[2]));
    for (std::size_t part = 0; part < unknowns; ++part) {
        if (part < 3) centre[part] -= held * restraint.held_axis[static_cast<int>(part)];
        if (restraint.sigmas[part] == 0) centre[part] = 0;
    }
    return ceres::ConstVectorRef(centre.data(), unknowns);
}

/// Inverts the normal equations, with the points eliminated.
void find_doubts(const Bundle& bundle, const std::deque<RayCost>& costs, Adjustment& result) {
    using Coupling = std::vector<std::pair<Eigen::Index, glm::dvec3>>;
    const auto size = static_cast<Eigen::Index>(unknowns * bundle.restraints.size());
    constexpr Eigen::Index block = unknowns;
    Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(size, size);
    for (Eigen::Index first = 0; first < size; first += block) {
        const ceres::Matrix stiffness = stiffness_of(bundle.restraints[static_cast<std::size_t>(first / block)]);
        normal.block(first, first, block, block) = stiffness.transpose().lazyProduct(stiffness);
    }
    Coupling first_coupling;
    for (std::size_t next = 0; next < bundle.rays.size();) {
        const std::size_t point = bundle.rays[next].point;
        glm::dmat3 information(0);
        Coupling coupling;
        for (; next < bundle.rays.size() && bundle.rays[next].point == point; ++next) {
            const std::size_t camera = bundle.rays[next].camera;
            const std::array<const double*, 2> parameters{result.corrections[camera].data(), &bundle.points[point].x};
            std::array<double, 2> misses{};
            std::array<double, 2 * unknowns> by_camera{};
            std::array<double, 6> by_point{};
            std::array<double*, 2> jacobians{by_camera.data(), by_point.data()};
            costs[next].Evaluate(parameters.data(), misses.data(), jacobians.data());
            const double weight = bundle.worth / (1 + (square(misses[0]) + square(misses[1])) / square(outlier_sigmas));
            const auto first = static_cast<Eigen::Index>(camera * unknowns);
            if (coupling.empty() || coupling.back().first != first + block - 1) {
                for (Eigen::Index part = 0; part < block; ++part) coupling.emplace_back(first + part, glm::dvec3(0));
            }
            for (std::size_t row = 0; row < 2; ++row) {
                const double* slopes = &by_camera[row * unknowns];
                const glm::dvec3 pull(by_point[3 * row], by_point[3 * row + 1], by_point[3 * row + 2]);
                information += weight * glm::outerProduct(pull, pull);
                for (Eigen::Index a = 0; a < block; ++a) {
                    coupling.end()[a - block].second += weight * slopes[a] * pull;
                    for (Eigen::Index b = 0; b < block; ++b)
                        normal(first + a, first + b) += weight * slopes[a] * slopes[b];
                }
            }
        }
        if (bundle.fixed_points) continue;
        const double damping = 1e-10 * trace(information);
        const glm::dmat3 covariance = glm::inverse(information + glm::dmat3(damping));
        for (const auto& [row, a] : coupling) {
            if (point == 0) first_coupling.emplace_back(row, covariance * a);
            for (const auto& [column, b] : coupling) normal(row, column) -= glm::dot(covariance * a, b);
        }
        if (point == 0) result.first_point_doubt = covariance;
    }

    const Eigen::MatrixXd covariance = normal.ldlt().solve(Eigen::MatrixXd::Identity(size, size));
    for (const auto& [row, a] : first_coupling) {
        for (const auto& [column, b] : first_coupling)
            result.first_point_doubt += covariance(row, column) * glm::outerProduct(a, b);
    }
    for (Eigen::Index first = 0; first < size; first += block) {
        const Correction& sigmas = bundle.restraints[static_cast<std::size_t>(first / block)].sigmas;
        const auto variance = [&](std::size_t part) {
            const Eigen::Index at = first + static_cast<Eigen::Index>(part);
            return sigmas[part] > 0 ? covariance(at, at) : 0;
        };
        CameraDoubt doubt{glm::dmat3(0), variance(delay_index), variance(zoom_index)};
        for (int entry = 0; entry < 9; ++entry)
            doubt.turn[entry / 3][entry % 3] = covariance(first + entry / 3, first + entry % 3);
        result.doubts.push_back(doubt);
    }
}

}  // namespace

Adjustment adjust(Bundle& bundle) {
    // Ceres warns on standard error of steps that it then recovers from.
    static std::once_flag quiet;
    std::call_once(quiet, [] { FLAGS_minloglevel = google::GLOG_FATAL; });

    Adjustment result{std::vector<Correction>(bundle.restraints.size())};
    const ceres::CauchyLoss robust(outlier_sigmas);
    ceres::ScaledLoss loss(&robust, bundle.worth, ceres::DO_NOT_TAKE_OWNERSHIP);
    std::deque<RayCost> costs;
    std::deque<ceres::NormalPrior> priors;
    ceres::Problem::Options borrowed;
    borrowed.cost_function_ownership = borrowed.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
    ceres::Problem problem(borrowed);
    for (const Bundle::Ray& ray : bundle.rays) {
        double* point = &bundle.points[ray.point].x;
        problem.AddResidualBlock(&costs.emplace_back(ray, bundle.restraints[ray.camera].sigmas), &loss,
                                 result.corrections[ray.camera].data(), point);
        if (bundle.fixed_points) problem.SetParameterBlockConstant(point);
    }
    for (std::size_t camera = 0; camera < bundle.restraints.size(); ++camera) {
        const Bundle::Restraint& restraint = bundle.restraints[camera];
        problem.AddResidualBlock(&priors.emplace_back(stiffness_of(restraint), centre_of(restraint)), nullptr,
                                 result.corrections[camera].data());
    }

    ceres::Solver::Options options;
    options.linear_solver_type = bundle.points.size() > 1 ? ceres::DENSE_SCHUR : ceres::DENSE_QR;
    options.logging_type = ceres::SILENT;
    options.max_num_iterations = 12;
    options.initial_trust_region_radius = 1e9;
    options.function_tolerance = 1e-5;
    options.parameter_tolerance = 1e-12;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem, &summary);
    find_doubts(bundle, costs, result);
    return result;
}

}  // namespace vs::refine
