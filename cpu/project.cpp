// Consensus: one task takes a run of bricks. It tests each brick and then each of its cells against the cameras,
// and gathers the 64 voxels of a surviving cell one camera at a time. Rays: one task takes rows of pixels.
#include <algorithm>
#include <atomic>
#include <bit>

#include "core/consensus.hpp"
#include "core/rays.hpp"
#include "cpu/kernels.hpp"

namespace vs::cpu {
namespace {

VS_HD Sights sights_of(std::span<const View> views, std::uint32_t cameras, glm::ivec3 corner, int side) {
    Sights sights;
    for (; cameras != 0; cameras &= cameras - 1) {
        const int camera = std::countr_zero(cameras);
        sights.add(camera, sight_of_cube(views[static_cast<std::size_t>(camera)], corner, side));
    }
    return sights;
}

/// Returns whether any voxel is lit.
VS_HD bool gather_cell(std::span<const View> views, const Sights& sights, int min_cameras, const Volume& volume,
                       glm::ivec3 corner, std::array<float, cell_voxels>& values) {
    std::array<Tally, cell_voxels> tallies;
    tallies.fill({.seeing = sights.still()});
    for (std::uint32_t cameras = sights.to_ask(); cameras != 0; cameras &= cameras - 1) {
        const View& view = views[static_cast<std::size_t>(std::countr_zero(cameras))];
        for (int slot = 0; slot < cell_voxels; ++slot) {
            const glm::vec3 centre = glm::vec3(corner + slot_voxel(slot)) + 0.5F;
            tallies[static_cast<std::size_t>(slot)].ask(view, view.to_camera(centre));
        }
    }
    bool lit = false;
    for (std::size_t slot = 0; slot < cell_voxels; ++slot) {
        const bool inside = volume.contains(corner + slot_voxel(static_cast<int>(slot)));
        values[slot] = inside ? tallies[slot].value(min_cameras) : 0;
        lit = lit || values[slot] > 0;
    }
    return lit;
}

VS_VECTORISED void gather_brick(std::span<const View> views, int min_cameras, const Volume& volume, int brick) {
    const glm::ivec3 corner = volume.brick_corner(brick);
    const auto everyone = static_cast<std::uint32_t>((std::uint64_t{1} << views.size()) - 1);
    const Sights whole = sights_of(views, everyone, corner, brick_side);
    const bool may_light = whole.may_light(min_cameras);
    const unsigned was_lit = volume.lit[brick];
    if (!may_light && was_lit == 0) return;

    unsigned lit = 0;
    for (int cell = 0; cell < brick_cells; ++cell) {
        std::array<float, cell_voxels> values{};
        if (may_light) {
            Sights sights = sights_of(views, whole.to_ask(), corner + cell_corner(cell), cell_side);
            sights.all |= whole.all;
            if (sights.may_light(min_cameras) &&
                gather_cell(views, sights, min_cameras, volume, corner + cell_corner(cell), values)) {
                lit |= 1U << cell;
            }
        }
        if (((lit | was_lit) >> cell & 1U) != 0) {
            std::copy(values.begin(), values.end(), row_of(volume.brick_values(brick), cell_voxels, cell));
        }
    }
    volume.lit[brick] = static_cast<std::uint8_t>(lit);
}

}  // namespace

void project_consensus(std::span<const View> views, int min_cameras, const Volume& volume) {
    for_each_index(volume.brick_count(), 32, [&](int brick) { gather_brick(views, min_cameras, volume, brick); });
}

void project_rays(std::span<const View> views, float attenuation, const Volume& volume) {
    clear(volume);
    const auto add = [&](glm::ivec3 voxel, float amount) {
        std::atomic_ref(volume.at(voxel)).fetch_add(amount, std::memory_order_relaxed);
        const std::atomic_ref lit(volume.lit[volume.brick_of(voxel)]);
        if (lit.load(std::memory_order_relaxed) == 0) lit.store(all_cells, std::memory_order_relaxed);
    };
    for (const View& view : views) {
        for_each_index(view.motion.size.y, 8, [&](int y) {
            for (int x = 0; x < view.motion.size.x; ++x) cast_pixel(view, x, y, volume.size, attenuation, add);
        });
    }
}

}  // namespace vs::cpu
