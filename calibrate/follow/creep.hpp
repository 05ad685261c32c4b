#pragma once

#include "calibrate/follow/misses.hpp"

namespace vs::follow {

/// A Kalman filter over every camera's aim and clock. They wander slowly, and now and then one of them jumps.
class Creep {
public:
    /// What the filter must know of a camera.
    struct Mount {
        double pixel = 0;     ///< As an angle.
        double period_s = 0;  ///< 0 for a camera that is not followed.
        double sway2 = 0;     ///< The variance of its sway on each axis.
    };
    /// A camera's aim, or else its clock.
    struct Jump {
        std::size_t camera = 0;
        bool is_of_aim = true;
    };

    explicit Creep(std::size_t cameras);

    /// How far the aims and clocks are from what the scene says.
    Vector state;

    /// Takes what `elapsed_s` of tracks have said about the present state. `unsettled` are the jumps that may not be
    /// over. Returns a new one, if that explains the misses far better than creep does.
    std::optional<Jump> update(const Equations& equations, std::span<const Mount> mounts, double elapsed_s,
                               std::span<const Jump> unsettled);
    /// In place of that, while the tracks show that the rig is as the scene says. It allocates nothing.
    void rest(std::span<const Mount> mounts);
    /// The camera's state has been set from elsewhere.
    void loosen(std::size_t camera, const Mount& mount);
    /// Of a camera's turn.
    [[nodiscard]] glm::dmat3 covariance(std::size_t camera) const;

private:
    Matrix covariance_;  ///< As blocks.
    bool has_begun_ = false;
};

}  // namespace vs::follow
