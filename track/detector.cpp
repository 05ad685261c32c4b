#include "track/detector.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/base/matrix.hpp"
#include "core/settings.hpp"
#include "core/stages/consensus.hpp"
#include "core/stages/peaks.hpp"
#include "core/stages/spots.hpp"

namespace vs {
namespace {

constexpr std::size_t max_candidates = PeakFinder::max_peaks + Detector::max_priors;
/// However vague a prior is, its search spreads no wider. Further out, the volume's maxima find its target.
constexpr double widest_spread_px = 6;

/// A spot claims the halo that local contrast gives it too, and a part of something larger claims its neighbours.
float claim_reach(const Observation& spot, const SpotQuery& query) {
    if (spot.reach_px <= 2) return static_cast<float>(spot.reach_px);
    const auto own = static_cast<float>((spot.whole ? 1 : 2) * spot.reach_px + surround_reach);
    return spot.alone ? own : std::max(own, std::min(0.75F * query.widest, 64.0F));
}

template <class Visit>
void for_each_bit(std::uint32_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(std::countr_zero(bits)));
}

float target_size(const Settings& settings) {
    return static_cast<float>(settings.targets.assumed_size() / settings.grid.voxel);
}

}  // namespace

Detector::Detector() {
    candidates_.reserve(max_candidates);
    detections_.reserve(max_candidates);
    queries_.reserve(max_candidates * max_cameras);
    spots_.reserve(max_candidates * max_cameras);
    observations_.reserve(max_candidates * max_cameras);
    sightings_.reserve(max_candidates * max_cameras);
    for (auto& claims : claims_) claims.reserve(max_candidates);
    for (auto& known : known_) known.reserve(max_priors);
}

void Detector::ask_about(const Peak& peak, const Settings& settings) {
    Candidate& candidate = candidates_.emplace_back(Candidate{.fix = {peak.at}, .first = queries_.size()});
    for (std::size_t index = 0; index < outlook_.views.size(); ++index) {
        SpotQuery query;
        if (!query_under(outlook_.views[index], static_cast<int>(index), peak.at, target_size(settings), query))
            continue;
        queries_.push_back(query);
        ++candidate.seeing;
    }
}

void Detector::ask_about(const Prior& prior, const Settings& settings) {
    const Grid& grid = settings.grid;
    Candidate candidate{{grid.to_grid(prior.position)}, prior.velocity / grid.voxel, &prior, queries_.size()};
    if (!Volume{grid.size}.contains(glm::floor(glm::clamp(candidate.fix.position, -1.0, 1e6)))) return;
    const glm::dmat3& doubt = prior.covariance;
    for (std::size_t index = 0; index < outlook_.views.size(); ++index) {
        const View& view = outlook_.views[index];
        const glm::dvec3 at = candidate.fix.position + candidate.velocity * outlook_.lags_s[index];
        Footprint footprint;
        if (!find_footprint(view, view.to_camera(at), footprint)) continue;
        if (prior.confirmed) known_[index].push_back({footprint.centre, queries_.size()});
        const glm::dvec3 ray = glm::normalize(at - glm::dvec3(view.eye));
        const double across_m = std::sqrt((trace(doubt) - glm::dot(ray, doubt * ray)) / 2);
        const auto spread = static_cast<float>(
            std::min(across_m / grid.voxel * view.lens.focal.x / footprint.depth + 1, widest_spread_px));
        queries_.push_back({static_cast<int>(index), view.motion.tiles_around(footprint.centre, glm::vec2(2 * spread)),
                            width_px(view, footprint.depth, target_size(settings)), footprint.centre, spread});
        ++candidate.seeing;
    }
    candidates_.push_back(candidate);
}

/// Where the nearest other known target is expected, if that is close enough to share the query's spot.
std::optional<glm::vec2> Detector::neighbour_of(std::size_t query) const {
    std::optional<glm::vec2> neighbour;
    float nearest = static_cast<float>(spots_[query].reach_px) + 2.5F;
    const glm::vec2 own = queries_[query].expected;
    for (const Known& other : known_[view_of(query)]) {
        if (std::abs(other.expected.x - own.x) >= nearest || other.query == query) continue;
        const float distance = glm::distance(other.expected, own);
        if (distance >= nearest) continue;
        nearest = distance;
        neighbour = other.expected;
    }
    return neighbour;
}

