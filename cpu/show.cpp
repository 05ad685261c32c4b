// One task takes a run of bricks, and skips those that stay dark.
#include <algorithm>

#include "core/stages/show.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

template <class Pass>
void run(const Pass& pass, const Volume& to) {
    for_each_index(to.brick_count(), 64, [&](int brick) {
        bool lit = false;
        if (pass.reaches(brick)) {
            for (int slot = 0; slot < brick_voxels; ++slot) lit |= write_slot(pass, to, brick, slot);
        } else if (to.lit[brick] != 0) {
            std::fill_n(to.brick_values(brick), brick_voxels, 0.0F);
        }
        to.lit[brick] = lit ? all_cells : 0;
    });
}

class CpuShow final : public ShowKernels {
public:
    void fill(const FillPass& pass, const Volume& to) override { run(pass, to); }
    void tint(const TintPass& pass, const Volume& to) override { run(pass, to); }
    void measure(const Volume& volume, std::span<const glm::ivec3> voxels, std::span<float> values) override {
        std::ranges::transform(voxels, values.begin(), [&](glm::ivec3 voxel) { return brightest_near(volume, voxel); });
    }
};

}  // namespace

std::shared_ptr<ShowKernels> make_show() {
    return std::make_shared<CpuShow>();
}

}  // namespace vs::cpu
