// Consensus projection. Its cost is in looking up the summed-area tables, which together are larger than the cache.
// So the work is done in the order of the regions, and what runs at one time looks at one part of each picture. With
// many cameras even that is too much, and lookups try a coarse copy first. Each launch lists work for the next.
//
// 1. A column of threads tests one region of 64 bricks, and lists it if it may light or was lit.
// 2. A block tests the bricks of a listed region against every camera. A thread then tests one cell of a brick that
//    survived, and lists it if it may light or has to go dark.
// 3. A warp takes a listed cell, and a lane gathers two of its voxels. All lanes are on the same camera, whose
//    constants are then read once for the warp. A cell is 256 contiguous bytes, written only if it is lit or was.
//
// Each is compiled with and without `fisheyes`, whose arithmetic would cost a rig of pinholes registers. A rig
// of more than `few_cameras` has a third form, with wider sets and with its cameras in the device's memory.
#include <vector>

#include <glm/gtc/type_precision.hpp>

#include "core/stages/consensus.hpp"
#include "cuda/consensus_coarse_table.cuh"
#include "cuda/device/launch.cuh"
#include "cuda/filter.hpp"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int region_cells = region_bricks * brick_cells;
constexpr int region_warps = region_cells / warp_lanes;
constexpr int region_voxels_a_side = region_side * brick_side;
constexpr int region_rows = 8;
constexpr int run_cells = 64;
constexpr int gather_threads = 512;
/// With fewer, the coarse tables cost more than they save.
constexpr int many_cameras = 13;

template <class Set>
struct RegionTask {
    glm::i16vec3 region;
    Sights<Set> sights;
};

template <class Set>
struct CellTask {
    Set to_ask;  ///< None, if it only has to go dark.
    glm::i16vec3 corner;
    std::uint8_t still;
    std::uint8_t needed : 7;  ///< Fewer cameras cannot light any of its voxels.
    std::uint8_t was_lit : 1;
};

template <class Set>
struct Counts {
    int regions, regions_taken;
    Set sparse;  ///< The cameras in which so little moves that a voxel does well to ask the coarse table.
};

/// Each listed region has a list of its own, which keeps them in order.
template <class Set>
struct RegionCells {
    int count;
    CellTask<Set> cells[region_cells];
};

template <class Set>
struct Lists {
    Counts<Set>* counts;
    RegionTask<Set>* regions;
    RegionCells<Set>* cells;
};

struct Eye {
    View view;
    CoarseTable coarse;  ///< Null with few cameras.
    glm::vec2 end;       ///< Where the picture ends.

    /// What find_footprint() returns for a lens without distortion, in a third of the instructions.
    __device__ __forceinline__ bool sees(float depth, glm::vec2 pixel) const {
        return (depth > nearest_depth) & (fminf(pixel.x, pixel.y) >= -0.5F) & (pixel.x < end.x) & (pixel.y < end.y);
    }
    template <bool fisheyes>
    __device__ __forceinline__ Sight sight(glm::ivec3 corner, int side) const {
        const auto may_move = [&](TileRect rect) {
            const bool is_wide = coarse.sums != nullptr && rect.high.y - rect.low.y >= 16;
            return is_wide ? coarse.may_hold_motion(rect) : may_hold_motion(view.motion, rect);
        };
        return fisheyes ? sight_of_cube(view, corner, side, may_move)
                        : sight_through<LensKind::pinhole>(view, corner, side, may_move);
    }
};

template <class Eyes, class Set>
__global__ void coarsen(const __grid_constant__ Eyes eyes, Counts<Set>* counts) {
    const Eye& eye = eyes.items[blockIdx.z];
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < eye.coarse.size.x && y < eye.coarse.size.y) eye.coarse.fill(eye.view.motion, x, y);
    if (blockIdx.z != 0 || y != 0 || x >= warp_lanes) return;
    Set sparse;
#pragma unroll
    for (int word = 0; word < Set::word_count; ++word) {
        const MotionMap& map = eyes.items[min(word * warp_lanes + x, eyes.count - 1)].view.motion;
        const TileRect whole{{0, 0}, map.tile_count};
        sparse.words[word] = __ballot_sync(all_lanes, map.sum(whole) < 4 * whole.area());
    }
    if (x == 0) *counts = {.sparse = sparse};
}

/// The sights of up to 64 cubes, which the threads of a block find together.
template <class Set>
struct SharedSights {
    using Words = unsigned[Set::word_count][region_bricks];
    Words some, all, moving;

