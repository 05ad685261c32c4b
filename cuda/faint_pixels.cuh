// What one thread does with a camera's evidence: a column one tile wide and one band tall, four pixels to a word.
#pragma once

#include "core/stages/faint.hpp"

namespace vs::cuda {

/// The pixels of a tile's column in one row, with four more to either side. The picture's edges repeat.
struct QuadRow {
    unsigned left, own, right;
};

class QuadColumn {
public:
    __device__ __forceinline__ QuadColumn(const EvidenceMap& map, int tile_x)
        : tile_x_(tile_x), rest_(map.size.x - tile_x * tile_side), pitch_(map.pitch / 4), last_row_(map.size.y - 1) {}

    /// The bytes that are in the picture.
    [[nodiscard]] __device__ __forceinline__ unsigned inside() const { return rest_ >= 4 ? ~0U : ~(~0U << 8 * rest_); }

    [[nodiscard]] __device__ __forceinline__ QuadRow load(const std::int8_t* picture, int y) const {
        const unsigned* at = reinterpret_cast<const unsigned*>(picture) + (clamped(y, 0, last_row_) * pitch_ + tile_x_);
        // The pitch leaves room for one more word on the right.
        const unsigned own = __ldg(at);
        const unsigned next = __ldg(at + 1);
        return {__byte_perm(__ldg(at - (tile_x_ > 0 ? 1 : 0)), 0, tile_x_ > 0 ? 0x3210 : 0),
                __byte_perm(own, next, selector(0)), __byte_perm(own, next, selector(4))};
    }

private:
    [[nodiscard]] __device__ __forceinline__ unsigned selector(int first) const {
        unsigned bytes = 0;
        for (int x = 0; x < 4; ++x) bytes |= lesser(first + x, rest_ - 1) << 4 * x;
        return bytes;
    }

