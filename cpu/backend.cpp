#include "cpu/backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "core/backend/storage.hpp"
#include "core/base/error.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

using Clock = std::chrono::steady_clock;

class CpuBackend final : public Backend {
public:
    [[nodiscard]] std::string description() const override { return fmt::format("the CPU ({} threads)", cores()); }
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
    [[nodiscard]] const Kernels& kernels() const override { return kernels_; }

    void begin_stage(Stage stage) override { begun_[static_cast<std::size_t>(stage)] = Clock::now(); }
    void end_stage(Stage stage) override { ended_[static_cast<std::size_t>(stage)] = Clock::now(); }
    double elapsed_ms(Stage first, Stage last) override {
        const auto elapsed = ended_[static_cast<std::size_t>(last)] - begun_[static_cast<std::size_t>(first)];
        return std::chrono::duration<double, std::milli>(elapsed).count();
    }

private:
    std::array<Clock::time_point, stage_count> begun_, ended_;
    Kernels kernels_{make_motion(),  make_consensus(),    make_rays(),  make_faint(),  make_filter(),
                     make_peaks(),   make_spots(),        make_paint(), make_depth(),  make_fusion(),
                     make_terrain(), make_pixeltovoxel(), make_show(),  make_inspect()};
};

}  // namespace

std::unique_ptr<Backend> make_backend() {
    return std::make_unique<CpuBackend>();
}

}  // namespace vs::cpu
