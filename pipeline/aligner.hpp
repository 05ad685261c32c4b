#pragma once

#include <array>
#include <span>

#include "pipeline/feed.hpp"

namespace vs {

/// Brings sources to common moments by their timestamps. Moments follow the first camera's frames, and keep its
/// pace through its gaps. Every other camera gives its nearest frame, or none if that is more than a frame away.
class Aligner {
public:
    struct Input {
        std::unique_ptr<Source> source;
        double offset_s = 0;  ///< Scene time of its first frame.
    };

    explicit Aligner(std::vector<Input> inputs);

    /// The time of the next moment; nothing at the end. Waits for the decoders.
    std::optional<double> next_time();
    /// Goes to that moment, which must exist.
    void advance();
    /// The next moment will be the first at or after `time_s`.
    void seek(double time_s);
    /// The last moment before `time_s`, or that time if there is none. A seek() must follow.
    double moment_before(double time_s);
    /// Takes effect at the next seek().
    void set_offset(std::size_t camera, double offset_s) { lanes_[camera].offset_s = offset_s; }

    [[nodiscard]] double time_s() const { return time_s_; }
    /// One for each camera; null where it has none.
    [[nodiscard]] std::span<const FramePtr> frames() const { return frames_; }
    /// How long after the moment each of those was taken. A repeat of the frame before was taken when that was.
    [[nodiscard]] std::span<const double> lags_s() const { return lags_s_; }
    [[nodiscard]] const SourceInfo& info(std::size_t camera) const { return lanes_[camera].feed->info(); }
    /// Frames that a moment has shown, and frames that fell between moments.
    [[nodiscard]] std::uint64_t used(std::size_t camera) const { return lanes_[camera].used; }
    [[nodiscard]] std::uint64_t skipped(std::size_t camera) const { return lanes_[camera].skipped; }
    [[nodiscard]] double period_s() const { return lanes_[0].period_s; }
    [[nodiscard]] double start_s() const;
    /// An estimate.
    [[nodiscard]] double end_s() const;

private:
    struct Lane {
        std::unique_ptr<Feed> feed;
        double offset_s = 0;
        /// The median of the last intervals: a stated rate may be far off, and dropped frames would raise a mean.
        double period_s = 0;
        std::array<double, 5> intervals_s{};
        FramePtr held;
        double first_shown_s = 0;  ///< The timestamp of the first frame with the picture that `held` has.
        bool held_is_used = true;
        std::uint64_t used = 0, skipped = 0;

        void restart();
        void note_interval(double interval_s);
        std::optional<double> next_time();
        /// The scene time at which the picture in `held` was taken.
        [[nodiscard]] double taken_s() const;
        FramePtr frame_at(double time_s, bool count_skipped);
    };

    std::vector<Lane> lanes_;
    std::vector<FramePtr> frames_;
    std::vector<double> lags_s_;
    double time_s_ = -INFINITY;
    double floor_s_ = -INFINITY;
    bool just_sought_ = false;
};

}  // namespace vs
