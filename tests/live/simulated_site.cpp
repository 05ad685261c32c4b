#include "tests/live/simulated_site.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "io/live/packet.hpp"
#include "tests/support/backends.hpp"

namespace vs::test {
namespace {

using State = SimulatedCamera::State;

class SimulatedConnection final : public Connection {
public:
    SimulatedConnection(SimulatedCamera& camera, SimulatedClock& clock, const std::atomic<bool>& stop, double limit_s)
        : camera_(camera), clock_(clock), stop_(stop), began_s_(clock.elapsed_s()) {
        camera.attempts_s.push_back(began_s_);
        const State state = camera.state_at(began_s_);
        if (state == State::off) throw Error("connection refused");
        if (state == State::refusing_login) throw LoginRefused("it refuses the user or the password");
        if (state == State::silent) {
            wait_until(began_s_ + limit_s);
            throw Error("no answer for {:.0f} s", limit_s);
        }
        load_clip();
        while (arrival_s(next_) < began_s_) ++next_;
    }

    Received read(double limit_s) override {
        const double deadline_s = clock_.elapsed_s() + limit_s;
        for (; arrival_s(next_) <= deadline_s; ++next_) {
            wait_until(arrival_s(next_));
            const State state = camera_.state_at(arrival_s(next_));
            if (state == State::sending) return received(next_++);
            if (state != State::silent) throw Error("it ended the stream");
        }
        wait_until(deadline_s);
        throw Error("no frame for {:.0f} s", limit_s);
    }

    [[nodiscard]] bool has_stamps() const override { return camera_.has_stamps; }

private:
    void load_clip() {
        Decoder clip(camera_.clip, 1, false);
        header_ = std::make_shared<const StreamHeader>(clip.stream());
        period_s_ = 1 / (clip.frame_rate() * camera_.speed);
        for (const Owned<AVPacket> packet(av_packet_alloc()); clip.read(*packet);) {
            const double time_s = static_cast<double>(packet->pts) * av_q2d(clip.stream().time_base);
            places_.push_back(std::round(time_s * clip.frame_rate()));
            // An encoder that reorders frames cannot send one before it has been taken.
            lag_ = std::max(lag_, places_.back() - static_cast<double>(packets_.size()));
            packets_.emplace_back(av_packet_clone(packet.get()));
        }
    }

    [[nodiscard]] double arrival_s(std::size_t number) const {
        const double due_s = (static_cast<double>(number) + lag_) * period_s_ + camera_.latency_s +
                             (number % 3 == 2 ? camera_.jitter_s : 0);
        return due_s > camera_.hold_up_s.first ? std::max(due_s, camera_.hold_up_s.second) : due_s;
    }

    [[nodiscard]] Received received(std::size_t number) const {
        const std::size_t index = number % packets_.size();
        const double taken_s = (static_cast<double>(number - index) + places_[index]) * period_s_;
        auto packet = std::make_shared<Packet>();
        av_packet_ref(packet->data.get(), packets_[index].get());
        packet->header = header_;
        packet->arrival_s = clock_.now_s();
        ClockReading reading{packet->arrival_s};
        if (camera_.has_stamps) reading.stamp_s = taken_s - began_s_ + 77;  // they start anywhere
        if (camera_.has_stamps && clock_.elapsed_s() >= began_s_ + camera_.wall_clock_after_s)
            reading.wall_s = SimulatedClock::start_s + taken_s + camera_.wall_clock_error_s;
        return {std::move(packet), reading};
    }

    void wait_until(double time_s) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any unused;
        if (clock_.wait_until(unused, lock, {}, SimulatedClock::start_s + time_s, [&] { return stop_.load(); }))
            throw Error("stopped");
    }

    const SimulatedCamera& camera_;
    SimulatedClock& clock_;
    const std::atomic<bool>& stop_;
    double began_s_;
    std::shared_ptr<const StreamHeader> header_;
    std::vector<Owned<AVPacket>> packets_;
    std::vector<double> places_;  ///< Of each packet's picture, in frames.
    double period_s_ = 0, lag_ = 0;
    std::size_t next_ = 0;
};

constexpr double new_year_2030_s = 1'893'456'000;

}  // namespace

SimulatedSite::SimulatedSite() : LiveSite(new_year_2030_s), backend(backend_named("cpu")) {
    for (std::size_t camera = 0; camera < names.size(); ++camera) cameras[names[camera]].clip = clip(camera);
}

Scene SimulatedSite::live_scene(const Words& overrides) const {
    return load_scene(write_scene({address(names[0]), address(names[1]), address(names[2])}), overrides);
}

EngineOptions SimulatedSite::options() {
    const auto warn = [this](const std::string& text) {
        warnings.push_back(fmt::format("{:.2f} {}", clock->elapsed_s(), text));
    };
    return {.warn = warn, .clock = clock, .connector = connector()};
}

Connector SimulatedSite::connector() {
    return [this](const LiveAddress& wanted, Clock& /*clock*/, const std::atomic<bool>& stop, double limit_s) {
        SimulatedCamera& camera = cameras.at(wanted.source.substr(address("").size()));
        return std::make_unique<SimulatedConnection>(camera, *clock, stop, limit_s);
    };
}

std::vector<std::shared_ptr<LiveCamera>> SimulatedSite::connect_all(const Scene& scene) {
    const auto timebase = std::make_shared<Timebase>(clock);
    std::vector<std::shared_ptr<LiveCamera>> all;
    all.reserve(scene.cameras.size());
    for (const SceneCamera& camera : scene.cameras)
        all.push_back(connect(scene, camera, options().warn, timebase, nullptr, false, connector()));
    return all;
}

void SimulatedSite::play_until(Engine& engine, double elapsed_s, const std::function<void(const Moment&)>& note) {
    while (clock->elapsed_s() < elapsed_s) {
        const MomentPtr moment = engine.step();
        if (!moment) continue;
        for (const TrackState& track : moment->tracks) {
            if (track.is_reported()) paths[track.point.id].push_back({from_epoch_s(*moment), track.point.position});
        }
        if (note) note(*moment);
    }
}

}  // namespace vs::test
