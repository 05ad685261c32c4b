#pragma once

#include <deque>

#include "engine/announcing/status.hpp"
#include "io/mqtt/client.hpp"
#include "store/zone_watch.hpp"

namespace vs {

/// Publishes a run's rows, zone events and status over MQTT, as docs/mqtt.md describes them. Only its end waits for the
/// broker.
class Announcer {
public:
    /// The engine must outlive it. Moments before `from_s` are left out.
    Announcer(Engine& engine, const Broker& broker, Warn warn, double from_s = -INFINITY);
    /// Without finish(), it announces that the run has failed.
    ~Announcer();
    Announcer(const Announcer&) = delete;
    Announcer& operator=(const Announcer&) = delete;

    /// With each moment, before the rows that have come with it.
    void add(const Moment& moment);
    /// In order of time.
    void add(const TrackPoint& row);
    /// All rows up to this time have been added.
    void reach(double time_s);
    /// Several times a second, also while no moment comes.
    void flush();
    /// Ends the tracks that are under way, and sends what is left. It warns of what the broker has missed.
    void finish(const std::function<bool()>& is_hurried);

private:
    void publish_moments_until(double time_s);
    void publish_events();
    void close(const char* cause, const std::function<bool()>& is_hurried);

    Engine& engine_;
    std::string broker_name_;
    Warn warn_;
    double from_s_;
    MqttClient client_;
    bool is_closed_ = false;

    std::deque<double> waiting_;  ///< The times of the moments whose rows may be yet to come.
    std::string rows_;            ///< Those of the first of them.
    ZoneWatch zones_;
    std::vector<ZoneEvent> events_;
    LatestMoment latest_;
    double heard_s_ = 0;  ///< When that came, on the SystemClock, as are the next two.
    double checked_s_ = -INFINITY, published_s_ = -INFINITY;
    std::string gist_;  ///< Of the status that was published last.
};

}  // namespace vs
