#pragma once

#include <thread>

#include "core/results/live_status.hpp"
#include "io/live/connection/connection.hpp"
#include "io/live/timebase.hpp"
#include "io/video/sources.hpp"

namespace vs {

/// A camera whose frames come in real time. It connects again after any fault. No call waits for the camera, and any
/// thread may make one.
class LiveCamera {
public:
    /// For one who waits for its frames.
    struct Delivery {
        bool is_sending = false;  ///< More frames are about to come.
        double period_s = 0;
        double reach_s = -INFINITY;  ///< The time of the newest frame that waits only to be taken.
        double burst_s = 0;          ///< Its frames may be held up for this long, and then come all at once.
    };
    using Tap = std::function<void(const std::shared_ptr<const Packet>&)>;

    LiveCamera() = default;
    virtual ~LiveCamera() = default;
    LiveCamera(const LiveCamera&) = delete;
    LiveCamera& operator=(const LiveCamera&) = delete;

    /// The oldest frame, or null if none waits. The timebase is notified when one comes. Frames that nobody takes for a
    /// few seconds are dropped.
    virtual FramePtr take() = 0;
    /// `tap` gets each frame of video undecoded, from the last keyframe on. It runs on the receiving thread, and must
    /// not wait.
    virtual void set_tap(Tap tap) = 0;
    virtual void set_warn(Warn warn) = 0;

    [[nodiscard]] virtual const LiveAddress& address() const = 0;
    [[nodiscard]] virtual const std::shared_ptr<Timebase>& timebase() const = 0;
    /// The size and the format are those of the first picture, and empty until then.
    [[nodiscard]] virtual SourceInfo info() const = 0;
    [[nodiscard]] virtual LiveStatus status() const = 0;
    [[nodiscard]] virtual Delivery delivery() const = 0;
};

/// A stream or a device. One thread receives, and another decodes. Throws an Error only if the address can never work.
/// Without `decodes`, frames go to the tap alone.
std::shared_ptr<LiveCamera> open_stream_camera(LiveAddress address, std::shared_ptr<Timebase> timebase,
                                               const SourceOptions& options, bool decodes,
                                               Connector connector = open_connection);

/// Waits a few seconds for the first picture, and throws an Error with the cause if none comes. The first outage
/// ends the source in the same way.
std::unique_ptr<Source> open_live(std::shared_ptr<LiveCamera> camera);

}  // namespace vs
