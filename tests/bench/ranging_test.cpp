#include "bench/cases/ranging.hpp"
#include "core/base/error.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

constexpr bench::Scale small{.cameras = 2, .picture = {160, 96}, .grid = 12};
constexpr std::array cases{bench::measure_depth, bench::measure_fusion, bench::measure_terrain};

/// Saves time by leaving out a little of every job.
class Cheat final : public Relay, WorldKernels {
public:
    explicit Cheat(Backend& inner) : Relay(inner), kernels_(inner.world()) {}
    WorldKernels& world() override { return *this; }
    DenseKernels& dense() override { return kernels_.dense(); }

    void convert_rgbd(std::span<const RgbdJob> jobs, const DepthFilter& filter) override {
        kernels_.convert_rgbd(jobs, {filter.patch - 2, filter.threshold_m, filter.blend});
    }
    void fuse(std::span<const CloudJob> jobs, const FusionPlan& plan, std::uint8_t* fused,
              std::uint32_t* ends) override {
        std::vector<CloudJob> shorter(jobs.begin(), jobs.end());
        --shorter.back().copy_count;
        kernels_.fuse(shorter, plan, fused, ends);
    }
    void rasterise(const Mesh& mesh, const Raster& raster) override {
        kernels_.rasterise({mesh.vertices, mesh.size - glm::ivec2(0, 2)}, raster);
    }

    void send(std::span<const std::byte> from, void* to) override { kernels_.send(from, to); }
    std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder order) override {
        return kernels_.open_extras(surfaces, order);
    }
    void project_over_ground(std::span<const View> /*views*/, int /*min_cameras*/, const Volume& /*volume*/) override {}
    void survey(const SurveyJob& /*job*/) override {}
    void deposit(std::span<const ViewPoint> /*points*/, float /*voxels_per_m*/, const Volume& /*volume*/) override {}
    void paint_points(std::span<const ViewPoint> /*points*/, const Canvas& /*image*/) override {}

private:
    WorldKernels& kernels_;
};

using WorldBench = OnEachBackend;

TEST_P(WorldBench, EveryCasePassesItsOwnCheck) {
    for (const auto measure : cases) EXPECT_GT(measure(backend(), small).baseline_ms, 0);
    const bench::Result points = bench::measure_points(backend(), small);
    if (!points.skipped.empty()) GTEST_SKIP() << points.skipped;
    EXPECT_GT(points.ms, 0);
}

TEST_P(WorldBench, EveryCaseCatchesKernelsThatCheat) {
    Cheat cheat(backend());
    for (const auto measure : cases) EXPECT_THROW(measure(cheat, small), Error);
}

VS_ON_EACH_BACKEND(WorldBench);

}  // namespace
}  // namespace vs::test
