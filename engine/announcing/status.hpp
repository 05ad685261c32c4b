// The message on SITE/status.
#pragma once

#include "engine/engine.hpp"

namespace vs {

/// What a status needs of the last moment, which itself goes back to the engine.
struct LatestMoment {
    std::optional<double> time_s;  ///< Nothing before the first.
    double period_s = 0;
    std::optional<double> utc_zero_s;
    bool is_watched = false;
    std::vector<CameraState> states;
    std::shared_ptr<const std::vector<RigChange>> rig_changes;
};

struct Status {
    std::string json;
    std::string gist;  ///< The same without its times and counts, so that it changes only with news.
};

/// `end` is why the run is over, or null while it goes on.
Status status_of(Engine& engine, const LatestMoment& latest, std::uint64_t missed, const char* end = nullptr);
/// The status of a run that has gone without a word.
std::string last_will();

}  // namespace vs
