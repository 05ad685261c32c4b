#pragma once

#include <thread>

#include "core/results/live_status.hpp"
#include "io/live/connection/connection.hpp"
#include "io/live/timebase.hpp"
#include "io/video/sources.hpp"

namespace vs {

/// A stream or a device. One thread receives, and connects again after any fault; another decodes. No call waits for
/// the camera, and any thread may make one.
class LiveCamera {
public:
    /// For one who waits for its frames.
    struct Delivery {
        bool is_sending = false;  ///< More frames are about to come.
        double period_s = 0;
        double reach_s = -INFINITY;  ///< The time of the newest frame that waits only to be taken.
    };
    using Tap = std::function<void(const std::shared_ptr<const Packet>&)>;

    /// Throws an Error only if the address can never work. Without `decodes`, frames go to the tap alone.
    LiveCamera(LiveAddress address, std::shared_ptr<Timebase> timebase, const SourceOptions& options, bool decodes,
               Connector connector = open_connection);
    ~LiveCamera();
    LiveCamera(const LiveCamera&) = delete;
    LiveCamera& operator=(const LiveCamera&) = delete;

    /// The oldest frame, or null if none waits. The timebase is notified when one comes. Frames that nobody takes for a
    /// few seconds are dropped.
    FramePtr take();
    /// `tap` gets each frame undecoded, from the last keyframe on. It runs on the receiving thread, and must not wait.
    void set_tap(Tap tap);
    void set_warn(Warn warn);

    [[nodiscard]] const LiveAddress& address() const;
    [[nodiscard]] const std::shared_ptr<Timebase>& timebase() const;
    /// The size and the format are those of the first picture, and empty until then.
    [[nodiscard]] SourceInfo info() const;
    [[nodiscard]] LiveStatus status() const;
    [[nodiscard]] Delivery delivery() const;

private:
    struct Shared;

    std::shared_ptr<Shared> shared_;
    std::jthread receiver_, decoder_;
};

/// Waits a few seconds for the first picture, and throws an Error with the cause if none comes. The first outage
/// ends the source in the same way.
std::unique_ptr<Source> open_live(const LiveAddress& address, SourceOptions options);

}  // namespace vs