void Detector::sight(Candidate& candidate, const Guidance& guidance) {
    for (int bit = 0; bit < candidate.seeing; ++bit) {
        const std::size_t query = candidate.first + static_cast<std::size_t>(bit);
        const std::size_t index = view_of(query);
        const View& view = outlook_.views[index];
        const Observation& spot = spots_[query];
        if (spot.contrast == 0) continue;
        glm::vec2 centre = spot.pixel;
        double sigma_px =
            std::sqrt(guidance.variance[static_cast<std::size_t>(outlook_.cameras[index])]) * vagueness(spot);
        if (const auto neighbour = candidate.is_known() ? neighbour_of(query) : std::nullopt) {
            // The spot is this target's, the other's or both's. Taking off the share that is expected of the other
            // keeps the two tracks apart, and they lean on their predictions until they part.
            const glm::vec2 apart = *neighbour - queries_[query].expected;
            const float along = glm::dot(centre - queries_[query].expected, apart) / (glm::dot(apart, apart) + 1e-6F);
            const float share = glm::length(apart) < 2.5F ? 0.5F : std::clamp(std::round(2 * along) / 2, 0.0F, 1.0F);
            centre -= share * apart;
            sigma_px = std::hypot(sigma_px, 0.4 + 1.2 * share);
            candidate.crowded |= 1U << bit;
        }
        glm::vec2 n;
        if (!unproject(view.lens, centre, n)) continue;
        sightings_[query] = {view.eye, glm::normalize(glm::dvec3(view.to_grid(ray_of(view.lens, n)))),
                             sigma_px / view.lens.focal.x, outlook_.lags_s[index]};
        candidate.used |= 1U << bit;
    }
}

/// Triangulates the sightings in `used`, dropping the one that misses most until the rest agree.
bool Detector::fit(Candidate& candidate, int needed) {
    const glm::dvec3 start = candidate.fix.position;
    while (std::popcount(candidate.used) >= needed) {
        std::size_t count = 0;
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const std::size_t query = candidate.first + bit;
            weighted_[count] = sightings_[query];
            weighted_[count++].sigma =
                tolerance_px<double>(spots_[query]) / outlook_.views[view_of(query)].lens.focal.x;
        });
        candidate.fix = triangulate({weighted_.data(), count}, start, candidate.velocity);

        double worst = 0;
        std::size_t worst_bit = 0;
        double quality = 0;
        float weakest = INFINITY;
        count = 0;
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const Observation& spot = spots_[candidate.first + bit];
            const double miss =
                miss_of(weighted_[count], candidate.fix.position, candidate.velocity) / weighted_[count].sigma;
            ++count;
            quality += (spot.whole ? (spot.alone ? 1.25 : 1) : 0.5) * (1 - 0.6 * miss);
            weakest = std::min(weakest, spot.contrast);
            if (miss > worst) std::tie(worst, worst_bit) = std::pair(miss, bit);
        });
        if (worst <= 1) {
            const double standing = candidate.prior == nullptr ? 0 : (candidate.prior->confirmed ? 1.5 : 0.2);
            candidate.rank = static_cast<float>(quality + standing + 0.1 * std::log2(weakest));
            return true;
        }
        candidate.used &= ~(1U << worst_bit);
    }
    return false;
}

/// Weighs the agreeing sightings by their precision, and less where one strays, as when two targets share a spot.
void Detector::refine(Candidate& candidate) {
    for (int round = 0; round < 4; ++round) {
        std::size_t count = 0;
        for_each_bit(candidate.used, [&](std::size_t bit) {
            Sighting& sighting = weighted_[count++] = sightings_[candidate.first + bit];
            const double stray = miss_of(sighting, candidate.fix.position, candidate.velocity) / sighting.sigma;
            sighting.sigma *= std::sqrt(1 + square(std::min(stray, 1e3)) / 6);
        });
        candidate.fix = triangulate({weighted_.data(), count}, candidate.fix.position, candidate.velocity);
    }
}

