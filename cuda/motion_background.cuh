// The `background` model for a thread that walks down a column of tiles. A pixel's surroundings span nine rows, so
// the thread keeps running sums of them in registers, and loads and filters each row once.
#pragma once

#include "core/stages/background.hpp"
#include "cuda/motion_plain.cuh"

namespace vs::cuda {

/// A tile's row and the quads on either side.
template <class Sample>
struct Strip {
    using Word = std::conditional_t<sizeof(Sample) == 1, unsigned, unsigned long long>;
    static constexpr int bits = 8 * sizeof(Sample);
    static constexpr Word sample_mask = (Word{1} << bits) - 1;
    Word quads[3];

    /// Fills what lies beyond the picture with its edge. `inside` counts the samples up to the right edge.
    __device__ __forceinline__ void repeat_edges(bool at_left, int inside) {
        constexpr Word ones = ~Word{0} / sample_mask;
        if (at_left) quads[0] = (quads[1] & sample_mask) * ones;
        const Word last = inside > 2 * tile_side ? quads[2] : quads[1];
        const Word edge = (last >> (bits * ((inside - 1) & 3)) & sample_mask) * ones;
#pragma unroll
        for (int part = 1; part < 3; ++part) {
            const int kept = clamped(inside - part * tile_side, 0, tile_side);
            const Word beyond = kept == tile_side ? 0 : ~Word{0} << (bits * kept);
            quads[part] = (quads[part] & ~beyond) | (edge & beyond);
        }
    }
    /// The sum of the samples around pixel `i` of the tile, each times `weight(offset)`. With constant arguments,
    /// that is one instruction for each quad of bytes that it touches.
    template <class Weight>
    __device__ __forceinline__ int weigh(int i, Weight weight) const {
        int sum = 0;
#pragma unroll
        for (int part = 0; part < 3; ++part) {
            unsigned weights = 0;
#pragma unroll
            for (int k = 0; k < tile_side; ++k) {
                const int factor = weight((part - 1) * tile_side + k - i);
                weights |= static_cast<unsigned>(factor & 0xFF) << (8 * k);
                if constexpr (sizeof(Sample) == 2)
                    sum += factor * static_cast<int>(quads[part] >> (bits * k) & sample_mask);
            }
            if (sizeof(Sample) == 1 && weights != 0) {
                asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(static_cast<unsigned>(quads[part])), "r"(weights));
            }
        }
        return sum;
    }
};

template <class Sample, bool with_evidence>
class BackgroundWalk {
public:
    static constexpr int resident_blocks = sizeof(Sample) == 1 ? 4 : 2;

    /// Starts above the tile.
    __device__ __forceinline__ BackgroundWalk(const MotionJob& job, int tile_x, int tile_y)
        : job_(job),
          tile_x_(tile_x),
          steps_(reinterpret_cast<unsigned*>(steps_of_row(job, tile_y * tile_side)) + tile_x),
          word_(words_of_row(job, tile_y) + tile_x) {
#pragma unroll
        for (int step = -1; step <= 0; ++step) take_rows(tile_y + step);
    }

    /// Each call must be for the tile below the last.
    __device__ __forceinline__ TileMotion next(int tile_y) {
        const MotionRule& rule = job_.rule;
        const int pitch = job_.map.tile_pitch;
        std::uint32_t* const word = word_;
        unsigned* const first_steps = steps_;
        word_ += pitch;
        steps_ += tile_side * pitch;
        TileBackground background{TileState::of(*word)};
        unsigned steps[tile_side];
#pragma unroll
        for (int row = 0; row < tile_side; ++row) steps[row] = first_steps[row * pitch];
        take_rows(tile_y + 1);
        if ((tile_y + 1) % band_tiles != 0 && tile_y + 1 < job_.map.tile_count.y) prefetch(tile_y + 1);

        TileValues contrasts;
        for_each_pixel([&](int i, int row, int at) {
            contrasts[at] = texture(i, row).contrast;
            background.steps[at] = signed_byte(steps[row], i);
        });
        if (rule.first) background.start(contrasts);
        // Almost every tile is still even with no allowance for shake, which is cheaper to tell.
        TileMotion tile{};
        if (background.peak(contrasts) > background.state.least_limit(rule)) {
            for_each_pixel([&](int i, int row, int at) {
                const Texture now{contrasts[at], texture(i, row).shake};
                tile.rows[row] |= static_cast<unsigned>(background.state.motion(now, background.mean(at), rule))
                                  << (8 * i);
            });
        }
        if constexpr (with_evidence) {
            const float sigma = background.state.evidence_sigma(rule);
            TileValues evidence;
            for_each_pixel(
                [&](int, int, int at) { evidence[at] = evidence_of(contrasts[at] - background.mean(at), sigma); });
#pragma unroll
            for (int row = 0; row < tile_side; ++row) {
                row_of(reinterpret_cast<unsigned*>(job_.evidence), job_.map.tile_pitch,
                       tile_y * tile_side + row)[tile_x_] = bytes_of(evidence + row * tile_side);
            }
        }
        if (!rule.learn) return tile;
        background.learn(contrasts, rule);
        *word = background.state.word();
#pragma unroll
        for (int row = 0; row < tile_side; ++row)
            first_steps[row * pitch] = bytes_of(background.steps + row * tile_side);
        return tile;
    }

private:
    static_assert(surround_reach == tile_side);
    static constexpr int strip_count = 2 * tile_side + 1;
    static constexpr int total_count = 3 * tile_side;
    /// The surroundings of bytes fit in 16 bits, so two columns share a register. Carries cancel in a difference.
    static constexpr int packed = sizeof(Sample) == 1 ? 2 : 1;

