#pragma once

#include <array>
#include <span>

#include "core/geometry/rig_state.hpp"
#include "engine/timing/prefetcher.hpp"
#include "io/live/camera.hpp"

namespace vs {

/// Brings sources to common moments by their timestamps. Moments follow the frames of the fastest camera, the lead, and
/// keep its pace through its gaps. Every other camera gives its nearest frame, or none if that is more than a frame
/// away. The order of the cameras decides nothing.
///
/// With live cameras, the lead is one of those that send frames. A moment waits for every camera that is about to send
/// its frame, and for no other. Files then play along.
class Aligner {
public:
    /// A live camera that is further behind a moment sits it out.
    static constexpr double longest_wait_s = 2;

    enum class Kind : std::uint8_t {
        pictures,  ///< It takes two of these to place a target.
        depth,     ///< One is enough.
        cloud,     ///< It is only shown, so it sets the pace only where no camera does.
    };

    /// With neither a source nor a camera, it never has a frame.
    struct Input {
        std::unique_ptr<Source> source;
        double offset_s = 0;                 ///< Scene time of its time 0.
        std::shared_ptr<LiveCamera> camera;  ///< All share one Timebase.
        Kind kind = Kind::pictures;
        std::string name;  ///< Decides between equals, so that their order does not.
        Warn warn;
        double rate = 1;  ///< Of its clock, in scene seconds. A live camera's is 1.
    };

    explicit Aligner(std::vector<Input> inputs);
    ~Aligner();

    /// The time of the next moment; nothing at the end. Waits for the decoders.
    /// Live cameras have no end: nothing means that no moment came within a twentieth of a second.
    std::optional<double> next_time();
    /// Goes to that moment, which must exist.
    void advance();
    /// Once the frames that the new ones replace have been let go. Lean sources do not read ahead before that.
    void read_on();
    /// In place of advance(), where there are no sources: a later moment, with a frame or null for each camera.
    void put(double time_s, std::span<const FramePtr> frames, std::span<const double> lags_s);
    /// After advance(): takes the frames of the cameras that have frozen out of the moment. `speeds_px` has for each
    /// camera the pixels a second of the fastest target that it saw at the moment before.
    void leave_out_frozen(std::span<const double> speeds_px);
    /// The next moment will be the first at or after `time_s`. Not for live cameras.
    void seek(double time_s);
    /// The last moment before `time_s`, or that time if there is none. A seek() must follow.
    double moment_before(double time_s);
    /// Takes effect at the next seek(), or at once with live cameras. `shift_s` is as shift() has added.
    void set_clock(std::size_t camera, const CameraClock& clock, double shift_s = 0);
    /// Adds to a camera's offset between two moments. Time goes on without a break.
    void shift(std::size_t camera, double by_s);

    [[nodiscard]] double time_s() const { return time_s_; }
    /// One for each camera; null where it has none.
    [[nodiscard]] std::span<const FramePtr> frames() const { return frames_; }
    /// How long after the moment each of those was taken. A repeat of the frame before was taken when that was.
    [[nodiscard]] std::span<const double> lags_s() const { return lags_s_; }
    /// The size is 0 until there has been a picture.
    [[nodiscard]] const SourceInfo& info(std::size_t camera) const;
    /// Frames that a moment has shown, and frames that fell between moments.
    [[nodiscard]] std::uint64_t used(std::size_t camera) const;
    [[nodiscard]] std::uint64_t skipped(std::size_t camera) const;
    /// Whether it sits this moment out because it repeats one picture, and how often it has begun to.
    [[nodiscard]] bool is_frozen(std::size_t camera) const;
    [[nodiscard]] std::uint64_t freezes(std::size_t camera) const;
    [[nodiscard]] double period_s() const;
    [[nodiscard]] double period_s(std::size_t camera) const;
    [[nodiscard]] double start_s() const;
    /// An estimate.
    [[nodiscard]] double end_s() const;
    /// The Unix time of the scene's time 0, where it is known.
    [[nodiscard]] std::optional<double> utc_zero_s() const;

    [[nodiscard]] bool has_sources() const;
    [[nodiscard]] bool is_live() const { return timebase_ != nullptr; }
    /// Both are null unless it is live.
    [[nodiscard]] const std::shared_ptr<Timebase>& timebase() const { return timebase_; }
    [[nodiscard]] const std::shared_ptr<LiveCamera>& live_camera(std::size_t camera) const;
    /// A live camera's own, with the frames that were dropped here.
    [[nodiscard]] std::optional<LiveStatus> live_status(std::size_t camera) const;

private:
    struct Stream;

    /// Among the streams for which `may_lead` holds, the one whose frames make the moments. Null if there is none.
    Stream* choose_lead(const std::function<bool(Stream&)>& may_lead);
    void choose_lead_of_files();
    std::optional<double> stand_in_time();
    std::optional<double> next_live_time();
    void drop_stale_frames();
    std::optional<double> choose_live_time();

    std::vector<Stream> streams_;
    std::size_t lead_ = 0;
    std::optional<std::size_t> dated_;  ///< The file whose time of day is the scene's.
    std::shared_ptr<Timebase> timebase_;
    std::optional<double> chosen_s_;  ///< The next live moment.
    std::vector<FramePtr> frames_;
    std::vector<double> lags_s_;
    double time_s_ = -INFINITY;
    double floor_s_ = -INFINITY;
    bool just_sought_ = false;
};

}  // namespace vs
