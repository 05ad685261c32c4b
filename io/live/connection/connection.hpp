#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <glm/vec2.hpp>

#include "core/base/error.hpp"
#include "io/live/connection/clock_reading.hpp"

namespace vs {

class Clock;
struct Packet;

struct LiveAddress {
    std::string source;                ///< As written, with each ${NAME} still in it.
    std::optional<glm::ivec2> size;    ///< To ask of a device.
    std::optional<double> frame_rate;  ///< The same, and the rate to expect of a stream.
    std::string certificate;           ///< The path of the one to trust. Empty for the system's authorities.
    std::string node_camera;           ///< At a broker's address, the name under which a node publishes.

    bool operator==(const LiveAddress&) const = default;
};

/// The camera refused the user or the password. Many lock an account that tries too often.
struct LoginRefused : Error {
    using Error::Error;
};

/// One attempt to read a stream or a device. A fault is an Error that gives the cause, and never the address.
class Connection {
public:
    struct Received {
        std::shared_ptr<Packet> packet;  ///< Its time is still to be set.
        ClockReading reading;
    };

    virtual ~Connection() = default;

    /// The next frame of the first video stream, which must come within `limit_s`.
    virtual Received read(double limit_s) = 0;
    /// Whether the frames bring timestamps of their own.
    [[nodiscard]] virtual bool has_stamps() const = 0;
};

/// Connects within `limit_s`, or throws. Neither it nor the connection waits once `stop` is set.
using Connector = std::function<std::unique_ptr<Connection>(const LiveAddress& address, Clock& clock,
                                                            const std::atomic<bool>& stop, double limit_s)>;

/// The Connector for real cameras. Only the look-up of a host's name can outlast its limit, or a stop.
std::unique_ptr<Connection> open_connection(const LiveAddress& address, Clock& clock, const std::atomic<bool>& stop,
                                            double limit_s);
/// Throws an Error if `address` can never be opened, whatever the camera does.
void check_live_source(const LiveAddress& address);

}  // namespace vs
