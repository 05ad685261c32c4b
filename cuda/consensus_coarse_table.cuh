// Every fourth row and column of a summed-area table. Those of all cameras fit in the cache, which the full ones do
// not, and where motion is sparse they settle almost every lookup.
#pragma once

#include "core/stages/motion.hpp"

namespace vs::cuda {

struct CoarseTable {
    static constexpr int shift = 2;

    std::uint32_t* sums;
    glm::ivec2 size;

    static CoarseTable at(std::uint32_t* memory, const MotionMap& map) {
        return {memory, {divide_up(map.tile_count.x, 1 << shift) + 1, divide_up(map.tile_count.y, 1 << shift) + 1}};
    }
    [[nodiscard]] VS_HD int entries() const { return size.x * size.y; }
    __device__ __forceinline__ void fill(const MotionMap& map, int x, int y) const {
        sums[y * size.x + x] =
            map.sums[min(y << shift, map.tile_count.y) * map.tile_pitch + min(x << shift, map.tile_count.x)];
    }
    /// True if there is motion in `rect`, and perhaps if there is some just outside.
    __device__ __forceinline__ bool may_hold_motion(TileRect rect) const {
        constexpr int up = (1 << shift) - 1;
        const int top = (rect.low.y >> shift) * size.x;
        const int bottom = ((rect.high.y + up) >> shift) * size.x;
        const int left = rect.low.x >> shift;
        const int right = (rect.high.x + up) >> shift;
        return __ldg(sums + bottom + right) - __ldg(sums + bottom + left) !=
               __ldg(sums + top + right) - __ldg(sums + top + left);
    }
};

}  // namespace vs::cuda
