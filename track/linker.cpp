#include "track/linker.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>

namespace vs {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr int most_misses = 4;
/// In squared sigmas.
constexpr float gate = 14;
/// A trail that is this much likelier than the next, as twice the logarithm, gets a spot that both want.
constexpr float clear_lead = 4;
/// The least that a step may change in a frame, in pixels.
constexpr float least_swerve = 0.12F;

/// Each camera has a thread already, so its trails count this many times less when they ask for more.
constexpr std::size_t shared_work = 2;

/// Two points that are closer make one spot.
constexpr float merging_px = 4;
/// A stray is tried with about so many of the picture before, and starts a trail by chance about this often.
constexpr float neighbours = 4, chance = 0.04F;

float noise2_of(const Observation& seen) {
    return 0.5F * (seen.covariance.x + seen.covariance.z);
}

float log_contrast_of(const Observation& seen) {
    return std::log(std::max(seen.contrast, 1.0F) + 10);
}

void predict(TrailEnd& end, float frames) {
    const float gained = end.swerve2 * frames;
    end.pixel += end.step * frames;
    end.pp += frames * (2 * end.pv + frames * (end.vv + gained / 3));
    end.pv += frames * (end.vv + gained / 2);
    end.vv += gained;
}

/// Twice the negative logarithm of the likelihood that a spot is a trail's next.
float cost_of(const TrailEnd& end, const Observation& seen) {
    const glm::vec2 off = seen.pixel - end.pixel;
    const float variance = end.pp + std::max(end.noise2, noise2_of(seen));
    const float unlike = square(log_contrast_of(seen) - end.log_contrast);
    // The tails are those of Student's t with six degrees of freedom.
    return 8 * std::log1p(glm::dot(off, off) / (6 * variance)) + 2 * std::log(variance) + 2 * std::min(unlike, 4.0F) +
           2 * static_cast<float>(end.misses) + (end.hits <= 4 ? 2 : 0);
}

void give_ray(const Shot& shot, Spot& spot) {
    spot.ray = shot.camera.ray(spot.seen.pixel).value_or(glm::dvec3(0));
}

void sort_by_spot(std::vector<TrailEnd>& ends) {
    const auto index_of = [](const TrailEnd& end) { return static_cast<std::size_t>(end.last.index); };
    thread_local std::vector<std::size_t> starts;
    thread_local std::vector<TrailEnd> unsorted;
    unsorted = ends;
    starts.assign(index_of(*std::ranges::max_element(ends, {}, index_of)) + 2, 0);
    for (const TrailEnd& end : unsorted) ++starts[index_of(end) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const TrailEnd& end : unsorted) ends[starts[index_of(end)]++] = end;
}

}  // namespace

void Linker::clear() {
    ends_.clear();
    remnants_.clear();
    for (Strays& strays : strays_) strays.moment = -1;
    time_s_ = -INFINITY;
    period_s_ = 0;
    confusion_ = 0;
}

/// The spot that fits it best. Most trails have only one to choose from, which is then not weighed.
Linker::Choice Linker::choose(const Shot& shot, const TrailEnd& end) const {
    const float reach2 = gate * (2 * (end.pp + end.noise2) + 0.2F);
    // Where little else moves, a spot that is further off is still likely to be its own.
    const float quiet2 = square(1 + 0.5F * glm::length(end.step) + end.radius_px);
    const auto is_quiet = [&](float miss2) {
        return miss2 <= quiet2 && miss2 <= 0.01F / (pi * shot.grid.density(end.pixel, size_));
    };
    const Spot* best = nullptr;
    shot.grid.visit(end.pixel, std::sqrt(std::max(reach2, quiet2)), [&](int index, glm::vec2 off) {
        const Spot& spot = shot.spots[static_cast<std::size_t>(index)];
        const float miss2 = glm::dot(off, off);
        const bool fits = miss2 <= std::min(reach2, gate * (end.pp + std::max(end.noise2, noise2_of(spot.seen))));
        if (spot.is_remnant || !(fits || is_quiet(miss2))) return;
        if (best == nullptr || cost_of(end, spot.seen) < cost_of(end, best->seen)) best = &spot;
    });
    return {best != nullptr ? static_cast<int>(best - shot.spots.data()) : -1,
            end.has_moved() && (best == nullptr || best->seen.contrast < end.vigour.faded_contrast())};
}

