#include "track/trails.hpp"

#include <algorithm>
#include <utility>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {
namespace {

constexpr std::size_t fewest_spots = 10;
constexpr std::size_t smoothing_reach = 3;
constexpr int most_misses = 8;
constexpr std::size_t most_trails = 400;
constexpr std::ptrdiff_t most_trails_at_once = 64;

double extent_px(const Trail& trail) {
    glm::dvec2 low(INFINITY);
    glm::dvec2 high(-INFINITY);
    for (const TrailPoint& spot : trail) {
        low = glm::min(low, spot.pixel);
        high = glm::max(high, spot.pixel);
    }
    return glm::distance(low, high);
}

double mean_sigma_px(const Trail& trail) {
    double sum = 0;
    for (const TrailPoint& spot : trail) sum += spot.sigma_px;
    return sum / static_cast<double>(trail.size());
}

TrailPoint fitted(const Trail& raw, std::size_t index) {
    const std::size_t count = 2 * smoothing_reach + 1;
    const std::size_t first = std::min(index - std::min(index, smoothing_reach), raw.size() - count);
    const std::span<const TrailPoint> near(&raw[first], count);
    TrailPoint spot = raw[index];
    const double span_s = near.back().time_s - near.front().time_s;
    const auto powers = [&](const TrailPoint& other) {
        const double t = (other.time_s - spot.time_s) / span_s;
        return glm::dvec3(1, t, t * t);
    };
    glm::dmat3 normal(0);
    glm::dvec3 u(0);
    glm::dvec3 v(0);
    for (const TrailPoint& other : near) {
        normal += glm::outerProduct(powers(other), powers(other));
        u += powers(other) * other.pixel.x;
        v += powers(other) * other.pixel.y;
    }
    const glm::dmat3 inverse = glm::inverse(normal);
    u = inverse * u;
    v = inverse * v;
    double squares = 0;
    for (const TrailPoint& other : near) {
        squares +=
            square(glm::dot(u, powers(other)) - other.pixel.x) + square(glm::dot(v, powers(other)) - other.pixel.y);
    }
    spot.pixel = {u[0], v[0]};
    spot.velocity = glm::dvec2(u[1], v[1]) / span_s;
    const double scatter2 = squares / (2 * (count - 3));
    spot.sigma_px = std::sqrt(square(0.2) + square(0.15 * spot.radius_px) + scatter2);
    spot.velocity_sigma = std::sqrt(scatter2 * inverse[1][1]) / span_s;
    return spot;
}

}  // namespace

Trail smoothed(const Trail& raw) {
    Trail trail = raw;
    for (const bool drop_strays : {true, false}) {
        if (trail.size() <= 2 * smoothing_reach) return {};
        Trail fit(trail.size());
        for (std::size_t index = 0; index < fit.size(); ++index) fit[index] = fitted(trail, index);
        if (!drop_strays) return fit;
        const double limit_px = 2.5 * mean_sigma_px(fit);
        std::size_t kept = 0;
        for (std::size_t index = 0; index < fit.size(); ++index) {
            if (glm::distance(fit[index].pixel, trail[index].pixel) < limit_px) trail[kept++] = trail[index];
        }
        trail.resize(kept);
    }
    return trail;
}

void keep_strongest(std::vector<Observation>& spots, std::size_t count) {
    std::erase_if(spots, [](const Observation& spot) { return spot.is_part; });
    if (spots.size() <= count) return;
    std::ranges::nth_element(spots, spots.begin() + static_cast<std::ptrdiff_t>(count), std::greater(),
                             &Observation::contrast);
    spots.resize(count);
}

bool TrailFinder::Open::has_moved() const {
    return is_settled() && glm::distance(spots.front().pixel, spots.back().pixel) > 2 + spots.back().radius_px;
}

