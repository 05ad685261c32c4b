#pragma once

#include <cmath>
#include <deque>
#include <optional>

#include "io/live/latencies.hpp"

namespace vs::node {

/// Finds how far a node's clock is ahead of the centre's, from calls and their answers, as NTP does. It takes the two
/// ways to be equally quick when nothing holds them up, and goes by the quickest messages of each in the last minute.
class ClockMatch {
public:
    /// `answered_s` is on the node's clock, and the others are on the centre's.
    void add(double called_s, double answered_s, double heard_s);
    /// More calls would soon make it much better.
    [[nodiscard]] bool is_young() const;
    /// A time of the node's on the centre's clock. Nothing until there have been enough answers. Between one time and
    /// the next, it follows a change of the estimate so slowly that no track notices.
    std::optional<double> centre_s(double node_s);
    /// Of the quickest messages.
    [[nodiscard]] double round_trip_s() const { return down_s_ + up_s_; }

private:
    /// Each way's time is a difference between the two clocks, so it holds their offset.
    struct Trip {
        double heard_s = 0, down_s = 0, up_s = 0;
    };

    std::deque<Trip> trips_;
    double down_s_ = 0, up_s_ = 0;
    std::optional<double> ahead_s_;  ///< As it was last used.
    double used_at_s_ = 0;
};

/// Takes a camera's own latency off the times at which its frames reach its node. A node alone cannot tell that from a
/// clock that is behind, so its camera joins the centre's Latencies as a local one does.
class FrameTimer {
public:
    explicit FrameTimer(Latencies& latencies) : latencies_(latencies), number_(latencies.join()) {}
    ~FrameTimer() { latencies_.leave(number_); }
    FrameTimer(const FrameTimer&) = delete;
    FrameTimer& operator=(const FrameTimer&) = delete;

    /// When a frame was taken. `told_s` is what the camera's wall clock says of that. All are on the centre's clock.
    double taken_s(double arrival_s, std::optional<double> told_s);
    [[nodiscard]] bool believes_clock() const { return latencies_.of(number_).believes_clock; }

private:
    Latencies& latencies_;
    const int number_;
    double latency_s_ = 0, arrival_s_ = -INFINITY;
};

}  // namespace vs::node