Detection Detector::describe(const Candidate& candidate, const Grid& grid) const {
    const Fix& fix = candidate.fix;
    Detection detection{grid.to_world(fix.position),         0,       0,
                        fix.covariance * square(grid.voxel), fix.lag, candidate.velocity * grid.voxel};
    const auto count = static_cast<float>(std::popcount(candidate.used));
    for_each_bit(candidate.used, [&](std::size_t bit) {
        const std::size_t query = candidate.first + bit;
        const Observation& spot = spots_[query];
        const auto camera = static_cast<std::size_t>(outlook_.cameras[view_of(query)]);
        const double miss_px =
            miss_of(sightings_[query], fix.position, candidate.velocity) * outlook_.views[view_of(query)].lens.focal.x;
        const bool crowded = (candidate.crowded >> bit & 1U) != 0;
        detection.miss[camera] = crowded ? 0
                                         : static_cast<float>(square(miss_px / vagueness(spot)) /
                                                              std::max(redundancy_of(sightings_[query], fix), 0.1));
        detection.cameras |= 1U << camera;
        detection.score += std::sqrt(spot.contrast) / count;
        // Parts of a large thing look different from each side. So where many cameras agree on a mere point, its
        // neighbours are a flock.
        const bool in_flock = count >= 4 && spot.reach_px <= 6;
        detection.compactness += crowded || (spot.whole && (spot.alone || in_flock)) ? 1 / count : 0;
    });
    detection.score *= detection.score;
    detection.merged = (candidate.used & ~candidate.crowded) == 0;
    detection.support = count / static_cast<float>(candidate.seeing);
    return detection;
}

std::span<const Detection> Detector::detect(Backend& backend, const Volume& volume, const Outlook& outlook,
                                            const Guidance& guidance, const Settings& settings) {
    outlook_ = outlook;
    candidates_.clear();
    queries_.clear();
    for (auto& known : known_) known.clear();
    for (const Prior& prior : guidance.priors.first(std::min(guidance.priors.size(), max_priors)))
        ask_about(prior, settings);
    const std::span<const Peak> peaks = peaks_.find(backend, volume);
    std::array<bool, PeakFinder::max_peaks> may_be_real{};
    may_be_real.fill(true);
    backend.peaks().screen(outlook.views, peaks, {target_size(settings), settings.projection.cameras_for_voxel()},
                           std::span(may_be_real).first(peaks.size()));
    for (std::size_t index = 0; index < peaks.size(); ++index) {
        if (may_be_real[index]) ask_about(peaks[index], settings);
    }
    spots_.resize(queries_.size());
    sightings_.resize(queries_.size());
    backend.spots().measure(outlook.views, queries_, spots_);

    const auto needed = [&](const Candidate& candidate) {
        return cameras_needed(candidate.seeing, settings.projection.cameras_for_voxel());
    };
    for (Candidate& candidate : candidates_) {
        sight(candidate, guidance);
        if (!fit(candidate, needed(candidate))) candidate.used = 0;
    }
    std::erase_if(candidates_, [](const Candidate& candidate) { return candidate.used == 0; });
    std::sort(candidates_.begin(), candidates_.end(), [](const Candidate& a, const Candidate& b) {
        return std::tie(b.rank, a.first) < std::tie(a.rank, b.first);
    });

    detections_.clear();
    observations_.clear();
    for (auto& claims : claims_) claims.clear();
    for (Candidate& candidate : candidates_) {
        const std::uint32_t agreed = candidate.used;
        for_each_bit(agreed & ~candidate.crowded, [&](std::size_t bit) {
            const std::size_t query = candidate.first + bit;
            if (claims_[view_of(query)].cover(spots_[query].pixel)) candidate.used &= ~(1U << bit);
        });
        // A known target may hide behind another in some pictures. Those still agree, but cannot place it.
        if (candidate.used != agreed && !fit(candidate, candidate.is_known() ? 2 : needed(candidate))) continue;
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const Observation& spot = spots_[candidate.first + bit];
            claims_[view_of(candidate.first + bit)].add(spot.pixel, claim_reach(spot, queries_[candidate.first + bit]));
        });
        refine(candidate);
        // Rays that graze the volume can meet well outside it.
        const glm::dvec3 at = candidate.fix.position;
        if (glm::distance(at, glm::clamp(at, glm::dvec3(0), glm::dvec3(settings.grid.size))) > 2) continue;
        detections_.push_back(describe(candidate, settings.grid));
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const std::size_t query = candidate.first + bit;
            const double sigma_px = sightings_[query].sigma * outlook.views[view_of(query)].lens.focal.x;
            observations_.push_back(outlook.completed(spots_[query], view_of(query), sigma_px));
        });
    }
    std::sort(detections_.begin(), detections_.end(), [](const Detection& a, const Detection& b) {
        return std::tie(b.score, a.position.x) < std::tie(a.score, b.position.x);
    });
    return detections_;
}

}  // namespace vs
