// One task takes rows of a camera's evidence, or a run of bricks, rays or probes.
#include "core/stages/faint.hpp"

#include <algorithm>
#include <atomic>

#include "core/stages/faint_rays.hpp"
#include "cpu/filter.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

VS_VECTORISED Loudness match_row(const EvidenceMap map, int y) {
    std::int8_t* row = row_of(map.matched, map.pitch, y);
    // The middle has a loop of its own, without the mask, which the compiler can turn into vector code.
#pragma GCC ivdep
    for (int x = 1; x < map.size.x - 1; ++x) row[x] = matched_evidence(map, x - 1, x, x + 1, y);
    for (const int x : {0, map.size.x - 1}) row[x] = matched_evidence(map, x, y);
    for (int x = 0; map.mask.words != nullptr && x < map.size.x; ++x) {
        if (map.mask.hides(x, y)) row[x] = 0;
    }
    for (int left = 0; left < map.size.x; left += tile_side) {
        const std::uint32_t around = map.glare(left / tile_side, y / tile_side);
        for (int x = left; around >= EvidenceMap::least_glare && x < std::min(left + tile_side, map.size.x); ++x) {
            if (map.is_halo(x, y, around)) row[x] = 0;
        }
    }
    unsigned squares = 0;
    unsigned pixels = 0;
    for (int x = 0; x < map.size.x; ++x) {
        squares += static_cast<unsigned>(square<int>(row[x]));
        pixels += row[x] != 0 ? 1 : 0;
    }
    return {squares, pixels};
}

/// The extremes around each pixel of a row, down and then across. Returns the sum of the spans.
VS_VECTORISED unsigned pool_row(const EvidenceMap map, int y) {
    const int width = map.size.x;
    std::array<std::array<std::int8_t, max_picture_side + 2 * pool_reach>, 2> columns;
    std::int8_t* __restrict high = columns[0].data() + pool_reach;
    std::int8_t* __restrict low = columns[1].data() + pool_reach;
    std::fill_n(high - pool_reach, width + 2 * pool_reach, -128);
    std::fill_n(low - pool_reach, width + 2 * pool_reach, 127);
    for (int v = std::max(y - pool_reach, 0); v <= std::min(y + pool_reach, map.size.y - 1); ++v) {
        const std::int8_t* __restrict row = row_of(map.matched, map.pitch, v);
        for (int x = 0; x < width; ++x) {
            high[x] = greater(high[x], row[x]);
            low[x] = lesser(low[x], row[x]);
        }
    }
    EvidenceMap::Extremes* __restrict pooled = row_of(map.pooled, map.pitch, y);
    unsigned spans = 0;
    for (int x = 0; x < width; ++x) {
        std::int8_t most = high[x];
        std::int8_t least = low[x];
        for (int dx = -pool_reach; dx <= pool_reach; ++dx) {
            most = greater(most, high[x + dx]);
            least = lesser(least, low[x + dx]);
        }
        pooled[x].high = most;
        pooled[x].low = least;
        spans += static_cast<unsigned>(most - least);
    }
    return spans;
}

VS_VECTORISED void halve_band(const EvidenceMap map, int band) {
    constexpr int rows = EvidenceMap::band_rows / 2;
    const int width = divide_up(map.size.x, 2);
    std::array<std::array<std::int8_t, max_picture_side / 2>, rows> halves;
    for (int row = 0; row < rows; ++row) {
        std::int8_t* __restrict half = halves[static_cast<std::size_t>(row)].data();
        const int y = band * rows + row;
        if (2 * y >= map.size.y) std::fill_n(half, width, 0);
        for (int x = 0; x < (2 * y < map.size.y ? width : 0); ++x) half[x] = halved_evidence(map, x, y);
    }
    std::int8_t* __restrict to = map.halved + map.halved_place(0, band * rows);
    for (std::size_t x = 0; x < static_cast<std::size_t>(width); ++x) {
        for (std::size_t row = 0; row < rows; ++row) to[x * rows + row] = halves[row][x];
    }
}

template <class Value>
using Field = std::array<Value, brick_voxels>;

/// Projects in a loop of its own, which becomes vector code; the lookups cannot.
template <Optics optics>
VS_HD void look_coarsely(const FaintView& camera, glm::vec3 first, Field<CoarseLook>& looks) {
    const FaintView view = camera;  // a copy, which the stores below cannot alias
    Field<int> places;
    for (int slot = 0; slot < brick_voxels; ++slot) {
        glm::vec2 pixel;
        const bool seen = view.locate<optics>(first + glm::vec3(slot_voxel(slot)), pixel);
        places[static_cast<std::size_t>(slot)] = view.nearest({seen ? pixel.x : -2, seen ? pixel.y : 0});
    }
    for (int slot = 0; slot < brick_voxels && view.view.ground.nearness != nullptr; ++slot) {
        if (glm::vec2 pixel; !view.locate(first + glm::vec3(slot_voxel(slot)), pixel))
            places[static_cast<std::size_t>(slot)] = -1;
    }
    for (std::size_t slot = 0; slot < brick_voxels; ++slot) {
        if (places[slot] >= 0) looks[slot].add(view, view.evidence.pooled[places[slot]]);
    }
}