    __device__ __forceinline__ void set(int cube, Sights<Set> sights) {
#pragma unroll
        for (int word = 0; word < Set::word_count; ++word) {
            some[word][cube] = sights.some.words[word];
            all[word][cube] = sights.all.words[word];
            moving[word][cube] = sights.moving.words[word];
        }
    }
    __device__ __forceinline__ void add(int cube, unsigned camera, Sight sight) {
        const unsigned word = Set::word_count == 1 ? 0 : camera / Set::word_bits;
        const unsigned bit = 1U << (camera - word * Set::word_bits);
        if (sight.some) atomicOr(some[word] + cube, bit);
        if (sight.all) atomicOr(all[word] + cube, bit);
        if (sight.moving) atomicOr(moving[word] + cube, bit);
    }
    __device__ __forceinline__ Sights<Set> operator[](int cube) const {
        Sights<Set> sights;
#pragma unroll
        for (int word = 0; word < Set::word_count; ++word) {
            sights.some.words[word] = some[word][cube];
            sights.all.words[word] = all[word][cube];
            sights.moving.words[word] = moving[word][cube];
        }
        return sights;
    }
};

template <bool fisheyes, class Eyes, class Set>
__global__ void __launch_bounds__(warp_lanes* region_rows)
    list_regions(const __grid_constant__ Eyes eyes, int min_cameras, Volume volume, Lists<Set> lists) {
    __shared__ SharedSights<Set> shared;
    __shared__ bool was_lit[warp_lanes];
    // In the order of an octree, as the bricks of a region are.
    const glm::ivec3 region =
        glm::ivec3(blockIdx.x, blockIdx.y, blockIdx.z) * glm::ivec3(4, 4, 2) + corner_of({}, threadIdx.x) / brick_side;
    if (threadIdx.y == 0) {
        shared.set(threadIdx.x, {});
        was_lit[threadIdx.x] = false;
    }
    __syncthreads();
    unsigned lit = 0;
#pragma unroll
    for (int brick = 0; brick < region_bricks; brick += region_rows) {
        const glm::ivec3 corner = corner_of(region, brick + threadIdx.y);
        lit |= volume.contains(corner) ? volume.lit[volume.brick_of(corner)] : 0;
    }
    for (int camera = threadIdx.y; camera < eyes.count; camera += region_rows)
        shared.add(threadIdx.x, camera,
                   eyes.items[camera].template sight<fisheyes>(corner_of(region, 0), region_voxels_a_side));
    if (lit != 0) was_lit[threadIdx.x] = true;
    __syncthreads();

    if (threadIdx.y != 0) return;
    const Sights<Set> sights = shared[threadIdx.x];
    const bool wanted =
        volume.contains(corner_of(region, 0)) && (was_lit[threadIdx.x] || sights.may_light(min_cameras));
    const unsigned listed = __ballot_sync(all_lanes, wanted);
    const int first =
        __shfl_sync(all_lanes, threadIdx.x == 0 ? atomicAdd(&lists.counts->regions, __popc(listed)) : 0, 0);
    if (wanted) lists.regions[first + __popc(listed & ((1U << threadIdx.x) - 1))] = {region, sights};
}

