// Consensus: one task takes a run of bricks. It tests each brick and then each of its cells against the cameras,
// and gathers the 64 voxels of a surviving cell one camera at a time.
// Rays: one task owns a slab of the volume and walks every ray through it, so that adding needs no atomics.
#include <algorithm>
#include <bit>

#include "core/stages/consensus.hpp"
#include "core/stages/rays.hpp"
#include "cpu/kernels.hpp"

namespace vs::cpu {
namespace {

/// More slabs share the work out better, but each sets up every ray again.
constexpr int most_slabs = 16;

VS_HD Sights sights_of(std::span<const View> views, std::uint32_t cameras, glm::ivec3 corner, int side) {
    Sights sights;
    for (; cameras != 0; cameras &= cameras - 1) {
        const int camera = std::countr_zero(cameras);
        sights.add(camera, sight_of_cube(views[static_cast<std::size_t>(camera)], corner, side));
    }
    return sights;
}

template <class Value>
using Field = std::array<Value, cell_voxels>;

/// The tallies of a cell's voxels, field by field and without branches, so that loops over them become vector code.
class CellTallies {
public:
    VS_HD CellTallies(glm::ivec3 corner, int still) : corner_(corner) { seeing_.fill(still); }

    template <bool distorted>
    VS_HD void ask(const View& camera) {
        const View view = camera;  // a copy, which the stores below cannot alias
        Field<int> left, top, right, bottom, seen;
        for (int slot = 0; slot < cell_voxels; ++slot) {
            Footprint footprint;
            const glm::vec3 point = view.to_camera(glm::vec3(voxel(slot)) + 0.5F);
            const bool sees = find_footprint<distorted>(view, point, footprint);
            const auto if_seen = [sees](glm::vec2 v) { return glm::vec2(sees ? v.x : 0, sees ? v.y : 0); };
            const TileRect rect = view.motion.tiles_around(if_seen(footprint.centre), if_seen(footprint.reach));
            const auto i = static_cast<std::size_t>(slot);
            left[i] = rect.low.x;
            top[i] = rect.low.y;
            right[i] = rect.high.x;
            bottom[i] = rect.high.y;
            seen[i] = sees ? 1 : 0;
        }
        // Lookups stay scalar, so they have a loop of their own.
        const auto rect = [&](std::size_t i) { return TileRect{{left[i], top[i]}, {right[i], bottom[i]}}; };
        Field<std::uint32_t> sums;
        for (std::size_t i = 0; i < cell_voxels; ++i) sums[i] = view.motion.sum(rect(i));
        for (std::size_t i = 0; i < cell_voxels; ++i) {
            Tally vote;
            vote.add(sums[i] * static_cast<std::uint32_t>(seen[i]), rect(i).area());
            seeing_[i] += seen[i];
            agreeing_[i] += vote.agreeing;
            evidence_[i] += vote.evidence;
        }
    }

    /// Returns whether any voxel is lit.
    VS_HD bool finish(int min_cameras, glm::ivec3 size, Field<float>& values) const {
        std::uint32_t lit = 0;
        for (int slot = 0; slot < cell_voxels; ++slot) {
            const auto index = static_cast<std::size_t>(slot);
            const glm::ivec3 room = size - voxel(slot);
            const float value = Tally{seeing_[index], agreeing_[index], evidence_[index]}.value(min_cameras);
            values[index] = lesser(room.x, lesser(room.y, room.z)) > 0 ? value : 0;
            lit |= bits_of(values[index]);
        }
        return lit != 0;
    }

private:
    [[nodiscard]] VS_HD glm::ivec3 voxel(int slot) const { return corner_ + slot_voxel(slot); }

    glm::ivec3 corner_;
    Field<int> seeing_;
    Field<int> agreeing_{};
    Field<std::uint32_t> evidence_{};
};

/// Returns whether any voxel is lit.
VS_HD bool gather_cell(std::span<const View> views, const Sights& sights, int min_cameras, const Volume& volume,
                       glm::ivec3 corner, Field<float>& values) {
    CellTallies tallies(corner, sights.still());
    for (std::uint32_t cameras = sights.to_ask(); cameras != 0; cameras &= cameras - 1) {
        const View& view = views[static_cast<std::size_t>(std::countr_zero(cameras))];
        view.lens.distorted ? tallies.ask<true>(view) : tallies.ask<false>(view);
    }
    return tallies.finish(min_cameras, volume.size, values);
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
        Field<float> values{};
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

VS_VECTORISED void cast_view(const View& view, float attenuation, const Volume volume) {
    const auto add = [&](glm::ivec3 voxel, float amount) {
        if (is_behind_ground(view, voxel)) return;
        volume.at(voxel) += amount;
        volume.lit[volume.brick_of(voxel)] = all_cells;
    };
    const MotionMap map = view.motion;
    for (int y = 0; y < map.tile_count.y; ++y) {
        for (int x = 0; x < map.tile_count.x; ++x) {
            if (map.tile(x, y) == 0) continue;
            for (int pixel = 0; pixel < square(tile_side); ++pixel) {
                cast_pixel(view, x * tile_side + pixel % tile_side, y * tile_side + pixel / tile_side, volume.size,
                           attenuation, add);
            }
        }
    }
}

}  // namespace

void project_consensus(std::span<const View> views, int min_cameras, const Volume& volume) {
    for_each_index(volume.brick_count(), 32, [&](int brick) { gather_brick(views, min_cameras, volume, brick); });
}

void project_rays(std::span<const View> views, float attenuation, const Volume& volume) {
    clear(volume);
    const int layers = divide_up(volume.bricks.z, most_slabs);
    for_each_index(divide_up(volume.bricks.z, layers), 1, [&](int index) {
        const int bottom = index * layers * brick_side;
        const int first_brick = volume.brick_of({0, 0, bottom});
        const glm::ivec3 size(volume.size.x, volume.size.y, std::min(layers * brick_side, volume.size.z - bottom));
        const Volume slab{size, bricks_for(size), volume.brick_values(first_brick), volume.lit + first_brick};
        for (View view : views) {
            view.eye.z -= static_cast<float>(bottom);
            cast_view(view, attenuation, slab);
        }
    });
}

}  // namespace vs::cpu
