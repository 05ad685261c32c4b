#include "cpu/backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <limits>

#include <tbb/info.h>

#include "core/backend/storage.hpp"
#include "core/base/error.hpp"
#include "cpu/kernels.hpp"
#include "cpu/world.hpp"

namespace vs::cpu {
namespace {

using Clock = std::chrono::steady_clock;

class CpuBackend final : public Backend {
public:
    [[nodiscard]] std::string description() const override {
        return fmt::format("the CPU ({} threads)", tbb::info::default_concurrency());
    }
    [[nodiscard]] std::optional<DeviceUuid> uuid() const override { return std::nullopt; }

    [[nodiscard]] std::size_t free_bytes() const override {
        std::size_t bytes = std::numeric_limits<std::size_t>::max();
        std::ifstream memory("/proc/meminfo");
        for (std::string word; memory >> word;) {
            if (std::size_t kibibytes = 0; word == "MemAvailable:" && memory >> kibibytes) bytes = kibibytes * 1024;
        }
        if (std::size_t container = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> container) {
            bytes = std::min(bytes, container);
        }
        return bytes;
    }
    Buffer allocate(std::size_t bytes) override {
        // calloc leaves pages untouched, so the dark part of a volume costs no memory.
        Buffer buffer{{std::calloc(bytes, 1), std::free}, bytes};
        if (!buffer.memory) throw Error("out of memory: cannot allocate {}", describe_bytes(bytes));
        return buffer;
    }
    void download(const void* from, std::span<std::byte> to) override {
        std::copy_n(static_cast<const std::byte*>(from), to.size(), to.data());
    }
    Planes upload(const Planes& planes, Buffer& /*store*/) override { return planes; }

    void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) override { cpu::hold(jobs, holds); }
    void find_motion(MotionModel model, std::span<const MotionJob> jobs) override { cpu::find_motion(model, jobs); }
    void project_consensus(std::span<const View> views, int min_cameras, const Volume& volume) override {
        cpu::project_consensus(views, min_cameras, volume);
    }
    void project_rays(std::span<const View> views, float attenuation, const Volume& volume) override {
        cpu::project_rays(views, attenuation, volume);
    }
    void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness) override {
        cpu::match_evidence(views, loudness);
    }
    void project_faint(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) override {
        cpu::project_faint(views, search, volume);
    }
    void probe(std::span<const FaintView> views, std::span<const Probe> probes,
               std::span<Posterior> posteriors) override {
        cpu::probe(views, probes, posteriors);
    }
    void clear(const Volume& volume) override { cpu::clear(volume); }
    void blur(const Volume& from, const BlurPass& pass, const Volume& to) override { cpu::blur(from, pass, to); }
    void fade(const Volume& present, const Volume& past, float keep, bool remember) override {
        cpu::fade(present, past, keep, remember);
    }
    Histogram histogram(const Volume& volume) override { return cpu::histogram(volume); }
    std::size_t find_peaks(const Volume& volume, float floor, std::span<Peak> peaks) override {
        return cpu::find_peaks(volume, floor, peaks);
    }
    void screen_peaks(std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                      std::span<bool> may_be_real) override {
        cpu::screen_peaks(views, peaks, screening, may_be_real);
    }
    void measure_spots(std::span<const View> views, std::span<const SpotQuery> queries,
                       std::span<Observation> spots) override {
        for_each_index(static_cast<int>(queries.size()), 32, [&](int index) {
            const SpotQuery& query = queries[static_cast<std::size_t>(index)];
            spots[static_cast<std::size_t>(index)] =
                measure_spot(views[static_cast<std::size_t>(query.view)].motion, query);
        });
    }

    std::unique_ptr<Surfaces> attach(const SurfaceSet& set) override { return std::make_unique<HostSurfaces>(set); }
    void paint(Surfaces& surfaces, const Volume& volume, std::span<const PaintJob> cameras,
               PaintOrder /*order*/) override {
        cpu::paint(dynamic_cast<HostSurfaces&>(surfaces).set, volume, cameras);
    }

    WorldKernels& world() override { return *world_; }

    void begin_stage(Stage stage) override { begun_[static_cast<std::size_t>(stage)] = Clock::now(); }
    void end_stage(Stage stage) override { ended_[static_cast<std::size_t>(stage)] = Clock::now(); }
    double elapsed_ms(Stage first, Stage last) override {
        const auto elapsed = ended_[static_cast<std::size_t>(last)] - begun_[static_cast<std::size_t>(first)];
        return std::chrono::duration<double, std::milli>(elapsed).count();
    }

private:
    std::array<Clock::time_point, stage_count> begun_, ended_;
    std::shared_ptr<WorldKernels> world_ = make_world_kernels();
};

}  // namespace

std::unique_ptr<Backend> make_backend() {
    return std::make_unique<CpuBackend>();
}

}  // namespace vs::cpu
