#include "engine/nodes/uplink.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <glm/geometric.hpp>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"

namespace vs::node {
namespace {

using Kind = MqttMessage::Kind;

/// A centre would drop what comes later.
constexpr double spots_last_s = 2, answers_last_s = 0.25, bulk_lasts_s = 20;
constexpr double thumbnail_period_s = 10, least_thumbnail_period_s = 2;
/// A centre that has not called for this long has gone.
constexpr double silence_s = 3;
constexpr std::size_t most_centres = 16;
constexpr int most_messages_a_second = 500, most_rules_a_second = 10;
/// A track may be confirmed seconds after its first spots.
constexpr double held_s = 10;
constexpr std::size_t most_held_crops = 1U << 15U, most_ordered_crops = 512, crops_a_message = 4;
/// Of MQTT, TCP, IP and Ethernet.
constexpr double header_bytes = 71;

double now_s() {
    return SystemClock().now_s();
}

}  // namespace

int Uplink::Tally::add(double now_s) {
    if (std::exchange(second, std::floor(now_s)) != std::floor(now_s)) count = 0;
    return ++count;
}

Uplink::Uplink(const Broker& broker, const std::string& camera, bool plays_file, double bytes_per_s, Warn warn)
    : topic_(topic_from(camera)),
      topic_bytes_(broker.site.size() + 1 + topic_.size()),
      plays_file_(plays_file),
      bytes_per_s_(bytes_per_s),
      warn_(std::move(warn)),
      urgent_bytes_per_s_(bytes_per_s),
      flushed_s_(now_s()),
      client_(broker, {topic_, encode(End{id_, false})}, warn_,
              {topic_to(camera), [this](std::string_view bytes) { hear(bytes); }}) {}

double Uplink::publish(Message message, Kind kind, double lasts_s) {
    std::string bytes = encode(std::move(message));
    const std::size_t size = topic_bytes_ + bytes.size();
    counts_.bytes += size;
    client_.publish({topic_, std::move(bytes), kind, now_s() + lasts_s, false});
    return static_cast<double>(size) + header_bytes;
}

template <class FromNode>
void Uplink::accept(const FromNode& /*message*/) {
    throw Error("it is not a centre's");
}

void Uplink::hear(std::string_view bytes) {
    std::unique_lock lock(mutex_);
    try {
        if (messages_.add(now_s()) > most_messages_a_second)
            throw Error("more than {} have come in a second", most_messages_a_second);
        const Message message = decode(bytes);
        std::visit([this](const auto& one) { this->accept(one); }, message);
    } catch (const std::exception& error) {
        const std::string warning = refusals_.add(error.what(), now_s());
        lock.unlock();
        if (warn_ && !warning.empty()) warn_(warning);
    }
}

void Uplink::accept(const Call& call) {
    constexpr double remembered_s = 60;
    const double heard_s = now_s();
    const double limit_s = centres_.size() < most_centres ? remembered_s : silence_s;
    std::erase_if(centres_, [&](const auto& entry) { return entry.second.called_s < heard_s - limit_s; });
    if (centres_.size() >= most_centres && !centres_.contains(call.centre))
        throw Error("{} centres are calling already", most_centres);
    Centre& centre = centres_.try_emplace(call.centre, Centre{heard_s}).first->second;
    centre.called_s = heard_s;
    // A call can only come late, and the clocks may part.
    if (call.has_begun) centre.zero_s = std::min(centre.zero_s.value_or(INFINITY) + 1e-4, heard_s - call.run_s);
    is_thumbnail_wanted_ = is_thumbnail_wanted_ || call.wants_thumbnail;

    const auto steerer = centres_.find(steered_by_);
    const bool is_steered = steerer != centres_.end() && steerer->second.called_s > heard_s - silence_s;
    Answer answer{id_,
                  call.centre,
                  call.called_s,
                  heard_s,
                  is_steered ? steered_by_ : 0,
                  digest_,
                  static_cast<std::uint32_t>(refusals_.count()),
                  plays_file_,
                  cause_};
    if (plays_file_ && cause_for_ != call.centre) answer.cause.clear();
    if (const std::optional<Audience> audience = find_audience();
        call.has_begun && audience && audience->centre != call.centre)
        answer.cause = "its file is being played to another run";
    urgent_bytes_ += publish(std::move(answer), Kind::urgent, answers_last_s);
}

void Uplink::accept(const Rule& rule) {
    if (rules_.add(now_s()) > most_rules_a_second)
        throw Error("more than {} rules have come in a second", most_rules_a_second);
    if (const std::uint32_t digest = rule.digest(); digest != digest_) {
        steered_ = Steered{rule, rule.mask()};
        digest_ = digest;
    }
    steered_by_ = rule.centre;
}

void Uplink::accept(const Orders& orders) {
    for (const Orders::Order& order : orders.orders) {
        if (order.node != id_ || held_.empty() || ordered_.size() >= most_ordered_crops) continue;
        const std::uint32_t index = order.number - held_.front().number;
        if (index >= held_.size()) continue;
        const auto& cuts = held_[index].cuts;
        const auto miss_px = [&](const auto& cut) { return glm::distance(cut.first, order.pixel); };
        const auto nearest = std::ranges::min_element(cuts, {}, miss_px);
        if (nearest != cuts.end() && miss_px(*nearest) < 1)
            ordered_.emplace_back(orders.centre, nearest->second).second.id = order.ticket;
    }
}

void Uplink::send(Spots spots, std::vector<std::pair<glm::vec2, Crop>> cuts) {
    const std::scoped_lock lock(mutex_);
    cause_.clear();
    spots.node = id_;
    spots.number = static_cast<std::uint32_t>(counts_.frames++);
    held_crops_ += cuts.size();
    held_.push_back({spots.number, now_s(), std::move(cuts)});
    for (; held_.size() > 1 && (held_crops_ > most_held_crops || held_.front().sent_s < now_s() - held_s);
         held_.pop_front())
        held_crops_ -= held_.front().cuts.size();
    urgent_bytes_ += publish(std::move(spots), Kind::urgent, spots_last_s);
}

std::size_t Uplink::room_for_thumbnail() const {
    constexpr double least_bytes = 2000, most_bytes = 60'000;
    /// Spots wait behind it on a link that is no faster than it has to be.
    constexpr double longest_s = 0.4;
    const std::scoped_lock lock(mutex_);
    const double period_s = is_thumbnail_wanted_ ? least_thumbnail_period_s : thumbnail_period_s;
    if (!thumbnail_.empty() || now_s() < thumbnail_s_ + period_s) return 0;
    return static_cast<std::size_t>(std::clamp(longest_s * bytes_per_s_, least_bytes, most_bytes));
}

void Uplink::send_thumbnail(std::string jpeg) {
    const std::scoped_lock lock(mutex_);
    thumbnail_ = std::move(jpeg);
}

void Uplink::set_cause(std::string cause, Id played_for) {
    const std::scoped_lock lock(mutex_);
    cause_ = std::move(cause);
    cause_for_ = played_for;
}

void Uplink::flush() {
    constexpr double smoothing_s = 0.5, burst_s = 0.1;
    const std::scoped_lock lock(mutex_);
    const double elapsed_s = now_s() - flushed_s_;
    flushed_s_ += elapsed_s;
    urgent_bytes_per_s_ =
        urgent_bytes_per_s_ * std::exp(-elapsed_s / smoothing_s) + std::exchange(urgent_bytes_, 0) / smoothing_s;
    const double left_per_s = std::max(bytes_per_s_ - urgent_bytes_per_s_, bytes_per_s_ / 10);
    credit_bytes_ = std::min(credit_bytes_ + left_per_s * elapsed_s, left_per_s * burst_s);

    if (credit_bytes_ > 0 && !thumbnail_.empty()) {
        credit_bytes_ -= publish(Thumbnail{id_, std::exchange(thumbnail_, {})}, Kind::bulk, bulk_lasts_s);
        thumbnail_s_ = flushed_s_;
        is_thumbnail_wanted_ = false;
    }
    while (credit_bytes_ > 0 && !ordered_.empty()) {
        Crops crops{id_, ordered_.front().first};
        for (; !ordered_.empty() && ordered_.front().first == crops.centre && crops.crops.size() < crops_a_message;
             ordered_.pop_front())
            crops.crops.push_back(ordered_.front().second);
        counts_.crops += crops.crops.size();
        credit_bytes_ -= publish(std::move(crops), Kind::bulk, bulk_lasts_s);
    }
}

void Uplink::close() {
    client_.close({topic_, encode(End{id_, true})}, [] { return true; });
}

std::optional<Uplink::Steered> Uplink::take_rule() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(steered_, std::nullopt);
}

std::optional<Uplink::Audience> Uplink::find_audience() const {
    std::optional<Audience> audience;
    double met_s = -INFINITY;
    for (const auto& [id, centre] : centres_) {
        if (!centre.zero_s || centre.called_s < now_s() - silence_s || centre.met_s < met_s) continue;
        audience = {id, *centre.zero_s};
        met_s = centre.met_s;
    }
    return audience;
}

std::optional<Uplink::Audience> Uplink::audience() const {
    const std::scoped_lock lock(mutex_);
    return find_audience();
}

Uplink::Counts Uplink::counts() const {
    const std::scoped_lock lock(mutex_);
    Counts counts = counts_;
    counts.refused = refusals_.count();
    counts.missed = client_.missed();
    return counts;
}

}  // namespace vs::node
