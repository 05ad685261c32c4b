// A warp takes one brick that a pass reaches or has to clear, and each lane every 32nd of its voxels. To measure, a
// warp takes one place.
#include "core/stages/show.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

template <class Pass>
__global__ void __launch_bounds__(block_threads) show_bricks(const __grid_constant__ Pass pass, Volume to) {
    const auto wanted = [&](int brick) { return to.lit[brick] != 0 || pass.reaches(brick); };
    for_each_brick(to, wanted, [&](int brick) {
        bool lit = false;
        if (pass.reaches(brick)) {
            for (int slot = lane_index(); slot < brick_voxels; slot += warp_lanes)
                lit |= write_slot(pass, to, brick, slot);
        } else {
            for (int turn = 0; turn < quads_a_lane; ++turn) lane_quad(to, brick, turn) = {};
        }
        const std::uint8_t cells = __any_sync(all_lanes, lit) ? all_cells : 0;
        if (lane_index() == 0) to.lit[brick] = cells;
    });
}

struct Places {
    glm::ivec3 voxels[ShowKernels::most_measured];
};

__global__ void measure_places(Volume volume, const __grid_constant__ Places places, float* values) {
    float largest = brightest_near(volume, places.voxels[blockIdx.x], lane_index(), warp_lanes);
    for (int step = warp_lanes / 2; step > 0; step /= 2)
        largest = fmaxf(largest, __shfl_down_sync(all_lanes, largest, step));
    if (lane_index() == 0) values[blockIdx.x] = largest;
}

class CudaShow final : public ShowKernels {
public:
    explicit CudaShow(Context& context) : context_(context) {}

    void fill(const FillPass& pass, const Volume& to) override { run(pass, to); }
    void tint(const TintPass& pass, const Volume& to) override { run(pass, to); }

    void start_measuring(const Volume& volume, std::span<const glm::ivec3> voxels) override {
        const Queue queue = context_.queue();
        Places places{};
        std::copy(voxels.begin(), voxels.end(), places.voxels);
        count_ = voxels.size();
        auto* values = values_.open<float>(most_measured * sizeof(float));
        measure_places<<<count_, warp_lanes, 0, queue.stream>>>(volume, places, values);
        check_launch("measure the targets");
        values_.close(queue);
    }
    std::span<float> finish_measuring() override { return {values_.collect<float>("measure the targets"), count_}; }

private:
    template <class Pass>
    void run(const Pass& pass, const Volume& to) {
        const Queue queue = context_.queue();
        show_bricks<<<brick_blocks(queue, to), block_threads, 0, queue.stream>>>(pass, to);
        check_launch("prepare the volume for showing");
    }

    Context& context_;
    Mailbox values_;
    std::size_t count_ = 0;
};

}  // namespace

std::shared_ptr<ShowKernels> make_show(Context& context) {
    return std::make_shared<CudaShow>(context);
}

}  // namespace vs::cuda
