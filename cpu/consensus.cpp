// One task takes a run of bricks. It tests each brick and then each of its cells against the cameras, and gathers the
// 64 voxels of a surviving cell one camera at a time.
#include <algorithm>

#include "core/stages/consensus.hpp"
#include "cpu/filter.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

template <class Set>
VS_HD Sights<Set> sights_of(std::span<const View> views, Set cameras, glm::ivec3 corner, int side) {
    Sights<Set> sights;
    for (const std::size_t camera : cameras)
        sights.add(static_cast<int>(camera), sight_of_cube(views[camera], corner, side));
    return sights;
}

template <class Value>
using Field = std::array<Value, cell_voxels>;

/// The tallies of a cell's voxels, field by field and without branches, so that loops over them become vector code.
template <class Set>
class CellTallies {
public:
    VS_HD CellTallies(glm::ivec3 corner, int still) : corner_(corner) { seeing_.fill(still); }

    template <Optics optics>
    VS_HD void ask(const View& camera) {
        const View view = camera;  // a copy, which the stores below cannot alias
        Field<int> left, top, right, bottom, seen;
        for (int slot = 0; slot < cell_voxels; ++slot) {
            Footprint footprint;
            const glm::vec3 point = view.to_camera(glm::vec3(voxel(slot)) + 0.5F);
            const bool sees = find_footprint<optics>(view, point, footprint);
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
            BasicTally<Set> vote;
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
            const float value = BasicTally<Set>{seeing_[index], agreeing_[index], evidence_[index]}.value(min_cameras);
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
    Field<typename BasicTally<Set>::Sum> evidence_{};
};

/// Returns whether any voxel is lit.
template <class Set>
VS_HD bool gather_cell(std::span<const View> views, const Sights<Set>& sights, int min_cameras, const Volume& volume,
                       glm::ivec3 corner, Field<float>& values) {
    CellTallies<Set> tallies(corner, sights.still());
    for (const std::size_t camera : sights.to_ask()) {
        const View& view = views[camera];
        if (is_fisheye(view.lens)) {
            tallies.template ask<Optics::fisheye>(view);
        } else {
            view.lens.distorted ? tallies.template ask<Optics::distorted>(view)
                                : tallies.template ask<Optics::plain>(view);
        }
    }
    return tallies.finish(min_cameras, volume.size, values);
}

template <class Set>
VS_HD void gather_brick(std::span<const View> views, int min_cameras, const Volume& volume, int brick) {
    const glm::ivec3 corner = volume.brick_corner(brick);
    const Sights<Set> whole = sights_of(views, Set::below(views.size()), corner, brick_side);
    const bool may_light = whole.may_light(min_cameras);
    const unsigned was_lit = volume.lit[brick];
    if (!may_light && was_lit == 0) return;

    unsigned lit = 0;
    for (int cell = 0; cell < brick_cells; ++cell) {
        Field<float> values{};
        if (may_light) {
            Sights<Set> sights = sights_of(views, whole.to_ask(), corner + cell_corner(cell), cell_side);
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

VS_VECTORISED void gather_from_few(std::span<const View> views, int min_cameras, const Volume& volume, int brick) {
    gather_brick<FewCameraSet>(views, min_cameras, volume, brick);
}

VS_VECTORISED void gather_from_many(std::span<const View> views, int min_cameras, const Volume& volume, int brick) {
    gather_brick<CameraSet>(views, min_cameras, volume, brick);
}

/// The brick is dark so far.
void gather_over_ground(std::span<const View> views, int min_cameras, const Volume& volume, int brick) {
    const auto count = static_cast<int>(views.size());
    const glm::ivec3 corner = volume.brick_corner(brick);
    if (!may_light_over_ground(views.data(), count, corner, brick_side)) return;
    for (int cell = 0; cell < brick_cells; ++cell) {
        if (!may_light_over_ground(views.data(), count, corner + cell_corner(cell), cell_side)) continue;
        for (int slot = cell * cell_voxels; slot < (cell + 1) * cell_voxels; ++slot) {
            const glm::ivec3 voxel = corner + slot_voxel(slot);
            const float value = volume.contains(voxel) ? value_over_ground(views.data(), count, min_cameras, voxel) : 0;
            if (value == 0) continue;
            volume.brick_values(brick)[slot] = value;
            volume.lit[brick] |= static_cast<std::uint8_t>(1 << cell);
        }
    }
}

class CpuConsensus final : public ConsensusKernels {
public:
    void project(std::span<const View> views, int min_cameras, const Volume& volume) override {
        for_each_index(volume.brick_count(), 32, [&](int brick) {
            views.size() <= few_cameras ? gather_from_few(views, min_cameras, volume, brick)
                                        : gather_from_many(views, min_cameras, volume, brick);
        });
    }

    void project_over_ground(std::span<const View> views, int min_cameras, const Volume& volume) override {
        clear(volume);
        for_each_index(volume.brick_count(), 64,
                       [&](int brick) { gather_over_ground(views, min_cameras, volume, brick); });
    }
};

}  // namespace

std::shared_ptr<ConsensusKernels> make_consensus() {
    return std::make_shared<CpuConsensus>();
}

}  // namespace vs::cpu
