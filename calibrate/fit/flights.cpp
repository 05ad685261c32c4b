#include "calibrate/fit/flights.hpp"

#include <algorithm>
#include <map>

#include <glm/geometric.hpp>

#include "track/triangulation.hpp"

namespace vs::refine {
namespace {

bool holds_together(const Rig& rig, const Courses& courses, const Meeting& meeting, double roughness) {
    const Crossing crossing = cross_rays(rig, courses, meeting);
    return crossing.rays.size() == meeting.trails.size() && std::ranges::all_of(crossing.rays, [&](const auto& ray) {
               return ray.miss_px < 4 * roughness + 4 * ray.bearing.sigma_px;
           });
}

void add_meetings(const Rig& rig, const Courses& courses, std::span<const Link* const> links, double time_s,
                  double roughness, std::vector<Meeting>& meetings) {
    std::vector<Meeting> groups;
    const auto group_of = [&](TrailId id) {
        for (std::size_t index = 0; index < groups.size(); ++index) {
            if (std::ranges::count(groups[index].trails, id) != 0) return index;
        }
        groups.push_back({time_s, {id}});
        return groups.size() - 1;
    };
    for (const Link* link : links) {
        const std::size_t a = group_of({link->cameras[0], link->trails[0]});
        const std::size_t b = group_of({link->cameras[1], link->trails[1]});
        const auto is_in_a = [&](TrailId id) {
            return std::ranges::count(groups[a].trails, id.camera, &TrailId::camera) != 0;
        };
        if (std::ranges::any_of(groups[b].trails, is_in_a)) continue;
        Meeting both = groups[a];
        both.trails.insert(both.trails.end(), groups[b].trails.begin(), groups[b].trails.end());
        if (!holds_together(rig, courses, both, roughness)) continue;
        groups[a] = std::move(both);
        groups[b].trails.clear();
    }
    for (Meeting& group : groups) {
        if (group.trails.size() >= 2) meetings.push_back(std::move(group));
    }
}

/// Where several things fly, two rays can meet by chance, and nothing checks them. Cameras that mostly meet in threes
/// can do without.
void drop_unchecked(std::vector<Meeting>& meetings, std::size_t cameras) {
    std::vector<int> balance(cameras);
    for (const Meeting& meeting : meetings) {
        for (const TrailId id : meeting.trails) balance[id.camera] += meeting.trails.size() > 2 ? 1 : -1;
    }
    std::map<double, int> at_once;
    for (const Meeting& meeting : meetings) ++at_once[meeting.time_s];
    std::erase_if(meetings, [&](const Meeting& meeting) {
        return meeting.trails.size() == 2 && at_once[meeting.time_s] > 1 && balance[meeting.trails[0].camera] > 0 &&
               balance[meeting.trails[1].camera] > 0;
    });
}

}  // namespace

Crossing cross_rays(const Rig& rig, const Courses& courses, const Meeting& meeting) {
    Crossing crossing;
    std::vector<Sighting> sightings;
    for (const auto& [camera, trail] : meeting.trails) {
        const Course& course = courses[camera][trail];
        if (meeting.time_s < course.start_s() || meeting.time_s >= course.end_s()) continue;
        const Bearing bearing = course.at(meeting.time_s);
        if (bearing.bridged) continue;
        crossing.rays.push_back({camera, bearing, 0});
        sightings.push_back(
            {rig[camera].camera.pose.position, bearing.direction, bearing.sigma_px / rig[camera].focal_px()});
    }
    if (sightings.size() < 2) return {};
    Fix fix{sightings[0].eye + sightings[0].direction * (100 * glm::distance(sightings[0].eye, sightings[1].eye))};
    for (int round = 0; round < 2; ++round) fix = triangulate(sightings, fix.position);
    crossing.position = fix.position;
    for (std::size_t index = 0; index < sightings.size(); ++index) {
        Crossing::Ray& ray = crossing.rays[index];
        ray.miss_px = miss_of(sightings[index], fix.position) * rig[ray.camera].focal_px();
    }
    return crossing;
}

std::vector<Meeting> find_meetings(const Rig& rig, const Courses& courses, std::span<const Link> links, double step_s,
                                   double roughness) {
    std::map<std::int64_t, std::vector<const Link*>> by_step;
    for (const Link& link : links) {
        const auto last = static_cast<std::int64_t>(std::floor(link.end_s / step_s));
        for (auto step = static_cast<std::int64_t>(std::ceil(link.start_s / step_s)); step <= last; ++step)
            by_step[step].push_back(&link);
    }
    std::vector<Meeting> meetings;
    for (const auto& [step, active] : by_step)
        add_meetings(rig, courses, active, static_cast<double>(step) * step_s, roughness, meetings);
    drop_unchecked(meetings, rig.size());
    return meetings;
}

}  // namespace vs::refine
