#include "calibrate/fit/arcs.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs::refine {
namespace {

constexpr std::size_t fewest_spots = 3;

template <class Order>
double second_of(std::vector<double> values, Order order) {
    std::ranges::sort(values, order);
    return values[1];
}

/// It covers only the time in which two cameras see it, and has no more terms than they can fix.
std::optional<Arc> arc_of(const Rig& rig, std::span<const Film> films, const Meeting& meeting, double length_s) {
    Arc arc;
    double from_s = meeting.time_s - length_s / 2;
    double to_s = meeting.time_s + length_s / 2;
    for (int round = 0; round < 2; ++round) {
        std::vector<double> firsts_s;
        std::vector<double> lasts_s;
        std::vector<double> counts;
        arc.views.clear();
        for (const TrailId id : meeting.trails) {
            const Station& station = rig[id.camera];
            const auto spots = spots_between(station, films[id.camera].trails[id.trail], from_s, to_s);
            if (spots.size() < fewest_spots) continue;
            arc.views.push_back({id, spots});
            firsts_s.push_back(station.time_of(spots.front()) - films[id.camera].period_s);
            lasts_s.push_back(station.time_of(spots.back()) + films[id.camera].period_s);
            counts.push_back(static_cast<double>(spots.size()));
        }
        if (arc.views.size() < 2) return std::nullopt;
        from_s = std::max(from_s, second_of(firsts_s, std::less()));
        to_s = std::min(to_s, second_of(lasts_s, std::greater()));
        arc.count = std::min(static_cast<std::size_t>(second_of(counts, std::greater())) - 1, Arc::most_terms);
    }
    arc.time_s = (from_s + to_s) / 2;
    arc.reach_s = (to_s - from_s) / 2;
    return arc;
}

}  // namespace

double arc_length_s(std::span<const Film> films) {
    constexpr double frames = 12, fewest_frames = 6, longest_s = 0.5;
    double slowest_s = 0;
    for (const Film& film : films) slowest_s = std::max(slowest_s, film.period_s);
    return std::max(std::min(frames * slowest_s, longest_s), fewest_frames * slowest_s);
}

std::vector<Arc> arcs_of(const Rig& rig, std::span<const Film> films, const Courses& courses,
                         std::span<const Meeting> meetings, double length_s, std::size_t most) {
    std::vector<Arc> arcs;
    for (std::size_t index = 0; index < meetings.size(); ++index) {
        // Multiples of the golden ratio favour no time and no target.
        if (std::fmod(0.618034 * static_cast<double>(index), 1.0) * static_cast<double>(meetings.size()) >
            static_cast<double>(most))
            continue;
        const Crossing crossing = cross_rays(rig, courses, meetings[index]);
        const auto is_behind = [](const Crossing::Ray& ray) { return std::isinf(ray.miss_px); };
        if (crossing.rays.empty() || std::ranges::any_of(crossing.rays, is_behind)) continue;
        std::optional<Arc> arc = arc_of(rig, films, meetings[index], length_s);
        if (!arc) continue;
        arc->terms[0] = crossing.position;
        arcs.push_back(std::move(*arc));
    }
    return arcs;
}

double range_of(const Rig& rig, std::span<const Arc> arcs) {
    std::vector<double> ranges_m;
    for (const Arc& arc : arcs) {
        for (const Arc::View& view : arc.views)
            ranges_m.push_back(glm::distance(arc.terms[0], rig[view.trail.camera].camera.pose.position));
    }
    return median_of(std::move(ranges_m));
}

}  // namespace vs::refine
