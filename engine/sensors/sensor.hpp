#pragma once

#include <future>

#include "core/geometry/rig_state.hpp"
#include "core/results/moment.hpp"
#include "engine/sensors/evidence.hpp"
#include "engine/timing/aligner.hpp"

namespace vs {

/// Gives a camera, by its index, a source that is not the scene's. Its frames may go through the inlet, if there is
/// one.
using SourceMaker = std::function<std::unique_ptr<Source>(std::size_t camera, const std::shared_ptr<Inlet>& inlet)>;

/// What the sensors of one scene open with.
struct Opening {
    Warn warn;
    SourceMaker make_source;  ///< Empty for the scene's own.
    std::shared_ptr<Timebase> timebase;
    Connector connector;
    /// Live cameras that need not connect again. A sensor takes out the one that is its own.
    std::vector<std::shared_ptr<LiveCamera>> connected;
};

/// A sensor's part in one moment.
struct Arrival {
    FramePtr frame;  ///< Null for none.
    const SourceInfo& source;
    double time_s = 0;    ///< Of the moment.
    double lag_s = 0;     ///< How long after that the frame was taken.
    double period_s = 0;  ///< Between the sensor's frames.
};

/// Whether so long a pause ends what was learnt of backgrounds and tracks.
inline bool is_gap(double pause_s, double period_s) {
    constexpr double longest_s = 2, most_frames = 10;
    return pause_s > std::max(longest_s, most_frames * period_s);
}

/// A camera, a depth camera or a lidar. It opens a source, takes the frames that the aligner times, and adds what they
/// show to the evidence. Each call gets the scene as it is then, which must have the same sources.
class Sensor {
public:
    virtual ~Sensor() = default;

    /// Starts to open its source, as that can take seconds. The futures are asked in the sensors' order.
    virtual std::future<Aligner::Input> open(const Scene& scene, Opening& opening) = 0;
    /// Gives the rig what the scene says of this sensor. Throws an Error if that does not fit its source.
    virtual void place(const Scene& /*scene*/, const SourceInfo& /*source*/, RigState& /*rig*/) const {}
    /// A frame may bring another lens or pose.
    virtual void load(const Scene& scene, const Arrival& arrival, RigState& rig) = 0;
    /// The next frame does not follow the last, so the time between them is no outage.
    virtual void jump() {}
    /// Drops what it has learnt from earlier frames.
    virtual void forget() {}
    /// For the frame that was loaded last, as often as that is computed.
    virtual void add_evidence(const Scene& scene, Pass pass, Evidence& evidence) = 0;
    virtual void describe(Moment& /*moment*/) const {}
};

}  // namespace vs
