#include "track/detector.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "core/settings.hpp"
#include "core/stages/consensus.hpp"
#include "track/glimpses.hpp"
#include "track/scene_limits.hpp"
#include "track/voxels.hpp"

namespace vs {

Detector::Detector(ShareOut share_out) : share_out_(share_out), candidates_(PeakFinder::max_peaks) {
    rays_.reserve(PeakFinder::max_peaks * few_cameras);
    sightings_.reserve(rays_.capacity());
}

void Detector::screen(std::span<const Peak> peaks, const Outlook& outlook, int min_cameras,
                      std::atomic<std::size_t>& listed) {
    Voxels voxels(peaks);
    std::array<CameraSet, Voxels::most> likely{};
    std::array<int, Voxels::most> seeing{};
    for (std::size_t index = 0; index < outlook.views.size(); ++index) {
        const View& view = outlook.views[index];
        const bool has_shot = shots_[index] != nullptr;
        voxels.project(view);
        for (std::size_t at = 0; at < peaks.size(); ++at) {
            const bool is_seen = voxels.is_seen(view, at);
            seeing[at] += is_seen ? 1 : 0;
            likely[at].add_if(has_shot & is_seen & free_[index].may_be_under(voxels.tiles(at)), index);
        }
    }
    for (std::size_t at = 0; at < peaks.size(); ++at) {
        const int needed = cameras_needed(seeing[at], min_cameras);
        if (likely[at].count() >= needed) ask_about(peaks[at], outlook, likely[at], needed, listed);
    }
}

void Detector::ask_about(const Peak& peak, const Outlook& outlook, CameraSet likely, int needed,
                         std::atomic<std::size_t>& listed) {
    std::array<std::size_t, max_cameras> views;
    std::array<Glimpse, max_cameras> glimpses;
    std::array<const Spot*, max_cameras> spots;
    std::size_t count = 0;
    for (const std::size_t index : likely) {
        const View& view = outlook.views[index];
        Footprint footprint;
        footprint_under(view, peak.at, footprint);
        spots[count] = spot_under(view, footprint, *shots_[index]);
        if (spots[count] == nullptr) continue;
        glimpses[count] = glimpse_of(view, spots[count]->seen);
        if (glimpses[count].tolerance >= 0) views[count++] = index;
    }
    if (!may_agree(std::span(glimpses).first(count), needed)) return;

    const std::size_t number = listed++;
    Candidate& candidate = candidates_[number] = {peak, {peak.at}, number * outlook.views.size(), count, needed};
    for (std::size_t at = 0; at < count; ++at) {
        const View& view = outlook.views[views[at]];
        rays_of(candidate)[at] = {{view.eye, glm::normalize(glm::dvec3(glimpses[at].direction)),
                                   tolerance_px_of(spots[at]->seen) / view.lens.focal.x},
                                  views[at],
                                  static_cast<std::size_t>(spots[at] - shots_[views[at]]->spots.data())};
    }
    if (!fit(candidate)) candidate.count = 0;
}

/// Triangulates its rays, dropping the one that misses most until the rest agree.
bool Detector::fit(Candidate& candidate) {
    const glm::dvec3 start = candidate.fix.position;
    for (; std::ssize(rays_of(candidate)) >= candidate.needed; --candidate.count) {
        const std::span<Ray> rays = rays_of(candidate);
        std::ranges::transform(rays, &sightings_[candidate.first], &Ray::sighting);
        candidate.fix = triangulate({&sightings_[candidate.first], rays.size()}, start);
        double worst = 0;
        Ray* worst_ray = &rays.front();
        double quality = 0;
        float weakest = INFINITY;
        for (Ray& ray : rays) {
            const double miss = miss_of(ray.sighting, candidate.fix.position) / ray.sighting.sigma;
            quality += (spot_of(ray).is_part ? 0.5 : 1.25) * (1 - 0.6 * miss);
            weakest = std::min(weakest, spot_of(ray).contrast);
            if (!(miss < worst)) std::tie(worst, worst_ray) = std::pair(miss, &ray);
        }
        candidate.rank = static_cast<float>(quality + 0.1 * std::log2(weakest));
        if (worst <= 1) return true;
        std::swap(*worst_ray, rays.back());
    }
    return false;
}

/// A spot with others close by is most likely a crumb of something larger, which then makes only one detection.
/// Crumbs seldom agree in more than two cameras.
void Detector::take(const Ray& ray, std::size_t cameras) {
    constexpr float close_px = 40;
    const PixelGrid& grid = shots_[ray.view]->grid;
    const Observation& spot = spot_of(ray);
    int close = 0;
    grid.visit(spot.pixel, close_px + spot.radius_px, [&](int /*other*/, glm::vec2 /*off*/) { ++close; });
    const bool is_crumb = close > 2 && (cameras <= 2 || spot.is_part);
    grid.visit(spot.pixel, is_crumb ? close_px + spot.radius_px : 2 * spot.radius_px,
               [&](int other, glm::vec2 /*off*/) { taken_[ray.view][static_cast<std::size_t>(other)] = true; });
}

void Detector::detect(std::span<const Peak> peaks, const Outlook& outlook, std::span<const Shot* const> shots,
                      const Settings& settings, std::vector<Detection>& detections) {
    if (peaks.empty()) return;
    shots_ = shots;
    std::size_t spots = 0;
    for (const Shot* shot : shots) spots += shot != nullptr ? shot->spots.size() : 0;
    for_each_part(share_out_, shots.size(), spots / 4, [&](std::size_t view) {
        taken_[view].assign(shots[view] != nullptr ? shots[view]->spots.size() : 0, false);
        free_[view].mark(outlook.views[view].motion, shots[view]);
    });
    const int min_cameras = settings.projection.min_cameras;
    const std::size_t views = outlook.views.size();
    rays_.resize(std::max(rays_.size(), peaks.size() * views));
    sightings_.resize(rays_.size());
    std::atomic<std::size_t> listed = 0;
    for_each_part(share_out_, 1 + (peaks.size() - 1) / Voxels::most, peaks.size() * views / 4, [&](std::size_t run) {
        const std::span<const Peak> rest = peaks.subspan(run * Voxels::most);
        screen(rest.first(std::min(rest.size(), Voxels::most)), outlook, min_cameras, listed);
    });
    const std::span<Candidate> agreed(
        candidates_.begin(),
        std::remove_if(candidates_.begin(), candidates_.begin() + static_cast<std::ptrdiff_t>(listed),
                       [](const Candidate& candidate) { return candidate.count == 0; }));
    std::ranges::sort(agreed, [](const Candidate& a, const Candidate& b) {
        return a.rank != b.rank ? a.rank > b.rank : is_stronger(a.peak, b.peak);
    });

    const Grid& grid = settings.grid;
    for (Candidate& candidate : agreed) {
        const std::span<Ray> rays = rays_of(candidate);
        const auto is_taken = [&](const Ray& ray) { return taken_[ray.view][ray.index]; };
        const auto lost = static_cast<std::size_t>(rays.end() - std::remove_if(rays.begin(), rays.end(), is_taken));
        candidate.count -= lost;
        if (lost > 0 && !fit(candidate)) continue;
        Detection detection{.position = grid.to_world(candidate.fix.position),
                            .covariance = candidate.fix.covariance * square(grid.voxel)};
        for (const Ray& ray : rays_of(candidate)) {
            take(ray, candidate.count);
            detection.cameras.set(outlook.cameras[ray.view]);
            detection.score += std::sqrt(spot_of(ray).contrast) / static_cast<float>(candidate.count);
        }
        detection.score *= detection.score;
        // Rays that graze the volume can meet well outside it.
        if (!is_outside(grid, detection.position)) detections.push_back(detection);
    }
}

}  // namespace vs
