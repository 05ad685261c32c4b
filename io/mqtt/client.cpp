#include "io/mqtt/client.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <utility>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "io/mqtt/session.hpp"

namespace vs {
namespace {

constexpr double least_pause_s = 0.25, longest_pause_s = 2, refused_pause_s = 30;
constexpr double closing_silence_s = 2, hurried_s = 5;

double now_s() {
    return SystemClock().now_s();
}

}  // namespace

struct MqttClient::Shared {
    Shared(Broker its_broker, MqttMessage its_will, Warn its_warn, MqttSubscription its_subscription)
        : broker(std::move(its_broker)),
          will(std::move(its_will)),
          warn(std::move(its_warn)),
          subscription(std::move(its_subscription)) {
        if (wake < 0) throw Error("cannot talk to {}: {}", broker.name(), describe_errno(errno));
    }
    ~Shared() { ::close(wake); }
    Shared(const Shared&) = delete;
    Shared& operator=(const Shared&) = delete;

    void run();
    std::optional<double> attempt(std::unique_lock<std::mutex>& lock);
    void converse(MqttSession& session, std::unique_lock<std::mutex>& lock);
    void tell(const std::string& cause);

    const Broker broker;
    const MqttMessage will;
    const Warn warn;
    const MqttSubscription subscription;
    /// The same on each connection, so that the broker ends the last, whose will would otherwise come late.
    const std::string id = fmt::format("voxelscope{:08x}", std::random_device()());
    const int wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    std::mutex mutex;
    std::condition_variable changed;
    Outbox outbox;
    std::optional<MqttMessage> last;
    bool is_closing = false, is_stopped = false, is_done = false, is_connecting = false;
    double answered_s = 0, pause_s = least_pause_s;
    std::string fault;
};

void MqttClient::Shared::tell(const std::string& cause) {
    if (is_stopped || std::exchange(fault, cause) == cause || !warn) return;
    warn(cause.empty() ? fmt::format("{} is connected", broker.name()) : fmt::format("{}: {}", broker.name(), cause));
}

/// Returns when all is done. It lets go of the lock for whatever touches the network, also if that throws.
void MqttClient::Shared::converse(MqttSession& session, std::unique_lock<std::mutex>& lock) {
    is_connecting = true;
    lock.unlock();
    session.connect();
    lock.lock();
    is_connecting = false;
    while (!is_stopped) {
        lock.unlock();
        const std::vector<int> acknowledged = session.turn(wake);
        eventfd_t ignored = 0;
        eventfd_read(wake, &ignored);
        lock.lock();
        if (!session.is_open()) continue;
        // A broker may take the login, and then end the connection at each message.
        if (!acknowledged.empty()) {
            answered_s = now_s();
            tell("");
        }
        for (const int number : acknowledged) outbox.acknowledged(number);
        if (is_closing && outbox.is_empty()) {
            if (!last) return session.leave();
            outbox.add(*std::exchange(last, std::nullopt), now_s());
        }
        while (std::optional<MqttMessage> message = session.has_room() ? outbox.take(now_s()) : std::nullopt) {
            lock.unlock();
            const int number = session.publish(*message);
            lock.lock();
            outbox.sent(number, std::move(*message));
        }
    }
}

/// One session. Returns the pause before the next, or nothing when all is done.
std::optional<double> MqttClient::Shared::attempt(std::unique_lock<std::mutex>& lock) {
    std::optional<MqttSession> session;
    try {
        converse(session.emplace(broker, id, will, subscription), lock);
        return std::nullopt;
    } catch (const std::exception& error) {
        if (!lock) lock.lock();
        is_connecting = false;
        pause_s = fault.empty() ? least_pause_s : std::min(2 * pause_s, longest_pause_s);
        tell(error.what());
        outbox.disconnected();
        return session && session->is_refused() ? refused_pause_s : pause_s;
    }
}

void MqttClient::Shared::run() {
    std::unique_lock lock(mutex);
    while (!is_stopped) {
        const bool is_last_try = is_closing;
        const std::optional<double> wait_s = attempt(lock);
        if (is_last_try || !wait_s) break;
        changed.wait_for(lock, std::chrono::duration<double>(*wait_s), [&] { return is_closing || is_stopped; });
    }
    is_done = true;
    changed.notify_all();
}

MqttClient::MqttClient(const Broker& broker, MqttMessage will, Warn warn, MqttSubscription subscription)
    : shared_(std::make_shared<Shared>(broker, std::move(will), std::move(warn), std::move(subscription))),
      thread_([shared = shared_] { shared->run(); }) {}

MqttClient::~MqttClient() {
    stop();
}

void MqttClient::publish(MqttMessage message) {
    const std::scoped_lock lock(shared_->mutex);
    shared_->outbox.add(std::move(message), now_s());
    eventfd_write(shared_->wake, 1);
}

void MqttClient::close(MqttMessage last, const std::function<bool()>& is_hurried) {
    Shared& shared = *shared_;
    std::unique_lock lock(shared.mutex);
    shared.last = std::move(last);
    shared.is_closing = true;
    shared.answered_s = now_s();
    shared.changed.notify_all();
    eventfd_write(shared.wake, 1);
    for (double end_s = INFINITY;
         !shared.is_done && now_s() < std::min(end_s, shared.answered_s + closing_silence_s);) {
        if (is_hurried()) end_s = std::min(end_s, now_s() + hurried_s);
        shared.changed.wait_for(lock, std::chrono::milliseconds(50));
    }
    if (!shared.is_done && shared.fault.empty()) shared.tell("no answer");
    lock.unlock();
    stop();
}

void MqttClient::stop() {
    if (!thread_.joinable()) return;
    std::unique_lock lock(shared_->mutex);
    shared_->is_stopped = true;
    const bool is_stuck = shared_->is_connecting;
    shared_->changed.notify_all();
    eventfd_write(shared_->wake, 1);
    lock.unlock();
    is_stuck ? thread_.detach() : thread_.join();
}

std::uint64_t MqttClient::missed() const {
    const std::scoped_lock lock(shared_->mutex);
    return shared_->outbox.missed(shared_->is_stopped);
}

std::string MqttClient::fault() const {
    const std::scoped_lock lock(shared_->mutex);
    return shared_->fault.empty() ? "" : fmt::format("{}: {}", shared_->broker.name(), shared_->fault);
}

}  // namespace vs
