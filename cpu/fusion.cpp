// One task fuses a run of the points of one cloud, which stays in the cache between finding what to keep and writing
// it. Both halves ask for memory ahead at an even pace, as a burst of requests would wait for each other.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include "core/backend/surfaces.hpp"
#include "core/stages/fusion.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

constexpr std::uint32_t run_points = 2048;
constexpr std::uint32_t block_points = 64;

struct Run {
    /// Longer than the run, which also keeps the three axes out of each other's sets in the cache.
    static constexpr std::size_t room = run_points + block_points;

    alignas(64) std::array<std::array<double, room>, 3> world;
    std::array<const std::uint8_t*, room> points;
    std::array<std::uint16_t, run_points> kept;  ///< The first `count` say which points are kept.
    std::uint32_t count = 0;

    [[nodiscard]] VS_HD glm::dvec3 world_of(std::size_t at) const { return {world[0][at], world[1][at], world[2][at]}; }
};

using Word = std::uint64_t;

/// Neighbouring bytes that go from a point to a fused point as they are. The rest of the word becomes zeros.
struct Move {
    std::size_t from = 0, to = 0;
    Word mask = 0;
};

bool is_moved(const FieldCopy& copy) {
    return copy.from.type == copy.to.type && copy.scale == 1;
}

/// Each is a whole word, or ends where a field starts.
using MoveStore = std::array<Move, max_fused_stride / sizeof(Word) + max_fused_fields>;

/// In order, they cover all of a fused point after its position.
std::span<const Move> moves_for(const CloudJob& job, const FusionPlan& plan, MoveStore& moves) {
    std::array<int, max_fused_stride + sizeof(Word)> sources{};
    sources.fill(-1);
    for (const FieldCopy& copy : std::span(job.copies, job.copy_count)) {
        int* first = &sources[copy.to.offset];
        if (is_moved(copy)) std::iota(first, first + bytes_of(copy.to.type), copy.from.offset);
    }
    std::size_t count = 0;
    for (int to = 3 * bytes_of(plan.position_type); to < plan.stride;) {
        const int from = std::max(sources[to], 0);
        std::array<std::uint8_t, sizeof(Word)> mask{};
        int byte = 0;
        for (; byte < std::ssize(mask) && (sources[to + byte] < 0 || sources[to + byte] == from + byte); ++byte)
            mask[byte] = sources[to + byte] < 0 ? 0 : 0xFF;
        moves[count++] = {static_cast<std::size_t>(from), static_cast<std::size_t>(to), std::bit_cast<Word>(mask)};
        to += byte;
    }
    return std::span(moves).first(count);
}

/// Lets the compiler see the usual types, so that their loops have no branches.
template <class Loop>
VS_HD void with_type(Scalar type, const Loop& loop) {
    if (type == Scalar::f32) return loop(std::integral_constant<Scalar, Scalar::f32>());
    if (type == Scalar::f64) return loop(std::integral_constant<Scalar, Scalar::f64>());
    loop(type);
}

/// Of the samples from `first` on.
VS_VECTORISED void keep(const CloudJob& job, const Box crop, std::uint32_t first, Run& __restrict run) {
    const std::size_t count = std::min(run_points, job.samples - first);
    const std::size_t known = std::min<std::size_t>(Run::room, job.samples - first);
    if (job.samples == job.count) {
        const std::uint8_t* point = job.sample(first);
        for (std::size_t at = 0; at < known; ++at, point += job.stride) run.points[at] = point;
    } else {
        for (std::uint32_t at = 0; at < known; ++at) run.points[at] = job.sample(first + at);
    }
    std::fill(run.points.begin() + known, run.points.end(), job.data);

    const glm::dmat3 linear = job.linear;
    const glm::dvec3 shift = job.shift;
    const std::array slots{job.position[0], job.position[1], job.position[2]};
    const bool are_alike = slots[0].type == slots[1].type && slots[0].type == slots[2].type;
    std::uint32_t kept = 0;
    for (std::size_t start = 0; start < count; start += block_points) {
        const std::size_t end = std::min(start + block_points, count);
        with_type(
            are_alike ? slots[0].type : Scalar::none, [&](auto type) __attribute__((always_inline)) {
#pragma GCC unroll 4
                for (std::size_t at = start; at < end; ++at) {
                    __builtin_prefetch(run.points[at + block_points]);
                    for (std::size_t axis = 0; axis < 3; ++axis) {
                        const Scalar own = type == Scalar::none ? slots[axis].type : type;
                        run.world[axis][at] = load_scalar(run.points[at] + slots[axis].offset, own);
                    }
                }
            });
        std::array<double, block_points> is_kept;  // as integers, they would keep the loop from being vectorised
        for (std::size_t at = start; at < end; ++at) {
            const glm::dvec3 world = linear * run.world_of(at) + shift;
            for (int axis = 0; axis < 3; ++axis) run.world[axis][at] = world[axis];
            is_kept[at - start] = crop.contains(world) ? 1.0 : 0.0;
        }
#pragma GCC unroll 4
        for (std::size_t at = start; at < end; ++at) {
            run.kept[kept] = static_cast<std::uint16_t>(at);
            kept += std::bit_cast<Word>(is_kept[at - start]) != 0 ? 1 : 0;
        }
    }
    run.count = kept;
}

