#include "engine/layers/stored_volume.hpp"

#include <algorithm>

#include "core/backend/backend.hpp"
#include "core/base/error.hpp"
#include "core/stages/filter.hpp"
#include "io/volume/volume_file.hpp"

namespace vs {
namespace {

bool is_shown(float value) {
    return value > 0 && std::isfinite(value);
}

/// The view spans about 0.01 to 60,000. This is 1, or the power of ten that brings a file in other units within that.
double scale_for(const HostVolume& volume) {
    double sum = 0;
    double count = 0;
    for (const auto& brick : volume.bricks()) {
        if (!brick) continue;
        for (const float value : *brick) {
            sum += is_shown(value) ? value : 0;
            count += is_shown(value) ? 1 : 0;
        }
    }
    const double mean = count > 0 ? sum / count : 1;
    return mean >= 0.1 && mean <= 5000 ? 1 : std::pow(10.0, 1 - std::floor(std::log10(mean)));
}

}  // namespace

StoredVolume::StoredVolume(Backend& backend, Scene& scene, const Warn& warn) : backend_(backend) {
    const Path file = scene.resolve(scene.volume_source);
    const Grid own = read_volume_grid(file);
    Grid& grid = scene.grid();
    grid = {scene.volume_is_open[0] ? own.center : grid.center, own.size,
            scene.volume_is_open[2] ? own.voxel : grid.voxel};
    scene.volume_is_open = {};
    // It is held twice: here, and where it is shown.
    if (const std::size_t bytes = 2 * VolumeStore::bytes_for(own.size); bytes > backend.free_bytes()) {
        throw Error("{}: showing it needs {} of memory, but {} has only {} free", file.string(), describe_bytes(bytes),
                    backend.description(), describe_bytes(backend.free_bytes()));
    }

    const HostVolume volume = read_volume(file);
    if (volume.size() != own.size) throw Error("{} changed while it was read", file.string());
    const double scale = scale_for(volume);
    store_ = VolumeStore(backend, own.size);
    std::vector<std::uint8_t> lit(volume.bricks().size());
    std::size_t hidden = 0;
    for (std::size_t index = 0; index < lit.size(); ++index) {
        if (!volume.bricks()[index]) continue;
        HostVolume::Brick brick = *volume.bricks()[index];
        for (float& value : brick) {
            hidden += value != 0 && !is_shown(value) ? 1 : 0;
            value = is_shown(value) ? static_cast<float>(std::min(value * scale, 1e30)) : 0;
        }
        backend.send(std::as_bytes(std::span(brick)), store_.volume().brick_values(static_cast<int>(index)));
        lit[index] = all_cells;
    }
    backend.send(std::as_bytes(std::span(lit)), store_.volume().lit);

    if (!warn) return;
    if (scale != 1) warn(fmt::format("{}: its values are shown times {:g}", file.string(), scale));
    if (hidden > 0) warn(fmt::format("{}: {} negative, infinite or NaN voxels are not shown", file.string(), hidden));
    if (std::ranges::count(lit, all_cells) == 0) warn(fmt::format("{}: every voxel is 0", file.string()));
}

void StoredVolume::configure(const Scene& scene) {
    if (scene.grid().size != store_.volume().size)
        throw Error("the volume keeps the size that it has in {}", scene.volume_source);
}

void StoredVolume::add_to(const Volume& volume) {
    backend_.filter().fade(volume, store_.volume(), 1, false);
}

}  // namespace vs
