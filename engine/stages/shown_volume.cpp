#include "engine/stages/shown_volume.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "core/settings.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/show.hpp"
#include "engine/stages/processor.hpp"

namespace vs {
namespace {

/// In voxels; 0 for no filling. It takes two cameras that see something large, so a swarm stays a swarm.
double fill_reach(const Processor& processor) {
    constexpr double widest_body_m = 0.5;
    const Settings& settings = processor.settings();
    if (settings.view.bodies != Bodies::solid || settings.projection.mode != ProjectionMode::consensus) return 0;
    const double reach = std::min(widest_body_m, settings.targets.assumed_size()) / settings.grid.voxel;
    const auto has_body = [](const Exposure& exposure) {
        return std::ranges::any_of(exposure.spots, &Observation::is_part);
    };
    return reach >= 4 && std::ranges::count_if(processor.exposures(), has_body) >= 2 ? reach : 0;
}

}  // namespace

bool is_tinted(const Settings& settings) {
    return settings.view.colour_by == ColourBy::camera && settings.projection.mode == ProjectionMode::rays;
}

const Volume& ShownVolume::prepare(const Processor& processor) {
    const Volume& volume = processor.volume();
    if (!store_.empty() && store_.volume().size != volume.size) store_ = {};
    const bool tints = is_tinted(processor.settings());
    const double reach = fill_reach(processor);
    if (!tints && reach == 0) return volume;
    // Nobody has asked for bodies, so they must not take the memory that the images need.
    if (!tints && store_.empty() && backend_.free_bytes() < 3 * VolumeStore::bytes_for(volume.size)) return volume;
    if (store_.empty()) store_ = VolumeStore(backend_, volume.size);

    const Outlook outlook = processor.outlook();
    const View* views = send_to(backend_, outlook.views, views_);
    const auto count = static_cast<int>(outlook.views.size());
    if (tints) {
        TintPass pass{volume, views, count};
        std::ranges::transform(outlook.cameras, pass.tints.begin(), [](int camera) { return tint_of_camera(camera); });
        backend_.show().tint(pass, store_.volume());
    } else {
        backend_.show().fill({volume, views, count, static_cast<float>(reach)}, store_.volume());
    }
    return store_.volume();
}

void ShownVolume::start_histogram(const Volume& volume, const Grid& grid, std::span<const TrackState> tracks) {
    constexpr std::size_t most = ShowKernels::most_measured;
    backend_.filter().start_histogram(volume);
    voxels_.reserve(most);
    voxels_.clear();
    for (const TrackState& track : tracks) {
        const glm::dvec3 at = grid.to_grid(track.point.position);
        if (track.is_reported() && voxels_.size() < most && at == glm::clamp(at, glm::dvec3(0), glm::dvec3(grid.size)))
            voxels_.emplace_back(at);
    }
    if (!voxels_.empty()) backend_.show().start_measuring(volume, voxels_);
}

Histogram ShownVolume::finish_histogram() {
    Histogram histogram = backend_.filter().finish_histogram();
    if (voxels_.empty()) return histogram;
    const std::span<float> values = backend_.show().finish_measuring();
    // Not the very brightest, as one may be passing a blade.
    const auto bright = values.begin() + std::ssize(values) * 3 / 4;
    std::ranges::nth_element(values, bright);
    histogram.at_targets = *bright;
    return histogram;
}

}  // namespace vs
