// One task fuses a run of the points of one cloud, in blocks that stay in the cache.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include "core/backend/surfaces.hpp"
#include "core/stages/fusion.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

constexpr std::uint32_t run_blocks = 16;
constexpr std::uint32_t block_points = 256;

struct Block {
    std::uint32_t count = 0;
    std::array<std::uint8_t, block_points> kept;  ///< The first `count` say which points are kept.
    std::array<const std::uint8_t*, block_points> points;
    std::array<std::array<double, block_points>, 3> world;
};

/// Lets the compiler see the usual types, so that their loops have no branches.
template <class Loop>
VS_HD void with_type(Scalar type, const Loop& loop) {
    if (type == Scalar::f32) return loop(std::integral_constant<Scalar, Scalar::f32>());
    if (type == Scalar::f64) return loop(std::integral_constant<Scalar, Scalar::f64>());
    if (type == Scalar::u8) return loop(std::integral_constant<Scalar, Scalar::u8>());
    if (type == Scalar::u32) return loop(std::integral_constant<Scalar, Scalar::u32>());
    loop(type);
}

/// Of the `count` samples from `first` on.
VS_VECTORISED void keep(const CloudJob& job, const Box crop, std::uint32_t first, std::uint32_t count,
                        Block& __restrict block) {
    if (job.samples == job.count) {
        const std::uint8_t* point = job.sample(first);
        for (std::uint32_t at = 0; at < count; ++at, point += job.stride) block.points[at] = point;
    } else {
        for (std::uint32_t at = 0; at < count; ++at) block.points[at] = job.sample(first + at);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const FieldSlot slot = job.position[axis];
        with_type(
            slot.type, [&](auto type) __attribute__((always_inline)) {
                for (std::uint32_t at = 0; at < count; ++at)
                    block.world[axis][at] = load_scalar(block.points[at] + slot.offset, type);
            });
    }
    auto& [x, y, z] = block.world;
    std::array<std::uint64_t, block_points> is_kept;
    for (std::uint32_t at = 0; at < count; ++at) {
        const glm::dvec3 world = job.linear * glm::dvec3(x[at], y[at], z[at]) + job.shift;
        x[at] = world.x;
        y[at] = world.y;
        z[at] = world.z;
        // Box::contains(), without its branches.
        const int sides = int{world.x >= crop.low.x} + int{world.y >= crop.low.y} + int{world.z >= crop.low.z} +
                          int{world.x <= crop.high.x} + int{world.y <= crop.high.y} + int{world.z <= crop.high.z};
        is_kept[at] = sides == 6 ? 1 : 0;
    }
    std::uint64_t kept = 0;
    const std::size_t ahead = job.samples == job.count && first + 2 * count <= job.count ? count * job.stride : 0;
    for (std::uint32_t at = 0; at < count; kept += is_kept[at++]) {
        __builtin_prefetch(block.points[at] + ahead);
        block.kept[kept] = static_cast<std::uint8_t>(at);
    }
    block.count = static_cast<std::uint32_t>(kept);
}

/// write_fused(), a field at a time.
void write(const CloudJob& job, const FusionPlan plan, const Block& block, std::uint8_t* __restrict fused) {
    const auto for_each_kept = [&](const auto& work) __attribute__((always_inline)) {
        std::uint8_t* to = fused;
#pragma GCC unroll 4
        for (const std::uint8_t at : std::span(block.kept).first(block.count))
            work(at, std::exchange(to, to + plan.stride));
    };
    std::memset(fused, 0, std::size_t{block.count} * plan.stride);
    with_type(plan.position_type, [&](auto type) {
        for_each_kept([&](std::size_t at, std::uint8_t* to) {
            write_position(type, glm::dvec3(block.world[0][at], block.world[1][at], block.world[2][at]) - plan.origin,
                           to);
        });
    });
    for (const FieldCopy copy : std::span(job.copies, job.copy_count)) {
        const auto copy_all = [&](const FieldCopy known) __attribute__((always_inline)) {
            for_each_kept([&](std::size_t at, std::uint8_t* to) { copy_field(known, block.points[at], to); });
        };
        if (copy.from.type == copy.to.type && copy.scale == 1) {
            with_type(copy.to.type, [&](auto type) { copy_all({{copy.from.offset, type}, {copy.to.offset, type}}); });
        } else {
            copy_all(copy);
        }
    }
    if (has_normal(job, plan))
        for_each_kept([&](std::size_t at, std::uint8_t* to) { write_normal(job, plan, block.points[at], to); });
}

class CpuFusion final : public FusionKernels {
public:
    /// A run has its place once the one before it has been counted. They start in order, so that is never long.
    void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
              std::uint32_t* ends) override {
        runs_.clear();
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            for (std::uint32_t first = 0; first < jobs[job].samples; first += run_blocks * block_points)
                runs_.push_back({job, first});
        }
        std::atomic<std::size_t> started = 0, placed = 0;
        std::uint32_t total = 0;
        for_each_index(static_cast<int>(runs_.size()), 1, [&](int /*any*/) {
            const std::size_t index = started++;
            const Run run = runs_[index];
            const CloudJob& job = jobs[run.job];
            std::array<Block, run_blocks> blocks;
            std::uint32_t kept = 0;
            for (std::uint32_t first = run.first; Block & block : blocks) {
                keep(job, plan.crop, first, std::min(block_points, job.samples - first), block);
                first = std::min(first + block_points, job.samples);
                kept += block.count;
            }
            for (std::size_t now = placed; now != index; now = placed) placed.wait(now);
            std::uint8_t* to = fused + std::size_t{total} * plan.stride;
            ends[run.job] = total += kept;
            ++placed;
            placed.notify_all();
            for (const Block& block : blocks) {
                write(job, plan, block, to);
                to += std::size_t{block.count} * plan.stride;
            }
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
    struct Run {
        std::size_t job;
        std::uint32_t first;
    };

    std::vector<Run> runs_;
};

}  // namespace

std::shared_ptr<FusionKernels> make_fusion() {
    return std::make_shared<CpuFusion>();
}

}  // namespace vs::cpu
