// A thread takes one pixel or one voxel. For rays a warp takes a patch of 8 x 4 pixels, which tend to change together,
// and adds to the voxels atomically.
#include "core/stages/dense.hpp"
#include "cuda/launch.cuh"
#include "cuda/world.hpp"

namespace vs::cuda {
namespace {

__device__ __forceinline__ glm::ivec2 thread_place() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y};
}

dim3 blocks_over(glm::ivec2 size, dim3 block, int layers = 1) {
    return dim3(divide_up(size.x, block.x), divide_up(size.y, block.y), layers);
}

__global__ void add_dense_rays(const __grid_constant__ RayJob job, DenseVolume volume) {
    const glm::ivec2 pixel = thread_place() + glm::ivec2(0, job.top);
    if (pixel.x >= job.change.now.size.x || pixel.y >= job.top + job.rows) return;
    const float amount = job.amount(pixel.x, pixel.y);
    if (amount == 0) return;
    walk_ray(job.eye, job.direction(pixel.x, pixel.y), volume.size, [&](glm::ivec3 voxel, float distance) {
        atomicAdd(volume.at(voxel), attenuated(amount, job.attenuation, distance));
    });
}

__global__ void difference_pictures(const __grid_constant__ Change change, float* to) {
    const glm::ivec2 pixel = thread_place();
    const glm::ivec2 size = change.now.size;
    if (pixel.x < size.x && pixel.y < size.y) row_of(to, size.x, pixel.y)[pixel.x] = change.at(pixel.x, pixel.y);
}

__global__ void blur_dense(const __grid_constant__ DenseBlur pass) {
    const glm::ivec2 place = thread_place();
    if (place.x < pass.size.z && place.y < pass.size.y) pass.blur({blockIdx.z, place.y, place.x});
}

class CudaDense final : public DenseKernels {
public:
    explicit CudaDense(std::function<Queue()> queue) : queue_(std::move(queue)) {}

    void clear(const DenseVolume& volume) override {
        const std::size_t bytes = Grid{.size = volume.size}.voxel_count() * sizeof(float);
        check(cudaMemsetAsync(volume.values, 0, bytes, queue_().stream), "clear a volume");
    }
    void add_rays(const RayJob& job, const DenseVolume& volume) override {
        const dim3 block(8, 16);
        add_dense_rays<<<blocks_over({job.change.now.size.x, job.rows}, block), block, 0, queue_().stream>>>(job,
                                                                                                             volume);
        check_launch("cast rays");
    }
    void difference(const Change& change, float* to) override {
        const dim3 block(64, 4);
        difference_pictures<<<blocks_over(change.now.size, block), block, 0, queue_().stream>>>(change, to);
        check_launch("subtract pictures");
    }
    void blur(const DenseBlur& pass) override {
        const dim3 block(32, 8);
        blur_dense<<<blocks_over({pass.size.z, pass.size.y}, block, pass.size.x), block, 0, queue_().stream>>>(pass);
        check_launch("blur a volume");
    }

private:
    std::function<Queue()> queue_;
};

}  // namespace

std::unique_ptr<DenseKernels> make_dense_kernels(std::function<Queue()> queue) {
    return std::make_unique<CudaDense>(std::move(queue));
}

}  // namespace vs::cuda
