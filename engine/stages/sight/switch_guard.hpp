#pragma once

#include "core/results/losses.hpp"
#include "core/settings_fwd.hpp"
#include "engine/stages/sight/glance.hpp"

namespace vs {

/// Notices that a camera's whole picture has changed, as when its infrared filter or its exposure switches, and keeps
/// the camera out until its motion is quiet again. Unusually many changed pixels raise the suspicion. A glance then
/// tells a switch from something that has come into view, which leaves most of the picture as it was.
class SwitchGuard {
public:
    /// One frame's motion.
    struct Count {
        double changed = 0, pixels = 1;
    };

    /// Whether the usual look of the picture is due to be measured.
    [[nodiscard]] bool wants_survey() const;
    [[nodiscard]] bool wants_glance(Count count) const { return wants_survey() || out_for_ > 0 || is_unusual(count); }
    /// With each frame but the first. `glance` may be null unless it was wanted.
    void add(Count count, const Glance* glance, MotionModel model);
    /// The next frame does not follow the last.
    void forget();

    /// Anything but `none` means that the camera sits out.
    [[nodiscard]] Blindness blindness() const;
    /// The picture has switched with this frame, so the background starts again from the next.
    [[nodiscard]] bool has_just_switched() const { return out_for_ > 0 && age_ == 0; }
    /// The sigma of a difference of two frames, in grey levels; 0 unless there has been a switch.
    [[nodiscard]] double noise_after_switch() const { return has_switched_ ? noise_ : 0; }

private:
    [[nodiscard]] double usual_limit(Count count) const;
    [[nodiscard]] bool is_unusual(Count count) const { return count.changed > usual_limit(count); }
    [[nodiscard]] bool is_switch(Count count, const Glance& glance, MotionModel model) const;
    [[nodiscard]] bool is_step(const Glance& glance) const;
    [[nodiscard]] bool is_ramp(const Glance& glance, MotionModel model) const;
    void learn(const Glance& glance);
    void learn(Count count);

    std::uint64_t age_ = 0;  ///< Frames since the start or the last switch.
    int out_for_ = 0;        ///< Frames; 0 while the camera takes part.
    bool has_switched_ = false;

    int counts_learnt_ = 0;
    double usual_count_ = 0, count_deviation_ = 0;
    bool knows_picture_ = false;
    CellValues usual_spread_{};
    CellValues last_level_{}, earlier_level_{};  ///< At the last two surveys that were far apart.
    double noise_ = 0;
};

}  // namespace vs
