#include "core/detector.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/consensus.hpp"

namespace vs {
namespace {

constexpr std::size_t peak_capacity = 4 * Detector::max_peaks;

/// How far a camera's ray may miss the point, in pixels: 2 for the calibration, and a quarter of the blob's width.
double tolerance_px(const Blob& blob) {
    return 2 + 0.75 * blob.radius;
}

bool stronger(const Peak& a, const Peak& b) {
    return std::tie(b.value, a.at.z, a.at.y, a.at.x) < std::tie(a.value, b.at.z, b.at.y, b.at.x);
}

template <class Visit>
void for_each_bit(std::uint32_t bits, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<std::size_t>(std::countr_zero(bits)));
}

}  // namespace

Detector::Detector() : peaks_(peak_capacity) {
    candidates_.reserve(max_peaks);
    detections_.reserve(max_peaks);
    queries_.reserve(max_peaks * max_cameras);
    blobs_.reserve(max_peaks * max_cameras);
    rays_.reserve(max_peaks * max_cameras);
    for (auto& claims : claims_) claims.reserve(max_peaks);
}

std::span<const Peak> Detector::find_peaks(Backend& backend, const Volume& volume) {
    float floor = 0;
    std::size_t count = backend.find_peaks(volume, floor, peaks_);
    while (count > peak_capacity) {
        // What fitted is a sample of the rest: raise the floor to where about half a buffer should remain.
        const auto cut = peaks_.begin() + static_cast<std::ptrdiff_t>(peak_capacity * peak_capacity / 2 / count);
        std::nth_element(peaks_.begin(), cut, peaks_.end(), stronger);
        const float raised = std::nextafter(cut->value, 0.0F);
        if (raised <= floor) break;
        floor = raised;
        count = backend.find_peaks(volume, floor, peaks_);
    }
    const std::span<Peak> found(peaks_.data(), std::min(count, peak_capacity));
    std::sort(found.begin(), found.end(), stronger);
    return found.first(std::min(found.size(), max_peaks));
}

void Detector::ask_views(std::span<const Peak> peaks, std::span<const View> views, const Settings& settings) {
    candidates_.clear();
    queries_.clear();
    const auto size_voxels = static_cast<float>(settings.targets.max_size / settings.grid.voxel);
    for (const Peak& peak : peaks) {
        Candidate candidate{.at = peak.at, .value = peak.value, .first = queries_.size()};
        for (std::size_t index = 0; index < views.size(); ++index) {
            const View& view = views[index];
            const glm::vec3 point = view.to_camera(glm::floor(peak.at) + 0.5F);
            Footprint footprint;
            if (!find_footprint(view, point, footprint)) continue;
            queries_.push_back({static_cast<int>(index), view.motion.tiles_around(footprint.centre, footprint.reach),
                                size_voxels * view.lens.focal.x / point.z});
            ++candidate.seeing;
        }
        candidates_.push_back(candidate);
    }
}