void TrailFinder::pair(bool settled, double time_s, std::span<const TrailPoint> spots, std::vector<bool>& taken) {
    std::vector<Open*> rows;
    assignment_.reset(spots.size(), 1);
    for (Open& trail : open_) {
        const TrailPoint& last = trail.spots.back();
        if (trail.is_settled() != settled || last.time_s == time_s) continue;
        const double elapsed_s = time_s - last.time_s;
        const glm::dvec2 expected = trail.expected(time_s);
        const bool crowded = trail.has_moved() && std::ranges::any_of(open_, [&](const Open& other) {
                                 return &other != &trail && other.has_moved() &&
                                        glm::distance(other.expected(time_s), expected) <
                                            4 + last.radius_px + other.spots.back().radius_px;
                             });
        const double step_px = glm::length(trail.velocity) * elapsed_s / (1 + trail.misses);
        const double gate_px = 1.5 + 0.6 * last.radius_px +
                               (trail.spots.size() == 1 ? fastest_px_s_ * elapsed_s
                                                        : 0.3 * step_px + 0.2 * trail.misses * (1 + 0.3 * step_px));
        for (std::size_t index = 0; index < spots.size(); ++index) {
            const double miss = glm::distance(spots[index].pixel, expected) / gate_px;
            if (miss >= 1 || taken[index]) continue;
            if (crowded) {
                taken[index] = true;
            } else {
                assignment_.offer(index, miss * miss);
            }
        }
        assignment_.end_row();
        rows.push_back(&trail);
    }
    const std::span<const int> choices = assignment_.solve();
    for (std::size_t row = 0; row < rows.size(); ++row) {
        Open& trail = *rows[row];
        ++trail.misses;
        if (choices[row] == Assignment::none) continue;
        const auto index = static_cast<std::size_t>(choices[row]);
        taken[index] = true;
        const TrailPoint& last = trail.spots.back();
        const glm::dvec2 step = spots[index].pixel - last.pixel;
        // A long step measures the velocity well; short ones need averaging.
        const double trust = std::max({1 / static_cast<double>(trail.spots.size()), 0.25,
                                       std::min(0.15 * glm::length(step) / std::max(last.radius_px, 1.0), 0.8)});
        trail.velocity = glm::mix(trail.velocity, step / (time_s - last.time_s), trust);
        trail.spots.push_back(spots[index]);
        trail.misses = 0;
    }
}

void TrailFinder::close(const Open& trail) {
    if (trail.spots.size() < fewest_spots) return;
    Trail smooth = smoothed(trail.spots);
    // Leaves and flicker go nowhere.
    if (smooth.size() >= fewest_spots && extent_px(smooth) > 4 + 12 * mean_sigma_px(smooth))
        closed_.push_back(std::move(smooth));
}

void TrailFinder::add(double time_s, std::span<const Observation> observations) {
    std::vector<TrailPoint> spots;
    for (const Observation& seen : observations) spots.push_back({time_s, seen.pixel, seen.radius_px});
    std::vector<bool> taken(spots.size());
    const auto close_lost = [&] {
        std::erase_if(open_, [&](const Open& trail) {
            const bool lost =
                trail.misses > (trail.is_settled() ? std::min<int>(most_misses, trail.spots.size() / 2) : 0);
            if (lost) close(trail);
            return lost;
        });
    };
    const Pace::Lapse lapse = pace_.note(time_s - std::exchange(last_s_, time_s));
    for (Open& trail : open_) trail.misses += lapse.moments;
    close_lost();
    pair(true, time_s, spots, taken);
    pair(false, time_s, spots, taken);
    close_lost();
    for (std::size_t index = 0; index < spots.size(); ++index) {
        if (!taken[index]) open_.push_back({{spots[index]}});
    }
}

void TrailFinder::add_holds(int camera, double time_s, glm::ivec2 size, std::vector<Hold>& holds) const {
    for (const Open& trail : open_) {
        if (!trail.has_moved()) continue;
        const int reach = std::min(static_cast<int>(2 * trail.spots.back().radius_px), 32) + 3;
        const glm::ivec2 middle = glm::clamp(trail.expected(time_s) + 0.5, glm::dvec2(0), glm::dvec2(size - 1));
        holds.push_back({camera, glm::max(middle - reach, 0), glm::min(middle + reach + 1, size)});
    }
}

std::vector<Trail> TrailFinder::finish() {
    for (const Open& trail : open_) close(trail);
    open_.clear();
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t index = 0; index < closed_.size(); ++index) {
        const Trail& trail = closed_[index];
        order.emplace_back(-static_cast<double>(trail.size()) * extent_px(trail) / mean_sigma_px(trail), index);
    }
    std::sort(order.begin(), order.end());
    std::vector<Trail> kept;
    for (const auto& [merit, index] : order) {
        const double middle_s = closed_[index][closed_[index].size() / 2].time_s;
        const auto is_there = [&](const Trail& other) {
            return other.front().time_s <= middle_s && middle_s <= other.back().time_s;
        };
        if (kept.size() < most_trails && std::ranges::count_if(kept, is_there) < most_trails_at_once)
            kept.push_back(std::move(closed_[index]));
    }
    closed_.clear();
    return kept;
}

}  // namespace vs