template <bool fisheyes, class Eyes, class Set>
__device__ __forceinline__ void list_region(const Eyes& eyes, int min_cameras, const Volume& volume,
                                            RegionTask<Set> task, RegionCells<Set>& list) {
    __shared__ SharedSights<Set> shared;
    __shared__ int counts[region_warps];
    const int warp = threadIdx.x / warp_lanes;
    if (threadIdx.x < region_bricks) shared.set(threadIdx.x, {.some = task.sights.all, .all = task.sights.all});
    __syncthreads();
    for (int camera = threadIdx.x / region_bricks; camera < eyes.count; camera += brick_cells) {
        if (!task.sights.to_ask()[camera]) continue;
        const int brick = threadIdx.x % region_bricks;
        shared.add(brick, camera,
                   eyes.items[camera].template sight<fisheyes>(corner_of(task.region, brick), brick_side));
    }
    __syncthreads();

    const int brick = threadIdx.x / brick_cells;
    const int cell = threadIdx.x % brick_cells;
    const glm::ivec3 corner = corner_of(task.region, brick) + cell_corner(cell);
    const bool inside = volume.contains(corner_of(task.region, brick));
    const unsigned lit_cells = inside ? volume.lit[volume.brick_of(corner)] : 0;
    const Sights<Set> whole = shared[brick];
    const Set to_test = inside && whole.may_light(min_cameras) ? whole.to_ask() : Set();
    Sights<Set> sights{.all = whole.all};
    for (int camera = 0; camera < eyes.count && to_test.any(); ++camera) {
        if (to_test[camera]) sights.add(camera, eyes.items[camera].template sight<fisheyes>(corner, cell_side));
    }
    const bool may_light = sights.may_light(min_cameras);
    const bool was_lit = (lit_cells >> cell & 1U) != 0;
    const unsigned listed = __ballot_sync(all_lanes, may_light || was_lit);
    if (lane_index() == 0) counts[warp] = __popc(listed);
    __syncthreads();

    if (cell == 0 && lit_cells != 0) volume.lit[volume.brick_of(corner)] = 0;
    int place = __popc(listed & ((1U << lane_index()) - 1));
    for (int before = 0; before < warp; ++before) place += counts[before];
    if (may_light || was_lit) {
        list.cells[place++] = {may_light ? sights.to_ask() : Set(), corner, static_cast<std::uint8_t>(sights.still()),
                               static_cast<std::uint8_t>(min(cameras_needed(sights.all.count(), min_cameras), 127)),
                               was_lit};
    }
    if (threadIdx.x == region_cells - 1) list.count = place;
}

template <bool fisheyes, class Eyes, class Set>
__global__ void __launch_bounds__(region_cells, Set::word_count == 1 ? 3 : 2)
    list_cells(const __grid_constant__ Eyes eyes, int min_cameras, Volume volume, Lists<Set> lists) {
    __shared__ int next;
    const int count = lists.counts->regions;
    for (int index = blockIdx.x; index < count; index = next) {
        const RegionTask<Set> task = lists.regions[index];
        __syncthreads();
        if (threadIdx.x == 0) next = gridDim.x + atomicAdd(&lists.counts->regions_taken, 1);
        list_region<fisheyes>(eyes, min_cameras, volume, task, lists.cells[index]);
    }
}

/// Tally::ask() for a lane's two voxels, the second two further along z, with all their lookups in flight together.
/// One with fewer than `needed_by_now` votes can no longer light, and spares the cache its lookup.
template <Optics optics, class Set>
__device__ __forceinline__ void ask_pair(const Eye& eye, bool sparse, glm::vec3 centre, int needed_by_now,
                                         BasicTally<Set> (&tallies)[2]) {
    const View& view = eye.view;
    const glm::vec3 point = view.to_camera(centre);
    const glm::vec3 step = 2.0F * glm::vec3(view.right.z, view.down.z, view.forward.z);
    bool seen[2];
    TileRect rects[2];
    std::uint32_t sums[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        Footprint footprint;
        const glm::vec3 at = i == 0 ? point : point + step;
        seen[i] = find_footprint<optics>(view, at, footprint);
        if (optics == Optics::plain) seen[i] = eye.sees(at.z, footprint.centre);
        rects[i] = view.motion.tiles_around(footprint.centre, footprint.reach);
    }
    const MotionMap map = view.motion;
    bool asks[2];
#pragma unroll
    for (int i = 0; i < 2; ++i) asks[i] = seen[i] & (tallies[i].agreeing >= needed_by_now);
    if (sparse) {
        const CoarseTable coarse = eye.coarse;
#pragma unroll
        for (int i = 0; i < 2; ++i) asks[i] = asks[i] && coarse.may_hold_motion(rects[i]);
    }
#pragma unroll
    for (int i = 0; i < 2; ++i) sums[i] = asks[i] ? map.sum(rects[i]) : 0;
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        tallies[i].add(sums[i], seen[i] ? rects[i].area() : 1);  // past a lens's fold, the area can be 0
        tallies[i].seeing -= seen[i] ? 0 : 1;
    }
}

