#include <atomic>

#include "cpu/parallel.hpp"
#include "python/src/kernels.hpp"

namespace vs::python {
namespace {

/// With the type as a constant, the choice among types is made once a row.
template <Scalar type>
bool convert_row(Conversion job, std::int64_t y) {
    if constexpr (type != Scalar::none) job.from_type = type;
    const std::uint8_t* source = job.row(y);
    bool is_finite = true;
    for (std::int64_t x = 0; x < job.shape[2]; ++x) job.convert(source, y, x, is_finite);
    return is_finite;
}

class CpuKernels final : public ArrayKernels {
public:
    bool convert(const Conversion& job) override {
        const auto row = job.from_type == Scalar::u8    ? convert_row<Scalar::u8>
                         : job.from_type == Scalar::f32 ? convert_row<Scalar::f32>
                                                        : convert_row<Scalar::none>;
        const auto grain = static_cast<int>(1 + 16384 / (1 + job.shape[2]));
        std::atomic<bool> is_finite = true;
        cpu::for_each_index(static_cast<int>(job.rows()), grain, [&](int y) {
            if (!row(job, y)) is_finite = false;
        });
        return is_finite;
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
