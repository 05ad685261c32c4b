// Depth cameras, clouds and terrain on the CPU. A task takes rows of a picture or of a mesh, or a run of points.
#include "cpu/world.hpp"

#include <algorithm>
#include <atomic>

#include "core/backend/kernels.hpp"
#include "core/stages/over_ground.hpp"
#include "cpu/kernels.hpp"

namespace vs::cpu {
namespace {

/// `padded` has room for the row and `reach` more on each side, where it holds zeros.
VS_VECTORISED void sum_along_row(const RgbdJob& given, int y, int reach, float threshold, float* padded, float* sums) {
    const RgbdJob job = given;  // a copy, which the stores below cannot alias
    const int width = job.depth.size.x;
    for (int x = 0; x < width; ++x)
        padded[x + reach] = excess_change(job.measured(x, y), job.previous[job.index(x, y)], threshold);
    std::fill_n(sums, width, 0.0F);
    for (int step = 0; step <= 2 * reach; ++step) {
        for (int x = 0; x < width; ++x) sums[x] += padded[x + step];
    }
}

/// `row` holds each patch's excess, and then the depth.
VS_VECTORISED void finish_row(const RgbdJob& given, int y, float blend, float* row) {
    const RgbdJob job = given;
    const int width = job.depth.size.x;
    if (blend > 0) {
        for (int x = 0; x < width; ++x)
            row[x] = filtered_depth(job.measured(x, y), job.previous[job.index(x, y)], row[x], blend);
    } else {
        for (int x = 0; x < width; ++x) row[x] = job.measured(x, y);
    }
    if (job.metres != nullptr) std::copy_n(row, width, row_of(job.metres, width, y));
    if (job.depth_image.exists()) {
        auto* texels = row_of(static_cast<std::uint32_t*>(job.depth_image.host), width, y);
        for (int x = 0; x < width; ++x) texels[x] = job.depth_texel(row[x]);
    }
    if (job.colour_image.exists()) {
        auto* texels = row_of(static_cast<std::uint32_t*>(job.colour_image.host), width, y);
        for (int x = 0; x < width; ++x) texels[x] = job.colour_at(x, y);
    }
}

void keep_highest(float& pixel, float value) {
    const std::atomic_ref<float> shared(pixel);
    float old = shared.load(std::memory_order_relaxed);
    while (!(old >= value) && !shared.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
    }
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

class CpuWorld final : public WorldKernels {
public:
    void send(std::span<const std::byte> from, void* to) override {
        std::ranges::copy(from, static_cast<std::byte*>(to));
    }

    void convert_rgbd(std::span<const RgbdJob> jobs, const DepthFilter& filter) override {
        for (const RgbdJob& job : jobs) convert(job, filter);
    }

    void survey(const SurveyJob& job) override {
        for_each_index(job.lens.size.y, 8, [&](int y) {
            const SurveyJob own = job;
            for (int x = 0; x < own.lens.size.x; ++x) survey_pixel(own, x, y);
        });
    }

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

    void rasterise(const Mesh& mesh, const Raster& raster) override {
        std::fill_n(raster.values, raster.count(), float_of(uncovered_bits));
        for_each_index(std::max(mesh.size.y - 1, 0), 4, [&](int y) {
            for (int x = 0; x < 2 * (mesh.size.x - 1); ++x) {
                draw_triangle(Triangle(mesh, {x / 2, y}, x % 2, raster.size), raster.size.x,
                              [&](int index, float value) { keep_highest(raster.values[index], value); });
            }
        });
    }

    void project_over_ground(std::span<const View> views, int min_cameras, const Volume& volume) override {
        clear(volume);
        for_each_index(volume.brick_count(), 64,
                       [&](int brick) { gather_over_ground(views, min_cameras, volume, brick); });
    }

    std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder /*order*/) override {
        canvases_.clear();
        for (const SurfaceImage& image : dynamic_cast<HostSurfaces&>(surfaces).set.extras)
            canvases_.push_back({0, image.host, image.size});
        return canvases_;
    }

    void paint_points(std::span<const ViewPoint> points, const Canvas& image) override {
        if (!points.empty()) std::memcpy(image.host, points.data(), points.size_bytes());
    }

    DenseKernels& dense() override { return *dense_; }

private:
    struct Run {
        std::size_t job;
        std::uint32_t first;
        std::uint8_t* to;
        std::uint32_t kept = 0;
    };

    void convert(const RgbdJob& job, const DepthFilter& filter) {
        const glm::ivec2 size = job.depth.size;
        const int reach = filter.patch / 2;
        const float blend = job.previous != nullptr ? static_cast<float>(filter.blend) : 0;
        if (blend > 0) {
            row_sums_.resize(static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y));
            run_ranges(size.y, 16, [&](int begin, int end) {
                std::array<float, max_picture_side + max_depth_patch> padded{};
                for (int y = begin; y < end; ++y) {
                    sum_along_row(job, y, reach, static_cast<float>(filter.threshold_m), padded.data(),
                                  row_of(row_sums_.data(), size.x, y));
                }
            });
        }
        for_each_index(size.y, 16, [&](int y) {
            std::array<float, max_picture_side> row;
            std::fill_n(row.begin(), size.x, 0.0F);
            for (int v = std::max(y - reach, 0); blend > 0 && v <= std::min(y + reach, size.y - 1); ++v) {
                const float* sums = row_of(row_sums_.data(), size.x, v);
                std::transform(sums, sums + size.x, row.begin(), row.begin(), std::plus());
            }
            finish_row(job, y, blend, row.data());
        });
    }

    std::vector<float> row_sums_;
    std::vector<Run> runs_;
    std::vector<Canvas> canvases_;
    std::unique_ptr<DenseKernels> dense_ = make_dense_kernels();
};

}  // namespace

std::shared_ptr<WorldKernels> make_world_kernels() {
    return std::make_shared<CpuWorld>();
}

}  // namespace vs::cpu
