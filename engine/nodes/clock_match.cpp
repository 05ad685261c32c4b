#include "engine/nodes/clock_match.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace vs::node {
namespace {

constexpr std::size_t fewest_trips = 12, ample_trips = 60, most_trips = 256;
/// Crystals part by up to 100 ppm, and the estimate lags by half of this.
constexpr double remembered_s = 60;
constexpr double slew = 0.01, step_s = 0.1;

/// The least alone would be as noisy as the jitter is, and the mean would follow every queue.
double mean_of_quickest(std::vector<double> times_s) {
    std::ranges::sort(times_s);
    const std::ptrdiff_t count = (std::ssize(times_s) + 4) / 5;
    return std::accumulate(times_s.begin(), times_s.begin() + count, 0.0) / static_cast<double>(count);
}

}  // namespace

void ClockMatch::add(double called_s, double answered_s, double heard_s) {
    const Trip trip{heard_s, answered_s - called_s, heard_s - answered_s};
    // No message arrives before it is sent, so a clock has jumped, as when a machine sleeps.
    if (const double ahead_s = (down_s_ - up_s_) / 2;
        trips_.size() >= fewest_trips && std::min(trip.down_s - ahead_s, trip.up_s + ahead_s) < -step_s)
        *this = {};
    trips_.push_back(trip);
    while (trips_.size() > most_trips || trips_.front().heard_s < heard_s - remembered_s) trips_.pop_front();
    std::vector<double> downs_s, ups_s;
    for (const Trip& one : trips_) {
        downs_s.push_back(one.down_s);
        ups_s.push_back(one.up_s);
    }
    down_s_ = mean_of_quickest(std::move(downs_s));
    up_s_ = mean_of_quickest(std::move(ups_s));
}

bool ClockMatch::is_young() const {
    return trips_.size() < ample_trips;
}

std::optional<double> ClockMatch::centre_s(double node_s) {
    if (trips_.size() < fewest_trips) return std::nullopt;
    const double best_s = (down_s_ - up_s_) / 2;
    const double known_s = ahead_s_.value_or(best_s);
    const double most_s = slew * std::abs(node_s - used_at_s_);
    ahead_s_ = std::abs(best_s - known_s) > step_s ? best_s : std::clamp(best_s, known_s - most_s, known_s + most_s);
    used_at_s_ = node_s;
    return node_s - *ahead_s_;
}

double FrameTimer::taken_s(double arrival_s, std::optional<double> told_s) {
    // A small change is spread out, so that frames keep their order and nearly their spacing.
    constexpr double largest_glide_s = 0.25, glide_rate = 0.1;
    told_s ? latencies_.claim(number_, arrival_s - *told_s) : latencies_.leave(number_);
    const double miss_s = latencies_.of(number_).latency_s - latency_s_;
    const double glide_s = glide_rate * std::abs(arrival_s - std::exchange(arrival_s_, arrival_s));
    latency_s_ += std::abs(miss_s) > largest_glide_s ? miss_s : std::clamp(miss_s, -glide_s, glide_s);
    return arrival_s - latency_s_;
}

}  // namespace vs::node
