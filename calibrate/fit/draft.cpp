#include "calibrate/fit/draft.hpp"

#include <algorithm>

#include "calibrate/fit/anchor.hpp"

namespace vs::refine {
namespace {

/// The arcs that show a fit its way, and those that it ends with.
constexpr std::size_t rough_arcs = 300, final_arcs = 3000;
constexpr int most_steps = 30;

std::vector<Pairing> pairings_of(const Draft& draft, const Courses& courses, std::size_t a, std::size_t b) {
    const std::span<const Film> films = draft.task().films;
    draft.task().tick();
    return likely_pairings(draft.rig(), courses, draft.roughness, a, b, std::max(films[a].period_s, films[b].period_s));
}

}  // namespace

Draft::Draft(const Task& task)
    : bundle{task.given},
      prior{task.given},
      joined(task.given.size()),
      were_near(joined),
      were_certain(joined),
      task_(&task),
      odds_(joined.size()) {}

void Draft::keep_time_by(std::size_t camera) {
    timekeeper_ = camera;
    const Station keeper = rig()[camera];
    for (Station& station : bundle.rig) {
        station.delay_s = keeper.film_time_of(station.epoch_s + station.delay_s) - station.epoch_s;
        station.drift = (1 + station.drift) / (1 + keeper.drift) - 1;
    }
    bundle.rig[camera].delay_s = 0;
    for (Link& link : links) {
        link.start_s = keeper.film_time_of(link.start_s);
        link.end_s = keeper.film_time_of(link.end_s);
    }
}

bool Draft::find_arcs(std::size_t most) {
    const Courses courses = courses_of(rig(), task_->films);
    const double length_s = arc_length_s(task_->films);
    meetings_ = find_meetings(rig(), courses, links, length_s, roughness);
    bundle.arcs = arcs_of(rig(), task_->films, courses, meetings_, length_s, most);
    if (bundle.arcs.empty()) {
        std::ranges::fill(odds_, 0);
        return false;
    }
    range_m_ = range_of(rig(), bundle.arcs);
    return true;
}

/// The links that are there only fit as well as they do because they were chosen for that. So the next are given more
/// room than their misses ask for.
void Draft::link(double least_roughness) {
    constexpr double roughest = 8;
    roughness = least_roughness;
    for (std::vector<double>& misses : bundle.misses_px())
        roughness = std::max(roughness, std::min(median_of(std::move(misses)), roughest));
    const Courses courses = courses_of(rig(), task_->films);
    std::vector<Pairing> all;
    for (std::size_t a = 0; a < joined.size(); ++a) {
        for (std::size_t b = a + 1; b < joined.size(); ++b) {
            if (joined[a] && joined[b]) std::ranges::copy(pairings_of(*this, courses, a, b), std::back_inserter(all));
        }
    }
    std::ranges::stable_sort(all, std::greater(), &Pairing::odds);
    links.clear();
    std::ranges::fill(odds_, 0);
    for (const Pairing& pairing : all) {
        links.push_back(pairing.link);
        for (const std::size_t camera : pairing.link.cameras) odds_[camera] += pairing.odds;
    }
}

double Draft::chance_odds(std::size_t camera) const {
    const Film& film = task_->films[camera];
    Courses courses = courses_of(rig(), task_->films);
    double sum = 0;
    for (const double side : {-1.0, 1.0}) {
        Station shifted = rig()[camera];
        shifted.delay_s += side * std::min((film.end_s - film.start_s) / 4, 3.0);
        courses[camera] = std::move(courses_of({shifted}, {&film, 1})[0]);
        for (std::size_t other = 0; other < joined.size(); ++other) {
            if (other == camera || !joined[other]) continue;
            for (const Pairing& pairing : pairings_of(*this, courses, std::min(camera, other), std::max(camera, other)))
                sum += pairing.odds / 2;
        }
    }
    return sum;
}

void Draft::grow() {
    // Lenses are held to what was given, as two cameras say little about them.
    Prior loose{task_->given};
    for (const double least_roughness : {3.0, 2.0, 1.0}) {
        if (!find_arcs(rough_arcs)) return;
        for (std::size_t camera = 0; camera < joined.size(); ++camera) {
            Station& station = loose.rig[camera];
            station.camera.pose = rig()[camera].camera.pose;
            station.delay_s = rig()[camera].delay_s;
            station.lacks_position = true;
            station.lacks_aim = false;
            station.aim_error = 1;
            if (station.lacks_lens && !station.zoom_error && least_roughness == 3) {
                station.correct({0, 0, 0, 0, std::log(rig()[camera].zoom)});
                station.zoom_error = 0.2;
            }
        }
        loose.sigmas = wide_sigmas(loose.rig, scales());
        bundle.adjust(loose, most_steps / 2, task_->tick);
        link(least_roughness);
    }
}

void Draft::anchor() {
    keep_time_by(0);
    const Similarity move = anchoring_for(rig(), task_->given, range_m_);
    range_m_ *= move.scale;
    prior.rig = task_->given;
    for (std::size_t camera = 0; camera < joined.size(); ++camera) {
        Pose& pose = bundle.rig[camera].camera.pose;
        pose = move.of(pose);
        Station& believed = prior.rig[camera];
        if (believed.lacks_position) believed.camera.pose.position = pose.position;
        if (believed.lacks_aim) believed.camera.pose.camera_from_world = pose.camera_from_world;
    }
    prior.sigmas = wide_sigmas(prior.rig, scales());
}

void Draft::settle() {
    constexpr int rounds = 4;
    for (int round = 0; round < rounds; ++round) {
        if (!find_arcs(round + 1 < rounds ? rough_arcs * (round + 1) : final_arcs)) return;
        if (prior.sigmas.size() == 0) prior.sigmas = plain_sigmas(prior.rig, scales());
        const Testimony first = bundle.adjust(prior, most_steps, task_->tick);
        const Spreads spreads = estimate_spreads(
            {prior.rig, round == 0 ? wide_sigmas(prior.rig, scales()) : prior.sigmas}, rig(), first, scales());
        prior.sigmas = spreads.likeliest;
        open_ = open_changes(spreads.cautious, bundle.adjust(prior, most_steps, task_->tick));
        for (std::size_t camera = 0; camera < joined.size() && round + 1 < rounds && round > 0; ++camera) {
            // No shutter takes longer than its frame, so this one stands in for something else.
            constexpr double most_frames = 1.3;
            if (std::abs(rig()[camera].readout_s - task_->given[camera].readout_s) <
                most_frames * task_->films[camera].period_s)
                continue;
            holds_readouts_ = true;
            for (std::size_t other = 0; other < joined.size(); ++other)
                prior.sigmas[index_of(other, part::readout)] = 0;
        }
        if (round + 1 < rounds) link(round < 2 ? 3 : 2);
    }
}

}  // namespace vs::refine
