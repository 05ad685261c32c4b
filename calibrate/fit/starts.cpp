#include "calibrate/fit/starts.hpp"

#include <algorithm>

#include <glm/trigonometric.hpp>

#include "calibrate/fit/lens_search.hpp"
#include "calibrate/fit/match.hpp"
#include "calibrate/fit/resection.hpp"

namespace vs::refine {
namespace {

constexpr double compass_sigma = glm::radians(3.0), focal_sigma = 0.05;
/// Logarithms of odds: what the unknowns of a camera can buy from chance, at most, and the factor by which a fit may
/// beat the chance that is measured.
constexpr double bought_odds = 100, chance_factor = 3;
/// A camera that misses by more does not agree: in half diagonals of its picture, or in its spots' sigmas.
constexpr double widest_miss = 0.004, widest_miss_sigmas = 4;
/// A pair is worth a try if it beats the best other offset by this factor, and worth one on its own by the second.
constexpr double promising = 1.15, clear = 2;
constexpr std::size_t fewest_pins = 8, most_partners = 4;

/// The trails that a search near the given poses can afford: those of the busiest stretch. The indices stay.
std::vector<Film> busiest_part(const Task& task, const Rig& rig) {
    constexpr double stretch_s = 40;
    std::map<std::int64_t, std::vector<double>> counts;
    const auto half_of = [&](std::size_t camera, const TrailPoint& spot) {
        return static_cast<std::int64_t>(std::floor(2 * rig[camera].time_of(spot) / stretch_s));
    };
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        for (const Trail& trail : task.films[camera].trails) {
            for (const TrailPoint& spot : trail) {
                for (const std::int64_t half : {half_of(camera, spot), half_of(camera, spot) - 1})
                    ++counts.try_emplace(half, rig.size()).first->second[camera];
            }
        }
    }
    const auto best = std::ranges::max_element(counts, {}, [](const auto& entry) {
        double sum = 0;
        for (const double count : entry.second) sum += std::log1p(count);
        return sum;
    });
    std::vector<Film> films(task.films.begin(), task.films.end());
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        for (Trail& trail : films[camera].trails) {
            std::erase_if(trail, [&](const TrailPoint& spot) {
                const std::int64_t half = half_of(camera, spot) - best->first;
                return half < 0 || half > 1 || !rig[camera].is_placed();
            });
            if (trail.size() < 2) trail.clear();
        }
    }
    return films;
}

/// Where the camera saw the draft's arcs, going by the links of a pair that it is in.
std::vector<Pin> pins_for(const Draft& draft, std::size_t camera, const TwoViews& views) {
    const std::size_t own = views.cameras[0] == camera ? 0 : 1;
    const Station& station = draft.rig()[camera];
    const Film& film = draft.task().films[camera];
    std::vector<Pin> pins;
    for (const Arc& arc : draft.bundle.arcs) {
        const double first_s = draft.rig()[views.cameras[0]].film_time_of(arc.time_s);
        for (const Link& link : views.links) {
            const TrailId partner{link.cameras[1 - own], link.trails[1 - own]};
            if (first_s < link.start_s || first_s > link.end_s ||
                std::ranges::count(arc.views, partner, &Arc::View::trail) == 0)
                continue;
            const auto spots =
                spots_between(station, film.trails[link.trails[own]], arc.time_s, arc.time_s + 2 * film.period_s);
            if (spots.empty()) continue;
            pins.push_back(
                {spots[0].pixel - spots[0].velocity * (station.time_of(spots[0]) - arc.time_s), arc.terms[0]});
        }
    }
    return pins;
}

bool is_proven(const Draft& draft, std::size_t camera) {
    return agrees_closely(draft, camera) && beats_chance(draft, camera);
}

bool is_promising(const TwoViews& views) {
    return !views.links.empty() && views.score > promising * views.rival_score;
}

}  // namespace

