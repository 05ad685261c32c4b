#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/camera_set.hpp"

namespace vs {

/// A moment at which a track's target was seen.
struct TrackPoint {
    double time_s = 0;
    int id = 0;  ///< From 1, in the order of confirmation; 0 until then.
    glm::dvec3 position{0}, velocity{0};
    CameraSet cameras;
    float score = 0;
    float error_m = 0;
    /// What the track's pictures have told of its animal by then, or 0 where they cannot tell.
    float span_m = 0, wingbeat_hz = 0;
};

/// A track that is being followed, at one moment.
struct TrackState {
    TrackPoint point;          ///< A prediction, with no cameras, while it is not seen.
    std::uint64_t serial = 0;  ///< Tells it from the tracker's other tracks, tentative ones included.
    double start_s = 0;        ///< When it was first seen, which may be seconds before it was found.
    bool is_seen = true;
    bool is_confirmed = false;

    /// Whether its point is a row of the results.
    [[nodiscard]] bool is_reported() const { return point.id != 0 && is_seen; }
};

/// What a tracker has made final.
struct Settled {
    struct Point {
        std::uint64_t serial = 0;
        TrackPoint point;  ///< With no cameras, it takes back what was said of that moment at the time.
    };
    std::vector<Point> points;         ///< In order of time.
    std::vector<std::uint64_t> ended;  ///< The serials of the tracks that will have no more.
};

/// A row of the results waits for its future, but never for longer than this.
inline constexpr double longest_row_wait_s = 8;
/// How far back the trails of tracks reach, and so how much a seek computes in full.
inline constexpr double track_trail_s = 3;
/// Times that differ by less are those of one moment.
inline constexpr double same_moment_s = 1e-6;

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

}  // namespace vs
