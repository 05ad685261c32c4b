#include "track/faint_finder.hpp"

#include <algorithm>
#include <tuple>

namespace vs {
namespace {

/// Noise seldom passes the floor by this many sigmas.
constexpr float above_noise = 2;

std::tuple<int, int, int> voxel_of(const Peak& peak) {
    const glm::ivec3 voxel(peak.at);
    return {voxel.z, voxel.y, voxel.x};
}

/// Sorts by voxel, too.
void keep_strongest_of_each_voxel(std::vector<Peak>& peaks) {
    std::ranges::sort(peaks, [](const Peak& a, const Peak& b) {
        return voxel_of(a) != voxel_of(b) ? voxel_of(a) < voxel_of(b) : is_stronger(a, b);
    });
    const auto is_same = [](const Peak& a, const Peak& b) { return voxel_of(a) == voxel_of(b); };
    peaks.erase(std::unique(peaks.begin(), peaks.end(), is_same), peaks.end());
}

}  // namespace

FaintFinder::FaintFinder() {
    lit_.reserve(2 * PeakFinder::max_peaks);
}

void FaintFinder::search(Backend& backend, std::span<const FaintView> views, const FaintSearch& search,
                         const Volume& volume, std::span<const Followed> followed) {
    has_used_rays_ = search.uses_rays();
    if (!has_used_rays_) return backend.faint().project(views, search, volume);

    lit_.clear();
    for (const Followed& target : followed) {
        const float value = faint_value(std::max(target.sigmas, search.floor + above_noise), search.floor);
        for (int corner = 0; corner < 8; ++corner) {
            const glm::vec3 at = target.at + glm::vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 0.5F;
            if (std::min({at.x, at.y, at.z}) >= 0 && volume.contains(at)) lit_.push_back({at, value});
        }
    }
    keep_strongest_of_each_voxel(lit_);

    found_.resize(views.size() * static_cast<std::size_t>(search.most_patches(views)));
    backend.faint().follow_rays(views, search, volume.size, found_);
    std::erase_if(found_, [&](const Peak& peak) {
        return peak.value == 0 || std::ranges::binary_search(lit_, voxel_of(peak), {}, voxel_of);
    });
    if (found_.size() > PeakFinder::max_peaks) {
        std::ranges::nth_element(found_, found_.begin() + PeakFinder::max_peaks, is_stronger);
        found_.resize(PeakFinder::max_peaks);
    }
    keep_strongest_of_each_voxel(found_);
    std::ranges::sort(found_, is_stronger);
    lit_.insert(lit_.end(), found_.begin(), found_.end());
    backend.faint().light(lit_, volume);
}

std::span<const Peak> FaintFinder::peaks(Backend& backend, const Volume& volume) {
    return has_used_rays_ ? found_ : maxima_.find(backend, volume);
}

}  // namespace vs
