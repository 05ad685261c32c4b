// One task takes a run of bricks, and skips those that stay dark.
#include <algorithm>
#include <vector>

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
    void start_measuring(const Volume& volume, std::span<const glm::ivec3> voxels) override {
        values_.reserve(most_measured);
        values_.clear();
        for (const glm::ivec3 voxel : voxels) values_.push_back(brightest_near(volume, voxel));
    }
    std::span<float> finish_measuring() override { return values_; }

private:
    std::vector<float> values_;
};

}  // namespace

std::shared_ptr<ShowKernels> make_show() {
    return std::make_shared<CpuShow>();
}

}  // namespace vs::cpu
