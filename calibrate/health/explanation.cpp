#include "calibrate/health/explanation.hpp"

#include <algorithm>
#include <numeric>

#include "calibrate/fit/align.hpp"
#include "calibrate/health/mix_ups.hpp"

namespace vs {
namespace {

using Change = Explanation::Change;
using Changes = std::vector<Change>;

// These bound the work, which grows with the square of each.
constexpr std::size_t most_suspects = 8, most_partners = 2;
constexpr std::size_t most_tight_trails = 40, most_loose_trails = 12;
/// Odds within this share of each other decide nothing.
constexpr double close_share = 0.8;

void delay(Witness& witness, double by_s) {
    for (Trail& trail : witness.film.trails) {
        for (TrailPoint& point : trail) point.time_s += by_s;
    }
    witness.film.start_s += by_s;
    witness.film.end_s += by_s;
}

bool may_have_seen_targets(const Witness& witness) {
    const std::vector<Trail>& trails = witness.film.trails;
    const auto slow = std::ranges::count_if(trails, [&](const Trail& trail) { return witness.haste(trail) <= 1; });
    return slow >= 2 && 3 * slow >= std::ssize(trails);
}

class Search {
public:
    Search(std::span<const Witness> witnesses, const Accord& as_given, std::span<const std::size_t> suspects,
           const std::function<void()>& tick)
        : witnesses_(witnesses),
          as_given_(as_given),
          suspects_(suspects.begin(), suspects.end()),
          tick_(tick),
          partners_(witnesses.size()) {
        std::iota(partners_.begin(), partners_.end(), 0);
        std::erase_if(partners_, [&](std::size_t index) { return witnesses[index].film.trails.empty(); });
        std::ranges::stable_sort(partners_, std::greater(), [&](std::size_t index) {
            return std::pair(as_given.includes(index), as_given.odds(index));
        });
    }

    std::optional<Explanation> run() {
        for (const Slack slack : {Slack::tight, Slack::loose}) {
            slack_ = slack;
            // The loose search costs twenty times as much, which a sky with nothing but insects is spared.
            if (slack == Slack::loose && as_given_.size() == 0)
                std::erase_if(suspects_, [&](std::size_t index) { return !may_have_seen_targets(witnesses_[index]); });
            suspects_.resize(std::min(suspects_.size(), most_suspects));
            try_mix_ups();
            try_swaps();
            if (slack == Slack::loose) try_clocks();
            if (!trials_.empty()) return best();
        }
        return std::nullopt;
    }

private:
    struct Trial {
        Changes changes;
        double odds = 0;
        double delay_s = 0;  ///< What the matches add to the first changed clock, against the partner's.
    };

    /// Keeps the trial, and returns it, if the changes make every camera that they touch match.
    Trial* attempt(Changes changes) {
        std::vector<const Witness*> part;
        for (const std::size_t partner : partners_) {
            if (part.size() < most_partners && std::ranges::count(changes, partner, &Change::index) == 0)
                part.push_back(&witnesses_[partner]);
        }
        const std::size_t first = part.size();
        for (const Change& change : changes) part.push_back(&change.undone);
        if (part.size() < 2) return nullptr;
        const Accord accord(part, slack_, slack_ == Slack::tight ? most_tight_trails : most_loose_trails, tick_);
        double odds = 0;
        for (std::size_t at = 0; at < part.size(); ++at) {
            odds += accord.odds(at);
            if (at < first) continue;
            if (!accord.includes(at) || close_share * accord.odds(at) < as_given_.odds(changes[at - first].index))
                return nullptr;
        }
        const double delay_s = accord.delay_s(first) - accord.delay_s(first > 1 && !accord.includes(0) ? 1 : 0);
        return &trials_.emplace_back(Trial{std::move(changes), odds, delay_s});
    }

    void try_mix_ups() {
        for (const PictureMixUp& mix_up : picture_mix_ups()) {
            // Cameras of one make, or on mounts of one kind, share their mistake.
            std::array<Changes, 2> shared;
            for (const std::size_t index : suspects_) {
                for (std::size_t reading = 0; Witness & undone : mix_up.undo(witnesses_[index])) {
                    shared[reading].push_back({index, std::move(undone), mix_up.kind,
                                               fmt::format("its picture is {}", mix_up.cause), mix_up.cure});
                    attempt({shared[reading++].back()});
                }
            }
            for (Changes& changes : shared) {
                if (changes.size() > 1) attempt(std::move(changes));
            }
        }
    }

    void try_swaps() {
        const auto with_source_of = [&](std::size_t index, std::size_t other) {
            const Witness& own = witnesses_[index];
            Change change{index, own, Finding::Kind::swapped,
                          fmt::format("its source is swapped with that of camera \"{}\"", witnesses_[other].name),
                          "exchange the two sources"};
            change.undone.film = witnesses_[other].film;
            const glm::dvec2 scale = glm::dvec2(own.placed.lens.size) / glm::dvec2(witnesses_[other].placed.lens.size);
            for (Trail& trail : change.undone.film.trails) {
                for (TrailPoint& point : trail) {
                    point.pixel = (point.pixel + 0.5) * scale - 0.5;
                    point.raw = (point.raw + 0.5) * scale - 0.5;
                    point.velocity *= scale;
                }
            }
            return change;
        };
        for (const std::size_t a : suspects_) {
            for (const std::size_t b : suspects_) {
                if (a < b) attempt({with_source_of(a, b), with_source_of(b, a)});
            }
        }
    }

    void try_clocks() {
        for (const std::size_t index : suspects_) {
            for (const double side : {-2, 2}) {
                const double shift_s = side * refine::near_offset_s;
                Change change{index, witnesses_[index], Finding::Kind::misaligned};
                delay(change.undone, shift_s);
                Trial* trial = attempt({std::move(change)});
                if (trial == nullptr) continue;
                Change& found = trial->changes[0];
                delay(found.undone, trial->delay_s);
                const double off_s = shift_s + trial->delay_s;
                found.cause = fmt::format("its clock is off by {:.2f} s", std::abs(off_s));
                found.cure = fmt::format("add {:.2f} to its time_offset, and then refine", off_s);
            }
        }
    }

    /// Of the trials that are about as good as the best, the one that changes least.
    Explanation best() {
        const double most = std::ranges::max_element(trials_, {}, &Trial::odds)->odds;
        std::erase_if(trials_, [&](const Trial& trial) { return trial.odds < close_share * most; });
        std::ranges::stable_sort(trials_, {},
                                 [](const Trial& trial) { return std::pair(trial.changes.size(), -trial.odds); });
        Explanation explanation{trials_[0].changes};
        for (const Trial& trial : trials_) {
            const Change& change = trial.changes[0];
            if (partners_.size() == 2 && trial.changes.size() == 1 && change.index != explanation.changes[0].index)
                explanation.rival = change.undone.name;
        }
        return explanation;
    }

    std::span<const Witness> witnesses_;
    const Accord& as_given_;
    std::vector<std::size_t> suspects_;
    const std::function<void()>& tick_;
    std::vector<std::size_t> partners_;  ///< The witnesses that saw anything, the most trusted first.
    Slack slack_ = Slack::tight;
    std::vector<Trial> trials_;
};

}  // namespace

std::optional<Explanation> explain(std::span<const Witness> witnesses, const Accord& as_given,
                                   std::span<const std::size_t> suspects, const std::function<void()>& tick) {
    return Search(witnesses, as_given, suspects, tick).run();
}

}  // namespace vs
