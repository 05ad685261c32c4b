#include "engine/announcing/announcer.hpp"

#include <nlohmann/json.hpp>

#include "core/base/clock.hpp"
#include "io/export/tracks.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

using Kind = MqttMessage::Kind;

/// Old positions from live cameras would only delay the new ones.
constexpr double live_rows_life_s = 5;
constexpr double check_period_s = 0.25, status_period_s = 5;
/// Frames that are held up on their way get this long, before their tracks end.
constexpr double longest_delay_s = 5;

double now_s() {
    return SystemClock().now_s();
}

/// The members `time` and, where it is known, `utc`.
std::string time_members(double time_s, std::optional<double> utc_zero_s) {
    return fmt::format(R"("time":{:.6f}{})", time_s,
                       utc_zero_s ? fmt::format(R"(,"utc":"{}")", iso_8601(*utc_zero_s + time_s)) : "");
}

/// With the columns and the digits of the CSV.
std::string row_object(const TrackPoint& row, const std::optional<GeoSite>& site, std::optional<double> utc_zero_s) {
    std::string text =
        fmt::format(R"({{{},"id":{},"x":{:.4f},"y":{:.4f},"z":{:.4f},"vx":{:.4f},"vy":{:.4f},"vz":{:.4f},)"
                    R"("cameras":{},"score":{:.5g},"error":{:.4g})",
                    time_members(row.time_s, utc_zero_s), row.id, row.position.x, row.position.y, row.position.z,
                    row.velocity.x, row.velocity.y, row.velocity.z, row.cameras.count(), row.score, row.error_m);
    if (site) {
        const Geodetic place = site->to_geodetic(row.position);
        text += fmt::format(R"(,"latitude":{:.9f},"longitude":{:.9f},"height":{:.4f})", place.latitude, place.longitude,
                            place.height);
    }
    return text + "}";
}

}  // namespace

Announcer::Announcer(Engine& engine, const Broker& broker, Warn warn, double from_s)
    : engine_(engine),
      broker_name_(broker.name()),
      warn_(std::move(warn)),
      from_s_(from_s - same_moment_s),
      client_(broker, {"status", last_will(), Kind::state}, warn_) {
    flush();
}

Announcer::~Announcer() {
    try {
        if (!is_closed_) close("failed", [] { return true; });
    } catch (const std::exception&) {
        // Another fault is on its way up, and the broker has the will.
    }
}

void Announcer::add(const Moment& moment) {
    latest_ = {moment.time_s, moment.period_s, moment.utc_zero_s, moment.is_watched, moment.states, moment.rig_changes};
    heard_s_ = now_s();
    if (moment.time_s >= from_s_) waiting_.push_back(moment.time_s);
}

void Announcer::add(const TrackPoint& row) {
    publish_moments_until(row.time_s - same_moment_s);
    if (waiting_.empty() || waiting_.front() > row.time_s + same_moment_s) waiting_.push_front(row.time_s);
    if (!rows_.empty()) rows_ += ',';
    rows_ += row_object(row, engine_.scene().site, latest_.utc_zero_s);
    zones_.add(engine_.scene().zones, row);
}

void Announcer::reach(double time_s) {
    zones_.reach(time_s, latest_.period_s);
    publish_events();
    publish_moments_until(time_s + same_moment_s);
    flush();
}

void Announcer::publish_moments_until(double time_s) {
    for (; !waiting_.empty() && waiting_.front() < time_s; waiting_.pop_front(), rows_.clear()) {
        client_.publish(
            {"tracks",
             fmt::format(R"({{{},"tracks":[{}]}})", time_members(waiting_.front(), latest_.utc_zero_s), rows_),
             Kind::bulk, engine_.aligner().is_live() ? now_s() + live_rows_life_s : INFINITY});
    }
}

void Announcer::publish_events() {
    zones_.take(events_);
    for (const ZoneEvent& event : events_) {
        client_.publish(
            {"events",
             fmt::format(R"({{{},"id":{},"zone":{},"kind":"{}","lost":{}}})",
                         time_members(event.time_s, latest_.utc_zero_s), event.id,
                         nlohmann::json(event.zone).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                         event.kind_name(), event.is_lost),
             Kind::urgent});
    }
}

void Announcer::flush() {
    const double now = now_s();
    if (now < checked_s_ + check_period_s) return;
    checked_s_ = now;
    if (latest_.time_s && engine_.aligner().is_live()) {
        const double silent_s = now - heard_s_;
        if (silent_s > Aligner::longest_wait_s + 2 * latest_.period_s) latest_.is_watched = false;
        zones_.reach(*latest_.time_s + silent_s - longest_delay_s, latest_.period_s);
        publish_events();
    }
    Status status = status_of(engine_, latest_, client_.missed());
    if (status.gist == gist_ && now < published_s_ + status_period_s) return;
    gist_ = std::move(status.gist);
    published_s_ = now;
    client_.publish({"status", std::move(status.json), Kind::state});
}

void Announcer::close(const char* cause, const std::function<bool()>& is_hurried) {
    is_closed_ = true;
    client_.close({"status", status_of(engine_, latest_, client_.missed(), cause).json, Kind::state}, is_hurried);
    if (const std::uint64_t missed = client_.missed(); missed > 0 && warn_)
        warn_(fmt::format("{} missed {} {}", broker_name_, missed, missed == 1 ? "message" : "messages"));
}

void Announcer::finish(const std::function<bool()>& is_hurried) {
    reach(INFINITY);
    close("ended", is_hurried);
}

}  // namespace vs
