#include "calibrate/fit/match.hpp"

#include <algorithm>

namespace vs::refine {
namespace {

/// Logarithms of odds: what ties one more camera in, what makes a theory, and what leaves no doubt. Among 60 targets, a
/// camera that sees none of them reaches about 30 by chance.
constexpr double joining_odds = 12, enough_odds = 20, ample_odds = 60;
constexpr std::size_t fewest_seeds = 8, most_seeds = 80;
constexpr std::size_t most_partners = 4, most_pairs_tried = 10, most_starts = 3;

struct Rated {
    double odds;
    const Pairing* pairing;
};

void sort_best_first(std::vector<Rated>& pool) {
    std::ranges::stable_sort(pool, std::greater(), &Rated::odds);
}

/// What the best few of a sorted pool add up to.
double promise_of(std::span<const Rated> pool) {
    double sum = 0;
    for (const Rated& rated : pool.first(std::min<std::size_t>(pool.size(), 8))) sum += std::max(rated.odds, 0.0);
    return sum;
}

/// The pairings that are taken as true, and the Gaussian over all corrections that follows from them.
class Theory {
public:
    Theory(std::span<const Leeway> leeways, std::size_t first_camera)
        : joined(leeways.size()), size_(unknowns * leeways.size()), mean_(size_), covariance_(size_ * size_) {
        joined[first_camera] = true;
        for (std::size_t at = 0; at < size_; ++at)
            covariance_[at * size_ + at] = square(leeways[at / unknowns].sigmas()[at % unknowns]);
    }

    /// Brings the odds up to date, drops what is out of the question, and sorts.
    void rate(std::vector<Rated>& pool) const {
        std::array<std::size_t, 2> cameras{};
        PairBelief belief;
        // By address, the pairings of each two cameras come together.
        std::ranges::sort(pool, std::less(), &Rated::pairing);
        for (Rated& rated : pool) {
            if (rated.pairing->link.cameras != cameras) belief = belief_about(cameras = rated.pairing->link.cameras);
            rated.odds = belief.odds_of(*rated.pairing);
        }
        std::erase_if(pool, [](const Rated& rated) { return std::isinf(rated.odds); });
        std::ranges::sort(pool, [](const Rated& a, const Rated& b) { return a.odds > b.odds; });
    }

    /// Takes `seed`, and then whatever in the pool is likelier true than not, the surest first.
    void grow(const Rated& seed, std::vector<Rated> pool) {
        std::size_t checked = taken.size();
        take(seed);
        for (std::size_t batch = 1;; batch += (batch + 1) / 2) {
            const auto clashes = [&](const Rated& rated) {
                return std::ranges::any_of(std::span(taken).subspan(checked), [&](const Rated& own) {
                    return clash(own.pairing->link, rated.pairing->link);
                });
            };
            std::erase_if(pool, clashes);
            checked = taken.size();
            rate(pool);
            for (auto next = pool.begin(); next != pool.end() && next->odds > 0 && taken.size() < checked + batch;
                 ++next) {
                const Rated now{belief_about(next->pairing->link.cameras).odds_of(*next->pairing), next->pairing};
                if (now.odds > 0 && !clashes(now)) take(now);
            }
            if (taken.size() == checked) return;
        }
    }

    [[nodiscard]] Correction correction(std::size_t camera) const {
        Correction entry;
        std::copy_n(&mean_[camera * unknowns], unknowns, entry.begin());
        return entry;
    }

    std::vector<Rated> taken;
    std::vector<bool> joined;
    double odds = 0;

private:
    static std::size_t index_of(std::array<std::size_t, 2> cameras, std::size_t entry) {
        return cameras[entry / unknowns] * unknowns + entry % unknowns;
    }

    [[nodiscard]] PairBelief belief_about(std::array<std::size_t, 2> cameras) const {
        PairBelief belief;
        for (std::size_t row = 0; row < belief.mean.size(); ++row) {
            belief.mean[row] = mean_[index_of(cameras, row)];
            for (std::size_t column = 0; column < belief.mean.size(); ++column)
                belief.covariance[row][column] =
                    covariance_[index_of(cameras, row) * size_ + index_of(cameras, column)];
        }
        return belief;
    }

    void take(const Rated& rated) {
        const std::array<std::size_t, 2> cameras = rated.pairing->link.cameras;
        for (const auto& [miss, slopes] : rated.pairing->equations) {
            std::vector<double> gain(size_);
            double surprise = miss;
            for (std::size_t entry = 0; entry < slopes.size(); ++entry) {
                const std::size_t row = index_of(cameras, entry);
                surprise += slopes[entry] * mean_[row];
                for (std::size_t at = 0; at < size_; ++at) gain[at] += slopes[entry] * covariance_[row * size_ + at];
            }
            double variance = 1;
            for (std::size_t entry = 0; entry < slopes.size(); ++entry)
                variance += slopes[entry] * gain[index_of(cameras, entry)];
            for (std::size_t row = 0; row < size_; ++row) {
                const double share = gain[row] / variance;
                mean_[row] -= share * surprise;
                for (std::size_t at = 0; at < size_ && share != 0; ++at)
                    covariance_[row * size_ + at] -= share * gain[at];
            }
        }
        taken.push_back(rated);
        odds += rated.odds;
    }

    std::size_t size_;
    std::vector<double> mean_, covariance_;
};

class Matcher {
public:
    Matcher(const Rig& rig, std::span<const Film> films, std::span<const Leeway> leeways,
            const std::function<void()>& tick)
        : leeways_(leeways), tick_(tick), pairings_(square(rig.size())) {
        const Courses courses = courses_of(rig, films);
        for (std::size_t a = 0; a < rig.size(); ++a) {
            for (std::size_t b = a + 1; b < rig.size(); ++b) {
                tick();
                pairings_[a * rig.size() + b] =
                    find_pairings(rig, courses, leeways, a, b, std::max(films[a].period_s, films[b].period_s));
            }
        }
    }

