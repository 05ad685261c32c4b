#include "calibrate/health/accord.hpp"

#include <algorithm>

#include <glm/trigonometric.hpp>

#include "calibrate/fit/align.hpp"
#include "calibrate/fit/flights.hpp"

namespace vs {
namespace {

using namespace refine;

/// In a crowd, chance reaches these odds with a few trails, but not with half of them.
constexpr double fair_odds = 25, fair_share = 0.5;
/// A target at the near side of the volume seems faster than one in its middle. What is faster still is an insect.
constexpr double most_haste = 2;

Leeway leeway_of(const Witness& witness, Slack slack, bool sets_time) {
    const Leeway leeway = slack == Slack::tight ? Leeway{2 / witness.placed.lens.focal.x, witness.film.period_s}
                                                : Leeway{glm::radians(3.0), near_offset_s};
    return {leeway.aim, sets_time ? 0 : leeway.delay_s};
}

}  // namespace

Accord::Accord(std::span<const Witness* const> witnesses, Slack slack, std::size_t most_trails,
               const std::function<void()>& tick) {
    for (const Witness* witness : witnesses) {
        leeways_.push_back(leeway_of(*witness, slack, leeways_.empty()));
        rig_.push_back(witness->station());
        std::vector<Trail>& trails = films_.emplace_back(witness->film).trails;
        std::erase_if(trails, [&](const Trail& trail) { return witness->haste(trail) > most_haste; });
        trails.resize(std::min(trails.size(), most_trails));
    }
    matching_ = match(rig_, films_, leeways_, tick);
    for (std::size_t index = 0; index < rig_.size(); ++index) {
        rig_[index].correct(matching_.corrections[index]);
        included_.push_back(matching_.certain[index] ||
                            (odds(index) >= fair_odds && share_of(index, matching_.links) >= fair_share));
    }
    if (size() < 2) included_.assign(rig_.size(), false);
}

std::size_t Accord::size() const {
    return static_cast<std::size_t>(std::ranges::count(included_, true));
}

/// The share of the time that its trails last which the links cover.
double Accord::share_of(std::size_t index, std::span<const Link> links) const {
    const std::vector<Trail>& trails = films_[index].trails;
    std::vector<double> matched_s(trails.size());
    for (const Link& link : links) {
        for (const std::size_t side : {0, 1}) {
            if (link.cameras[side] == index) matched_s[link.trails[side]] += link.end_s - link.start_s;
        }
    }
    double all_s = 0;
    double all_matched_s = 0;
    for (std::size_t trail = 0; trail < trails.size(); ++trail) {
        const double length_s = trails[trail].back().time_s - trails[trail].front().time_s;
        all_s += length_s;
        all_matched_s += std::min(matched_s[trail], length_s);
    }
    return all_matched_s / all_s;
}

bool Accord::is_plausible(std::size_t index) const {
    constexpr double most = 0.75;
    const Courses courses = courses_of(rig_, films_);
    std::vector<Link> links;
    for (std::size_t other = 0; other < rig_.size(); ++other) {
        if (other == index) continue;
        const double period_s = std::max(films_[index].period_s, films_[other].period_s);
        for (const Pairing& pairing : find_pairings(rig_, courses, leeways_, index, other, period_s)) {
            const auto shares_trail = [&](const Link& link) { return link.trails[0] == pairing.link.trails[0]; };
            if (std::ranges::none_of(links, shares_trail)) links.push_back(pairing.link);
        }
    }
    return share_of(index, links) >= most;
}

std::vector<FlightPoint> Accord::flights() const {
    std::vector<Link> links;
    for (Link link : matching_.links) {
        if (!includes(link.cameras[0]) || !includes(link.cameras[1])) continue;
        link.start_s += delay_s(link.cameras[0]);
        link.end_s += delay_s(link.cameras[0]);
        links.push_back(link);
    }
    // One camera's trails tell the flights apart.
    const auto surest =
        static_cast<std::size_t>(std::ranges::max_element(matching_.camera_odds) - matching_.camera_odds.begin());
    const Courses courses = courses_of(rig_, films_);
    std::vector<FlightPoint> points;
    for (const Meeting& meeting : find_meetings(rig_, courses, links, flight_step_s)) {
        const auto own = std::ranges::find(meeting.trails, surest, &TrailId::camera);
        if (own == meeting.trails.end()) continue;
        if (const Crossing crossing = cross_rays(rig_, courses, meeting); !crossing.rays.empty())
            points.push_back({own->trail, meeting.time_s, crossing.position});
    }
    return points;
}

}  // namespace vs