    int tile_x_, rest_, pitch_, last_row_;
};

__device__ __forceinline__ unsigned pack_bytes(const int (&values)[4]) {
    return __byte_perm(__byte_perm(values[0], values[1], 0x40), __byte_perm(values[2], values[3], 0x40), 0x5410);
}

/// The sum of the products of four signed bytes.
__device__ __forceinline__ int dot_bytes(unsigned a, unsigned b, int sum) {
    return __dp4a(static_cast<int>(a), static_cast<int>(b), sum);
}

/// The bytes to keep of the four pixels in row `y` of a tile, which has so much glare around it.
__device__ __forceinline__ unsigned without_halo(const EvidenceMap& map, int tile_x, int y, std::uint32_t around) {
    unsigned kept = ~0U;
#pragma unroll 1
    for (int x = 0; x < tile_side; ++x) {
        if (map.is_halo(tile_x * tile_side + x, y, around)) kept &= ~(0xFFU << 8 * x);
    }
    return kept;
}

/// matched_evidence() for a column, and halved_evidence() if the map has room for that. Adds to its two sums.
__device__ __forceinline__ void match_column(const EvidenceMap& map, int tile_x, int band, unsigned& squares,
                                             unsigned& pixels) {
    constexpr int rows = EvidenceMap::band_rows;
    const QuadColumn column(map, tile_x);
    std::uint32_t glare[rows / tile_side];
    for (int tile = 0; tile < rows / tile_side; ++tile) glare[tile] = map.glare(tile_x, band * rows / tile_side + tile);
    int across[rows + 2][4];
#pragma unroll
    for (int row = 0; row < rows + 2; ++row) {
        const QuadRow quad = column.load(map.raw, band * rows + row - 1);
        // Each brings a quarter of what rounds the sum.
        across[row][0] = dot_bytes(__byte_perm(quad.left, quad.own, 0x6543), 0x00010201, 2);
        across[row][1] = dot_bytes(quad.own, 0x00010201, 2);
        across[row][2] = dot_bytes(quad.own, 0x01020100, 2);
        across[row][3] = dot_bytes(__byte_perm(quad.own, quad.right, 0x5432), 0x00010201, 2);
    }
    unsigned matched[rows];
#pragma unroll
    for (int row = 0; row < rows; ++row) {
        const int y = band * rows + row;
        matched[row] = 0;
        if (y >= map.size.y) continue;
        unsigned kept = column.inside();
        if (map.mask.words != nullptr) kept &= map.mask.kept(tile_x, y / tile_side, row % tile_side);
        if (const std::uint32_t around = glare[row / tile_side]; around >= EvidenceMap::least_glare)
            kept &= without_halo(map, tile_x, y, around);
        int values[4];
        for (int x = 0; x < 4; ++x) {
            const int sum = across[row][x] + 2 * across[row + 1][x] + across[row + 2][x];
            values[x] = clamped(sum >> 4, -most_evidence, most_evidence);
        }
        const unsigned quad = matched[row] = pack_bytes(values) & kept;
        reinterpret_cast<unsigned*>(map.matched)[y * (map.pitch / 4) + tile_x] = quad;
        squares = dot_bytes(quad, quad, squares);
        // No byte is -128, so its low seven bits tell whether it is 0.
        pixels += __popc(((quad & 0x7F7F7F7FU) + 0x7F7F7F7FU) & 0x80808080U);
    }
    if (map.halved == nullptr) return;
    unsigned words[4];
#pragma unroll
    for (int word = 0; word < 4; ++word) {
        const unsigned pair = word < 2 ? 0x00000101 : 0x01010000;
        int values[4];
        for (int at = 0; at < 4; ++at) {
            const int row = 8 * (word % 2) + 2 * at;
            values[at] = dot_bytes(matched[row], pair, dot_bytes(matched[row + 1], pair, 2)) >> 2;
        }
        words[word] = pack_bytes(values);
    }
    *reinterpret_cast<uint4*>(map.halved + map.halved_place(2 * tile_x, band * rows / 2)) = {words[0], words[1],
                                                                                             words[2], words[3]};
}

/// The extremes of a column, whose spans it returns. A word holds a pixel and its complement, each at the top of a
/// half, so that one maximum finds both the highest and the lowest.
__device__ __forceinline__ unsigned pool_column(const EvidenceMap& map, int tile_x, int band) {
    static_assert(pool_reach == 2);
    constexpr int rows = EvidenceMap::band_rows;
    const QuadColumn column(map, tile_x);
    const auto most = [](unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmaxs2(a, b), c); };
    const auto both = [](unsigned quad, int x) { return __byte_perm(quad, ~quad, 0x4400 + 0x1111 * x); };
    unsigned across[rows + 4][4];
    int spans = 0;
#pragma unroll
    for (int row = 0; row < rows + 4; ++row) {
        const QuadRow quad = column.load(map.matched, band * rows + row - 2);
        const unsigned line[] = {both(quad.left, 2), both(quad.left, 3), both(quad.own, 0),   both(quad.own, 1),
                                 both(quad.own, 2),  both(quad.own, 3),  both(quad.right, 0), both(quad.right, 1)};
        const unsigned left = most(line[2], line[3], line[4]);
        const unsigned right = most(line[3], line[4], line[5]);
        across[row][0] = most(line[0], line[1], left);
        across[row][1] = most(line[1], left, line[5]);
        across[row][2] = most(line[2], right, line[6]);
        across[row][3] = most(right, line[6], line[7]);
        if (row < 4) continue;
        unsigned all[4];
        for (int x = 0; x < 4; ++x)
            all[x] = most(most(across[row - 4][x], across[row - 3][x], across[row - 2][x]), across[row - 1][x],
                          across[row][x]);
        const uint2 pooled{__byte_perm(all[0], all[1], 0x7531) ^ 0xFF00FF00U,
                           __byte_perm(all[2], all[3], 0x7531) ^ 0xFF00FF00U};
        const int y = band * rows + row - 4;
        if (y >= map.size.y) continue;
        reinterpret_cast<uint2*>(map.pooled)[y * (map.pitch / 4) + tile_x] = pooled;
        spans = dot_bytes(pooled.x, 0xFF01FF01U & __byte_perm(column.inside(), 0, 0x1100), spans);
        spans = dot_bytes(pooled.y, 0xFF01FF01U & __byte_perm(column.inside(), 0, 0x3322), spans);
    }
    return spans;
}

}  // namespace vs::cuda
