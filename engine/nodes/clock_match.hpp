#pragma once

#include <deque>
#include <optional>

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

}  // namespace vs::node
