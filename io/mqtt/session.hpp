#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/mqtt/broker.hpp"
#include "io/mqtt/outbox.hpp"

struct mosquitto;

namespace vs {

/// One connection to a broker, through libmosquitto, for one thread. A fault is an Error, and is the end of it.
class MqttSession {
public:
    /// The broker publishes `will` if the connection ends without leave(), unless its topic is empty.
    MqttSession(Broker broker, const std::string& client_id, const MqttMessage& will, MqttSubscription subscription);
    MqttSession(const MqttSession&) = delete;
    MqttSession& operator=(const MqttSession&) = delete;
    ~MqttSession();

    /// It waits for the host's address and for its answer, which can take minutes. turn() does the rest.
    void connect();
    /// Waits a moment for the broker, or until `wake` can be read, and reads and writes what it can. Returns the ids of
    /// the messages, and of the subscription, that the broker has acknowledged.
    std::vector<int> turn(int wake);
    /// The broker has accepted the login.
    [[nodiscard]] bool is_open() const { return answer_ == 0; }
    [[nodiscard]] bool is_refused() const;
    /// Whether little is waiting to be sent. If not, the next turn ends once that is so.
    bool has_room();
    /// Returns its id. A fault shows at the next turn.
    int publish(const MqttMessage& message);
    void leave();

private:
    void check(int code) const;
    void take_answer(int answer);

    Broker broker_;
    MqttSubscription subscription_;
    std::optional<int> answer_;
    std::vector<int> acknowledged_;
    std::string logged_error_;
    int sending_fault_ = 0;
    bool awaits_room_ = false;
    double begun_s_ = 0;
    std::unique_ptr<mosquitto, void (*)(mosquitto*)> native_;
};

}  // namespace vs
