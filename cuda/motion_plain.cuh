// One tile's motion under the `difference` and `none` models.
#pragma once

#include "core/stages/motion.hpp"

namespace vs::cuda {

/// A tile's row of samples, which loads as one word.
template <class Sample>
struct alignas(tile_side * sizeof(Sample)) Quad {
    Sample at[tile_side];
};

/// Rows are padded to 16 bytes, so a quad that overhangs the picture is still readable.
template <class Sample>
__device__ __forceinline__ Quad<Sample> load_quad(const std::uint8_t* luma, int pitch, int tile_x, int y) {
    using Word = std::conditional_t<sizeof(Sample) == 1, unsigned, uint2>;
    const Word word = __ldg(reinterpret_cast<const Word*>(row_of(luma, pitch, y)) + tile_x);
    Quad<Sample> quad;
    memcpy(&quad, &word, sizeof word);
    return quad;
}

/// The motion of a tile: one word a row, one byte a pixel.
struct TileMotion {
    unsigned rows[tile_side];
};

template <class Sample, MotionModel model>
__device__ __forceinline__ TileMotion plain_tile(const MotionJob& job, int tile_x, int tile_y) {
    Quad<Sample> now[tile_side];
    Quad<Sample> before[tile_side];
#pragma unroll
    for (int row = 0; row < tile_side; ++row) {
        const int y = min(tile_y * tile_side + row, job.now.size.y - 1);
        now[row] = load_quad<Sample>(job.now.luma, job.now.luma_pitch, tile_x, y);
        if (model == MotionModel::difference) before[row] = load_quad<Sample>(job.before, job.before_pitch, tile_x, y);
    }
    TileMotion tile{};
    if constexpr (sizeof(Sample) == 1 && model == MotionModel::difference) {
        // Almost every tile is still, which four bytes at a time can tell.
        unsigned over = 0;
#pragma unroll
        for (int row = 0; row < tile_side; ++row) {
            const unsigned change =
                __vabsdiffu4(*reinterpret_cast<unsigned*>(&now[row]), *reinterpret_cast<unsigned*>(&before[row]));
            over |= __vsetgtu4(change, min(job.rule.threshold, 255) * 0x01010101U);
        }
        if (over == 0) return tile;
    }
#pragma unroll
    for (int row = 0; row < tile_side; ++row) {
#pragma unroll
        for (int i = 0; i < tile_side; ++i) {
            const int codes = model == MotionModel::difference ? abs(now[row].at[i] - before[row].at[i])
                                                               : now[row].at[i] - job.rule.dark;
            tile.rows[row] |= static_cast<unsigned>(plain_motion(codes, job.rule)) << (8 * i);
        }
    }
    return tile;
}

/// These models carry nothing from one tile to the next.
template <class Sample, MotionModel model>
class PlainWalk {
public:
    static constexpr int resident_blocks = sizeof(Sample) == 1 ? 12 : 8;

    __device__ __forceinline__ PlainWalk(const MotionJob& job, int tile_x, int /*tile_y*/)
        : job_(job), tile_x_(tile_x) {}
    __device__ __forceinline__ TileMotion next(int tile_y) const {
        return plain_tile<Sample, model>(job_, tile_x_, tile_y);
    }

private:
    const MotionJob& job_;
    int tile_x_;
};

}  // namespace vs::cuda
