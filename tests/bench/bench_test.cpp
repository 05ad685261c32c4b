#include "bench/cases/cases.hpp"
#include "core/base/error.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/motion.hpp"
#include "core/stages/peaks.hpp"
#include "cpu/backend.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

constexpr bench::Scale small{.cameras = 4, .picture = {160, 96}, .grid = 12};

/// Targets need room to be tracked.
constexpr bench::Scale roomy{
    .cameras = 4, .picture = {1920, 1080}, .grid = 160, .view_shrink = 10, .nodes = 40, .node_targets = 20};

bool draws(std::string_view name) {
    return name.starts_with("frame") || name == "march-4k" || name.starts_with("upload") || name == "decode" ||
           name == "flock" || name == "snow" || name == "faint";
}

/// Saves time by leaving out a little of every job.
class Cheat final : public Relay, MotionKernels, FilterKernels, PeakKernels {
public:
    explicit Cheat(Backend& inner) : Relay(inner) {
        replace(&Kernels::motion, *this);
        replace(&Kernels::filter, *this);
        replace(&Kernels::peaks, *this);
    }

private:
    void find(MotionModel model, std::span<const MotionJob> jobs) override {
        inner().motion().find(model, jobs.subspan(1));
    }
    void blur(const Volume& from, const BlurPass& pass, const Volume& to) override {
        BlurPass shorter = pass;
        --shorter.radius;
        inner().filter().blur(from, shorter, to);
    }
    Histogram finish_histogram() override { return inner().filter().finish_histogram(); }
    void start_histogram(const Volume& volume) override {
        Volume part = volume;
        --part.bricks.z;
        inner().filter().start_histogram(part);
    }
    void start(const Volume& volume, float floor, std::size_t wanted) override {
        inner().peaks().start(volume, floor, wanted);
    }
    PeakKernels::Found finish() override { return {{}, inner().peaks().finish().count}; }

    void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) override {
        inner().motion().hold(jobs, holds);
    }
    void clear(const Volume& volume) override { inner().filter().clear(volume); }
    void fade(const Volume& present, const Volume& past, float keep, bool remember) override {
        inner().filter().fade(present, past, keep, remember);
    }
};

class Bench : public OnEachBackend {
protected:
    static std::unique_ptr<bench::Baseline> make_baseline() {
        return GetParam() == "cuda" ? bench::make_cuda_baseline(0) : bench::make_cpu_baseline();
    }
};

TEST_P(Bench, EveryCasePassesItsOwnCheckAndCatchesABackendThatCheats) {
    const auto baseline = make_baseline();
    const Scratch scratch;
    scratch.ffmpeg("-f lavfi -i testsrc=r=30:d=1:s=320x180 -c:v libx264 -pix_fmt yuv420p clip.mp4");
    Cheat cheat(backend());
    for (const bench::Case& entry : bench::all_cases()) {
        if (entry.name == std::string_view("depth")) break;  // RangingBench has the rest
        SCOPED_TRACE(entry.name);
        const bool is_host_only =
            std::string_view(entry.name).ends_with("-spots") || entry.name == std::string_view("centre");
        const bench::Scale& scale = draws(entry.name) || is_host_only ? roomy : small;
        bench::Cases honest(backend(), *baseline, scale, scratch / "clip.mp4");
        bench::Result result;
        EXPECT_NO_THROW(result = entry.measure(honest));
        const std::string_view name = entry.name;
        const bool needs_gpu = name.starts_with("upload") || name == "decode";
        ASSERT_EQ(!result.skipped.empty(), needs_gpu && GetParam() == "cpu") << result.skipped;
        const bool has_the_check_of_frame = name == "flock" || name == "snow" || name == "faint";
        if (!result.skipped.empty() || is_host_only || has_the_check_of_frame) continue;
        bench::Cases cheating(cheat, *baseline, scale, scratch / "clip.mp4");
        EXPECT_THROW(entry.measure(cheating), Error);
    }
}

VS_ON_EACH_BACKEND(Bench);

std::vector<std::string> names_reported(const bench::Options& options) {
    std::vector<std::string> names;
    bench::run(*cpu::make_backend(), options, [&](const bench::Result& result) { names.push_back(result.name); });
    return names;
}

TEST(BenchOptions, OnlyTheNamedCasesRun) {
    EXPECT_EQ(names_reported({.only = {"blur", "histogram", "fusion"}, .grid = 8}),
              (std::vector<std::string>{"blur", "histogram", "fusion"}));
}

TEST(BenchOptions, AnUnknownCaseOrAnImpossibleScaleIsAnError) {
    EXPECT_THROW(names_reported({.only = {"skye"}}), Error);
    EXPECT_THROW(names_reported({.cameras = 1}), Error);
    EXPECT_THROW(names_reported({.cameras = 129}), Error);
    EXPECT_THROW(names_reported({.grid = 0}), Error);
}

}  // namespace
}  // namespace vs::test
