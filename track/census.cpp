#include "track/census.hpp"

#include <algorithm>

namespace vs {
namespace {

constexpr double memory_s = 20;
/// Rates are taken over at least this long.
constexpr double shortest_s = 3;
constexpr double fewest_rivals = 0.02;

}  // namespace

Census::Kind Census::Kind::of(double speed_px_s, int hits) {
    constexpr double slowest_px_s = 4;
    constexpr int youngest_hits = 4;
    return {clamped(std::ilogb(speed_px_s / slowest_px_s + 1), 0, speeds - 1),
            clamped(std::ilogb(std::max(hits / youngest_hits, 1)), 0, ages - 1)};
}

void Census::pass(double elapsed_s) {
    elapsed_s_ = elapsed_s;
    const double kept = std::exp(-elapsed_s / memory_s);
    watched_s_ = kept * watched_s_ + elapsed_s;
    const auto fade = [&](Table& table) {
        for (double& amount : table) amount = amount > 1e-6 ? amount * kept : 0;
    };
    fade(tries_);
    std::ranges::for_each(lived_s_, fade);
}

void Census::count(std::size_t camera, Kind kind) {
    lived_s_[camera][place_of(kind)] += elapsed_s_;
}

void Census::note_tries(Kind kind, double tries) {
    tries_[share_of(kind)] += tries;
}

double Census::usual_rivals(std::size_t camera, Kind kind, double own_s) const {
    double lived_s = 0;
    for (int speed = 0; speed < speeds; ++speed) {
        for (int age = 0; age < ages; ++age)
            lived_s += kind.is_rivalled_by({speed, age}) ? lived_s_[camera][place_of({speed, age})] : 0;
    }
    return std::max((lived_s - own_s) / std::max(watched_s_, shortest_s), fewest_rivals);
}

double Census::log_wanted(Kind kind, double false_alarms_an_hour) const {
    double kinds = 0;
    for (const double tries : tries_) kinds += std::min(tries, 1.0);
    return std::log(false_alarms_an_hour / 3600 * std::max(watched_s_, shortest_s) / std::max(kinds, 1.0) /
                    std::max(tries_[share_of(kind)], 1.0));
}

}  // namespace vs
