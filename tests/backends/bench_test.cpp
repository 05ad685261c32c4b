#include "bench/cases.hpp"
#include "core/error.hpp"
#include "cpu/backend.hpp"
#include "tests/backends/scenes.hpp"

namespace vs::test {
namespace {

constexpr bench::Scale small{.cameras = 4, .picture = {160, 96}, .grid = 12};

/// Saves time by leaving out a little of every job.
class Cheat : public Relay {
public:
    using Relay::Relay;
    void find_motion(MotionModel model, std::span<const MotionJob> jobs) override {
        Relay::find_motion(model, jobs.subspan(1));
    }
    void blur(const Volume& from, const BlurPass& pass, const Volume& to) override {
        BlurPass shorter = pass;
        --shorter.radius;
        Relay::blur(from, shorter, to);
    }
    Histogram histogram(const Volume& volume) override {
        Volume part = volume;
        --part.bricks.z;
        return Relay::histogram(part);
    }
    std::size_t find_peaks(const Volume& volume, float floor, std::span<Peak> peaks) override {
        return Relay::find_peaks(volume, floor, peaks.first(0));
    }
};

class Bench : public OnEachBackend {
protected:
    static std::unique_ptr<bench::Baseline> make_baseline() {
        return GetParam() == "cuda" ? bench::make_cuda_baseline(0) : bench::make_cpu_baseline();
    }
};

TEST_P(Bench, EveryCasePassesItsOwnCheck) {
    const auto baseline = make_baseline();
    bench::Rig rig(backend(), *baseline, small);
    for (const bench::Case& entry : bench::all_cases()) EXPECT_NO_THROW(entry.measure(rig)) << entry.name;
}

TEST_P(Bench, EveryCaseCatchesABackendThatCheats) {
    const auto baseline = make_baseline();
    Cheat cheat(backend());
    bench::Rig rig(cheat, *baseline, small);
    for (const bench::Case& entry : bench::all_cases()) EXPECT_THROW(entry.measure(rig), Error) << entry.name;
}

VS_ON_EACH_BACKEND(Bench);

std::vector<std::string> names_reported(const bench::Options& options) {
    std::vector<std::string> names;
    bench::run(*cpu::make_backend(), options, [&](const bench::Result& result) { names.push_back(result.name); });
    return names;
}

TEST(BenchOptions, OnlyTheNamedCasesRun) {
    EXPECT_EQ(names_reported({.only = {"blur", "histogram"}, .grid = 8}),
              (std::vector<std::string>{"blur", "histogram"}));
}

TEST(BenchOptions, AnUnknownCaseOrAnImpossibleScaleIsAnError) {
    EXPECT_THROW(names_reported({.only = {"skye"}}), Error);
    EXPECT_THROW(names_reported({.cameras = 1}), Error);
    EXPECT_THROW(names_reported({.cameras = 33}), Error);
    EXPECT_THROW(names_reported({.grid = 0}), Error);
}

}  // namespace
}  // namespace vs::test
