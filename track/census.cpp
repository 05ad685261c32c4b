#include "track/census.hpp"

#include <algorithm>

namespace vs {
namespace {

/// Weather changes within the first of these, and what is rare shows only over the second.
constexpr std::array memories_s{20.0, 600.0};
/// Rates are taken over at least this long.
constexpr double shortest_s = 3;
constexpr double fewest_rivals = 0.003;

}  // namespace

Census::Kind Census::Kind::of(double speed_px_s, int hits, bool is_clear) {
    constexpr double slowest_px_s = 4;
    constexpr int youngest_hits = 4;
    return {clamped(std::ilogb(speed_px_s / slowest_px_s + 1), 0, speeds - 1),
            clamped(std::ilogb(std::max(hits / youngest_hits, 1)), 0, ages - 1), is_clear};
}

Census::Census(std::size_t cameras) {
    for (Memory& memory : memories_) memory.lived_s.resize(cameras);
}

void Census::pass(double elapsed_s) {
    elapsed_s_ = elapsed_s;
    for (std::size_t index = 0; index < memories_.size(); ++index) {
        Memory& memory = memories_[index];
        const double kept = std::exp(-elapsed_s / memories_s[index]);
        memory.watched_s = kept * memory.watched_s + elapsed_s;
        memory.targets *= kept;
        const auto fade = [&](Table& table) {
            for (double& amount : table) amount = amount > 1e-6 ? amount * kept : 0;
        };
        fade(memory.tries);
        std::ranges::for_each(memory.lived_s, fade);
    }
}

void Census::count(std::size_t camera, Kind kind) {
    for (Memory& memory : memories_) memory.lived_s[camera][place_of(kind)] += elapsed_s_;
}

void Census::note_tries(Kind kind, double tries) {
    for (Memory& memory : memories_) memory.tries[share_of(kind)] += tries;
}

double Census::usual_rivals(std::size_t camera, Kind kind, double own_s) const {
    double rivals = fewest_rivals;
    for (const Memory& memory : memories_) {
        double lived_s = 0;
        for (int speed = std::max(kind.speed - 1, 0); speed <= std::min(kind.speed + 1, speeds - 1); ++speed) {
            for (int age = kind.age; age < ages; ++age) {
                const Table& table = memory.lived_s[camera];
                lived_s +=
                    table[place_of({speed, age, true})] + (kind.is_clear ? 0 : table[place_of({speed, age, false})]);
            }
        }
        rivals = std::max(rivals, (lived_s - own_s) / std::max(memory.watched_s, shortest_s));
    }
    return rivals;
}

double Census::log_wanted(Kind kind, double false_alarms_an_hour) const {
    const Memory& memory = memories_[0];
    double kinds = 0;
    for (const double tries : memory.tries) kinds += std::min(tries, 1.0);
    // The trails of a flock are each other's clutter, so some false tracks are the price of its true ones.
    constexpr double crowd = 50, false_share = 0.001;
    const double allowed = false_alarms_an_hour / 3600 * std::max(memory.watched_s, shortest_s) +
                           false_share * std::max(memory.targets - crowd, 0.0);
    // A chance is an estimate. In mixed clutter it is too low, and the more so the smaller it is.
    constexpr double power = 1.25;
    return power * std::log(allowed / std::max(kinds, 1.0) / std::max(memory.tries[share_of(kind)], 1.0));
}

}  // namespace vs
