#pragma once

#include <functional>
#include <thread>

#include "io/mqtt/broker.hpp"
#include "io/mqtt/outbox.hpp"
#include "io/source/source.hpp"

namespace vs {

/// Keeps a connection to a broker on a thread of its own, and makes a new one whenever that ends.
class MqttClient {
public:
    /// The broker publishes `will` if the client goes without close(), unless its topic is empty. `warn` is told of
    /// each new fault and of its end, on the client's thread.
    MqttClient(const Broker& broker, MqttMessage will, Warn warn, MqttSubscription subscription = {});
    ~MqttClient();
    MqttClient(const MqttClient&) = delete;
    MqttClient& operator=(const MqttClient&) = delete;

    /// It never waits for the network.
    void publish(MqttMessage message);
    /// Sends what is left, and then `last`. It gives up after 2 s without an answer, or 5 s after `is_hurried` first
    /// says so. Nothing is sent afterwards.
    void close(MqttMessage last, const std::function<bool()>& is_hurried);
    /// How many messages were dropped, or were left at the close.
    [[nodiscard]] std::uint64_t missed() const;
    /// Why the broker cannot be reached. Empty if it can, or has yet to be tried.
    [[nodiscard]] std::string fault() const;

private:
    struct Shared;

    void stop();

    /// The thread has a share, as it is left behind if it is stuck on a silent host or name server.
    std::shared_ptr<Shared> shared_;
    std::thread thread_;
};

}  // namespace vs