std::optional<Draft> start_near(const Task& task, double reach_s, bool takes_hints) {
    Draft draft(task);
    Rig& rig = draft.bundle.rig;
    if (std::ranges::count_if(rig, &Station::is_placed) < 2) return std::nullopt;
    double period_s = 0;
    std::vector<Leeway> leeways;
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        Station& station = rig[camera];
        if (takes_hints) station.delay_s = station.hinted_delay_s.value_or(0);
        const double zoom = station.lacks_lens ? rough_zoom_sigma : (task.options.focal ? focal_sigma : 0);
        leeways.push_back({compass_sigma, camera == 0 ? 0 : reach_s, zoom});
        period_s = std::max(period_s, task.films[camera].period_s);
    }
    const std::vector<Film> films = busiest_part(task, rig);
    if (std::ranges::any_of(rig, &Station::lacks_lens)) rig = with_rough_lenses(rig, films, leeways, task.tick);

    // The second search starts where the first ended, so that what is left to find is small enough to be linear.
    for (int search = 0; search < 2; ++search) {
        Matching matching = match(rig, films, leeways, task.tick);
        if (matching.links.empty()) return std::nullopt;
        for (std::size_t camera = 0; camera < rig.size(); ++camera) {
            // A narrow search only confirms what a wide one found.
            if (!draft.joined[camera]) draft.were_certain[camera] = matching.certain[camera];
            if (!matching.joined[camera]) continue;
            rig[camera].correct(matching.corrections[camera]);
            Leeway& leeway = leeways[camera];
            leeway = {leeway.aim / 3, std::min(leeway.delay_s, 3 * period_s), leeway.zoom / 3};
        }
        draft.were_near = draft.joined = matching.joined;
        draft.links = std::move(matching.links);
        for (Link& link : draft.links) {
            link.start_s += matching.corrections[link.cameras[0]][part::delay];
            link.end_s += matching.corrections[link.cameras[0]][part::delay];
        }
    }
    draft.keep_time_by(static_cast<std::size_t>(std::ranges::find(draft.joined, true) - draft.joined.begin()));
    draft.roughness = 2;
    return draft;
}

bool agrees_closely(const Draft& draft, std::size_t camera) {
    std::vector<double> sigmas_px;
    for (const Arc& arc : draft.bundle.arcs) {
        const auto view = std::ranges::find(arc.views, camera, [](const Arc::View& one) { return one.trail.camera; });
        if (view != arc.views.end()) sigmas_px.push_back(view->spots[0].sigma_px);
    }
    const double widest_px =
        std::max(widest_miss * draft.rig()[camera].corner_px(), widest_miss_sigmas * median_of(sigmas_px));
    return !sigmas_px.empty() && median_of(draft.bundle.misses_px()[camera]) < widest_px;
}

bool beats_chance(const Draft& draft, std::size_t camera) {
    return draft.were_certain[camera] || (draft.odds(camera) > bought_odds &&
                                          draft.odds(camera) > bought_odds + chance_factor * draft.chance_odds(camera));
}

const TwoViews& Builder::compare(std::size_t a, std::size_t b) {
    const std::array cameras{std::min(a, b), std::max(a, b)};
    if (const auto known = compared_.find(cameras); known != compared_.end()) return known->second;
    const Station& first = task_.given[cameras[0]];
    const Station& second = task_.given[cameras[1]];
    const Search search{.reach_s = task_.options.max_offset_s * (cameras[0] == 0 ? 1 : 2),
                        .hinted_s = second.hinted_delay_s.value_or(0) - first.hinted_delay_s.value_or(0),
                        .guesses = guesses_};
    return compared_[cameras] = compare_views(task_.given, task_.films, cameras, search, task_.tick);
}

std::vector<const TwoViews*> Builder::seeds() {
    constexpr std::size_t enough = 3;
    const std::size_t count = task_.given.size();
    std::vector<const TwoViews*> found;
    for (std::size_t apart = 1; apart < std::min(count, most_partners + 1) && found.size() < enough; ++apart) {
        for (std::size_t camera = 0; camera + apart < count && found.size() < 2 * enough; ++camera) {
            if (const TwoViews& views = compare(camera, camera + apart); is_promising(views)) found.push_back(&views);
        }
    }
    std::ranges::stable_sort(found, std::greater(),
                             [](const TwoViews* views) { return views->score - views->rival_score; });
    found.resize(std::min(found.size(), enough));
    return found;
}

