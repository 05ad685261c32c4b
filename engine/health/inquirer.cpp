#include "engine/health/inquirer.hpp"

#include <algorithm>

#include "engine/refine/refine.hpp"

namespace vs {
namespace {

/// A witness is given earlier trails until it has this many, if they are no older.
constexpr std::size_t enough_trails = 12;
constexpr double oldest_trail_s = 600;

void add_earlier_trails(Witness& witness, std::vector<Witness>& earlier) {
    const auto same = std::ranges::find(earlier, witness.camera, &Witness::camera);
    if (same == earlier.end() || same->placed.lens.size != witness.placed.lens.size) return;
    refine::Film& film = witness.film;
    for (Trail& trail : same->film.trails) {
        if (film.trails.size() >= enough_trails || trail.back().time_s < witness.since_s - oldest_trail_s) continue;
        film.start_s = std::min(film.start_s, trail.front().time_s);
        film.trails.push_back(std::move(trail));
    }
}

}  // namespace

void Inquirer::start(std::vector<Witness> witnesses, std::vector<LoggedSpots> spots, bool has_tracked) {
    is_cancelled_ = false;
    keeps_trails_ = true;
    outcome_ =
        std::async(std::launch::async, [this, has_tracked, witnesses = std::move(witnesses), spots = std::move(spots),
                                        earlier = std::exchange(undecided_, {})]() mutable {
            const auto tick = [this] {
                if (is_cancelled_) throw Cancelled();
            };
            for (std::size_t index = 0; index < witnesses.size(); ++index) {
                tick();
                Witness& witness = witnesses[index];
                witness.film = spots[index].film();
                witness.since_s = witness.film.start_s;
                add_earlier_trails(witness, earlier);
            }
            Verdict verdict = inquire(witnesses, has_tracked, tick);
            return Outcome{std::move(witnesses), std::move(verdict)};
        });
}

std::optional<Inquirer::Outcome> Inquirer::take(std::chrono::milliseconds patience) {
    if (!is_busy() || outcome_.wait_for(patience) != std::future_status::ready) return std::nullopt;
    Outcome outcome = outcome_.get();
    if (keeps_trails_ && outcome.verdict.fitted.none()) undecided_ = outcome.witnesses;
    return outcome;
}

void Inquirer::drop_trails() {
    undecided_.clear();
    keeps_trails_ = false;
}

void Inquirer::cancel() {
    is_cancelled_ = true;
    outcome_ = {};  // waits for the thread
    drop_trails();
}

}  // namespace vs
