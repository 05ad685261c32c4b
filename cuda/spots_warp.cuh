// The threads of a warp as the `Team` of core/stages/blobs.hpp.
#pragma once

#include "core/stages/blobs.hpp"
#include "cuda/device/launch.cuh"

namespace vs::cuda {

struct Warp {
    static constexpr int size = warp_lanes;
    __device__ static int rank() { return lane_index(); }
    template <class Sum>
    __device__ static Sum sum(Sum value) {
        for (int step = warp_lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(all_lanes, value, step);
        return value;
    }
#if __CUDA_ARCH__ >= 800
    __device__ static int sum(int value) {
        return __reduce_add_sync(all_lanes, value);
    }
#endif
    __device__ static int most(int value) {
#if __CUDA_ARCH__ >= 800
        return __reduce_max_sync(all_lanes, value);
#else
        for (int step = warp_lanes / 2; step > 0; step /= 2)
            value = max(value, __shfl_xor_sync(all_lanes, value, step));
        return value;
#endif
    }

    /// One lane visits each place from `low` up to `high`. They cover a patch at a time, as most boxes are narrow.
    template <class Visit>
    __device__ static void share_out(glm::ivec2 low, glm::ivec2 high, const Visit& visit) {
        constexpr int columns = 4;
        for (int y = low.y + rank() / columns; y < high.y; y += size / columns) {
            for (int x = low.x + rank() % columns; x < high.x; x += columns) visit(x, y);
        }
    }

    /// False if it is outdone. Each lane has a row of the window, with a bit for each of its cells.
    __device__ static bool grow(const MotionCells& cells, Growth& growth) {
        static_assert(2 * growth_reach < warp_lanes);
        const MotionMap& map = cells.map;
        const int left = growth.seed.x - growth_reach;
        const int y = growth.seed.y + rank() - growth_reach;
        if (cells.shift > 2)
            return flood<std::int64_t>(growth, ~0U, [&](int column) { return cells.at(left + column, y); });

        const glm::ivec2 count = cells.shift == 0 ? map.size : map.tile_count;
        const unsigned inside = y >= 0 && y < count.y ? ~0U << max(-left, 0) & ~0U >> max(left + 32 - count.x, 0) : 0;
        const std::uint16_t* tiles = row_of(map.tiles, map.tile_pitch, cells.shift == 0 ? y >> 2 : y);
        if (cells.shift > 0) return flood<int>(growth, inside, [&](int column) -> int { return tiles[left + column]; });
        const std::uint8_t* pixels = row_of(map.pixels, map.pixel_pitch(), y);
        return flood<int>(growth, inside, [&](int column) {
            // Both are loaded at once, though a still tile's pixels are stale.
            const int value = pixels[left + column];
            return tiles[(left + column) >> 2] != 0 ? value : 0;
        });
    }

private:
    /// `value_at` takes the columns of this lane's row that are `inside`. `Sum` holds the moments of a whole window.
    template <class Sum, class ValueAt>
    __device__ __forceinline__ static bool flood(Growth& growth, unsigned inside, const ValueAt& value_at) {
        constexpr unsigned middle = 1U << growth_reach;
        const int dy = rank() - growth_reach;
        const unsigned off_edge = magnitude(dy) < growth_reach ? square(middle) - 2 : 0;
        const unsigned before_seed = dy < 0 ? ~0U : (dy == 0 ? middle - 1 : 0);
        unsigned met = dy == 0 ? middle : 0;
        unsigned strong = 0;
        Sum weight = 0, x = 0, xx = 0;
        for (unsigned waiting = met; __any_sync(all_lanes, waiting != 0); met |= waiting) {
            unsigned fresh = 0;
            int rival = 0;  // as in outdoes()
            while (waiting != 0) {
                const int column = 31 - __clz(waiting);
                const unsigned bit = 1U << column;
                waiting ^= bit;
                const int value = value_at(column);
                const Sum moment = Sum{value} * (column - growth_reach);
                weight += value;
                x += moment;
                xx += moment * (column - growth_reach);
                rival = max(rival, value + ((before_seed & bit) != 0 ? 1 : 0));
                fresh |= value >= growth.floor ? bit : 0;
            }
            if (__any_sync(all_lanes, rival > growth.top)) return false;
            strong |= fresh;
            fresh &= off_edge;
            const unsigned beside = fresh | fresh << 1U | fresh >> 1U;
            waiting = (beside | __shfl_up_sync(all_lanes, beside, 1) | __shfl_down_sync(all_lanes, beside, 1)) &
                      inside & ~met;
        }
        growth.sums = {sum(weight), sum(x), sum(weight * dy), sum(xx), sum(x * dy), sum(weight * dy * dy)};
        const unsigned rows = __ballot_sync(all_lanes, strong != 0) | middle;
        const unsigned columns = strong | middle;
        growth.low = glm::ivec2(-most(-__ffs(columns)), __ffs(rows)) - 1 - growth_reach;
        growth.high = glm::ivec2(most(31 - __clz(columns)), 31 - __clz(rows)) - growth_reach;
        growth.is_open = __any_sync(all_lanes, (strong & ~off_edge) != 0);
        return true;
    }
};

}  // namespace vs::cuda
