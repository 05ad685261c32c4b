// One task fuses a run of the points of one cloud.
#include <algorithm>
#include <cstring>
#include <vector>

#include "core/backend/surfaces.hpp"
#include "core/stages/fusion.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

class CpuFusion final : public FusionKernels {
public:
    /// Each run is fused where it would lie if nothing were dropped, and the runs are then closed up.
    void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
              std::uint32_t* ends) override {
        constexpr std::uint32_t run_points = 1U << 14U;
        const auto stride = static_cast<std::size_t>(plan.stride);
        runs_.clear();
        std::size_t samples = 0;
        for (std::size_t job = 0; job < jobs.size(); samples += jobs[job++].samples) {
            for (std::uint32_t first = 0; first < jobs[job].samples; first += run_points)
                runs_.push_back({job, first, fused + (samples + first) * stride});
        }
        for_each_index(static_cast<int>(runs_.size()), 1, [&](int index) {
            Run& run = runs_[static_cast<std::size_t>(index)];
            const CloudJob job = jobs[run.job];
            const FusionPlan own = plan;
            std::uint32_t kept = 0;
            for (std::uint32_t at = run.first; at < std::min(run.first + run_points, job.samples); ++at) {
                const std::uint8_t* point = job.sample(at);
                const glm::dvec3 world = job.place(point);
                if (!own.crop.contains(world)) continue;
                std::uint8_t* to = run.to + kept++ * stride;
                std::memset(to, 0, stride);
                write_fused(job, own, point, world, to);
            }
            run.kept = kept;
        });
        std::uint32_t kept = 0;
        for (const Run& run : runs_) {
            if (run.to != fused + kept * stride) std::memmove(fused + kept * stride, run.to, run.kept * stride);
            ends[run.job] = kept += run.kept;
        }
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
        std::uint8_t* to;
        std::uint32_t kept = 0;
    };

    std::vector<Run> runs_;
};

}  // namespace

std::shared_ptr<FusionKernels> make_fusion() {
    return std::make_shared<CpuFusion>();
}

}  // namespace vs::cpu
