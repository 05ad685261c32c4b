#pragma once

#include "core/geometry/rig_state.hpp"
#include "core/geometry/zone.hpp"
#include "core/results/detection.hpp"
#include "core/results/finding.hpp"
#include "core/results/histogram.hpp"
#include "core/results/layers.hpp"
#include "core/results/live_status.hpp"
#include "core/results/losses.hpp"
#include "core/results/observation.hpp"
#include "core/results/rig_change.hpp"
#include "core/results/source_info.hpp"
#include "core/results/stage.hpp"
#include "core/results/track.hpp"

namespace vs {

struct Inspection;
struct Scene;

/// How one camera is doing.
struct CameraState {
    bool present = false;  ///< It has a frame at this moment.
    double changed_share = 0;
    std::uint64_t used = 0;     ///< Frames that a moment has shown.
    std::uint64_t skipped = 0;  ///< Frames that fell between moments.
    double lag_s = 0;           ///< How long after the moment its frame was taken.
    std::optional<LiveStatus> live;
    double delay_s = 0;      ///< From a live camera's frame to the end of its computing, lately.
    std::string misfit;      ///< Why its pictures are not used, though they arrive; empty if they are.
    SourceInfo source;       ///< With the calibration's size until there has been a picture.
    bool is_frozen = false;  ///< It sits this moment out, as it repeats one picture.
    Blindness blindness = Blindness::none;
};

/// The result of one step of the engine. It never changes, so any thread may keep and read it.
struct Moment {
    std::shared_ptr<const Scene> scene;
    double time_s = 0, start_s = 0, end_s = 0, period_s = 0;
    bool is_live = false;              ///< Time cannot be moved.
    std::optional<double> utc_zero_s;  ///< The Unix time of time 0, where it is known.

    RigState rig;  ///< As it is at this moment, which may differ from the scene.
    /// The latest changes of the rig, in order. Moments share the list until it grows. Null for none.
    std::shared_ptr<const std::vector<RigChange>> rig_changes;
    std::vector<CameraState> states;
    std::span<const Observation> observations;
    /// Holds those. A moment shares it with its painted copy, as a crowd has megabytes of them.
    std::shared_ptr<const std::vector<Observation>> observed;
    std::vector<Detection> detections;  ///< Strongest first.
    std::vector<TrackState> tracks;     ///< Tentative ones included.
    /// The points that have become final with this step, in order of time. They may be a few seconds old.
    std::vector<TrackPoint> rows;
    /// Those that have become known with this step. From live cameras they follow `tracks`, and otherwise `rows`.
    std::vector<ZoneEvent> events;
    Dropped dropped;
    bool is_watched = true;  ///< A target would have been found at this moment.
    double unwatched_s = 0;  ///< How long that has not been so, in all.
    /// What is known to be wrong so far. Moments share the list until it changes. Null for Task::observe.
    std::shared_ptr<const std::vector<Finding>> findings;

    // The rest costs time that only a view has a use for, so it is filled in when the moment is painted.
    std::vector<TrackRecord> records;  ///< The tracks so far, which after a jump back reach beyond this moment.
    std::uint64_t records_epoch = 0;   ///< Rises when they are erased, after which an id may mean another track.
    bool records_are_trimmed = false;
    Histogram histogram;
    ShownPoints points;
    ShownTerrain terrain;
    std::shared_ptr<const Inspection> inspection;  ///< What the view asked to see of the cameras; null for nothing.
    double decode_ms = 0;                          ///< Spent waiting for the decoders.
    std::array<double, stage_count> stage_ms{};
};

using MomentPtr = std::shared_ptr<const Moment>;

}  // namespace vs
