// What a store holds, as plain values.
#pragma once

#include <array>
#include <string>

#include "core/geometry/zone.hpp"
#include "core/results/observation.hpp"
#include "store/track_summary.hpp"

namespace vs {

enum class Judgement : std::uint8_t { none, kept, rejected };

/// "", "kept" or "rejected".
inline const char* name_of(Judgement verdict) {
    return verdict == Judgement::kept ? "kept" : (verdict == Judgement::rejected ? "rejected" : "");
}

struct StoredTrack {
    TrackSummary summary;
    double height_mean_m = 0;
    double cameras = 0;            ///< The mean.
    glm::dvec3 first{0}, last{0};  ///< Where it was at its start and its end.
    std::optional<double> utc_zero_s;
    Judgement verdict = Judgement::none;
    std::string label, note;
};

struct TrackLife {
    int id = 0;
    double start_s = 0, end_s = 0;
    Judgement verdict = Judgement::none;
};

/// A row, with the Unix time of time 0 as it was known then.
struct StoredPoint {
    TrackPoint point;
    std::optional<double> utc_zero_s;
};

/// A spot on which a point of a track rests. Its covariance and its shape are not kept.
struct StoredSpot {
    int id = 0;
    double time_s = 0;  ///< The point's.
    Observation spot;
};

/// The part of one camera's picture around a target, in grey.
struct Crop {
    static constexpr int side = 32;

    int id = 0;
    double time_s = 0;
    int camera = 0;
    glm::ivec2 corner{0};  ///< The picture's pixel at its top left. Beyond the picture, the edge is repeated.
    int step = 1;          ///< Each of its pixels is the mean of a square of the picture's with this side.
    /// Its contrast is stretched: 0 and 255 stand for these grey levels, on the picture's own scale of 0 to 255.
    float low = 0, high = 0;
    std::array<std::uint8_t, std::size_t{side} * side> pixels{};  ///< Rows from the top.
};

/// A track's nearest approach to a zone.
struct Approach {
    int id = 0;
    std::string zone;
    double distance_m = 0;  ///< 0 if it was inside.
    double time_s = 0;
};

/// A stretch of time in which the cameras did equally well. Nothing ran, or was analysed, where there is none.
struct Effort {
    double start_s = 0, end_s = 0;
    int cameras = 0;  ///< Those that had pictures and could see.
    int blinded = 0;  ///< Those that had pictures and could not.
    bool is_watched = false;

    [[nodiscard]] bool goes_on_with(const Effort& next) const {
        return std::abs(next.start_s - end_s) < same_moment_s && cameras == next.cameras && blinded == next.blinded &&
               is_watched == next.is_watched;
    }
    bool operator==(const Effort&) const = default;
};

/// How much of the time a store's results stand for.
struct Completeness {
    bool is_live = false;
    double start_s = 0, end_s = 0;  ///< Of the footage. For live cameras, from the first moment to the last.
    double analysed_s = 0;
    double reached_s = 0;  ///< The footage is analysed without a gap up to here.
    bool is_partial = false;

    /// "only part of the footage was analysed: 21.0 s of 62.0 min"; empty unless it is partial.
    [[nodiscard]] std::string describe() const;
};

}  // namespace vs
