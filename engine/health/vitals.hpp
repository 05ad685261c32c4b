#pragma once

#include "core/backend/backend.hpp"
#include "core/results/moment.hpp"
#include "engine/stages/sight/glance.hpp"

namespace vs {

/// What one camera shows to be wrong by itself: a blank or frozen picture, one that changes all over, or frames that go
/// unused.
class Vitals {
public:
    /// With each committed moment, `elapsed_s` after the last. `frame` is null if the camera has none. It looks at the
    /// first frame, and then only now and then at those in which nothing moves. `cutouts` is scratch.
    void add(Backend& backend, Cutouts& cutouts, const Frame* frame, double elapsed_s);
    /// With each moment that is described. The frames since the last one are counted only if this one `follows` it.
    void note(const CameraState& state, bool follows);

    /// It changes whenever finding() does, and costs no allocation. `is_over` says that no more frames will come.
    [[nodiscard]] std::optional<Finding::Kind> ailment(bool is_over, bool minds_noise) const;
    [[nodiscard]] Finding finding(std::size_t camera, Finding::Kind ailment) const;
    [[nodiscard]] bool is_moving() const { return changed_share_ > 0 || has_points_; }
    /// Its pictures only show points, so it is right that they are black and still.
    [[nodiscard]] bool gives_points() const { return gives_points_; }

private:
    struct Frames {
        std::uint64_t used = 0, skipped = 0, dropped = 0;

        [[nodiscard]] std::uint64_t all() const { return used + skipped + dropped; }
    };

    double changed_share_ = 0;
    Frames total_, counted_;
    bool is_live_ = false, is_frozen_ = false, gives_points_ = false, has_points_ = false;
    double present_s_ = 0, noisy_s_ = 0, frozen_s_ = 0;
    double still_s_ = 0;  ///< Since anything moved.
    bool has_moved_ = false;
    double unseen_s_ = INFINITY;  ///< Since `shade_` was looked at, or anything moved.
    Shade shade_ = Shade::other;
};

}  // namespace vs
