// A thread draws the two triangles of one cell, and a warp's cells lie side by side, as do their pixels. A triangle
// that covers many pixels, such as the ground at a camera's feet, is drawn by the whole warp.
#include "core/stages/terrain.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

constexpr int most_pixels_alone = 64;

__device__ __forceinline__ void keep_highest(float* pixel, float value) {
    const int bits = __float_as_int(value);
    if (bits >= 0) {
        atomicMax(reinterpret_cast<int*>(pixel), bits);
    } else {
        atomicMin(reinterpret_cast<unsigned*>(pixel), static_cast<unsigned>(bits));
    }
}

__global__ void __launch_bounds__(block_threads) draw_cells(Mesh mesh, Raster raster, int blocks_a_row) {
    const int first = blockIdx.x % blocks_a_row * warp_lanes;
    const int y = blockIdx.x / blocks_a_row * block_warps + threadIdx.x / warp_lanes;
    if (y >= mesh.size.y - 1) return;
    const int x = first + lane_index();
    const auto keep = [&](int index, float value) { keep_highest(raster.values + index, value); };
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        const Triangle own(mesh, {lesser(x, mesh.size.x - 2), y}, half, raster.size);
        const int area = x < mesh.size.x - 1 ? own.area() : 0;
        if (area > 0 && area <= most_pixels_alone) draw_triangle(own, raster.size.x, keep);
        for (unsigned large = __ballot_sync(all_lanes, area > most_pixels_alone); large != 0; large &= large - 1) {
            const Triangle shared(mesh, {first + __ffs(large) - 1, y}, half, raster.size);
            const int width = shared.high.x - shared.low.x + 1;
            for (int at = lane_index(); at < shared.area(); at += warp_lanes) {
                const glm::ivec2 pixel = shared.low + glm::ivec2(at % width, at / width);
                if (float value = 0; shared.covers(pixel.x, pixel.y, value))
                    keep(pixel.y * raster.size.x + pixel.x, value);
            }
        }
    }
}

class CudaTerrain final : public TerrainKernels {
public:
    explicit CudaTerrain(Context& context) : context_(context) {}

    void rasterise(const Mesh& mesh, const Raster& raster) override {
        const Queue queue = context_.queue();
        check(cudaMemsetAsync(raster.values, uncovered_bits & 0xFFU, raster.count() * sizeof(float), queue.stream),
              "clear a raster");
        if (mesh.size.x < 2 || mesh.size.y < 2) return;
        const int blocks_a_row = divide_up(mesh.size.x - 1, warp_lanes);
        draw_cells<<<blocks_a_row * divide_up(mesh.size.y - 1, block_warps), block_threads, 0, queue.stream>>>(
            mesh, raster, blocks_a_row);
        check_launch("rasterise terrain");
    }

private:
    Context& context_;
};

}  // namespace

std::shared_ptr<TerrainKernels> make_terrain(Context& context) {
    return std::make_shared<CudaTerrain>(context);
}

}  // namespace vs::cuda
