#include <mutex>

#include "cpu/kernels.hpp"
#include "python/src/kernels.hpp"

namespace vs::python {
namespace {

/// With the type as a constant, the choice among types is made once a row.
template <Scalar type>
Findings convert_row(Conversion job, std::int64_t y, Findings findings) {
    if constexpr (type != Scalar::none) job.from_type = type;
    const std::uint8_t* source = job.row(y);
    for (std::int64_t x = 0; x < job.shape[2]; ++x) job.convert(source, y, x, findings);
    return findings;
}

class CpuKernels final : public ArrayKernels {
public:
    Findings convert(const Conversion& job) override {
        const auto row = job.from_type == Scalar::u8    ? convert_row<Scalar::u8>
                         : job.from_type == Scalar::f32 ? convert_row<Scalar::f32>
                                                        : convert_row<Scalar::none>;
        const auto grain = static_cast<int>(1 + 16384 / (1 + job.shape[2]));
        Findings all;
        std::mutex mutex;
        cpu::run_ranges(static_cast<int>(job.rows()), grain, [&](int begin, int end) {
            Findings own;
            for (int y = begin; y < end; ++y) own = row(job, y, own);
            const std::lock_guard lock(mutex);
            all = {all.not_finite | own.not_finite, all.above_one | own.above_one};
        });
        return all;
    }

    void unbrick(const Volume& volume, float* to) override {
        cpu::for_each_index(volume.brick_count(), 256, [&](int brick) {
            if (volume.lit[brick] == 0) return;
            for (int slot = 0; slot < brick_voxels; ++slot) unbrick_voxel(volume, brick, slot, to);
        });
    }
};

}  // namespace

std::unique_ptr<ArrayKernels> make_cpu_kernels() {
    return std::make_unique<CpuKernels>();
}

}  // namespace vs::python
