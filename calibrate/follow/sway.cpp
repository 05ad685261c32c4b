#include "calibrate/follow/sway.hpp"

#include <algorithm>
#include <utility>

namespace vs::follow {
namespace {

constexpr double memory_s = 1;
/// It takes this many pixels, and this share of the misses' variance, for a camera to sway. It stands still again below
/// the third.
constexpr double least_px = 0.3, least_share = 0.55, still_px = 0.12;
/// A knock also makes all targets miss alike, but not to and fro. Reversals count for about this time.
constexpr double fewest_reversals = 2, reversals_s = 4;
/// The seconds for which pairs of targets must have shown it, within the memory. Two targets may well miss alike.
constexpr double enough_pair_s = 2;

}  // namespace

bool Sway::is_any() const {
    return std::ranges::any_of(mounts_, [](const Mount& mount) { return mount.variance > 0; });
}

void Sway::listen(const Misses& misses) {
    std::array<Eigen::Vector2d, max_cameras> left;
    misses.residuals(false, left);
    for (std::size_t index = 0; index < misses.rays().size(); ++index) {
        Sum& sum = sums_[misses.rays()[index].camera];
        sum.misses += left[index];
        sum.squares += left[index].squaredNorm();
        ++sum.count;
    }
}

bool Sway::conclude(const History& history, double elapsed_s) {
    bool has_begun = false;
    const double kept = std::exp(-elapsed_s / memory_s);
    for (std::size_t camera = 0; camera < mounts_.size(); ++camera) {
        const Sum sum = std::exchange(sums_[camera], {});
        Mount& mount = mounts_[camera];
        if (mount.variance > 0 || sum.count < 2) continue;
        // Products of different targets' misses have no noise of the spots in them.
        const double pairs = sum.count * (sum.count - 1);
        const double weight = std::min(pairs / 2, 6.0) * elapsed_s;
        mount.weight = kept * mount.weight + weight;
        const double rate = weight / mount.weight;
        mount.common += rate * (sum.misses / sum.count - mount.common);
        const double together = (sum.misses.squaredNorm() - sum.squares) / pairs;
        mount.together = std::lerp(mount.together, together, rate);
        mount.reversals *= std::exp(-elapsed_s / reversals_s);
        if (together > square(least_px) && sum.misses.dot(mount.heading) <= 0) {
            mount.reversals += mount.heading.isZero() ? 0 : 1;
            mount.heading = sum.misses;
        }
        mount.apart = std::lerp(mount.apart, sum.squares / sum.count, rate);
        const double changing = mount.together - mount.common.squaredNorm();
        if (mount.reversals < fewest_reversals || mount.weight < enough_pair_s ||
            changing < std::max(square(least_px), least_share * mount.apart))
            continue;
        mount = {};
        mount.variance = mount.swing2 =
            changing / square<double>(history.shot(history.last(), camera).camera.lens.focal.x);
        mount.squares = mount.variance;
        mount.shown = 1;
        has_begun = true;
    }
    return has_begun;
}

Vector Sway::turns_for(const Equations& equations, Vector& unknown) const {
    Vector all_sigmas = Vector::Zero(equations.pull.size());
    for (std::size_t camera = 0; camera < mounts_.size(); ++camera)
        all_sigmas.segment<3>(index_of(camera)).setConstant(std::sqrt(mounts_[camera].variance));
    Vector turns = Vector::Zero(all_sigmas.size());
    unknown = turns;
    Group::for_each(mounts_.size(), [&](Group group) {
        const Vector sigmas = group.part_of(all_sigmas);
        if (sigmas.isZero(0)) return;
        const Matrix root = with_prior(group.block_of(equations.information), sigmas).inverse_root();
        const Vector pull = sigmas.cwiseProduct(group.part_of(equations.pull));
        group.set_part(turns, sigmas.cwiseProduct(root.lazyProduct(Vector(root.transpose().lazyProduct(pull)))));
        group.set_part(unknown, root.rowwise().squaredNorm());
    });
    return turns;
}

Vector Sway::guess(const Equations& equations) const {
    Vector unknown;
    return turns_for(equations, unknown);
}

void Sway::solve(const History& history, const Equations& equations, double elapsed_s) {
    Vector all_unknown;
    const Vector turns = turns_for(equations, all_unknown);
    if (!turns.allFinite()) return;

    const double rate = -std::expm1(-elapsed_s / memory_s);
    for (std::size_t camera = 0; camera < mounts_.size(); ++camera) {
        Mount& mount = mounts_[camera];
        const Shot& shot = history.shot(history.last(), camera);
        if (mount.variance == 0 || !shot.is_new) continue;
        const glm::dvec3 turn = triple_at(turns, index_of(camera));
        const double unknown = all_unknown.segment<3>(index_of(camera)).sum();
        mount.step = turn - std::exchange(mount.turn, turn);
        mount.doubt2 = mount.variance * unknown / 3;
        // The variance that the turns have, over as many axes as the rays have shown. Without rays it stays.
        const double own_rate = rate * std::min(3 - unknown, 1.0);
        mount.mean = glm::mix(mount.mean, turn, own_rate);
        mount.squares = std::lerp(mount.squares, glm::dot(turn, turn), own_rate);
        mount.shown = std::lerp(mount.shown, 3 - unknown, own_rate);
        mount.variance = mount.squares / mount.shown;
        mount.swing2 = std::max(mount.squares - glm::dot(mount.mean, mount.mean), 0.0) / mount.shown;
        if (mount.swing2 < square(still_px / shot.camera.lens.focal.x)) mount = {};
    }
}

}  // namespace vs::follow
