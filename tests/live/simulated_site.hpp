// Cameras in this process, on a simulated clock. All behind their connections is the program's own.
#pragma once

#include <map>

#include "engine/engine.hpp"
#include "io/live/recording/recorder.hpp"
#include "tests/live/live_site.hpp"
#include "tests/support/simulated_clock.hpp"

namespace vs::test {

/// Sends a clip round and round. Its times count from the clock's start.
struct SimulatedCamera {
    enum class State : std::uint8_t { sending, off, silent, refusing_login };

    Path clip;
    double speed = 1;
    double latency_s = 0.01;
    double jitter_s = 0;                  ///< Every third frame comes this much later still.
    std::pair<double, double> hold_up_s;  ///< What would come between these times comes at the second.
    bool has_stamps = true;
    double wall_clock_after_s = 0;  ///< How long after connecting it tells the time of day.
    double wall_clock_error_s = 0;
    std::map<double, State> states{{0, State::sending}};  ///< Each holds from its time on.

    std::vector<double> attempts_s;  ///< When it was asked for a connection.

    [[nodiscard]] State state_at(double time_s) const { return std::prev(states.upper_bound(time_s))->second; }
};

class SimulatedSite : public LiveSite {
protected:
    using State = SimulatedCamera::State;

    SimulatedSite();

    /// Its source in a scene. No socket is ever opened for it.
    static std::string address(const std::string& name) { return "rtsp://127.0.0.1:1/" + name; }
    /// With the three cameras that film the ball.
    [[nodiscard]] Scene live_scene(const Words& overrides = {}) const;
    /// Warnings go to `warnings`.
    [[nodiscard]] EngineOptions options();
    [[nodiscard]] Connector connector();
    /// As `record` connects them, without decoding.
    [[nodiscard]] std::vector<std::shared_ptr<LiveCamera>> connect_all(const Scene& scene);

    /// Steps until the clock has run that long, and hands `note` each moment. Their tracks go to `paths`.
    void play_until(Engine& engine, double elapsed_s, const std::function<void(const Moment&)>& note = {});
    [[nodiscard]] double from_epoch_s(const Moment& moment) const {
        return *moment.utc_zero_s - epoch_s + moment.time_s;
    }

    std::shared_ptr<SimulatedClock> clock = std::make_shared<SimulatedClock>(epoch_s);
    std::map<std::string, SimulatedCamera> cameras;
    std::unique_ptr<Backend> backend;
    Words warnings;  ///< Each starts with the time at which it came.
    Paths paths;     ///< In times from the epoch.
};

}  // namespace vs::test