/// The trails choose at once. One whose spot an earlier trail then finds to be a remnant chooses again.
void Linker::bid(History& history, float frames) {
    Shot& shot = history.shot(history.last(), camera_);
    remnants_.follow(shot);
    choices_.resize(ends_.size());
    for_each_part(share_out_, ends_.size(), ends_.size() / shared_work, [&](std::size_t number) {
        TrailEnd& end = ends_[number];
        predict(end, frames);
        end.misses += std::max(static_cast<int>(std::lround(frames)), 1);
        choices_[number] = choose(shot, end);
    });
    bids_.assign(shot.spots.size(), {});
    bool has_new_remnants = false;
    for (std::size_t number = 0; number < ends_.size(); ++number) {
        const TrailEnd& end = ends_[number];
        Choice choice = choices_[number];
        if (has_new_remnants && choice.index >= 0 && shot.spots.begin()[choice.index].is_remnant)
            choice = choose(shot, end);
        if (choice.has_faded &&
            remnants_.look_behind(shot, history.spot(camera_, end.last).seen.pixel, end.misses, end.vigour))
            has_new_remnants = true;
        if (choice.index < 0) continue;
        Bids& bids = bids_[static_cast<std::size_t>(choice.index)];
        if (bids.bidder < 0) {
            bids.bidder = static_cast<int>(number);
            continue;
        }
        const Observation& seen = shot.spots.begin()[choice.index].seen;
        if (std::isinf(bids.best)) bids.best = cost_of(ends_.begin()[bids.bidder], seen);
        const float cost = cost_of(end, seen);
        bids.second = std::min(bids.second, std::max(bids.best, cost));
        if (cost < bids.best) std::tie(bids.best, bids.bidder) = std::pair(cost, static_cast<int>(number));
    }
}

void Linker::extend(History& history, TrailEnd& end, SpotRef next) const {
    Spot& spot = history.spot(camera_, next);
    const Observation& seen = spot.seen;
    const auto moments = static_cast<int>(next.moment - end.last.moment);
    history.spot(camera_, end.last).after = {moments, next.index};
    spot.before = {-moments, end.last.index};
    give_ray(history.shot(next.moment, camera_), spot);

    const glm::vec2 miss = seen.pixel - end.pixel;
    const float noise2 = noise2_of(seen);
    const float surprise = glm::dot(miss, miss) / (2 * (end.pp + noise2));
    const float change = clamped(0.8F + 0.3F * surprise, 0.8F, 4.0F);
    end.swerve2 = std::max(end.swerve2 * change, square(least_swerve));
    const float loosened = std::max(surprise / 3, 1.0F);
    const float kept = noise2 / (loosened * end.pp + noise2);
    const float step_gain = loosened * end.pv * kept / noise2;
    end.pixel += (1 - kept) * miss;
    end.step += step_gain * miss;
    end.vv = loosened * (end.vv - step_gain * end.pv);
    end.pv *= loosened * kept;
    end.pp *= loosened * kept;

    const float rate = 1 / static_cast<float>(std::min(++end.hits, 8));
    end.noise2 = std::lerp(end.noise2, noise2, rate);
    end.radius_px = std::lerp(end.radius_px, seen.radius_px, rate);
    end.log_contrast = std::lerp(end.log_contrast, log_contrast_of(seen), std::max(rate, 0.3F));
    end.partness = std::lerp(end.partness, seen.is_part ? 1.0F : 0.0F, rate);
    const float company_px = 16 + 2 * seen.radius_px;
    const float clearance2 = history.shot(next.moment, camera_).grid.clearance2(next.index, seen.pixel, company_px);
    spot.clearance2 = std::min(clearance2, square(company_px));
    end.company = std::lerp(end.company, clearance2 <= square(company_px) || seen.is_part ? 1.0F : 0.0F, rate);
    end.travel_px = std::max(end.travel_px, glm::distance(end.pixel, end.origin));
    end.last = next;
    end.misses = 0;
    spot.velocity = end.step / static_cast<float>(period_s_);
    end.vigour.add(seen.contrast, glm::length(end.step));
    end.headway = glm::mix(end.headway, spot.velocity,
                           std::max(1 / static_cast<float>(end.hits), std::min(static_cast<float>(period_s_), 0.5F)));
}