template <bool fisheyes, class Eyes, class Set>
__device__ __forceinline__ void gather_cell(const Eyes& eyes, int min_cameras, const Volume& volume, Set sparse,
                                            CellTask<Set> task) {
    const glm::ivec3 corner = task.corner;
    const glm::ivec3 voxel = corner + slot_voxel(lane_index());
    glm::vec3 centre = glm::vec3(voxel) + 0.5F;
    asm volatile("" : "+f"(centre.x), "+f"(centre.y), "+f"(centre.z));  // or it is worked out anew for every camera
    BasicTally<Set> tallies[2] = {{.seeing = task.still}, {.seeing = task.still}};
    for (Set ask = task.to_ask; ask.any(); ask.drop_first()) {
        const Eye& eye = eyes.items[ask.first()];
        const bool is_sparse = sparse[ask.first()];
        const int needed_by_now = task.needed - ask.count();
        if (needed_by_now > 0 && !__any_sync(all_lanes, max(tallies[0].agreeing, tallies[1].agreeing) >= needed_by_now))
            break;
        if (!eye.view.lens.distorted) {
            ask_pair<Optics::plain>(eye, is_sparse, centre, needed_by_now, tallies);
        } else if (fisheyes && is_fisheye(eye.view.lens)) {
            ask_pair<Optics::fisheye>(eye, is_sparse, centre, needed_by_now, tallies);
        } else {
            ask_pair<Optics::distorted>(eye, is_sparse, centre, needed_by_now, tallies);
        }
    }
    const float first_value = volume.contains(voxel) ? tallies[0].value(min_cameras) : 0;
    const float second_value = volume.contains(voxel + glm::ivec3(0, 0, 2)) ? tallies[1].value(min_cameras) : 0;
    const bool lit = __any_sync(all_lanes, first_value > 0 || second_value > 0);
    const int brick = volume.brick_of(corner);
    const int slot = slot_of(corner);
    if (lit || task.was_lit) {
        // Streamed, so that the tables stay in cache.
        __stcs(volume.brick_values(brick) + slot + lane_index(), first_value);
        __stcs(volume.brick_values(brick) + slot + lane_index() + warp_lanes, second_value);
    }
    if (lit && lane_index() == 0) {
        atomicOr(reinterpret_cast<unsigned*>(volume.lit) + brick / 4,
                 1U << (brick % 4 * brick_cells + slot / cell_voxels));
    }
}

/// A block takes a run of cells from one region's list, as long runs share more of the cache.
template <bool coarse, bool fisheyes, class Eyes, class Set>
__global__ void __launch_bounds__(gather_threads, 2)
    gather_cells(const __grid_constant__ Eyes eyes, int min_cameras, Volume volume, Lists<Set> lists) {
    const Counts<Set> counts = *lists.counts;
    const int region = blockIdx.x / (region_cells / run_cells);
    if (region >= counts.regions) return;
    const RegionCells<Set>& list = lists.cells[region];
    const int first = blockIdx.x % (region_cells / run_cells) * run_cells;
    const int end = min(first + run_cells, list.count);
    for (int index = first + threadIdx.x / warp_lanes; index < end; index += gather_threads / warp_lanes)
        gather_cell<fisheyes>(eyes, min_cameras, volume, coarse ? counts.sparse : Set(), list.cells[index]);
}

std::size_t region_count(const Volume& volume) {
    const dim3 regions = regions_of(volume);
    return std::size_t{regions.x} * regions.y * regions.z;
}

template <class Set>
std::size_t scratch_bytes(std::span<const View> views, const Volume& volume) {
    std::size_t bytes =
        sizeof(Counts<Set>) + (sizeof(RegionTask<Set>) + sizeof(RegionCells<Set>)) * region_count(volume);
    for (const View& view : views) bytes += sizeof(std::uint32_t) * CoarseTable::at(nullptr, view.motion).entries();
    return bytes;
}

/// Over terrain, a lane tests one brick. For each that survives, eight lanes test its cells, and a lane then gathers
/// two voxels of each cell that is left. The volume starts dark, so only lit cells are written.
template <class Views>
__global__ void __launch_bounds__(block_threads)
    gather_over_ground(const __grid_constant__ Views views, int min_cameras, Volume volume) {
    const auto wanted = [&](int brick) {
        return may_light_over_ground(views.items, views.count, volume.brick_corner(brick), brick_side);
    };
    for_each_brick(volume, wanted, [&](int brick) {
        const glm::ivec3 corner = volume.brick_corner(brick);
        const bool may_light =
            lane_index() < brick_cells &&
            may_light_over_ground(views.items, views.count, corner + cell_corner(lane_index()), cell_side);
        unsigned lit = 0;
        for (unsigned cells = __ballot_sync(all_lanes, may_light); cells != 0; cells &= cells - 1) {
            const int cell = __ffs(cells) - 1;
            for (int slot = cell * cell_voxels + lane_index(); slot < (cell + 1) * cell_voxels; slot += warp_lanes) {
                const glm::ivec3 voxel = corner + slot_voxel(slot);
                const float value =
                    volume.contains(voxel) ? value_over_ground(views.items, views.count, min_cameras, voxel) : 0;
                if (value > 0) volume.brick_values(brick)[slot] = value;
                if (__any_sync(all_lanes, value > 0)) lit |= 1U << cell;
            }
        }
        if (lane_index() == 0) volume.lit[brick] = static_cast<std::uint8_t>(lit);
    });
}

