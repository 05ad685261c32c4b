#pragma once

#include <optional>

#include "engine/stages/sight/switch_guard.hpp"
#include "engine/stages/sight/veil_gauge.hpp"

namespace vs {

/// Whether one camera's pictures are fit to find a target in. A frame may be judged any number of times until it is
/// committed, and each time as if it were the first.
class Eyesight {
public:
    /// Another frame has come. Without `follows`, there is none before it to compare it with.
    void advance(bool follows);
    /// Orders what judge() will read of those frames, and returns whether it will read any.
    bool order(Cutouts& cutouts, const Frame& before, const Frame& now, std::uint32_t changed) const;
    /// `changed` counts the pixels of `now` that have moved. `before` must be alike.
    void judge(const Cutouts& cutouts, const Frame& before, const Frame& now, std::uint32_t changed, MotionModel model,
               bool commit);

    [[nodiscard]] Blindness blindness() const;
    [[nodiscard]] bool sits_out() const { return now_.guard.blindness() != Blindness::none; }
    /// As the frames before this one left it.
    [[nodiscard]] const SwitchGuard& past() const { return past_.guard; }

private:
    struct State {
        SwitchGuard guard;
        VeilGauge veil;
    };

    [[nodiscard]] bool wants_glance(const Frame& now, std::uint32_t changed) const;

    State past_, now_;
    bool is_committed_ = false;
    /// For a caller that fills one array again for each frame, so that the frame before is gone.
    std::optional<PictureSample> kept_before_, kept_now_;
};

}  // namespace vs
