#include "calibrate/fit/lens_search.hpp"

#include <algorithm>

#include "calibrate/fit/match.hpp"

namespace vs::refine {
namespace {

void zoom(Station& station, double logarithm) {
    Correction correction{};
    correction[part::zoom] = logarithm;
    station.correct(correction);
}

/// Those of the cameras whose lenses are open all try the same one.
std::pair<Rig, Matching> best_trial(const Rig& rig, const std::vector<bool>& is_open, std::span<const Film> films,
                                    std::span<const Leeway> leeways, const std::function<void()>& tick) {
    std::vector<Rig> trials;
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        if (!is_open[camera]) continue;
        const std::vector<Station> lenses = trial_lenses(rig[camera]);
        trials.resize(lenses.size(), rig);
        for (std::size_t index = 0; index < lenses.size(); ++index) trials[index][camera] = lenses[index];
    }
    std::pair<Rig, Matching> best{rig, {.odds = -1}};
    for (Rig& trial : trials) {
        Matching matching = match(trial, films, leeways, tick);
        if (matching.odds > best.second.odds) best = {std::move(trial), std::move(matching)};
    }
    return best;
}

}  // namespace

std::vector<Station> trial_lenses(const Station& station) {
    // A pinhole's run from 132 to 9 degrees across the picture, and a fisheye's from 329 to 12.
    constexpr double step = 2 * rough_zoom_sigma;
    constexpr int count = 12;
    const double widest = is_fisheye(station.camera.lens) ? -1.7 : -1.35;
    std::vector<Station> trials(count, station);
    for (int index = 0; index < count; ++index) zoom(trials[static_cast<std::size_t>(index)], widest + step * index);
    return trials;
}

Rig with_rough_lenses(Rig rig, std::span<const Film> films, std::span<const Leeway> leeways,
                      const std::function<void()>& tick) {
    std::vector<bool> is_open;
    for (const Station& station : rig) is_open.push_back(station.lacks_lens);
    // Each round settles the cameras whose lenses are alike, and the next ties more to them.
    for (bool grew = true; grew && std::ranges::count(is_open, true) > 0;) {
        const auto [trial, matching] = best_trial(rig, is_open, films, leeways, tick);
        grew = false;
        for (std::size_t camera = 0; camera < rig.size(); ++camera) {
            if (!is_open[camera] || !matching.certain[camera]) continue;
            rig[camera] = trial[camera];
            zoom(rig[camera], matching.corrections[camera][part::zoom]);
            is_open[camera] = false;
            grew = true;
        }
    }
    return rig;
}

}  // namespace vs::refine
