#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace vs {

struct MqttMessage {
    enum class Kind : std::uint8_t {
        state,   ///< The broker retains it. Only a topic's latest counts, and is sent again on each new connection.
        urgent,  ///< It waits through an outage, and goes before any of the bulk.
        bulk,
    };

    std::string topic;  ///< What follows the site and its slash.
    std::string payload;
    Kind kind = Kind::bulk;
    double stale_s = INFINITY;  ///< When it is no longer worth sending, on the SystemClock.
    bool is_assured = true;     ///< At QoS 1. Otherwise at QoS 0, and done with once the connection has taken it.
};

/// What a client listens to.
struct MqttSubscription {
    std::string topic;  ///< As a message's. Empty for none.
    /// Runs on the client's thread. What the broker has retained from earlier is left out.
    std::function<void(std::string_view payload)> take;
};

/// The messages that a broker has yet to acknowledge, in bounded memory. Few are under way at once, so that an urgent
/// one never queues behind much else in the network.
class Outbox {
public:
    /// Of the urgent messages, and of the bulk. Past that, the oldest are dropped.
    static constexpr std::size_t most_bytes = std::size_t{32} << 20U;

    void add(MqttMessage message, double now_s);
    /// What may be sent now, if anything. It must then be given to sent().
    std::optional<MqttMessage> take(double now_s);
    void sent(int id, MqttMessage message);
    void acknowledged(int id);
    /// What was under way waits again.
    void disconnected();

    [[nodiscard]] bool is_empty() const;
    /// Those that were dropped, and with `are_left_too` also those that still wait. States are not counted.
    [[nodiscard]] std::uint64_t missed(bool are_left_too) const;

private:
    struct Lane {
        std::deque<MqttMessage> messages;
        std::size_t bytes = 0;

        MqttMessage pop();
    };
    struct State {
        MqttMessage message;
        bool is_due = true;
    };

    Lane& lane_of(const MqttMessage& message) { return message.kind == MqttMessage::Kind::bulk ? bulk_ : urgent_; }
    void shed(Lane& lane, double now_s);

    std::map<std::string, State> states_;
    Lane urgent_, bulk_;
    struct Sent {
        int id = 0;
        MqttMessage message;
    };
    std::deque<Sent> under_way_;  ///< In the order of sending.
    std::uint64_t dropped_ = 0;
};

}  // namespace vs
