#pragma once

#include <future>

#include "engine/backends.hpp"
#include "engine/nodes/uplink.hpp"
#include "engine/stages/sight/sway_gauge.hpp"
#include "io/live/camera.hpp"
#include "scene/scene.hpp"

namespace vs {
class Engine;
struct Moment;
}  // namespace vs

namespace vs::node {

/// A node's work for one camera: it finds the spots with an engine and a thread of its own, and publishes them. So no
/// camera waits for another, and no frame falls between moments.
class Relay {
public:
    struct Options {
        BackendRequest backend;
        Broker broker;
        double bytes_per_s = 16'000;
        std::shared_ptr<Timebase> timebase;  ///< On the SystemClock.
        Warn warn, tell;
    };

    /// Opens the camera, or throws an Error. It waits neither for a live one nor for the broker.
    Relay(const Scene& scene, std::size_t camera, Options options);
    ~Relay();
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;

    /// Returns at once, so that many can end together.
    void request_stop() { thread_.request_stop(); }
    /// Whether it has ended, as after a fault.
    [[nodiscard]] bool has_ended() const;
    /// Stops it, and throws the fault that has ended it, if any has.
    void finish();

    /// Null for a file.
    [[nodiscard]] const std::shared_ptr<LiveCamera>& live_camera() const { return live_camera_; }
    [[nodiscard]] const BackendChoice& backend() const { return backend_; }
    [[nodiscard]] Uplink::Counts counts() const { return uplink_.counts(); }

private:
    [[nodiscard]] std::unique_ptr<Engine> open() const;
    void run(const std::stop_token& stop);
    void obey(const Uplink::Steered& steered);
    void watch();
    void play(const std::stop_token& stop);
    void step();
    SeenSway gauge_sway(const Frame& frame, double time_s);
    Planes on_host(const Frame& frame);
    [[nodiscard]] Warn naming(const Warn& warn) const;

    Options options_;
    Scene scene_;  ///< With this camera alone.
    Warn tell_;
    BackendChoice backend_;
    std::unique_ptr<Engine> engine_;
    std::shared_ptr<LiveCamera> live_camera_;
    Uplink uplink_;

    /// A camera that claims nothing, and so is given the latency that the node's cameras have in common.
    const int bystander_ = options_.timebase->latencies().join();
    Rule rule_;  ///< The last that has come. Before that, only `is_enabled` counts.
    std::string told_;
    std::optional<Lens> lens_;  ///< As the rule has it.
    SwayGauge gauge_;
    Id played_for_ = 0;
    bool has_played_out_ = false;
    double sent_s_ = -INFINITY;
    std::array<std::vector<std::byte>, 3> planes_;
    Cutouts cutouts_;
    std::future<void> end_;
    std::jthread thread_;
};

}  // namespace vs::node
