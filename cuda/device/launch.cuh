// Launch shapes that several kernels share.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "core/base/camera_set.hpp"
#include "core/geometry/volume.hpp"
#include "cuda/device/context.hpp"

namespace vs::cuda {

inline constexpr int warp_lanes = 32;
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_lanes;
inline constexpr unsigned all_lanes = 0xFFFFFFFFU;

/// One item a camera, passed as a kernel's argument. That puts it in the constant bank with no copy to wait for.
template <class Item>
struct PerCamera {
    using Set = FewCameraSet;

    int count;
    Item items[few_cameras];

    explicit PerCamera(std::span<const Item> from) : count(static_cast<int>(from.size())) {
        if (count > few_cameras) throw std::logic_error("too many cameras for a kernel's arguments");
        std::copy(from.begin(), from.end(), items);
    }
};

/// The same in the device's memory, for a rig that is too large for a kernel's arguments.
template <class Item>
struct ManyCameras {
    using Set = CameraSet;

    int count;
    const Item* __restrict__ items;
};

/// Calls `launch` with whichever of the two holds the items. Many are sent to `room`.
template <class Item, class Launch>
void with_cameras(Context& context, std::span<const Item> items, Buffer& room, const Launch& launch) {
    if (items.size() <= few_cameras)
        launch(PerCamera<Item>(items));
    else
        launch(ManyCameras<Item>{static_cast<int>(items.size()), context.send(items, room)});
}

inline void check_launch(const char* what) {
    check(cudaGetLastError(), what);
}

__device__ __forceinline__ int lane_index() {
    return static_cast<int>(threadIdx.x % warp_lanes);
}

/// Kernels that look up pictures take bricks region by region, as close bricks look at close pixels.
inline constexpr int region_side = 4;
inline constexpr int region_bricks = region_side * region_side * region_side;

inline dim3 regions_of(const Volume& volume) {
    return dim3(divide_up(volume.bricks.x, region_side), divide_up(volume.bricks.y, region_side),
                divide_up(volume.bricks.z, region_side));
}

/// The first voxel of a region's brick. Bricks are numbered as an octree, so that close numbers lie close together.
__device__ __forceinline__ glm::ivec3 corner_of(glm::ivec3 region, int brick) {
    return region * (region_side * brick_side) + 4 * cell_corner(brick >> 3) + 2 * cell_corner(brick & 7);
}

/// Blocks for a kernel that uses for_each_brick().
inline int brick_blocks(Queue queue, const Volume& volume) {
    return std::min(divide_up(volume.brick_count(), block_warps), queue.multiprocessors * 32);
}

/// Each lane tests one brick with `wanted(brick)`, and the whole warp then calls `work(brick)` for those that
/// pass. A warp's bricks lie far apart, so that a bright region is shared among many warps.
template <class Wanted, class Work>
__device__ __forceinline__ void for_each_brick(const Volume& volume, Wanted wanted, Work work) {
    const int warps = static_cast<int>(gridDim.x) * block_warps;
    const int count = volume.brick_count();
    for (int first = blockIdx.x * block_warps + threadIdx.x / warp_lanes; first < count; first += warps * warp_lanes) {
        const int mine = first + lane_index() * warps;
        for (unsigned lanes = __ballot_sync(all_lanes, mine < count && wanted(mine)); lanes != 0; lanes &= lanes - 1) {
            work(first + (__ffs(lanes) - 1) * warps);
        }
    }
}

/// A brick is 128 rows of four voxels along x. A warp covers it with four such loads a lane.
inline constexpr int quads_a_lane = brick_voxels / 4 / warp_lanes;

__device__ __forceinline__ float4& lane_quad(const Volume& volume, int brick, int turn) {
    return reinterpret_cast<float4*>(volume.brick_values(brick))[turn * warp_lanes + lane_index()];
}

__device__ __forceinline__ float largest_of(float4 quad) {
    return fmaxf(fmaxf(quad.x, quad.y), fmaxf(quad.z, quad.w));
}

}  // namespace vs::cuda
