#include "calibrate/follow/creep.hpp"

#include <tuple>
#include <utility>

namespace vs::follow {
namespace {

/// What is learnt is forgotten in this time, down to a doubt of so many pixels and frames. The doubt grows no further,
/// so that the one flight of a quiet night cannot move the rig far in the ways that it hardly shows.
constexpr double memory_s = 30, usual_px = 1.5, usual_frames = 0.2;
/// The size of a jump, and the logarithm of the odds that it takes to believe in one.
constexpr double jump_px = 5, jump_frames = 1, jump_odds = 7;
/// Sway does not average out in one update, and lasts into the next.
constexpr double lasting_sway = 2;

/// Adds that share of the usual variances. The first camera that is followed keeps the scene's time, so its clock does
/// not wander.
void add_usual(std::span<const Creep::Mount> mounts, double share, Matrix& covariance) {
    bool is_first = true;
    for (std::size_t camera = 0; camera < mounts.size(); ++camera) {
        if (mounts[camera].period_s == 0) continue;
        covariance.diagonal().segment<3>(index_of(camera)).array() += share * square(usual_px * mounts[camera].pixel);
        if (!std::exchange(is_first, false))
            covariance.diagonal()[index_of(camera) + delay_index] +=
                share * square(usual_frames * mounts[camera].period_s);
    }
}

struct Span {
    Eigen::Index first, count;
    double variance;
};

Span span_of(Creep::Jump jump, const Creep::Mount& mount) {
    return jump.is_of_aim ? Span{index_of(jump.camera), 3, square(jump_px * mount.pixel)}
                          : Span{index_of(jump.camera) + delay_index, 1, square(jump_frames * mount.period_s)};
}

/// The equations once the state, with that covariance, has been allowed for.
Equations surprise_of(const Equations& equations, Matrix covariance) {
    const Eigen::Index size = covariance.rows();
    covariance.diagonal().array() += 1e-18;
    const Matrix prior = Cholesky(std::move(covariance)).solve(Matrix::Identity(size, size));
    const Matrix kept = Cholesky(prior + equations.information).solve(equations.information).transpose();
    Equations surprise = equations;
    surprise.information -= product(kept, equations.information);
    surprise.pull -= kept.lazyProduct(equations.pull);
    return surprise;
}

}  // namespace

Creep::Creep(std::size_t cameras)
    : state(Vector::Zero(index_of(cameras))), covariance_(Matrix::Zero(state.size(), state.size())) {}

std::optional<Creep::Jump> Creep::update(const Equations& equations, std::span<const Mount> mounts, double elapsed_s,
                                         std::span<const Jump> unsettled) {
    const double forgotten = has_begun_ ? -std::expm1(-elapsed_s / memory_s) : 1;
    has_begun_ = true;
    covariance_ *= 1 - forgotten;
    add_usual(mounts, forgotten, covariance_);
    if (equations.information.diagonal().maxCoeff() <= 0) return std::nullopt;

    const auto open = [&](Jump jump) {
        const Span span = span_of(jump, mounts[jump.camera]);
        covariance_.diagonal().segment(span.first, span.count).array() += span.variance;
    };
    const auto surprise_now = [&] {
        Matrix with_sway = covariance_;
        for (std::size_t camera = 0; camera < mounts.size(); ++camera)
            with_sway.diagonal().segment<3>(index_of(camera)).array() += lasting_sway * mounts[camera].sway2;
        return surprise_of(equations, std::move(with_sway));
    };
    for (const Jump jump : unsettled) open(jump);
    Equations surprise = surprise_now();
    std::optional<Jump> found;
    double best = jump_odds;
    for (std::size_t index = 0; index < 2 * mounts.size(); ++index) {
        const Jump jump{index / 2, index % 2 == 0};
        const auto [first, count, variance] = span_of(jump, mounts[jump.camera]);
        const Vector pull = std::sqrt(variance) * surprise.pull.segment(first, count);
        if (pull.squaredNorm() < 2 * best) continue;
        const Cholesky factors(Matrix::Identity(count, count) +
                               variance * surprise.information.block(first, first, count, count));
        const double odds = 0.5 * (pull.dot(factors.solve(pull).col(0)) - factors.log_determinant());
        if (odds > best) std::tie(best, found) = std::pair(odds, jump);
    }
    if (found) {
        open(*found);
        surprise = surprise_now();
    }
    if (!surprise.pull.allFinite()) return std::nullopt;
    state += covariance_.lazyProduct(surprise.pull);
    const Matrix learnt = product(covariance_, product(surprise.information, covariance_));
    covariance_ -= 0.5 * (learnt + learnt.transpose());
    return found;
}

void Creep::rest(std::span<const Mount> mounts) {
    constexpr double known_share = 0.03;
    has_begun_ = true;
    state.setZero();
    covariance_.setZero();
    add_usual(mounts, known_share, covariance_);
}

void Creep::loosen(std::size_t camera, const Mount& mount) {
    covariance_.diagonal().segment<3>(index_of(camera)).array() += square(usual_px * mount.pixel);
    covariance_.diagonal()[index_of(camera) + delay_index] += square(usual_frames * mount.period_s);
}

glm::dmat3 Creep::covariance(std::size_t camera) const {
    glm::dmat3 turn;
    Eigen::Matrix3d::Map(&turn[0][0]) = covariance_.block<3, 3>(index_of(camera), index_of(camera));
    return turn;
}

}  // namespace vs::follow