bool Builder::has_partner(std::size_t camera) {
    return std::ranges::any_of(compared_, [&](const auto& entry) {
        const TwoViews& views = entry.second;
        return std::ranges::count(views.cameras, camera) != 0 && views.score > clear * views.rival_score &&
               start(views, 0);
    });
}

std::optional<Draft> Builder::start(const TwoViews& seed, double zoom) {
    Draft draft(task_);
    Rig& rig = draft.bundle.rig;
    for (const std::size_t camera : seed.cameras) {
        draft.joined[camera] = true;
        if (rig[camera].lacks_lens && !rig[camera].zoom_error) rig[camera].correct({0, 0, 0, 0, zoom});
    }
    rig[seed.cameras[0]].camera.pose = {};
    rig[seed.cameras[1]].camera.pose = relative_pose(rig, task_.films, seed);
    rig[seed.cameras[1]].delay_s = seed.lead_s;
    draft.links = seed.links;
    draft.keep_time_by(seed.cameras[0]);
    draft.roughness = INFINITY;
    draft.grow();
    return is_proven(draft, seed.cameras[1]) ? std::optional(std::move(draft)) : std::nullopt;
}

bool Builder::join(Draft& draft, std::size_t camera, const TwoViews& views) {
    // As a share of the picture's half diagonal.
    constexpr double widest_guess = 0.06;
    const bool is_first = views.cameras[0] == camera;
    const Station& partner = draft.rig()[views.cameras[is_first ? 1 : 0]];
    Draft trial = draft;
    Station& station = trial.bundle.rig[camera] = task_.given[camera];
    const double lead_s = is_first ? -views.lead_s : views.lead_s;
    station.delay_s = lead_s + partner.delay_s + partner.drift * (station.epoch_s + lead_s - partner.epoch_s);
    station.drift = partner.drift;
    if (!trial.find_arcs(SIZE_MAX)) return false;
    trial.bundle.settle_arcs(2);
    std::vector<Pin> pins = pins_for(trial, camera, views);
    if (pins.size() < fewest_pins) return false;

    const Guess guess = guess_pose(station, pins, true);
    for (Pin& pin : pins) pin.pixel.x = station.camera.lens.size.x - 1 - pin.pixel.x;
    const double flipped_px = guess_pose(station, pins, true).miss_px;
    if (guess.miss_px < widest_guess * station.corner_px()) {
        station = guess.station;
        const Station& first = trial.rig()[views.cameras[0]];
        for (Link link : views.links) {
            link.start_s = first.time_of({link.start_s});
            link.end_s = first.time_of({link.end_s});
            trial.links.push_back(link);
        }
        trial.joined[camera] = true;
        trial.were_near[camera] = trial.were_certain[camera] = false;
        trial.roughness = std::max(trial.roughness, 2 + guess.miss_px);
        trial.grow();
        if (is_proven(trial, camera)) {
            draft = std::move(trial);
            return true;
        }
    }
    mirrored_[camera] =
        mirrored_[camera] || 3 * flipped_px < std::min(guess.miss_px, widest_guess * station.corner_px());
    return false;
}

void Builder::extend(Draft& draft) {
    for (bool grew = true; grew && !draft.is_whole();) {
        grew = false;
        std::vector<std::size_t> members;
        for (std::size_t camera = 0; camera < draft.joined.size(); ++camera) {
            if (draft.joined[camera]) members.push_back(camera);
        }
        std::ranges::stable_sort(members, std::greater(), [&](std::size_t camera) { return draft.odds(camera); });
        members.resize(std::min(members.size(), most_partners));
        for (std::size_t camera = 0; camera < draft.joined.size(); ++camera) {
            for (auto member = members.begin(); member != members.end() && !draft.joined[camera]; ++member) {
                const TwoViews& views = compare(*member, camera);
                grew = (is_promising(views) && join(draft, camera, views)) || grew;
            }
        }
    }
}

}  // namespace vs::refine
