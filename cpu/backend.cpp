#include "cpu/backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <limits>

#include <tbb/info.h>

#include "core/backend/storage.hpp"
#include "core/base/error.hpp"
#include "cpu/stages.hpp"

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
    void send(std::span<const std::byte> from, void* to) override {
        std::ranges::copy(from, static_cast<std::byte*>(to));
    }
    void download(const void* from, std::span<std::byte> to) override {
        std::copy_n(static_cast<const std::byte*>(from), to.size(), to.data());
    }
    Planes upload(const Planes& planes, Buffer& /*store*/) override { return planes; }

    MotionKernels& motion() override { return *motion_; }
    ConsensusKernels& consensus() override { return *consensus_; }
    RayKernels& rays() override { return *rays_; }
    FaintKernels& faint() override { return *faint_; }
    FilterKernels& filter() override { return *filter_; }
    PeakKernels& peaks() override { return *peaks_; }
    SpotKernels& spots() override { return *spots_; }
    PaintKernels& paint() override { return *paint_; }
    DepthKernels& depth() override { return *depth_; }
    FusionKernels& fusion() override { return *fusion_; }
    TerrainKernels& terrain() override { return *terrain_; }
    PixeltovoxelKernels& pixeltovoxel() override { return *pixeltovoxel_; }

    void begin_stage(Stage stage) override { begun_[static_cast<std::size_t>(stage)] = Clock::now(); }
    void end_stage(Stage stage) override { ended_[static_cast<std::size_t>(stage)] = Clock::now(); }
    double elapsed_ms(Stage first, Stage last) override {
        const auto elapsed = ended_[static_cast<std::size_t>(last)] - begun_[static_cast<std::size_t>(first)];
        return std::chrono::duration<double, std::milli>(elapsed).count();
    }

private:
    std::array<Clock::time_point, stage_count> begun_, ended_;
    std::shared_ptr<MotionKernels> motion_ = make_motion();
    std::shared_ptr<ConsensusKernels> consensus_ = make_consensus();
    std::shared_ptr<RayKernels> rays_ = make_rays();
    std::shared_ptr<FaintKernels> faint_ = make_faint();
    std::shared_ptr<FilterKernels> filter_ = make_filter();
    std::shared_ptr<PeakKernels> peaks_ = make_peaks();
    std::shared_ptr<SpotKernels> spots_ = make_spots();
    std::shared_ptr<PaintKernels> paint_ = make_paint();
    std::shared_ptr<DepthKernels> depth_ = make_depth();
    std::shared_ptr<FusionKernels> fusion_ = make_fusion();
    std::shared_ptr<TerrainKernels> terrain_ = make_terrain();
    std::shared_ptr<PixeltovoxelKernels> pixeltovoxel_ = make_pixeltovoxel();
};

}  // namespace

std::unique_ptr<Backend> make_backend() {
    return std::make_unique<CpuBackend>();
}

}  // namespace vs::cpu
