#include "io/mqtt/outbox.hpp"

#include <algorithm>
#include <utility>

namespace vs {
namespace {

/// libmosquitto holds back what is beyond 20, where nothing could overtake it.
constexpr std::size_t most_under_way = 20, most_before_bulk = 16, most_bytes_before_bulk = 256U << 10U;

std::size_t size_of(const MqttMessage& message) {
    return sizeof message + message.topic.size() + message.payload.size();
}

}  // namespace

MqttMessage Outbox::Lane::pop() {
    MqttMessage message = std::move(messages.front());
    messages.pop_front();
    bytes -= size_of(message);
    return message;
}

void Outbox::shed(Lane& lane, double now_s) {
    for (; !lane.messages.empty() && (lane.bytes > most_bytes || lane.messages.front().stale_s < now_s); ++dropped_)
        lane.pop();
}

void Outbox::add(MqttMessage message, double now_s) {
    if (message.kind == MqttMessage::Kind::state) {
        State& state = states_[message.topic];
        state = {std::move(message)};
        return;
    }
    Lane& lane = lane_of(message);
    lane.bytes += size_of(message);
    lane.messages.push_back(std::move(message));
    shed(lane, now_s);
}

std::optional<MqttMessage> Outbox::take(double now_s) {
    if (under_way_.size() >= most_under_way) return std::nullopt;
    for (auto& [topic, state] : states_) {
        if (std::exchange(state.is_due, false)) return state.message;
    }
    shed(urgent_, now_s);
    shed(bulk_, now_s);
    if (!urgent_.messages.empty()) return urgent_.pop();
    std::size_t bytes = 0;
    for (const Sent& one : under_way_) bytes += size_of(one.message);
    if (bulk_.messages.empty() || under_way_.size() >= most_before_bulk || bytes >= most_bytes_before_bulk)
        return std::nullopt;
    return bulk_.pop();
}

void Outbox::sent(int id, MqttMessage message) {
    under_way_.push_back({id, std::move(message)});
}

void Outbox::acknowledged(int id) {
    const auto found = std::ranges::find(under_way_, id, &Sent::id);
    if (found != under_way_.end()) under_way_.erase(found);
}

void Outbox::disconnected() {
    for (auto& [topic, state] : states_) state.is_due = true;
    for (; !under_way_.empty(); under_way_.pop_back()) {
        MqttMessage& message = under_way_.back().message;
        if (message.kind == MqttMessage::Kind::state) continue;
        Lane& lane = lane_of(message);
        lane.bytes += size_of(message);
        lane.messages.push_front(std::move(message));
    }
}

bool Outbox::is_empty() const {
    return under_way_.empty() && urgent_.messages.empty() && bulk_.messages.empty() &&
           std::ranges::none_of(states_, [](const auto& entry) { return entry.second.is_due; });
}

std::uint64_t Outbox::missed(bool are_left_too) const {
    if (!are_left_too) return dropped_;
    const auto unanswered =
        std::ranges::count_if(under_way_, [](const Sent& one) { return one.message.kind != MqttMessage::Kind::state; });
    return dropped_ + urgent_.messages.size() + bulk_.messages.size() + static_cast<std::uint64_t>(unanswered);
}

}  // namespace vs
