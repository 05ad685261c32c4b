#pragma once

#include "calibrate/follow/misses.hpp"

namespace vs::follow {

/// Turns of the cameras that come and go within a second. Each moment's is found afresh from its own rays, so nothing
/// lags and nothing drifts. What the rays do not show is taken as 0.
class Sway {
public:
    struct Mount {
        double variance = 0;  ///< Of its sway on each axis; 0 while it stands still.
        glm::dvec3 turn{0};   ///< At its last picture.
        glm::dvec3 step{0};   ///< Since the one before.
        double doubt2 = 0;    ///< The variance of `turn` on each axis.
        double swing2 = 0;    ///< The same as `variance`, but without what stays.

        [[nodiscard]] glm::dvec3 expected() const { return turn + 0.8 * step; }

    private:
        friend Sway;
        // Running means. The first three are of what the targets' misses have in common in its picture.
        Eigen::Vector2d common = Eigen::Vector2d::Zero();
        double together = 0, apart = 0, weight = 0;
        double squares = 0, shown = 0;
        glm::dvec3 mean{0};
        Eigen::Vector2d heading = Eigen::Vector2d::Zero();  ///< Of the common miss, when that last turned round.
        double reversals = 0;
    };

    explicit Sway(std::size_t cameras) : mounts_(cameras), sums_(cameras) {}

    [[nodiscard]] std::span<const Mount> mounts() const { return mounts_; }
    [[nodiscard]] bool is_any() const;

    /// For each target of a moment, with the misses that the cameras have as they are expected.
    void listen(const Misses& misses);
    /// After that: begins to follow the cameras in which all targets miss alike, in a way that changes.
    /// Returns whether there is one.
    bool conclude(const History& history, double elapsed_s);
    /// Finds the turns of the cameras with a new picture, from equations about their steady aims.
    void solve(const History& history, const Equations& equations, double elapsed_s);
    /// The same turns, without taking them on.
    [[nodiscard]] Vector guess(const Equations& equations) const;
    void still(std::size_t camera) { mounts_[camera] = {}; }

private:
    struct Sum {
        Eigen::Vector2d misses = Eigen::Vector2d::Zero();
        double squares = 0, count = 0;
    };

    /// `unknown` gets the shares of their variances that the equations leave.
    Vector turns_for(const Equations& equations, Vector& unknown) const;

    std::vector<Mount> mounts_;
    std::vector<Sum> sums_;
};

}  // namespace vs::follow
