// A thread walks the ray of one pixel and adds to the voxels atomically. A warp takes a patch of 8 x 4 pixels,
// which tend to change together.
#include "core/rays.hpp"
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

__global__ void cast_rays(const __grid_constant__ View view, float attenuation, Volume volume) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= view.motion.size.x || y >= view.motion.size.y) return;
    int last_brick = -1;
    cast_pixel(view, x, y, volume.size, attenuation, [&](glm::ivec3 voxel, float amount) {
        const int brick = volume.brick_of(voxel);
        atomicAdd(volume.brick_values(brick) + slot_of(voxel), amount);
        if (brick != last_brick) volume.lit[brick] = all_cells;
        last_brick = brick;
    });
}

}  // namespace

void project_rays(Queue queue, std::span<const View> views, float attenuation, const Volume& volume) {
    clear(queue, volume);
    for (const View& view : views) {
        const dim3 blocks(divide_up(view.motion.size.x, 8), divide_up(view.motion.size.y, 16));
        cast_rays<<<blocks, dim3(8, 16), 0, queue.stream>>>(view, attenuation, volume);
    }
    check_launch("cast rays");
}

}  // namespace vs::cuda