/// write_fused() for the points that are kept.
VS_VECTORISED void write(const CloudJob& job, const FusionPlan plan, const Run& run, std::uint8_t* __restrict fused) {
    MoveStore store;
    const std::span<const Move> moves = moves_for(job, plan, store);
    // A move reads and writes past the end of its point, so the last points go without.
    const auto last = std::min<std::size_t>(run.count, divide_up(sizeof(Word), job.stride));
    const auto for_each_moved = [&](const auto& work) __attribute__((always_inline)) {
        std::uint8_t* to = fused;
        for (const std::uint16_t at : std::span(run.kept).first(run.count - last)) {
            work(at, run.points[at], to);
            to += plan.stride;
        }
    };
    with_type(
        plan.position_type, [&](auto type) __attribute__((always_inline)) {
            for_each_moved([&](std::size_t at, const std::uint8_t* point, std::uint8_t* to)
                               __attribute__((always_inline)) {
                                   __builtin_prefetch(to + 1024, 1);
                                   write_position(type, run.world_of(at) - plan.origin, to);
                                   for (const Move& move : moves)
                                       store_as(to + move.to, load_as<Word>(point + move.from) & move.mask);
                               });
        });
    for (const FieldCopy copy : std::span(job.copies, job.copy_count)) {
        if (is_moved(copy)) continue;
        for_each_moved(
            [&](std::size_t /*at*/, const std::uint8_t* point, std::uint8_t* to) { copy_field(copy, point, to); });
    }
    if (has_normal(job, plan)) {
        for_each_moved([&](std::size_t /*at*/, const std::uint8_t* point, std::uint8_t* to) {
            write_normal(job, plan, point, to);
        });
    }
    for (std::size_t index = run.count - last; index < run.count; ++index) {
        std::uint8_t* to = fused + index * plan.stride;
        std::memset(to, 0, plan.stride);
        write_fused(job, plan, run.points[run.kept[index]], run.world_of(run.kept[index]), to);
    }
}

class CpuFusion final : public FusionKernels {
public:
    /// A run has its place once the one before it has been counted. They start in order, so that is never long.
    void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
              std::uint32_t* ends) override {
        starts_.clear();
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            for (std::uint32_t first = 0; first < jobs[job].samples; first += run_points)
                starts_.push_back({job, first});
        }
        std::atomic<std::size_t> started = 0, placed = 0;
        std::uint32_t total = 0;
        for_each_index(static_cast<int>(starts_.size()), 1, [&](int /*any*/) {
            const std::size_t index = started++;
            const Start start = starts_[index];
            const CloudJob& job = jobs[start.job];
            Run run;
            keep(job, plan.crop, start.first, run);
            for (std::size_t now = placed; now != index; now = placed) placed.wait(now);
            std::uint8_t* to = fused + std::size_t{total} * plan.stride;
            ends[start.job] = total += run.count;
            ++placed;
            placed.notify_all();
            write(job, plan, run, to);
        });
    }

    void deposit(std::span<const ViewPoint> points, float voxels_per_m, const Volume& volume) override {
        for (const ViewPoint& point : points) {
            glm::ivec3 voxel;
            if (!voxel_of(point, volume, voxels_per_m, voxel)) continue;
            volume.at(voxel) += 1;
            volume.lit[volume.brick_of(voxel)] = all_cells;
        }
    }

    void paint_points(std::span<const ViewPoint> points, const Canvas& image) override {
        if (!points.empty()) std::memcpy(image.host, points.data(), points.size_bytes());
    }

private:
    struct Start {
        std::size_t job;
        std::uint32_t first;
    };

    std::vector<Start> starts_;
};

}  // namespace

std::shared_ptr<FusionKernels> make_fusion() {
    return std::make_shared<CpuFusion>();
}

}  // namespace vs::cpu
