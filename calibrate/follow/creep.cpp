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

/// To a covariance that is kept as blocks.
void add_variances(Matrix& covariance, std::size_t camera, double of_aim, double of_clock) {
    Group::own_block(covariance, camera).diagonal() += Eigen::Vector4d(of_aim, of_aim, of_aim, of_clock);
}

/// Adds that share of the usual variances. The first camera that is followed keeps the scene's time, so its clock does
/// not wander.
void add_usual(std::span<const Creep::Mount> mounts, double share, Matrix& covariance) {
    bool is_first = true;
    for (std::size_t camera = 0; camera < mounts.size(); ++camera) {
        if (mounts[camera].period_s == 0) continue;
        const double aim2 = square(usual_px * mounts[camera].pixel);
        const double clock2 = std::exchange(is_first, false) ? 0 : square(usual_frames * mounts[camera].period_s);
        add_variances(covariance, camera, share * aim2, share * clock2);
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

/// Sets that group's part of `surprise` to the equations once the state, with that covariance, has been allowed for.
void find_surprise(const Equations& equations, const Matrix& covariance, Group group, Equations& surprise) {
    const Matrix information = group.block_of(equations.information);
    const Vector pull = group.part_of(equations.pull);
    Matrix own = group.block_of(covariance);
    own.diagonal().array() += 1e-18;
    const Matrix prior = Cholesky(std::move(own)).solve(Matrix::Identity(group.size(), group.size()));
    const Matrix kept = Cholesky(prior + information).solve(information).transpose();
    group.block_of(surprise.information) = information - product(kept, information);
    group.set_part(surprise.pull, pull - kept.lazyProduct(pull));
}

}  // namespace

Creep::Creep(std::size_t cameras) : state(Vector::Zero(index_of(cameras))), covariance_(Group::zero_blocks(cameras)) {}

std::optional<Creep::Jump> Creep::update(const Equations& equations, std::span<const Mount> mounts, double elapsed_s,
                                         std::span<const Jump> unsettled) {
    const double forgotten = has_begun_ ? -std::expm1(-elapsed_s / memory_s) : 1;
    has_begun_ = true;
    covariance_ *= 1 - forgotten;
    add_usual(mounts, forgotten, covariance_);
    if (equations.information.maxCoeff() <= 0) return std::nullopt;

    const auto open = [&](Jump jump) {
        const double variance = span_of(jump, mounts[jump.camera]).variance;
        add_variances(covariance_, jump.camera, jump.is_of_aim ? variance : 0, jump.is_of_aim ? 0 : variance);
    };
    const auto with_sway = [&] {
        Matrix covariance = covariance_;
        for (std::size_t camera = 0; camera < mounts.size(); ++camera)
            add_variances(covariance, camera, lasting_sway * mounts[camera].sway2, 0);
        return covariance;
    };
    for (const Jump jump : unsettled) open(jump);
    Equations surprise(mounts.size());
    const Matrix swaying = with_sway();
    Group::for_each(mounts.size(), [&](Group group) { find_surprise(equations, swaying, group, surprise); });
    std::optional<Jump> found;
    double best = jump_odds;
    for (std::size_t index = 0; index < 2 * mounts.size(); ++index) {
        const Jump jump{index / 2, index % 2 == 0};
        const auto [first, count, variance] = span_of(jump, mounts[jump.camera]);
        const Vector pull = std::sqrt(variance) * surprise.pull.segment(first, count);
        if (pull.squaredNorm() < 2 * best) continue;
        const Matrix own = Group::own_block(surprise.information, jump.camera);
        const Cholesky factors(Matrix::Identity(count, count) +
                               variance * own.block(first % unknowns, first % unknowns, count, count));
        const double odds = 0.5 * (pull.dot(factors.solve(pull).col(0)) - factors.log_determinant());
        if (odds > best) std::tie(best, found) = std::pair(odds, jump);
    }
    if (found) {
        open(*found);
        find_surprise(equations, with_sway(), Group::of(found->camera, mounts.size()), surprise);
    }
    if (!surprise.pull.allFinite()) return std::nullopt;
    Group::for_each(mounts.size(), [&](Group group) {
        const Matrix own = group.block_of(covariance_);
        group.set_part(state, group.part_of(state) + own.lazyProduct(group.part_of(surprise.pull)));
        const Matrix learnt = product(own, product(group.block_of(surprise.information), own));
        group.block_of(covariance_) -= 0.5 * (learnt + learnt.transpose());
    });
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
    add_variances(covariance_, camera, square(usual_px * mount.pixel), square(usual_frames * mount.period_s));
}

glm::dmat3 Creep::covariance(std::size_t camera) const {
    glm::dmat3 turn;
    Eigen::Matrix3d::Map(&turn[0][0]) = Group::own_block(covariance_, camera).topLeftCorner<3, 3>();
    return turn;
}

}  // namespace vs::follow
