#pragma once

#include <memory>
#include <optional>

#include "core/track_log.hpp"

namespace vs {

/// The points of one confirmed track, in order of time; never none. Copies share them, and may be read on another
/// thread while the original grows.
class TrackRecord {
public:
    struct Means {
        double height_m = 0, speed = 0, cameras = 0, error_m = 0;
    };

    TrackRecord(int id, std::span<const TrackPoint> points);
    /// Only for the original.
    void append(const TrackPoint& point);

    [[nodiscard]] int id() const { return id_; }
    [[nodiscard]] std::span<const TrackPoint> points() const { return {block_->data(), count_}; }
    /// Those from `from_s` to `to_s`.
    [[nodiscard]] std::span<const TrackPoint> between(double from_s, double to_s) const;
    [[nodiscard]] double start_s() const { return points().front().time_s; }
    [[nodiscard]] double end_s() const { return points().back().time_s; }
    [[nodiscard]] const Means& means() const { return means_; }
    /// Where the target is. In a gap, and briefly after the end, that is a prediction with no cameras.
    [[nodiscard]] std::optional<TrackPoint> at(double time_s) const;

private:
    int id_;
    std::shared_ptr<std::vector<TrackPoint>> block_;  ///< Never resized: a full one is replaced.
    std::size_t count_ = 0;
    Means means_;
};

/// The confirmed tracks so far, each from its first detection. It numbers them itself, from 1. When a stretch of time
/// is played again, its targets keep their records.
class TrackHistory {
public:
    /// Past either, the tracks that ended first are dropped, and then the older half of the longest.
    struct Limits {
        std::size_t tracks = 2000;
        std::size_t points = 500'000;
    };

    TrackHistory() = default;
    explicit TrackHistory(Limits limits) : limits_(limits) {}

    /// Times must rise until the next jump(); the same moment again is ignored.
    void add(double time_s, std::span<const Track> tracks, const TargetSettings& targets);
    /// The next moment does not follow the last.
    void jump();
    void clear();

    /// In order of id.
    [[nodiscard]] std::span<const TrackRecord> records() const { return records_; }
    /// Rises with each clear(), after which an id means another track.
    [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
    /// Whether the limits have cost anything.
    [[nodiscard]] bool is_trimmed() const { return is_trimmed_; }

private:
    /// One of the tracker's tracks.
    struct Live {
        std::uint64_t serial = 0;
        int id = 0;  ///< Of its record; 0 while it has none.
        double last_s = 0;
        std::vector<TrackPoint> waiting;
    };

    Live& live_for(std::uint64_t serial);
    std::vector<TrackRecord>::iterator record_of(int id);
    [[nodiscard]] bool is_live(int id) const;
    void record(Live& live, const TrackPoint& point, double size_m);
    TrackRecord* twin_of(const TrackPoint& point, double size_m);
    void trim();

    Limits limits_;
    std::vector<TrackRecord> records_;
    std::vector<Live> live_;                      ///< In order of serial.
    std::vector<std::vector<TrackPoint>> spare_;  ///< So that tentative tracks come and go without allocating.
    double now_s_ = -INFINITY;
    int last_id_ = 0;
    int last_earlier_id_ = 0;  ///< The last that was given before the last jump.
    std::uint64_t epoch_ = 0;
    bool is_trimmed_ = false;
};

}  // namespace vs
