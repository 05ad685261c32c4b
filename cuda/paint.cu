// Writes the renderer's images through surfaces. A warp paints one brick, if it is lit or the image still shows
// something there. A thread paints one texel of a camera's picture and of its motion.
#include <cuda_fp16.h>

#include "core/stages/paint.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/paint_surfaces.hpp"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

__global__ void __launch_bounds__(block_threads)
    paint_bricks(Volume volume, cudaSurfaceObject_t voxels, cudaSurfaceObject_t bricks) {
    constexpr int texel = sizeof(unsigned short);  // surfaces count x in bytes
    const auto wanted = [&](int brick) {
        const glm::ivec3 place = volume.brick_place(brick);
        return volume.lit[brick] != 0 || surf3Dread<unsigned short>(bricks, place.x * texel, place.y, place.z) != 0;
    };
    for_each_brick(volume, wanted, [&](int brick) {
        const glm::ivec3 place = volume.brick_place(brick);
        unsigned largest = 0;  // half floats that are not negative sort as their bits do
#pragma unroll
        for (int index = 0; index < brick_voxels; index += warp_lanes) {
            const int order = index + lane_index();
            const glm::ivec3 local(order & 7, (order >> 3) & 7, order >> 6);
            const glm::ivec3 voxel = place * brick_side + local;
            const float value = fminf(__ldg(volume.brick_values(brick) + slot_of(local)), brightest_texel);
            const unsigned short bits = __half_as_ushort(__float2half_rn(value));
            if (volume.contains(voxel)) surf3Dwrite(bits, voxels, voxel.x * texel, voxel.y, voxel.z);
            largest = max(largest, static_cast<unsigned>(bits));
        }
        for (int step = warp_lanes / 2; step > 0; step /= 2)
            largest = max(largest, __shfl_down_sync(all_lanes, largest, step));
        if (lane_index() == 0)
            surf3Dwrite(static_cast<unsigned short>(largest), bricks, place.x * texel, place.y, place.z);
    });
}

struct CameraPaint {
    PaintJob job;
    Palette palette;
    CameraSurfaces to;
};

__global__ void paint_texels(const __grid_constant__ PerCamera<CameraPaint> cameras) {
    const CameraPaint& camera = cameras.items[blockIdx.z];
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= camera.to.size.x || y >= camera.to.size.y) return;
    surf2Dwrite(picture_texel(camera.job.planes, camera.palette, x, y), camera.to.picture, x * 4, y);
    surf2Dwrite(motion_texel(camera.job.motion, camera.palette.shrink, x, y), camera.to.motion, x * 4, y);
}

class CudaPaint final : public PaintKernels {
public:
    explicit CudaPaint(Context& context) : context_(context) {}

    std::unique_ptr<Surfaces> attach(const SurfaceSet& set) override {
        return std::make_unique<CudaSurfaces>(context_.device(), set, context_.queue().stream);
    }

    std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder order) override {
        auto& own = dynamic_cast<CudaSurfaces&>(surfaces);
        own.wait_for_release(context_.queue(), order);
        canvases_.clear();
        for (const CudaSurfaces::Extra& extra : own.extras()) canvases_.push_back({extra.surface, nullptr, extra.size});
        return canvases_;
    }

    void write(Surfaces& surfaces, const Volume& volume, std::span<const PaintJob> cameras, PaintOrder order) override {
        dynamic_cast<CudaSurfaces&>(surfaces).paint(context_.queue(), volume, cameras, order);
    }

private:
    Context& context_;
    std::vector<Canvas> canvases_;
};

}  // namespace

void paint_volume(Queue queue, const Volume& volume, cudaSurfaceObject_t voxels, cudaSurfaceObject_t bricks) {
    paint_bricks<<<brick_blocks(queue, volume), block_threads, 0, queue.stream>>>(volume, voxels, bricks);
    check_launch("paint the volume");
}

void paint_cameras(Queue queue, std::span<const PaintJob> jobs, std::span<const CameraSurfaces> surfaces) {
    if (jobs.size() > few_cameras) {
        paint_cameras(queue, jobs.subspan(few_cameras), surfaces.subspan(few_cameras));
        jobs = jobs.first(few_cameras);
    }
    if (jobs.empty()) return;
    std::array<CameraPaint, few_cameras> cameras;
    glm::ivec2 largest(1);
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        const glm::ivec2 size = surfaces[index].size;
        cameras[index] = {jobs[index], Palette(jobs[index].planes, size), surfaces[index]};
        largest = {std::max(largest.x, size.x), std::max(largest.y, size.y)};
    }
    const PerCamera<CameraPaint> batch({cameras.data(), jobs.size()});
    const dim3 blocks(divide_up(largest.x, 32), divide_up(largest.y, 8), batch.count);
    paint_texels<<<blocks, dim3(32, 8), 0, queue.stream>>>(batch);
    check_launch("paint the cameras");
}

std::shared_ptr<PaintKernels> make_paint(Context& context) {
    return std::make_shared<CudaPaint>(context);
}

}  // namespace vs::cuda