/// Tries the strays near a spot `middle` pictures ago, and looks on the line through them `oldest` pictures ago.
void Linker::look_for_line(const History& history, const Observation& newest, std::size_t middle, std::size_t oldest,
                           Line& best) const {
    const auto time_s = [&](std::size_t age) { return history.shot(strays_[age].moment, camera_).time_s; };
    const auto ratio = static_cast<float>((time_s(middle) - time_s(oldest)) / (time_s(0) - time_s(middle)));
    const float room = 1 / (pi * strays_[middle].grid.density(newest.pixel, size_));
    const float reach = std::min(std::sqrt(neighbours * room), 0.2F * static_cast<float>(std::max(size_.x, size_.y)));
    const float jitter =
        std::sqrt(gate * ((1 + square(ratio) + square(1 + ratio)) * noise2_of(newest) + square(least_swerve)));
    // Lines with gaps are many, so each gets a smaller share of the chance.
    const float allowed = oldest == 2 ? chance : chance / 40;
    const float widest = std::max(jitter, std::sqrt(allowed * room / neighbours));
    const auto is_like = [&](SpotRef ref) {
        const Spot& other = history.spot(camera_, ref);
        const float times = (other.seen.contrast + 10) / (newest.contrast + 10);
        return !other.is_in_trail() && times < 6 && times > 1 / 6.0F;
    };
    strays_[middle].grid.visit(
        newest.pixel, std::max(oldest == 2 ? reach : reach / 4, jitter), [&](int second, glm::vec2 back) {
            const glm::vec2 expected = newest.pixel + back * (1 + ratio);
            if (oldest == 2 && !sieve_.may_hold(expected, widest)) return;
            const float length = std::sqrt(glm::dot(back, back));
            // A short step has fewer rivals, so it may bend more.
            const float rivals = 1 + square(length) / room;
            const float tolerance = std::max(jitter, std::min(0.5F * length + 1, widest / std::sqrt(rivals)));
            strays_[oldest].grid.visit(expected, tolerance, [&](int first, glm::vec2 bend) {
                const float cost = (glm::dot(bend, bend) + square(jitter) / gate) * (square(length) + 4);
                const std::array spots{strays_[oldest].ref(first), strays_[middle].ref(second)};
                if (cost >= best.cost || !std::ranges::all_of(spots, is_like)) return;
                const float bend2 = std::max(0.5F * glm::dot(bend, bend) - square(jitter) / (2 * gate), 0.0F) +
                                    std::min(square(0.05F * length), square(tolerance) / gate);
                best = {spots, cost,
                        bend2 / std::pow(0.5F * static_cast<float>(oldest), 3.0F) + square(2 * least_swerve)};
            });
        });
}

void Linker::start_trail(History& history, const Line& line, SpotRef newest) {
    const auto time_s = [&](SpotRef ref) { return history.shot(ref.moment, camera_).time_s; };
    Spot& oldest = history.spot(camera_, line.spots[0]);
    give_ray(history.shot(line.spots[0].moment, camera_), oldest);
    oldest.velocity = (history.spot(camera_, line.spots[1]).seen.pixel - oldest.seen.pixel) /
                      static_cast<float>(time_s(line.spots[1]) - time_s(line.spots[0]));
    TrailEnd& end = ends_.emplace_back(TrailEnd{.last = line.spots[0],
                                                .pixel = oldest.seen.pixel,
                                                .step = oldest.velocity * static_cast<float>(period_s_),
                                                .pp = noise2_of(oldest.seen),
                                                .vv = 100 * (line.swerve2 + noise2_of(oldest.seen)),
                                                .swerve2 = line.swerve2,
                                                .origin = oldest.seen.pixel,
                                                .first_s = time_s(line.spots[0])});
    for (const SpotRef next : {line.spots[1], newest}) {
        predict(end, static_cast<float>((time_s(next) - time_s(end.last)) / period_s_));
        extend(history, end, next);
    }
    ++end.hits;
}

