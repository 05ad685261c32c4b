// The maxima in two launches.
//
// 1. A warp takes one lit brick at a time, and each of its cells with the voxels around it into shared memory. It lists
//    the brick's strongest maximum apart from its others, and counts it by its grade.
// 2. Each block finds the grade down to which there are enough, and they copy those to the host's memory.
#include <cub/block/block_scan.cuh>

#include "core/stages/peaks.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

/// A grade is the leading bits of a value: there are 64 to a doubling, and the strongest is first.
constexpr unsigned grades = 1U << 14U;
constexpr int choice_threads = 1024;

__device__ __forceinline__ unsigned grade_of(float value) {
    return grades - 1 - (bits_of(fmaxf(value, 0)) >> 17U & (grades - 1));
}

struct alignas(16) Counts {
    unsigned firsts, others, handed_over;
};

struct Lists {
    Counts* counts;
    unsigned* graded;  ///< How many of the firsts have each grade.
    Peak *firsts, *others;
    unsigned room;  ///< For the others, which are needed only if there are too few firsts.
};

/// A cell, and the voxels that touch it.
struct Neighbourhood {
    static constexpr int side = cell_side + 2, voxels = side * side * side;
    struct Room {
        /// A voxel's place in memory is a sum with a term for each axis. One beyond the volume makes it negative.
        std::ptrdiff_t terms[3][side];
        float values[voxels];
    };

    glm::ivec3 corner;
    Room& room;

    __device__ __forceinline__ void load(const Volume& volume) const {
        __syncwarp();
        if (const int axis = lane_index() / side; axis < 3) {
            const glm::ivec3 voxel = (corner + lane_index() % side) * glm::ivec3(axis == 0, axis == 1, axis == 2);
            room.terms[axis][lane_index() % side] =
                volume.contains(voxel) ? &volume.at(voxel) - volume.values : PTRDIFF_MIN / 4;
        }
        __syncwarp();
        constexpr int turns = (voxels + warp_lanes - 1) / warp_lanes;
        float values[turns];
#pragma unroll
        for (int turn = 0; turn < turns; ++turn) {
            const unsigned index = min(turn * warp_lanes + lane_index(), voxels - 1);
            const std::ptrdiff_t place =
                room.terms[0][index % side] + room.terms[1][index / side % side] + room.terms[2][index / (side * side)];
            values[turn] = place >= 0 ? __ldg(volume.values + place) : -INFINITY;
        }
#pragma unroll
        for (int turn = 0; turn < turns; ++turn)
            room.values[min(turn * warp_lanes + lane_index(), voxels - 1)] = values[turn];
        __syncwarp();
    }
    __device__ __forceinline__ bool contains(glm::ivec3 voxel) const {
        return at(voxel) != -INFINITY;
    }
    __device__ __forceinline__ float at(glm::ivec3 voxel) const {
        const glm::ivec3 local = voxel - corner;
        return room.values[(local.z * side + local.y) * side + local.x];
    }
};

__global__ void __launch_bounds__(block_threads) find_maxima(Volume volume, float floor, Lists lists) {
    __shared__ Neighbourhood::Room rooms[block_warps];
    __shared__ alignas(Peak) char all_peaks[block_warps][sizeof(Peak) * most_peaks_a_brick];
    const int warp = threadIdx.x / warp_lanes;
    auto* own = reinterpret_cast<Peak*>(all_peaks[warp]);
    const auto wanted = [&](int brick) { return volume.lit[brick] != 0; };
    for_each_brick(volume, wanted, [&](int brick) {
        const glm::ivec3 first = volume.brick_corner(brick);
        int count = 0;
        for (unsigned cells = volume.lit[brick]; cells != 0; cells &= cells - 1) {
            const glm::ivec3 corner = first + cell_corner(__ffs(cells) - 1);
            const Neighbourhood near{corner - 1, rooms[warp]};
            near.load(volume);
            for (int slot = lane_index(); slot < cell_voxels; slot += warp_lanes) {
                const glm::ivec3 voxel = corner + slot_voxel(slot);
                Peak peak;
                const bool is_peak = near.at(voxel) > floor && find_peak(near, voxel, near.at(voxel), peak);
                const unsigned found = __ballot_sync(all_lanes, is_peak);
                const int index = count + __popc(found & ((1U << lane_index()) - 1));
                if (is_peak && index < most_peaks_a_brick) own[index] = peak;
                count = min(count + __popc(found), most_peaks_a_brick);
            }
        }
        __syncwarp();
        for (int index = lane_index(); index < count; index += warp_lanes) {
            const Peak peak = with_place(own, count, index);
            if (peak.place == 0) {
                lists.firsts[atomicAdd(&lists.counts->firsts, 1)] = peak;
                atomicAdd(lists.graded + grade_of(peak.value), 1);
            } else if (const unsigned slot = atomicAdd(&lists.counts->others, 1); slot < lists.room) {
                lists.others[slot] = peak;
            }
        }
    });
}

