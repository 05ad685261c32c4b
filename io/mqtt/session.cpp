#include "io/mqtt/session.hpp"

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"

namespace vs {
namespace {

/// A broker gives a silent client up after one and a half times this.
constexpr int keep_alive_s = 10;
constexpr int at_most_once = 0, at_least_once = 1;

MqttSession& session_at(void* pointer) {
    return *static_cast<MqttSession*>(pointer);
}

}  // namespace

MqttSession::MqttSession(Broker broker, const std::string& client_id, const MqttMessage& will,
                         MqttSubscription subscription)
    : broker_(std::move(broker)), subscription_(std::move(subscription)), native_(nullptr, mosquitto_destroy) {
    static const int started = mosquitto_lib_init();
    check(started);
    native_.reset(mosquitto_new(client_id.c_str(), true, this));
    mosquitto* native = native_.get();
    if (native == nullptr) throw Error("{}", describe_errno(errno));
    mosquitto_connect_callback_set(native,
                                   [](mosquitto*, void* self, int answer) { session_at(self).take_answer(answer); });
    mosquitto_subscribe_callback_set(
        native, [](mosquitto*, void* self, int id, int, const int*) { session_at(self).acknowledged_.push_back(id); });
    mosquitto_message_callback_set(native, [](mosquitto*, void* self, const mosquitto_message* message) {
        const auto& take = session_at(self).subscription_.take;
        if (take && !message->retain)
            take({static_cast<const char*>(message->payload), static_cast<std::size_t>(message->payloadlen)});
    });
    mosquitto_publish_callback_set(
        native, [](mosquitto*, void* self, int id) { session_at(self).acknowledged_.push_back(id); });
    // Only the log says what was wrong with a certificate.
    mosquitto_log_callback_set(native, [](mosquitto*, void* self, int level, const char* line) {
        if (std::string& error = session_at(self).logged_error_; level == MOSQ_LOG_ERR && error.empty()) error = line;
    });
    check(mosquitto_int_option(native, MOSQ_OPT_TCP_NODELAY, 1));
    if (!will.topic.empty())
        check(mosquitto_will_set(native, (broker_.site + "/" + will.topic).c_str(),
                                 static_cast<int>(will.payload.size()), will.payload.data(), at_least_once,
                                 will.kind == MqttMessage::Kind::state));
    if (!broker_.user.empty())
        check(mosquitto_username_pw_set(native, broker_.user.c_str(),
                                        broker_.password.empty() ? nullptr : broker_.password.c_str()));
    if (!broker_.has_tls) return;
    check(broker_.authority.empty()
              ? mosquitto_int_option(native, MOSQ_OPT_TLS_USE_OS_CERTS, 1)
              : mosquitto_tls_set(native, broker_.authority.c_str(), nullptr, nullptr, nullptr, nullptr));
}

MqttSession::~MqttSession() = default;

void MqttSession::take_answer(int answer) {
    answer_ = answer;
    if (!is_open() || subscription_.topic.empty()) return;
    const std::string topic = broker_.site + "/" + subscription_.topic;
    sending_fault_ = mosquitto_subscribe(native_.get(), nullptr, topic.c_str(), at_most_once);
}

bool MqttSession::is_refused() const {
    return answer_ == CONNACK_REFUSED_BAD_USERNAME_PASSWORD || answer_ == CONNACK_REFUSED_NOT_AUTHORIZED;
}

void MqttSession::check(int code) const {
    const int system = errno;
    if (code == MOSQ_ERR_SUCCESS) return;
    if (is_refused()) throw Error("{}", broker_.user.empty() ? "it asks for a login" : "it refuses the login");
    if (answer_.value_or(0) != 0) throw Error("{}", mosquitto_connack_string(answer_.value_or(0)));
    if (logged_error_.find("host name") != std::string::npos) throw Error("its certificate is for another host");
    if (logged_error_.find("certificate verify") != std::string::npos)
        throw Error("its certificate is out of date, or is not signed by an authority {}",
                    broker_.authority.empty() ? "that the system trusts" : "in " + broker_.authority.string());
    if (broker_.has_tls && !is_open() && !logged_error_.empty()) throw Error("TLS failed: {}", logged_error_);
    if (code == MOSQ_ERR_EAI) throw Error("its host is unknown");
    if (code == MOSQ_ERR_KEEPALIVE) throw Error("no answer");
    if (code == MOSQ_ERR_CONN_LOST || code == MOSQ_ERR_NO_CONN || is_open()) throw Error("the connection has ended");
    throw Error("{}", code == MOSQ_ERR_ERRNO ? describe_errno(system) : mosquitto_strerror(code));
}

void MqttSession::connect() {
    // Its asynchronous twin tries only the first address of a host.
    check(mosquitto_connect(native_.get(), broker_.host.c_str(), broker_.port, keep_alive_s));
    begun_s_ = SystemClock().now_s();
    // On a thin link, a backlog must wait in the outbox, where it can be dropped or overtaken, and not in the kernel.
    constexpr int most_unsent_bytes = 4 << 10;
    setsockopt(mosquitto_socket(native_.get()), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent_bytes,
               sizeof most_unsent_bytes);
}

std::vector<int> MqttSession::turn(int wake) {
    constexpr int open_wait_ms = 500, opening_wait_ms = 10;
    check(sending_fault_);
    mosquitto* native = native_.get();
    // During a handshake the library always wants to write, so that is tried at intervals.
    const bool writes = is_open() && (std::exchange(awaits_room_, false) || mosquitto_want_write(native));
    std::array<pollfd, 2> watched{
        {{mosquitto_socket(native), static_cast<short>(writes ? POLLIN | POLLOUT : POLLIN), 0}, {wake, POLLIN, 0}}};
    // A message at QoS 0 may have been done with as it was published.
    if (acknowledged_.empty()) poll(watched.data(), watched.size(), is_open() ? open_wait_ms : opening_wait_ms);
    check(mosquitto_loop_read(native, 1));
    check(mosquitto_loop_write(native, 1));
    check(mosquitto_loop_misc(native));
    if (!is_open() && (watched[0].revents & (POLLHUP | POLLERR)) != 0) check(MOSQ_ERR_CONN_LOST);
    if (mosquitto_socket(native) < 0 || (!is_open() && SystemClock().now_s() > begun_s_ + keep_alive_s))
        check(MOSQ_ERR_KEEPALIVE);
    return std::exchange(acknowledged_, {});
}

/// The kernel would go on adding small messages to its last buffer, far past that limit. Only poll() keeps to it.
bool MqttSession::has_room() {
    pollfd socket{mosquitto_socket(native_.get()), POLLOUT, 0};
    awaits_room_ = poll(&socket, 1, 0) == 0;
    return !awaits_room_;
}

int MqttSession::publish(const MqttMessage& message) {
    int id = 0;
    const int code =
        mosquitto_publish(native_.get(), &id, (broker_.site + "/" + message.topic).c_str(),
                          static_cast<int>(message.payload.size()), message.payload.data(),
                          message.is_assured ? at_least_once : at_most_once, message.kind == MqttMessage::Kind::state);
    if (code != MOSQ_ERR_SUCCESS) sending_fault_ = code;
    return id;
}

void MqttSession::leave() {
    mosquitto_disconnect(native_.get());
}

}  // namespace vs