VS_VECTORISED void search_brick(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume,
                                int brick) {
    const glm::ivec3 corner = volume.brick_corner(brick);
    Field<float> values{};
    unsigned lit = 0;
    for (int cell = 0; cell < search.cell_count(); ++cell) {
        const glm::vec3 first = glm::vec3(corner) + search.cell_middle(cell);
        Field<CoarseLook> looks;
        for (const FaintView& view : views) {
            if (is_fisheye(view.view.lens)) {
                look_coarsely<Optics::fisheye>(view, first, looks);
            } else {
                view.view.lens.distorted ? look_coarsely<Optics::distorted>(view, first, looks)
                                         : look_coarsely<Optics::plain>(view, first, looks);
            }
        }
        for (int slot = 0; slot < brick_voxels; ++slot) {
            const auto index = static_cast<std::size_t>(slot);
            if (!looks[index].is_promising(search.floor) || !volume.contains(corner + slot_voxel(slot))) continue;
            const float sigmas = search_cell(views.data(), static_cast<int>(views.size()),
                                             first + glm::vec3(slot_voxel(slot)), search.cell_width(), search.fine);
            values[index] = greater(values[index], faint_value(sigmas, search.floor));
            if (values[index] > 0) lit |= 1U << (slot / cell_voxels);
        }
    }
    if (lit != 0 || volume.lit[brick] != 0) std::copy(values.begin(), values.end(), volume.brick_values(brick));
    volume.lit[brick] = static_cast<std::uint8_t>(lit);
}

VS_VECTORISED Peak follow_ray(std::span<const FaintView> views, std::size_t own, const PixelPatch patch,
                              const FaintSearch& search, glm::ivec3 grid_size) {
    const EvidenceMap& map = views[own].evidence;
    int rank = 0;
    for (int y = patch.low.y; y < patch.high.y; ++y) {
        const std::int8_t* row = row_of(map.matched, map.pitch, y);
        for (int x = patch.low.x; x < patch.high.x; ++x) rank = greater(rank, patch.rank(row[x], x, y));
    }
    const FaintRay ray(views[own], patch, rank, search, grid_size);
    std::array<StepRange, max_cameras> ranges;
    for (std::size_t view = 0; view < views.size(); ++view) {
        if (view != own) ranges[view] = ray.steps_in(views[view].view);
    }
    BestStep best;
    for (int first = 0; first < ray.steps; first += stretch_steps) {
        RaySums<stretch_steps, 1> sums{first};
        bool is_seen = false;
        for (std::size_t view = 0; view < views.size(); ++view) {
            if (!ranges[view].meets(first, stretch_steps)) continue;
            sums.add(views[view], ray);
            is_seen = true;
        }
        if (is_seen) sums.offer(ray, best);
    }
    if (best.step < 0) return {};
    BestStep around;
    for (int index = 0; index < places_around; ++index) {
        const glm::vec3 at = place_around(ray.at(best.step), search, index);
        around.merge({sigmas_of_place(views.data(), static_cast<int>(views.size()), ray, at, grid_size), index});
    }
    return {place_around(ray.at(best.step), search, around.step), faint_value(around.sigmas, search.floor)};
}

VS_VECTORISED Posterior answer(std::span<const FaintView> views, const Probe& probe) {
    const auto count = static_cast<int>(views.size());
    ProbeSums sums;
    for (int index = 0; index < probe_side * square(probe_side); ++index)
        sums.add_point(views.data(), count, probe, index);
    return sums.finish(views.data(), count, probe);
}

class CpuFaint final : public FaintKernels {
public:
    void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness) override {
        for (std::size_t index = 0; index < views.size(); ++index) {
            const EvidenceMap& map = views[index].evidence;
            Loudness& total = loudness[index] = {};
            for_each_index(map.size.y, 32, [&](int y) {
                const Loudness row = match_row(map, y);
                std::atomic_ref(total.squares) += row.squares;
                std::atomic_ref(total.pixels) += row.pixels;
            });
            if (map.halved != nullptr)
                for_each_index(map.band_count(), 4, [&](int band) { halve_band(map, band); });
            else
                for_each_index(map.size.y, 32, [&](int y) { std::atomic_ref(total.spans) += pool_row(map, y); });
        }
    }

    void project(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) override {
        for_each_index(volume.brick_count(), 8, [&](int brick) { search_brick(views, search, volume, brick); });
    }

    void follow_rays(std::span<const FaintView> views, const FaintSearch& search, glm::ivec3 grid_size,
                     std::span<Peak> found) override {
        const int patches = search.most_patches(views);
        for_each_index(static_cast<int>(found.size()), 16, [&](int index) {
            const auto own = static_cast<std::size_t>(index / patches);
            const PixelPatch patch(views[own].evidence.size, search.patch_side, index % patches);
            found[static_cast<std::size_t>(index)] = follow_ray(views, own, patch, search, grid_size);
        });
    }

    void light(std::span<const Peak> places, const Volume& volume) override {
        clear(volume);
        for (const Peak& place : places) {
            volume.at(place.at) = place.value;
            volume.lit[volume.brick_of(place.at)] = all_cells;
        }
    }

    void probe(std::span<const FaintView> views, std::span<const Probe> probes,
               std::span<Posterior> posteriors) override {
        for_each_index(static_cast<int>(probes.size()), 8, [&](int index) {
            posteriors[static_cast<std::size_t>(index)] = answer(views, probes[static_cast<std::size_t>(index)]);
        });
    }
};

}  // namespace

std::shared_ptr<FaintKernels> make_faint() {
    return std::make_shared<CpuFaint>();
}

}  // namespace vs::cpu
