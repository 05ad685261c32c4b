#pragma once

#include <optional>

namespace vs {

/// Turns a file's timestamps into times that start at 0 and always rise, whatever the timestamps do.
class FrameClock {
public:
    /// A step forward of more than `longest_gap_s` is a jump of the clock, not a gap in the recording.
    FrameClock(double period_s, double longest_gap_s) : period_s_(period_s), longest_gap_s_(longest_gap_s) {}

    double time_of(std::optional<double> stamp_s) {
        double time_s = next_s_;
        if (stamp_s && zero_s_) {
            const double step_s = *stamp_s - *zero_s_ - (next_s_ - period_s_);
            const bool jumped = step_s < -3 * period_s_ || step_s > longest_gap_s_;
            if (after_seek_ || (step_s > 1e-9 && !jumped)) {
                time_s = *stamp_s - *zero_s_;
            } else if (jumped) {
                zero_s_.reset();
            } else {
                time_s -= 0.75 * period_s_;  // one stamp out of order: the later ones still hold
            }
        }
        if (stamp_s && !zero_s_) zero_s_ = *stamp_s - time_s;
        next_s_ = time_s + period_s_;
        after_seek_ = false;
        return time_s;
    }

    /// The next frame has this time, whatever its stamp.
    void restart_at(double time_s) {
        next_s_ = time_s;
        zero_s_.reset();
    }
    /// The next stamp is to be believed, however far it is from the last.
    void expect_seek() { after_seek_ = true; }

private:
    double period_s_, longest_gap_s_;
    std::optional<double> zero_s_;
    double next_s_ = 0;
    bool after_seek_ = false;
};

}  // namespace vs
