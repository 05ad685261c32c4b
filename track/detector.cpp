#include "track/detector.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/settings.hpp"
#include "core/stages/consensus.hpp"

namespace vs {

Detector::Detector() {
    candidates_.reserve(PeakFinder::max_peaks);
    rays_.reserve(PeakFinder::max_peaks * max_cameras);
}

/// Takes from each view the spot that best balances strength against distance from the maximum.
void Detector::ask_about(const Peak& peak, const Outlook& outlook, int min_cameras) {
    Candidate candidate{.fix = {peak.at}, .first = rays_.size()};
    int seeing = 0;
    for (std::size_t index = 0; index < outlook.views.size(); ++index) {
        const View& view = outlook.views[index];
        Footprint footprint;
        if (!footprint_under(view, peak.at, footprint)) continue;
        ++seeing;
        if (shots_[index] == nullptr) continue;
        constexpr float widest_spot_px = 16;
        const float reach = glm::length(footprint.reach) + tile_side;
        const TileRect tiles = view.motion.tiles_around(footprint.centre, footprint.reach);
        const glm::vec2 low = glm::vec2(tiles.low * tile_side) - 0.5F;
        const glm::vec2 high = glm::vec2(tiles.high * tile_side) - 0.5F;
        float most = 0;
        Ray ray{.view = index};
        shots_[index]->grid.visit(footprint.centre, reach + widest_spot_px, [&](int place, glm::vec2 off) {
            const Observation& spot = shots_[index]->spots[static_cast<std::size_t>(place)].seen;
            // Only motion in those tiles has lit the voxel.
            if (glm::distance(spot.pixel, glm::clamp(spot.pixel, low, high)) > 2 * spot.radius_px) return;
            const float away2 = glm::dot(off, off) / square(reach + spot.radius_px);
            const float merit = std::sqrt(spot.contrast) / (0.2F + away2);
            if (away2 < 1 && merit > most)
                std::tie(most, ray.index) = std::pair(merit, static_cast<std::size_t>(place));
        });
        if (most > 0 && !taken_[index][ray.index]) rays_.push_back(ray);
    }
    candidate.count = rays_.size() - candidate.first;
    candidate.needed = cameras_needed(seeing, min_cameras);
    const bool is_enough = std::ssize(rays_of(candidate)) >= candidate.needed;
    for (Ray& ray : is_enough ? rays_of(candidate) : std::span<Ray>()) {
        const View& view = outlook.views[ray.view];
        glm::vec2 n;
        unproject(view.lens, spot_of(ray).pixel, n);
        ray.sighting = {view.eye, glm::normalize(glm::dvec3(view.to_grid(ray_of(view.lens, n)))),
                        tolerance_px<double>(spot_of(ray).radius_px) / view.lens.focal.x};
    }
    if (is_enough && fit(candidate))
        candidates_.push_back(candidate);
    else
        rays_.resize(candidate.first);
}

/// Triangulates its rays, dropping the one that misses most until the rest agree.
bool Detector::fit(Candidate& candidate) {
    const glm::dvec3 start = candidate.fix.position;
    for (; std::ssize(rays_of(candidate)) >= candidate.needed; --candidate.count) {
        const std::span<Ray> rays = rays_of(candidate);
        std::ranges::transform(rays, sightings_.begin(), &Ray::sighting);
        candidate.fix = triangulate({sightings_.data(), rays.size()}, start);
        double worst = 0;
        Ray* worst_ray = nullptr;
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

std::size_t Detector::detect(Backend& backend, const Volume& volume, const Outlook& outlook,
                             std::span<const Shot* const> shots, const Settings& settings,
                             std::vector<Detection>& detections) {
    shots_ = shots;
    for (std::size_t view = 0; view < shots.size(); ++view) {
        taken_[view].clear();
        if (shots[view] == nullptr) continue;
        for (const Spot& spot : shots[view]->spots) taken_[view].push_back(spot.owner != 0);
    }
    const int min_cameras = settings.projection.cameras_for_voxel();
    const std::span<const Peak> peaks = peaks_.find(backend, volume);
    std::array<bool, PeakFinder::max_peaks> may_be_real{};
    may_be_real.fill(true);
    backend.peaks().screen(outlook.views, peaks, min_cameras, std::span(may_be_real).first(peaks.size()));
    candidates_.clear();
    rays_.clear();
    for (std::size_t index = 0; index < peaks.size(); ++index) {
        if (may_be_real[index]) ask_about(peaks[index], outlook, min_cameras);
    }
    std::ranges::sort(candidates_, {},
                      [](const Candidate& candidate) { return std::pair(-candidate.rank, candidate.first); });

    const Grid& grid = settings.grid;
    for (Candidate& candidate : candidates_) {
        const std::size_t lost = std::ranges::remove_if(rays_of(candidate), [&](const Ray& ray) {
                                     return taken_[ray.view][ray.index];
                                 }).size();
        candidate.count -= lost;
        if (lost > 0 && !fit(candidate)) continue;
        Detection detection{.position = grid.to_world(candidate.fix.position),
                            .covariance = candidate.fix.covariance * square(grid.voxel)};
        for (const Ray& ray : rays_of(candidate)) {
            taken_[ray.view][ray.index] = true;
            detection.cameras |= 1U << outlook.cameras[ray.view];
            detection.score += std::sqrt(spot_of(ray).contrast) / static_cast<float>(candidate.count);
        }
        detection.score *= detection.score;
        // Rays that graze the volume can meet well outside it.
        const glm::dvec3 at = candidate.fix.position;
        if (glm::distance(at, glm::clamp(at, glm::dvec3(0), glm::dvec3(grid.size))) <= 2)
            detections.push_back(detection);
    }
    return peaks_.left_out();
}

}  // namespace vs
