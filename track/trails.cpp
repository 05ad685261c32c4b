#include "track/trails.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {
namespace {

constexpr std::size_t fewest_spots = 10;
constexpr std::size_t smoothing_reach = 3;
/// No trail goes on after so many pictures without a spot.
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

void keep_most_useful(std::vector<Trail>& trails, std::size_t count) {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t index = 0; index < trails.size(); ++index) {
        const Trail& trail = trails[index];
        order.emplace_back(-static_cast<double>(trail.size()) * extent_px(trail) / mean_sigma_px(trail), index);
    }
    std::sort(order.begin(), order.end());
    std::vector<Trail> kept;
    for (const auto& [merit, index] : order) {
        const double middle_s = trails[index][trails[index].size() / 2].time_s;
        const auto is_there = [&](const Trail& other) {
            return other.front().time_s <= middle_s && middle_s <= other.back().time_s;
        };
        if (kept.size() < count && std::ranges::count_if(kept, is_there) < most_trails_at_once)
            kept.push_back(std::move(trails[index]));
    }
    trails = std::move(kept);
}

TrailFinder::TrailFinder(glm::ivec2 size) : camera_{{}, {.size = size}} {}

void TrailFinder::close(const Trail& spots) {
    if (spots.size() < fewest_spots) return;
    Trail smooth = smoothed(spots);
    // Leaves and flicker go nowhere.
    if (smooth.size() >= fewest_spots && extent_px(smooth) > 4 + 12 * mean_sigma_px(smooth))
        closed_.push_back(std::move(smooth));
    if (closed_.size() == 4 * most_trails) keep_most_useful(closed_, most_trails);
}

void TrailFinder::add(double time_s, std::span<const Observation> observations) {
    history_.add(time_s, std::array{Exposure{.placed = &camera_, .spots = observations}});
    linker_.link(history_);
    for (const TrailEnd& end : linker_.ends()) {
        if (end.last.moment != history_.last()) continue;
        Trail& trail = open_[{end.last.moment, end.last.index}];
        const SpotRef before = history_.next(0, end.last, false);
        auto known = open_.extract({before.moment, before.index});
        if (known) trail = std::move(known.mapped());
        const std::ptrdiff_t place = std::ssize(trail);
        for (SpotRef ref = end.last; history_.holds(ref) && ref.moment >= cut_ && !(known && ref == before);
             ref = history_.next(0, ref, false)) {
            const Observation& seen = history_.spot(0, ref).seen;
            trail.insert(trail.begin() + place, {.time_s = history_.time_s(ref.moment),
                                                 .pixel = seen.pixel,
                                                 .radius_px = seen.radius_px,
                                                 .raw = seen.pixel});
        }
    }
    for (; !open_.empty() && open_.begin()->first.first < history_.last() - most_misses; open_.erase(open_.begin()))
        close(open_.begin()->second);
}

void TrailFinder::add_holds(int camera, double time_s, std::vector<Hold>& holds) const {
    const std::size_t first = holds.size();
    linker_.add_holds(history_, time_s, holds);
    for (Hold& hold : std::span(holds).subspan(first)) hold.job = camera;
}

std::vector<Trail> TrailFinder::finish() {
    for (const auto& [last, trail] : open_) close(trail);
    open_.clear();
    cut_ = history_.last() + 1;
    keep_most_useful(closed_, most_trails);
    return std::exchange(closed_, {});
}

void TrailFinder::drop() {
    open_.clear();
    closed_.clear();
    cut_ = history_.last() + 1;
}

}  // namespace vs