/// Triangulates the blobs in `used`, dropping the one that misses most until the rest agree.
bool Detector::fit(Candidate& candidate, std::span<const View> views, int min_cameras) const {
    const glm::dvec3 start = candidate.at;
    const auto view_of = [&](std::size_t query) -> const View& {
        return views[static_cast<std::size_t>(queries_[query].view)];
    };
    while (std::popcount(candidate.used) >= cameras_needed(candidate.seeing, min_cameras)) {
        // The slight pull to the maximum decides the depth where the rays are parallel.
        glm::dmat3 normal(1e-9);
        glm::dvec3 pull(0);
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const std::size_t query = candidate.first + bit;
            const glm::dvec3 eye = glm::dvec3(view_of(query).eye) - start;
            const double weight =
                square(view_of(query).lens.focal.x / tolerance_px(blobs_[query])) / glm::dot(eye, eye);
            const glm::dmat3 across = weight * (glm::dmat3(1) - glm::outerProduct(rays_[query], rays_[query]));
            normal += across;
            pull += across * eye;
        });
        candidate.at = start + glm::inverse(normal) * pull;

        double worst = 0;
        std::size_t worst_bit = 0;
        double quality = 0;
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const std::size_t query = candidate.first + bit;
            const View& view = view_of(query);
            const Blob& blob = blobs_[query];
            glm::vec2 pixel;
            const double miss = project(view.lens, view.to_camera(candidate.at), pixel)
                                    ? glm::distance(pixel, blob.centre) / tolerance_px(blob)
                                    : INFINITY;
            quality += (blob.whole ? 1 : 0.4) * (1 - 0.4 * miss);
            if (miss > worst) std::tie(worst, worst_bit) = std::pair(miss, bit);
        });
        if (worst <= 1) {
            candidate.rank = static_cast<float>(quality + 0.05 * std::log2(candidate.value));
            return true;
        }
        candidate.used &= ~(1U << worst_bit);
    }
    return false;
}

bool Detector::is_claimed(std::size_t query) const {
    const auto& claims = claims_[static_cast<std::size_t>(queries_[query].view)];
    return std::any_of(claims.begin(), claims.end(), [&](const Claim& claim) {
        const glm::vec2 apart = glm::abs(claim.centre - blobs_[query].centre);
        return std::max(apart.x, apart.y) < claim.reach;
    });
}

std::span<const Detection> Detector::detect(Backend& backend, const Volume& volume, std::span<const View> views,
                                            std::span<const int> camera_of_view, const Settings& settings) {
    ask_views(find_peaks(backend, volume), views, settings);
    blobs_.resize(queries_.size());
    rays_.resize(queries_.size());
    backend.measure_blobs(views, queries_, blobs_);

    const int min_cameras = settings.projection.min_cameras;
    for (Candidate& candidate : candidates_) {
        for (int bit = 0; bit < candidate.seeing; ++bit) {
            const std::size_t query = candidate.first + static_cast<std::size_t>(bit);
            const View& view = views[static_cast<std::size_t>(queries_[query].view)];
            glm::vec2 n;
            if (blobs_[query].weight == 0 || !unproject(view.lens, blobs_[query].centre, n)) continue;
            rays_[query] = glm::normalize(glm::dvec3(n.x * view.right + n.y * view.down + view.forward));
            candidate.used |= 1U << bit;
        }
        if (!fit(candidate, views, min_cameras)) candidate.used = 0;
    }
    std::erase_if(candidates_, [](const Candidate& candidate) { return candidate.used == 0; });
    std::sort(candidates_.begin(), candidates_.end(), [](const Candidate& a, const Candidate& b) {
        return std::tie(b.rank, a.first) < std::tie(a.rank, b.first);
    });

    detections_.clear();
    for (auto& claims : claims_) claims.clear();
    for (Candidate& candidate : candidates_) {
        const std::uint32_t agreed = candidate.used;
        for_each_bit(agreed, [&](std::size_t bit) {
            if (is_claimed(candidate.first + bit)) candidate.used &= ~(1U << bit);
        });
        if (candidate.used != agreed && !fit(candidate, views, min_cameras)) continue;
        Detection detection{settings.grid.to_world(candidate.at), 0, candidate.value};
        for_each_bit(candidate.used, [&](std::size_t bit) {
            const Blob& blob = blobs_[candidate.first + bit];
            const auto view = static_cast<std::size_t>(queries_[candidate.first + bit].view);
            claims_[view].push_back({blob.centre, static_cast<float>(blob.reach)});
            detection.cameras |= 1U << camera_of_view[view];
        });
        detections_.push_back(detection);
    }
    std::sort(detections_.begin(), detections_.end(), [](const Detection& a, const Detection& b) {
        return std::tie(b.score, a.position.x) < std::tie(a.score, b.position.x);
    });
    return detections_;
}

}  // namespace vs
