// A warp measures one spot, with its lanes laid over the window as 8 x 4.
#pragma once

#include "cuda/device/launch.cuh"

namespace vs::cuda {

inline constexpr int spot_warps = 4;

struct WarpTeam {
    static constexpr int columns = 8, rows = 4;

    __device__ static glm::ivec2 place() { return {lane_index() % columns, lane_index() / columns}; }
    __device__ static std::int64_t total(std::int64_t own) {
        for (int step = warp_lanes / 2; step > 0; step /= 2) own += __shfl_xor_sync(all_lanes, own, step);
        return own;
    }
    __device__ static std::uint64_t largest(std::uint64_t own) {
        for (int step = warp_lanes / 2; step > 0; step /= 2) own = greater(own, __shfl_xor_sync(all_lanes, own, step));
        return own;
    }
};

}  // namespace vs::cuda
