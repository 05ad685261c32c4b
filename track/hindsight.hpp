#pragma once

#include <optional>

#include "core/base/share_out.hpp"
#include "track/track.hpp"

namespace vs {

/// Keeps each track's last seconds, and gives them as points once the future can no longer change them: smoothed, and
/// without the ends that only one camera saw and that nothing bore out.
class Hindsight {
public:
    explicit Hindsight(ShareOut share_out = nullptr);
    Hindsight(const Hindsight& other);
    Hindsight& operator=(const Hindsight& other);
    ~Hindsight();

    /// Tracks that it has may be added to and taken back at once, each from one thread.
    [[nodiscard]] bool has(std::uint64_t serial) const { return find(serial) != nullptr; }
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
    /// Replaces `states` by those tracks as results, which have no ids yet.
    void states_of(std::span<const Track> tracks, std::vector<TrackState>& states) const;

private:
    struct Path;
    /// Room for putting points in order.
    struct Places {
        std::vector<std::size_t> firsts;  ///< Of each path's steps among `of_steps`, and then their end.
        std::vector<std::uint32_t> of_steps;
    };

    [[nodiscard]] const Path* find(std::uint64_t serial) const;
    /// Appends the points up to that time, in order. With `concludes`, they are as if their tracks ended here.
    void give_points(double until_s, bool concludes, Places& places, std::vector<Settled::Point>& points) const;

    ShareOut share_out_;
    std::vector<Path> paths_;          ///< In order of serial.
    std::optional<double> settled_s_;  ///< Nothing until the first moment is over.
    std::vector<double> moments_s_;    ///< Those since then.
    Places places_;
};

}  // namespace vs
