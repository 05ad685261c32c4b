#pragma once

#include <array>
#include <span>

#include "engine/timing/prefetcher.hpp"
#include "io/live/camera.hpp"

namespace vs {

/// Brings sources to common moments by their timestamps. Moments follow the first camera's frames, and keep its
/// pace through its gaps. Every other camera gives its nearest frame, or none if that is more than a frame away.
///
/// With live cameras, moments follow the first of them that sends frames. A moment waits for every camera that is
/// about to send its frame, and for no other. Files then play along.
class Aligner {
public:
    /// A live camera that is further behind a moment sits it out.
    static constexpr double longest_wait_s = 2;

    /// With neither a source nor a camera, it never has a frame.
    struct Input {
        std::unique_ptr<Source> source;
        double offset_s = 0;                 ///< Scene time of its time 0.
        std::shared_ptr<LiveCamera> camera;  ///< All share one Timebase.
    };

    explicit Aligner(std::vector<Input> inputs);

    /// The time of the next moment; nothing at the end. Waits for the decoders.
    /// Live cameras have no end: nothing means that no moment came within a twentieth of a second.
    std::optional<double> next_time();
    /// Goes to that moment, which must exist.
    void advance();
    /// In place of advance(), where there are no sources: a later moment, with a frame or null for each camera.
    void put(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s);
    /// The next moment will be the first at or after `time_s`. Not for live cameras.
    void seek(double time_s);
    /// The last moment before `time_s`, or that time if there is none. A seek() must follow.
    double moment_before(double time_s);
    /// Takes effect at the next seek(), or at once with live cameras.
    void set_offset(std::size_t camera, double offset_s);

    [[nodiscard]] double time_s() const { return time_s_; }
    /// One for each camera; null where it has none.
    [[nodiscard]] std::span<const FramePtr> frames() const { return frames_; }
    /// How long after the moment each of those was taken. A repeat of the frame before was taken when that was.
    [[nodiscard]] std::span<const double> lags_s() const { return lags_s_; }
    /// The size is 0 until there has been a picture.
    [[nodiscard]] const SourceInfo& info(std::size_t camera) const { return streams_[camera].info; }
    /// Frames that a moment has shown, and frames that fell between moments.
    [[nodiscard]] std::uint64_t used(std::size_t camera) const { return streams_[camera].used; }
    [[nodiscard]] std::uint64_t skipped(std::size_t camera) const { return streams_[camera].skipped; }
    [[nodiscard]] double period_s() const { return streams_.empty() ? 1 / SourceInfo().frame_rate : period_s(lead_); }
    [[nodiscard]] double period_s(std::size_t camera) const { return streams_[camera].period_s; }
    [[nodiscard]] double start_s() const;
    /// An estimate.
    [[nodiscard]] double end_s() const;
    /// The Unix time of the scene's time 0, where it is known.
    [[nodiscard]] std::optional<double> utc_zero_s() const;

    [[nodiscard]] bool has_sources() const { return !streams_.empty() && (is_live() || streams_[lead_].file); }
    [[nodiscard]] bool is_live() const { return timebase_ != nullptr; }
    /// Both are null unless it is live.
    [[nodiscard]] const std::shared_ptr<Timebase>& timebase() const { return timebase_; }
    [[nodiscard]] const std::shared_ptr<LiveCamera>& live_camera(std::size_t camera) const {
        return streams_[camera].camera;
    }
    /// A live camera's own, with the frames that were dropped here.
    [[nodiscard]] std::optional<LiveStatus> live_status(std::size_t camera) const;

private:
    /// One input's frames: a source that is read ahead, or a live camera.
    struct Stream {
        std::unique_ptr<Prefetcher> file;
        double offset_s = 0;
        std::shared_ptr<LiveCamera> camera;
        SourceInfo info;
        /// The median of the last intervals: a stated rate may be far off, and dropped frames would raise a mean.
        double period_s = 0;
        std::array<double, 5> intervals_s{};
        FramePtr held;
        double first_shown_s = 0;  ///< The timestamp of the first frame with the picture that `held` has.
        bool held_is_used = true;
        std::uint64_t used = 0, skipped = 0, dropped = 0;
        FramePtr ahead;  ///< The live camera's next frame.
        LiveCamera::Delivery delivery;

        /// Waits for a file's decoder, but never for a live camera.
        FramePtr peek();
        void pop();
        /// The next frame becomes the held one.
        void take(bool count_skipped);
        void restart();
        void note_interval(double interval_s);
        std::optional<double> next_time();
        /// The scene time at which the picture in `held` was taken.
        [[nodiscard]] double taken_s() const;
        FramePtr frame_at(double time_s, bool count_skipped);
        /// Whether to wait for its live camera's frame for that time.
        [[nodiscard]] bool is_awaited(double time_s) const;
    };

    std::optional<double> next_live_time();
    void drop_stale_frames();
    std::optional<double> choose_live_time();

    std::vector<Stream> streams_;
    std::size_t lead_ = 0;
    std::shared_ptr<Timebase> timebase_;
    std::optional<double> chosen_s_;  ///< The next live moment.
    std::vector<FramePtr> frames_;
    std::vector<double> lags_s_;
    double time_s_ = -INFINITY;
    double floor_s_ = -INFINITY;
    bool just_sought_ = false;
};

}  // namespace vs
