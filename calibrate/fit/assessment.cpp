#include "calibrate/fit/assessment.hpp"

#include <algorithm>
#include <set>

#include <glm/geometric.hpp>

#include "calibrate/fit/anchor.hpp"
#include "calibrate/fit/doubts.hpp"

namespace vs::refine {
namespace {

/// The time between the meetings at which misses are measured. The links of a flight grow with the square of its
/// cameras, so each pair has samples of its own.
double sampling_step_s(std::span<const Link> links, std::span<const Film> films) {
    constexpr double samples = 20000;
    constexpr double samples_a_pair = 200;
    double linked_s = 0;
    std::set<decltype(Link::cameras)> pairs;
    for (const Link& link : links) {
        linked_s += link.end_s - link.start_s;
        pairs.insert(link.cameras);
    }
    double step_s = linked_s / std::max(samples, samples_a_pair * static_cast<double>(pairs.size()));
    for (const Film& film : films) step_s = std::max(step_s, 2 * film.period_s);
    return step_s;
}

/// The least miss that is worth bringing down to `after_px`. Errors of the lens also let a fit gain a little, so a
/// miss that does tracking no harm must be halved.
double worthwhile_px(double after_px) {
    return std::max(1.15 * after_px, std::min(2 * after_px, 1.0));
}

/// Whether the cameras stand in a line, as seen from `range_m` away.
bool is_in_line(const Rig& rig, double range_m) {
    glm::dvec3 origin(0);
    glm::dvec3 longest(0);
    for (const Station& a : rig) {
        for (const Station& b : rig) {
            const glm::dvec3 between = b.camera.pose.position - a.camera.pose.position;
            if (glm::length(between) <= glm::length(longest)) continue;
            origin = a.camera.pose.position;
            longest = between;
        }
    }
    const glm::dvec3 along = glm::normalize(longest);
    const auto is_on_it = [&](const Station& station) {
        return glm::length(glm::cross(station.camera.pose.position - origin, along)) < 0.02 * range_m;
    };
    return std::ranges::all_of(rig, is_on_it);
}

/// The time of each meeting of other cameras that this one was placed to see, and whether it did.
using Chances = std::vector<std::pair<double, bool>>;

Chances chances_of(const Station& station, const Film& film, std::size_t camera, std::span<const Meeting> meetings,
                   std::span<const Crossing> crossings) {
    Chances chances;
    for (std::size_t index = 0; index < meetings.size(); ++index) {
        const double own_s = station.film_time_of(meetings[index].time_s);
        if (own_s < film.start_s || own_s > film.end_s) continue;
        const bool shared = std::ranges::count(meetings[index].trails, camera, &TrailId::camera) != 0;
        if (crossings[index].rays.size() >= (shared ? 3 : 2) && station.camera.sees(crossings[index].position))
            chances.emplace_back(meetings[index].time_s, shared);
    }
    return chances;
}

double count_taken(const Chances& chances) {
    return static_cast<double>(std::ranges::count(chances, true, &Chances::value_type::second));
}

/// Finds the time that best parts the chances that were taken from those that were missed. While the camera saw nothing
/// at all, the flights may as well have been hidden from it, or too small.
void find_break(Chances chances, const Station& station, const Film& film, Alignment::Fit& fit) {
    std::erase_if(chances, [&](const Chances::value_type& chance) {
        const double own_s = station.film_time_of(chance.first);
        return !chance.second && std::ranges::none_of(film.trails, [&](const Trail& trail) {
            return trail.front().time_s <= own_s && own_s <= trail.back().time_s;
        });
    });
    const auto all = static_cast<double>(chances.size());
    const auto all_shared = count_taken(chances);
    double before = 0;
    double shared_before = 0;
    double best = 0;
    for (const auto& [time_s, shared] : chances) {
        const double after = all - before;
        if (std::min(before, after) >= std::max(40.0, 0.2 * all)) {
            const double early = shared_before / before;
            const double late = (all_shared - shared_before) / after;
            const double contrast = square(late - early) * before * after;
            if (std::min(early, late) < 0.1 && std::max(early, late) > 0.6 && contrast > best) {
                best = contrast;
                fit.break_s = time_s;
                fit.fits_after_break = late > early;
            }
        }
        ++before;
        shared_before += shared ? 1 : 0;
    }
}

std::vector<Crossing> crossings_for(const Rig& rig, std::span<const Film> films, std::span<const Meeting> meetings) {
    const Courses courses = courses_of(rig, films);
    std::vector<Crossing> crossings;
    crossings.reserve(meetings.size());
    for (const Meeting& meeting : meetings) crossings.push_back(cross_rays(rig, courses, meeting));
    return crossings;
}

std::vector<double> gather(std::span<const Crossing> crossings, std::size_t camera,
                           double (*value)(const Crossing::Ray&)) {
    std::vector<double> values;
    for (const Crossing& crossing : crossings) {
        for (const Crossing::Ray& ray : crossing.rays) {
            if (ray.camera == camera) values.push_back(value(ray));
        }
    }
    return values;
}

}  // namespace

Alignment assess(const Draft& draft) {
    const Rig& given = draft.task().given;
    const std::span<const Film> films = draft.task().films;
    const Rig& rig = draft.rig();
    const double step_s = sampling_step_s(draft.links, films);
    double roughness = 1;
    for (std::vector<double>& misses : draft.bundle.misses_px())
        roughness = std::max(roughness, median_of(std::move(misses)));
    const std::vector<Meeting> meetings = find_meetings(rig, courses_of(rig, films), draft.links, step_s, roughness);
    const bool was_placed = std::ranges::all_of(given, &Station::is_placed);
    const std::vector<Crossing> before = was_placed ? crossings_for(given, films, meetings) : std::vector<Crossing>();
    const std::vector<Crossing> after = crossings_for(rig, films, meetings);

    const Bearings bearings = bearings_of(given);
    const Doubts doubts = doubts_of(draft.bundle, draft.open(), !bearings.has_scale);
    Alignment result{.rig = given,
                     .range_m = draft.scales().range_m,
                     .shape_doubt = doubts.shape,
                     .has_scale = bearings.has_scale,
                     .has_north = bearings.has_north,
                     .in_line = is_in_line(rig, draft.scales().range_m),
                     .is_needless = true};
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        const auto miss = [](const Crossing::Ray& ray) { return ray.miss_px; };
        const auto rate = [](const Crossing::Ray& ray) { return glm::length(ray.bearing.rate); };
        const std::vector<double> old_misses = gather(before, camera, miss);
        const std::vector<double> misses = gather(after, camera, miss);
        Alignment::Fit& fit = result.fits.emplace_back();
        fit.sightings = misses.size();
        fit.before_px = old_misses.empty() ? INFINITY : median_of(old_misses);
        fit.after_px = median_of(misses);
        fit.speed_px_s = median_of(gather(after, camera, rate)) * rig[camera].focal_px();
        fit.doubt = doubts.cameras[camera];
        fit.miss_doubt_px = doubts.miss_px[camera];
        // What was held comes back as it was given, without the rounding of many steps.
        Adjustment change = rig[camera].change_from(given[camera]);
        for (std::size_t unknown = 0; unknown < part::count; ++unknown)
            change[unknown] *= draft.prior.sigmas[index_of(camera, unknown)] > 0 ? 1 : 0;
        result.rig[camera].apply(change);
        const Chances chances = chances_of(rig[camera], films[camera], camera, meetings, after);
        find_break(chances, rig[camera], films[camera], fit);
        double trails_s = 0;
        for (const Trail& trail : films[camera].trails)
            trails_s += static_cast<double>(trail.size()) * films[camera].period_s;
        fit.share = std::max(static_cast<double>(fit.sightings) * step_s / trails_s,
                             count_taken(chances) / static_cast<double>(chances.size() + 1));
        result.is_needless =
            result.is_needless && !rig[camera].lacks_lens && fit.before_px < worthwhile_px(fit.after_px);
    }
    return result;
}

}  // namespace vs::refine
