#pragma once

#include <optional>

#include "track/track.hpp"
#include "track/wings.hpp"

namespace vs {

/// Keeps each track's last seconds, and gives them as points once the future can no longer change them: smoothed, and
/// without the ends that only one camera saw and that nothing bore out.
class Hindsight {
public:
    /// The steps replace that track's from the first of them on. Only the tracks that are confirmed give points.
    void add(std::uint64_t serial, std::span<const Step> steps, bool confirmed);
    /// A track's steps from that time on give no points after all.
    void take_back(std::uint64_t serial, double from_s);
    /// After a moment's steps. Appends the points that have become final, in order of time, and the tracks that have
    /// now given all of theirs.
    void settle(double now_s, Settled& settled);
    /// The same as if the footage ended here. It starts afresh, and takes no step from before the next moment.
    void cut(Settled& settled);
    /// What cut() would give.
    [[nodiscard]] Settled waiting() const;
    /// One track's points that are not yet final, as they stand.
    [[nodiscard]] std::vector<TrackPoint> past_of(std::uint64_t serial) const;
    /// As a result, which has no id yet.
    [[nodiscard]] TrackState state_of(const Track& track) const;

private:
    struct Path {
        std::uint64_t serial = 0;
        bool confirmed = false;
        std::vector<Step> steps;
        double placed_s = -INFINITY;  ///< The last of its settled steps that was placed.
        double start_s = INFINITY, last_s = 0;
        Wings wings;
    };

    [[nodiscard]] const Path* find(std::uint64_t serial) const;
    /// Calls `take` with each of its points up to that time, the latest first.
    template <class Take>
    static void smooth(const Path& path, const Wings& wings, double until_s, const Take& take);

    std::vector<Path> paths_;          ///< In order of serial.
    std::optional<double> settled_s_;  ///< Nothing until the first moment is over.
    std::vector<double> moments_s_;    ///< Those since then.
};

}  // namespace vs
