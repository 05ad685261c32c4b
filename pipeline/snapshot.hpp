#pragma once

#include "core/detector.hpp"
#include "core/drift.hpp"
#include "io/live/status.hpp"
#include "io/scene.hpp"
#include "io/source.hpp"
#include "pipeline/track_history.hpp"

namespace vs {

struct WorldState;

struct CameraState {
    bool present = false;  ///< It has a frame at this moment.
    double changed_share = 0;
    std::uint64_t skipped = 0;  ///< Frames that fell between moments.
    double lag_s = 0;           ///< How long after the moment its frame was taken.
    Drift drift;
    std::optional<LiveStatus> live;
    double delay_s = 0;  ///< From a live camera's frame to the end of its computing, lately.
};

/// What goes with one moment's images.
struct Snapshot {
    std::shared_ptr<const Scene> scene;  ///< As it was computed.
    std::shared_ptr<const std::vector<SourceInfo>> sources;
    std::uint64_t opening = 0;   ///< Rises with each scene that is opened.
    std::uint64_t refusals = 0;  ///< Rises with each change that could not be made.
    std::uint64_t serial = 0;    ///< Rises with each snapshot.

    double time_s = 0, start_s = 0, end_s = 0, period_s = 0;
    bool is_live = false;              ///< Time cannot be moved.
    std::optional<double> utc_zero_s;  ///< The Unix time of time 0, where it is known.
    std::vector<Camera> cameras;
    std::vector<CameraState> states;
    std::vector<Detection> detections;
    std::vector<TrackRecord> tracks;  ///< The history's, which after a jump back reaches beyond this moment.
    std::uint64_t tracks_epoch = 0;
    bool tracks_are_trimmed = false;
    Histogram histogram;
    double decode_ms = 0;  ///< Spent waiting for the decoders.
    std::array<double, stage_count> stage_ms{};
    std::shared_ptr<const WorldState> world;  ///< Null without depth cameras, clouds and terrain.
};

}  // namespace vs