class CudaConsensus final : public ConsensusKernels {
public:
    explicit CudaConsensus(Context& context) : context_(context) {}

    void project(std::span<const View> views, int min_cameras, const Volume& volume) override {
        const bool fisheyes = std::ranges::any_of(views, [](const View& view) { return is_fisheye(view.lens); });
        if (views.size() > few_cameras) return launch<true, CameraSet>(views, min_cameras, volume);
        fisheyes ? launch<true, FewCameraSet>(views, min_cameras, volume)
                 : launch<false, FewCameraSet>(views, min_cameras, volume);
    }

    void project_over_ground(std::span<const View> views, int min_cameras, const Volume& volume) override {
        const Queue queue = context_.queue();
        clear(queue, volume);
        with_cameras(context_, views, sent_, [&](const auto& batch) {
            gather_over_ground<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(batch, min_cameras,
                                                                                                volume);
        });
        check_launch("project the motion over terrain");
    }

private:
    template <class Set>
    auto pass_eyes() {
        if constexpr (std::is_same_v<Set, FewCameraSet>)
            return PerCamera<Eye>(eyes_);
        else
            return ManyCameras<Eye>{static_cast<int>(eyes_.size()), context_.send<Eye>(eyes_, sent_)};
    }

    template <bool fisheyes, class Set>
    void launch(std::span<const View> views, int min_cameras, const Volume& volume) {
        context_.reserve(context_.lists, scratch_bytes<Set>(views, volume));
        const Queue queue = context_.queue();
        if (views.empty()) return clear(queue, volume);
        Lists<Set> lists{context_.lists.as<Counts<Set>>()};
        lists.regions = reinterpret_cast<RegionTask<Set>*>(lists.counts + 1);
        lists.cells = reinterpret_cast<RegionCells<Set>*>(lists.regions + region_count(volume));
        auto* tables = reinterpret_cast<std::uint32_t*>(lists.cells + region_count(volume));
        const bool coarsens = views.size() >= many_cameras;
        eyes_.clear();
        glm::ivec2 largest(0);
        for (std::size_t index = 0; index < views.size(); ++index) {
            const CoarseTable coarse =
                coarsens ? CoarseTable::at(tables, views[index].motion) : CoarseTable{nullptr, {0, 0}};
            eyes_.push_back({views[index], coarse, glm::vec2(views[index].lens.size) - 0.5F});
            tables += coarse.entries();
            largest = {std::max(largest.x, coarse.size.x), std::max(largest.y, coarse.size.y)};
        }
        auto eyes = pass_eyes<Set>();
        using Eyes = decltype(eyes);
        const dim3 regions = regions_of(volume);
        if (!coarsens) check(cudaMemsetAsync(lists.counts, 0, sizeof *lists.counts, queue.stream), "clear memory");
        if (coarsens)
            coarsen<<<dim3(divide_up(largest.x, warp_lanes), divide_up(largest.y, 16), eyes.count),
                      dim3(warp_lanes, 16), 0, queue.stream>>>(eyes, lists.counts);
        list_regions<fisheyes><<<dim3(divide_up(regions.x, 4), divide_up(regions.y, 4), divide_up(regions.z, 2)),
                                 dim3(warp_lanes, region_rows), 0, queue.stream>>>(eyes, min_cameras, volume, lists);
        list_cells<fisheyes>
            <<<3 * queue.multiprocessors, region_cells, 0, queue.stream>>>(eyes, min_cameras, volume, lists);
        constexpr bool always_coarsens = Set::word_count > 1;
        const auto gather =
            coarsens ? gather_cells<true, fisheyes, Eyes, Set> : gather_cells<always_coarsens, fisheyes, Eyes, Set>;
        gather<<<region_count(volume) * (region_cells / run_cells), gather_threads, 0, queue.stream>>>(
            eyes, min_cameras, volume, lists);
        check_launch("project the motion");
    }

    Context& context_;
    std::vector<Eye> eyes_;
    Buffer sent_;
};

}  // namespace

std::shared_ptr<ConsensusKernels> make_consensus(Context& context) {
    return std::make_shared<CudaConsensus>(context);
}

}  // namespace vs::cuda