/// `to` has the counts, and after them room for all firsts and others.
__global__ void __launch_bounds__(choice_threads) choose_maxima(Lists lists, unsigned wanted, Counts* to) {
    using Scan = cub::BlockScan<unsigned, choice_threads>;
    constexpr unsigned run = grades / choice_threads;
    __shared__ Scan::TempStorage scratch;
    __shared__ unsigned last_grade, chosen;
    const unsigned firsts = lists.counts->firsts;
    const unsigned others = lists.counts->others;
    alignas(uint4) unsigned graded[run];
    for (unsigned quad = 0; quad < run / 4; ++quad)
        reinterpret_cast<uint4*>(graded)[quad] = reinterpret_cast<uint4*>(lists.graded + threadIdx.x * run)[quad];
    if (threadIdx.x == 0) last_grade = grades, chosen = firsts < wanted ? firsts + others : 0;
    unsigned sum = 0;
    for (const unsigned count : graded) sum += count;
    Scan(scratch).ExclusiveSum(sum, sum);
    __syncthreads();
    for (unsigned index = 0; index < run; sum += graded[index++]) {
        if (sum < wanted && sum + graded[index] >= wanted)
            last_grade = threadIdx.x * run + index, chosen = sum + graded[index];
    }
    __syncthreads();

    const unsigned first = blockIdx.x * choice_threads + threadIdx.x;
    if (first == 0) *to = {firsts, others, chosen};
    for (unsigned index = first; index < firsts + (firsts < wanted ? others : 0); index += gridDim.x * choice_threads) {
        const Peak peak = index < firsts ? lists.firsts[index] : lists.others[index - firsts];
        if (grade_of(peak.value) <= last_grade)
            reinterpret_cast<Peak*>(to + 1)[atomicAdd(&lists.counts->handed_over, 1)] = peak;
    }
}

class CudaPeaks final : public PeakKernels {
public:
    explicit CudaPeaks(Context& context) : context_(context) {}

    void start(const Volume& volume, float floor, std::size_t wanted) override {
        const auto bricks = static_cast<std::size_t>(volume.brick_count());
        const std::size_t room = std::min(wanted, bricks) * (most_peaks_a_brick - 1);
        const std::size_t peak_bytes = (bricks + room) * sizeof(Peak);
        constexpr std::size_t count_bytes = sizeof(Counts) + grades * sizeof(unsigned);
        context_.reserve(context_.lists, count_bytes + peak_bytes);
        const Queue queue = context_.queue();
        auto* on_host = found_.open<Counts>(sizeof(Counts) + peak_bytes);
        Lists lists{.counts = context_.lists.as<Counts>(), .room = static_cast<unsigned>(room)};
        lists.graded = reinterpret_cast<unsigned*>(lists.counts + 1);
        lists.firsts = reinterpret_cast<Peak*>(lists.graded + grades);
        lists.others = lists.firsts + bricks;
        check(cudaMemsetAsync(lists.counts, 0, count_bytes, queue.stream), "reset the counts of maxima");
        find_maxima<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(volume, floor, lists);
        choose_maxima<<<queue.multiprocessors / 4 + 1, choice_threads, 0, queue.stream>>>(
            lists, static_cast<unsigned>(std::max<std::size_t>(wanted, 1)), on_host);
        check_launch("find maxima");
        found_.close(queue);
    }

    Found finish() override {
        auto* counts = found_.collect<Counts>("find maxima");
        return {{reinterpret_cast<Peak*>(counts + 1), counts->handed_over},
                std::size_t{counts->firsts} + counts->others};
    }

private:
    Context& context_;
    Mailbox found_;
};

}  // namespace

std::shared_ptr<PeakKernels> make_peaks(Context& context) {
    return std::make_shared<CudaPeaks>(context);
}

}  // namespace vs::cuda