void Linker::start_trails(History& history) {
    const Shot& shot = history.shot(history.last(), camera_);
    std::rotate(strays_.begin(), strays_.end() - 1, strays_.end());
    Strays& strays = strays_[0];
    strays.moment = history.last();
    strays.indices.clear();
    for (std::size_t index = 0; index < shot.spots.size(); ++index) {
        if (bids_[index].bidder < 0 && !shot.spots[index].is_remnant) strays.indices.push_back(static_cast<int>(index));
    }
    strays.grid.build(strays.indices.size(), [&](std::size_t place) {
        return history.spot(camera_, strays.ref(static_cast<int>(place))).seen.pixel;
    });
    if (strays_[2].moment < history.first() || strays.indices.empty()) return;
    const float room = static_cast<float>(size_.x * size_.y) / (pi * static_cast<float>(strays_[1].indices.size() + 1));
    sieve_.reset(size_, std::max(1.01F * std::sqrt(chance * room / neighbours), 3.0F));
    for (const int index : strays_[2].indices) sieve_.add(history.spot(camera_, {strays_[2].moment, index}).seen.pixel);
    // A small bird shows only for a part of each beat. Where strays are few, three of them in a line may have gaps.
    constexpr std::size_t few_strays = 100;
    const std::size_t ages = strays.indices.size() <= few_strays ? strays_.size() : 3;
    for (const int index : strays.indices) {
        const Observation& newest = shot.spots[static_cast<std::size_t>(index)].seen;
        Line line;
        for (std::size_t oldest = 2;
             oldest < ages && strays_[oldest].moment >= history.first() && std::isinf(line.cost); ++oldest) {
            // Two of the three follow each other, or nearly.
            for (std::size_t middle = 1; middle < oldest; ++middle) {
                if (std::min(middle, oldest - middle) <= 2 && std::max(middle, oldest - middle) <= most_misses + 1)
                    look_for_line(history, newest, middle, oldest, line);
            }
        }
        if (std::isfinite(line.cost)) start_trail(history, line, {history.last(), index});
    }
}

void Linker::link(History& history) {
    const Shot& shot = history.shot(history.last(), camera_);
    if (shot.is_new && std::exchange(size_, shot.camera.lens.size) != size_) clear();
    std::erase_if(ends_, [&](const TrailEnd& end) {
        return !history.holds(end.last) || history.time_s(history.last()) - time_s_ > (most_misses + 2) * period_s_;
    });
    if (!shot.is_new) return;
    const double elapsed_s = shot.time_s - std::exchange(time_s_, shot.time_s);
    if (std::isfinite(elapsed_s)) {
        // With no trail to keep its unit, the period follows at once.
        const double period_s =
            ends_.empty() ? elapsed_s : std::lerp(period_s_, std::min(elapsed_s, 2 * period_s_), 0.1);
        for (TrailEnd& end : ends_) end.step *= static_cast<float>(period_s / period_s_);
        period_s_ = period_s;
    }
    bid(history, ends_.empty() ? 1 : static_cast<float>(elapsed_s / period_s_));
    for_each_part(share_out_, bids_.size(), ends_.size() / shared_work, [&](std::size_t index) {
        const Bids& bids = bids_[index];
        if (bids.bidder >= 0 && bids.second > bids.best + clear_lead && !shot.spots[index].is_remnant)
            extend(history, ends_[static_cast<std::size_t>(bids.bidder)], {history.last(), static_cast<int>(index)});
    });
    // A young trail may be chance itself, so it waits only where nothing else is likely to turn up.
    const float density = static_cast<float>(bids_.size()) / static_cast<float>(size_.x * size_.y);
    confusion_ = std::lerp(confusion_, pi * square(merging_px) * density, 0.5F);
    std::erase_if(ends_, [&](const TrailEnd& end) {
        const bool is_safe = pi * gate * (end.pp + end.noise2) * density < chance;
        return end.misses >
               (is_safe ? clamped(end.hits, most_misses, longest_wait) : std::min(end.hits - 3, most_misses));
    });
    start_trails(history);
    // Spots come from the top down. Where trails do too, every pass over a crowd's runs straight through the memory.
    constexpr std::size_t crowd = 256, sorting_moments = 8;
    if (ends_.size() > crowd && (history.last() + camera_) % sorting_moments == 0) sort_by_spot(ends_);
}

void Linker::add_holds(const History& history, double time_s, std::vector<Hold>& holds) const {
    constexpr int fewest_hits = 5;
    for (const TrailEnd& end : ends_) {
        // What is soon gone leaves no mark.
        if (end.hits < fewest_hits || !end.has_moved() || glm::length(end.step) > 2 * end.radius_px) continue;
        // A track holds its own.
        if (history.spot(camera_, end.last).owner != 0) continue;
        const int reach = std::min(static_cast<int>(2 * end.radius_px), 32) + 2;
        const glm::vec2 pixel = end.pixel + end.step * static_cast<float>((time_s - time_s_) / period_s_);
        const glm::ivec2 middle = glm::clamp(pixel + 0.5F, glm::vec2(0), glm::vec2(size_ - 1));
        holds.push_back({static_cast<int>(camera_), glm::max(middle - reach, 0), glm::min(middle + reach + 1, size_)});
    }
}

}  // namespace vs
