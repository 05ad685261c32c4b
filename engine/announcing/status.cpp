#include "engine/announcing/status.hpp"

#include <array>

#include <nlohmann/json.hpp>

#include "core/base/clock.hpp"
#include "engine/health/examiner.hpp"
#include "engine/health/findings.hpp"
#include "engine/health/watch_log.hpp"
#include "io/export/tracks.hpp"
#include "scene/address.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double rounded(double value, double parts) {
    return std::round(value * parts) / parts;
}

const char* state_of(const std::optional<LiveStatus>& live, const CameraState& state) {
    if (live && live->state != LiveStatus::State::live)
        return live->state == LiveStatus::State::lost ? "lost" : "connecting";
    if (!state.misfit.empty()) return "unusable";
    if (state.is_frozen) return "frozen";
    return state.blindness == Blindness::none ? "ok" : name_of(lapse_of(state.blindness));
}

Json findings_of(Engine& engine) {
    Json all = Json::array();
    const std::shared_ptr<const Findings> findings = engine.examiner().findings();
    for (const Finding& finding : findings ? *findings : Findings()) {
        all.push_back({{"kind", name_of(finding.kind)},
                       {"severity", finding.severity == Finding::Severity::fault ? "fault" : "warning"},
                       {"camera", finding.camera ? Json(engine.scene().cameras.at(*finding.camera).name) : Json()},
                       {"text", hide_passwords(finding.text)}});
    }
    return all;
}

Json changes_of(const Scene& scene, const LatestMoment& latest) {
    Json all = Json::array();
    if (!latest.rig_changes) return all;
    for (const RigChange& change : *latest.rig_changes) {
        all.push_back({{"serial", change.serial},
                       {"time", rounded(change.time_s, 1e6)},
                       {"camera", scene.cameras.at(change.camera).name},
                       {"kind", name_of(change.kind)},
                       {"turned", rounded(change.turned_deg, 1e4)},
                       {"delayed", rounded(change.delayed_s, 1e6)},
                       {"text", describe(change)}});
        if (latest.utc_zero_s) all.back()["utc"] = iso_8601(*latest.utc_zero_s + change.time_s);
    }
    return all;
}

}  // namespace

Status status_of(Engine& engine, const LatestMoment& latest, std::uint64_t missed, const char* end) {
    const Scene& scene = engine.scene();
    const bool is_watched = end == nullptr && latest.is_watched;
    Json status{{"state", end == nullptr ? "online" : "offline"}, {"watched", is_watched}};
    if (end != nullptr) status["cause"] = end;
    std::string gist = is_watched ? "watched" : "";
    status["utc"] = iso_8601(SystemClock().unix_s());
    status["time"] = latest.time_s ? Json(rounded(*latest.time_s, 1e6)) : Json();
    status["missed"] = missed;

    Json cameras = Json::array();
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const std::optional<LiveStatus> live = engine.aligner().live_status(index);
        const char* state = state_of(live, index < latest.states.size() ? latest.states[index] : CameraState());
        if (!scene.cameras[index].is_enabled) state = "off";
        gist += state;
        cameras.push_back({{"name", scene.cameras[index].name}, {"state", state}});
        if (!live) continue;
        cameras.back().update({{"rate", rounded(live->rate, 10)},
                               {"received", live->received},
                               {"dropped", live->dropped},
                               {"outages", live->outages}});
        if (const std::optional<LiveStatus::Link>& link = live->link) {
            cameras.back().update(
                {{"refused", link->refused}, {"bytes", link->bytes}, {"round_trip", rounded(link->round_trip_s, 1e4)}});
        }
        if (!live->cause.empty()) cameras.back()["cause"] = hide_passwords(live->cause);
    }
    status["cameras"] = std::move(cameras);
    status["findings"] = findings_of(engine);
    status["rig_changes"] = changes_of(scene, latest);
    for (const Json& finding : status["findings"]) gist += text_of(finding["kind"]) + text_of(finding["camera"]);
    gist += text_of(status["rig_changes"]);
    return {text_of(status), gist};
}

std::string last_will() {
    return R"({"state":"offline","watched":false,"cause":"lost"})";
}

}  // namespace vs