    /// In one instruction, where a cast takes two.
    __device__ __forceinline__ static int signed_byte(unsigned word, int index) {
        int value;
        asm("prmt.b32 %0, %1, 0, %2;" : "=r"(value) : "r"(word), "r"(0x8880 + 0x1111 * index));
        return value;
    }
    /// The lowest bytes of four values.
    __device__ __forceinline__ static unsigned bytes_of(const int* values) {
        return __byte_perm(__byte_perm(values[0], values[1], 0x40), __byte_perm(values[2], values[3], 0x40), 0x5410);
    }
    template <class Visit>
    __device__ __forceinline__ static void for_each_pixel(Visit visit) {
#pragma unroll
        for (int at = 0; at < tile_pixels; ++at) visit(at % tile_side, at / tile_side, at);
    }
    /// The compiler shares the sums between calls, and drops those that a caller does not use.
    __device__ __forceinline__ Texture texture(int i, int row) const {
        const auto narrow = [](int offset) { return greater(2 - magnitude(offset), 0); };
        const auto slope = [](int offset) { return magnitude(offset) == 1 ? offset : 0; };
        const auto blurred = [&](auto weight) {
            return strips_[row].weigh(i, weight) + 2 * strips_[row + 1].weigh(i, weight) +
                   strips_[row + 2].weigh(i, weight);
        };
        const unsigned word = totals_[row + 2 * surround_reach][i / packed] - totals_[row][i / packed];
        const unsigned surround = packed == 1 ? word : word >> (16 * (i % packed)) & 0xFFFFU;
        return Texture::of(blurred(narrow), static_cast<int>(surround), blurred(slope),
                           strips_[row + 2].weigh(i, narrow) - strips_[row].weigh(i, narrow));
    }
    /// Few threads fit on a multiprocessor, and no registers are left to load ahead into.
    __device__ __forceinline__ void prefetch(int tile_y) const {
        const auto fetch = [](const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); };
        fetch(steps_ + tile_x_ % tile_side * job_.map.tile_pitch);
        fetch(word_);
        const int y = lesser((tile_y + 1) * tile_side + tile_x_ % tile_side, job_.now.size.y - 1);
        fetch(row_of(job_.now.luma, job_.now.luma_pitch, y) + tile_x_ * sizeof(Quad<Sample>));
    }
    /// Moves down, so that the rows of `tile_y` are the last.
    __device__ __forceinline__ void take_rows(int tile_y) {
#pragma unroll
        for (int row = 0; row < strip_count - tile_side; ++row) strips_[row] = strips_[row + tile_side];
        Strip<Sample>* fresh = strips_ + strip_count - tile_side;
        // Quads past the picture's edge are not loaded, and are mended afterwards.
        const Planes& now = job_.now;
        const int last_quad = job_.map.tile_count.x - 1;
#pragma unroll
        for (int row = 0; row < tile_side; ++row) {
            const auto* words = reinterpret_cast<const typename Strip<Sample>::Word*>(row_of(
                                    now.luma, now.luma_pitch, clamped(tile_y * tile_side + row, 0, now.size.y - 1))) +
                                tile_x_;
            fresh[row].quads[0] = tile_x_ > 0 ? __ldg(words - 1) : 0;
            fresh[row].quads[1] = __ldg(words);
            fresh[row].quads[2] = tile_x_ < last_quad ? __ldg(words + 1) : 0;
        }
        if (tile_x_ == 0 || tile_x_ >= last_quad - 1) {
#pragma unroll
            for (int row = 0; row < tile_side; ++row) {
                fresh[row].repeat_edges(tile_x_ == 0, now.size.x - (tile_x_ - 1) * tile_side);
            }
        }
        const auto wide = [](int offset) { return clamped(surround_reach + 1 - magnitude(offset), 0, 2); };
#pragma unroll
        for (int i = 0; i < tile_side / packed; ++i) {
#pragma unroll
            for (int row = 0; row < total_count - tile_side; ++row) totals_[row][i] = totals_[row + tile_side][i];
#pragma unroll
            for (int row = total_count - tile_side; row < total_count; ++row) {
                const Strip<Sample>& strip = fresh[row % tile_side];
                unsigned across = strip.weigh(i * packed, wide);
                if constexpr (packed == 2) across += static_cast<unsigned>(strip.weigh(i * packed + 1, wide)) << 16U;
                totals_[row][i] = totals_[row - 1][i] + last_across_[i] + across;
                last_across_[i] = across;
            }
        }
    }

    const MotionJob& job_;
    int tile_x_;
    unsigned* steps_;  ///< Of the next tile, as is the word.
    std::uint32_t* word_;
    Strip<Sample> strips_[strip_count] = {};  ///< From the row above the tile.
    /// From `surround_reach` rows above the tile: each row's sum across, plus twice those of all the rows before it.
    unsigned totals_[total_count][tile_side / packed] = {};
    unsigned last_across_[tile_side / packed] = {};
};

}  // namespace vs::cuda
