#include "app/cli/support/unattended.hpp"

#include <algorithm>

#include "app/cli/support/terminal.hpp"
#include "core/base/error.hpp"
#include "io/export/tracks.hpp"

namespace vs {
namespace {

std::string describe_timing(const LiveStatus& status) {
    if (status.link && status.link->plays_file) return "its file";
    if (status.follows_wall_clock) return "its own clock";
    if (!status.clock_behind_s) return "their arrival";
    return fmt::format("their arrival, by which its own clock is {:.3f} s {}", std::abs(*status.clock_behind_s),
                       *status.clock_behind_s < 0 ? "ahead" : "behind");
}

std::string describe_link(const std::optional<LiveStatus::Link>& link) {
    if (!link) return "";
    return fmt::format("; {:.0f} kB from its node, {} {} refused, a round trip of {:.0f} ms",
                       static_cast<double>(link->bytes) / 1e3, link->refused,
                       link->refused == 1 ? "message" : "messages", 1e3 * link->round_trip_s);
}

}  // namespace

void warn_with_time(const std::string& line) {
    warn(fmt::format("{}: {}", iso_8601(SystemClock().unix_s()), line));
}

bool LiveRun::is_over() const {
    return stop_requested() || elapsed_s() >= duration_s_;
}

MomentPtr LiveRun::step(Engine& engine, const std::function<void()>& meanwhile) const {
    // The last frames of the duration are still on their way when it ends.
    constexpr double grace_s = 1.5;
    // Whoever started the run is still there to put it right.
    constexpr double attended_s = 10;
    Aligner& aligner = engine.aligner();
    MomentPtr moment;
    while (!moment) {
        meanwhile();
        const std::optional<double> next_s = aligner.next_time();
        const bool has_ended = next_s ? *next_s - aligner.start_s() >= duration_s_
                                      : elapsed_s() >= duration_s_ + (timebase_->now_s() ? grace_s : 0);
        if (stop_requested() || has_ended) return nullptr;
        if (next_s) moment = engine.step();
    }
    for (const CameraState& state : moment->states) {
        if (!state.misfit.empty() && age_s() < attended_s) throw Error("{}", state.misfit);
    }
    return moment;
}

void LiveRun::sum_up(const Scene& scene, std::span<const std::optional<LiveStatus>> cameras) const {
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        const std::optional<LiveStatus>& status = cameras[index];
        if (!status) continue;
        const std::string& name = scene.cameras[index].name;
        if (status->received == 0) {
            const std::uint64_t refused = status->link ? status->link->refused : 0;
            warn(fmt::format("camera \"{}\" sent no frame{}", name,
                             refused > 0 ? fmt::format("; messages refused: {}", refused) : ""));
            continue;
        }
        say(fmt::format("camera \"{}\": {} frames received, {} dropped, {} {}; timed by {}", name, status->received,
                        status->dropped, status->outages, status->outages == 1 ? "outage" : "outages",
                        describe_timing(*status) + describe_link(status->link)));
    }
    if (!timebase_->now_s() && !stop_requested()) throw Error("{}: no camera sent a frame", scene.title());
}

std::string LiveRun::describe(std::span<const std::optional<LiveStatus>> cameras) const {
    int all = 0;
    int live = 0;
    std::uint64_t dropped = 0;
    for (const std::optional<LiveStatus>& status : cameras) {
        if (!status) continue;
        ++all;
        live += status->state == LiveStatus::State::live ? 1 : 0;
        dropped += status->dropped;
    }
    const auto seconds = static_cast<std::int64_t>(elapsed_s());
    return fmt::format("{}:{:02}:{:02}, {} of {} cameras, {} frames dropped", seconds / 3600, seconds / 60 % 60,
                       seconds % 60, live, all, dropped);
}

std::vector<std::optional<LiveStatus>> live_statuses(const Aligner& aligner) {
    std::vector<std::optional<LiveStatus>> all;
    while (all.size() < aligner.frames().size()) all.push_back(aligner.live_status(all.size()));
    return all;
}

}  // namespace vs