    [[nodiscard]] Theory best_theory() const {
        Theory best(leeways_, 0);
        best.joined[0] = false;
        for (Theory& theory : starts()) {
            const double weakest = spread(theory);
            if (theory.odds < enough_odds || theory.odds <= best.odds) continue;
            best = std::move(theory);
            if (weakest >= ample_odds) break;
        }
        return best;
    }

private:
    /// The pairings of `camera` with the joined cameras that share most with it, best first.
    [[nodiscard]] std::vector<Rated> pool_for(const Theory& theory, std::size_t camera) const {
        std::vector<std::vector<Rated>> pools;
        for (std::size_t other = 0; other < leeways_.size(); ++other) {
            if (!theory.joined[other]) continue;
            std::vector<Rated>& pool = pools.emplace_back();
            for (const Pairing& pairing :
                 pairings_[std::min(camera, other) * leeways_.size() + std::max(camera, other)])
                pool.push_back({0, &pairing});
            theory.rate(pool);
        }
        std::ranges::stable_sort(pools, std::greater(), [](const auto& pool) { return promise_of(pool); });
        pools.resize(std::min(pools.size(), most_partners));
        std::vector<Rated> all;
        for (const std::vector<Rated>& pool : pools) all.insert(all.end(), pool.begin(), pool.end());
        sort_best_first(all);
        return all;
    }

    /// The theory with the best explanation of one more camera, however poor.
    [[nodiscard]] Theory joined_by(const Theory& theory, std::size_t camera) const {
        const std::vector<Rated> pool = pool_for(theory, camera);
        Theory best = theory;
        std::vector<Link> seeds;
        for (const Rated& seed : pool) {
            if (seeds.size() >= (best.odds - theory.odds >= ample_odds ? fewest_seeds : most_seeds)) break;
            const Link& link = seed.pairing->link;
            if (std::ranges::any_of(
                    seeds, [&](const Link& tried) { return tried.trails == link.trails && clash(tried, link); }))
                continue;
            tick_();
            seeds.push_back(link);
            Theory trial = theory;
            trial.grow(seed, pool);
            if (trial.odds > best.odds) best = std::move(trial);
        }
        best.joined[camera] = true;
        return best;
    }

    /// Theories of two cameras each, best first.
    [[nodiscard]] std::vector<Theory> starts() const {
        std::vector<std::pair<double, std::array<std::size_t, 2>>> pairs;
        for (std::size_t a = 0; a < leeways_.size(); ++a) {
            const Theory alone(leeways_, a);
            for (std::size_t b = a + 1; b < leeways_.size(); ++b)
                pairs.push_back({-promise_of(pool_for(alone, b)), {a, b}});
        }
        std::sort(pairs.begin(), pairs.end());
        pairs.resize(std::min(pairs.size(), most_pairs_tried));
        std::vector<Theory> theories;
        std::size_t ample = 0;
        for (const auto& [promise, cameras] : pairs) {
            theories.push_back(joined_by(Theory(leeways_, cameras[0]), cameras[1]));
            if (theories.back().odds >= ample_odds && ++ample == most_starts) break;
        }
        std::ranges::stable_sort(theories, std::greater(), &Theory::odds);
        while (!theories.empty() && (theories.size() > most_starts || theories.back().taken.empty()))
            theories.pop_back();
        return theories;
    }

    /// Joins every camera that it can. Returns the least that one added, which is 0 if one is left out.
    double spread(Theory& theory) const {
        double weakest = theory.odds;
        for (bool grew = true; grew;) {
            grew = false;
            std::vector<std::pair<double, std::size_t>> order;
            for (std::size_t camera = 0; camera < leeways_.size(); ++camera) {
                if (!theory.joined[camera]) order.emplace_back(-promise_of(pool_for(theory, camera)), camera);
            }
            if (order.empty()) return weakest;
            std::sort(order.begin(), order.end());
            for (const auto& [promise, camera] : order) {
                Theory wider = joined_by(theory, camera);
                if (wider.odds - theory.odds < joining_odds) continue;
                weakest = std::min(weakest, wider.odds - theory.odds);
                theory = std::move(wider);
                grew = true;
            }
        }
        return 0;
    }

    std::span<const Leeway> leeways_;
    const std::function<void()>& tick_;
    std::vector<std::vector<Pairing>> pairings_;  ///< Of cameras a < b, at a * cameras + b.
};

}  // namespace

Matching match(const Rig& rig, std::span<const Film> films, std::span<const Leeway> leeways,
               const std::function<void()>& tick) {
    const Matcher matcher(rig, films, leeways, tick);
    Theory theory = matcher.best_theory();
    Matching matching{.joined = theory.joined, .odds = theory.odds};
    std::ranges::stable_sort(theory.taken, std::greater(), [](const Rated& rated) { return rated.pairing->reward; });
    std::vector<double> odds(rig.size());
    for (const Rated& rated : theory.taken) {
        matching.links.push_back(rated.pairing->link);
        for (const std::size_t camera : rated.pairing->link.cameras) odds[camera] += rated.odds;
    }
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        matching.corrections.push_back(theory.correction(camera));
        matching.certain.push_back(odds[camera] >= ample_odds);
    }
    matching.camera_odds = std::move(odds);
    return matching;
}

}  // namespace vs::refine
