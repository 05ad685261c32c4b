#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vs {

/// How a live camera is doing.
struct LiveStatus {
    enum class State : std::uint8_t { connecting, live, lost };
    /// The way to a camera's node.
    struct Link {
        double round_trip_s = 0;
        double bytes_per_s = 0;     ///< Lately.
        std::uint64_t bytes = 0;    ///< Of the node's messages, with their topics.
        std::uint64_t refused = 0;  ///< Messages that were damaged, too large or of another version, at either end.
        bool plays_file = false;
    };

    State state = State::connecting;
    std::string cause;          ///< Why it is lost, or why its pictures cannot be used.
    bool is_connected = false;  ///< Frames arrive, even if they give no picture.
    double rate = 0;            ///< Frames a second, as they arrive.
    bool follows_wall_clock = false;
    /// How far its wall clock is behind the times that its frames are given. Nothing if it tells no time of day.
    std::optional<double> clock_behind_s;
    std::uint64_t received = 0;
    std::uint64_t dropped = 0;  ///< Received, but too late, damaged, or given up because the work had fallen behind.
    std::uint64_t outages = 0;
    std::optional<Link> link;  ///< Nothing unless a node films it.
};

}  // namespace vs
