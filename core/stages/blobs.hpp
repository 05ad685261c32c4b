// Finds the blobs of motion in a picture, and measures each to a fraction of a pixel.
//
// A blob grows from a maximum through the neighbours that have a share of its motion, and is given up if it meets more
// than that maximum. So two things part wherever there is a deep enough valley between them, however bright they are.
// The same is done with tiles and with coarser cells, which finds large things whole. Sums are integers, so the
// backends agree.
//
// A `Team` is the threads that work on one seed. All of them call each function, and get the same result.
#pragma once

#include <type_traits>

#include "core/stages/spots.hpp"

namespace vs {

/// Sums over weighted places. Integers, so that their order does not matter.
template <class Sum>
struct Moments {
    Sum weight = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

    VS_HD void add(Sum amount, Sum dx, Sum dy) {
        weight += amount;
        x += amount * dx;
        y += amount * dy;
        xx += amount * dx * dx;
        xy += amount * dx * dy;
        yy += amount * dy * dy;
    }
    template <class Team>
    VS_HD void pool() {
        *this = {Team::sum(weight), Team::sum(x), Team::sum(y), Team::sum(xx), Team::sum(xy), Team::sum(yy)};
    }
    [[nodiscard]] VS_HD glm::vec2 mean() const {
        return glm::vec2(static_cast<float>(x), static_cast<float>(y)) / static_cast<float>(weight);
    }
    [[nodiscard]] VS_HD glm::vec3 spread() const {
        const glm::vec2 at = mean();
        return glm::vec3(static_cast<float>(xx), static_cast<float>(xy), static_cast<float>(yy)) /
                   static_cast<float>(weight) -
               glm::vec3(at.x * at.x, at.x * at.y, at.y * at.y);
    }
};

/// A picture's motion in square cells, each `1 << shift` pixels wide. Beyond the picture there is none.
struct MotionCells {
    const MotionMap& map;
    int shift = 0;

    [[nodiscard]] VS_HD int at(int x, int y) const {
        if (x < 0 || y < 0 || x << shift >= map.size.x || y << shift >= map.size.y) return 0;
        if (shift == 0) return map.pixel(x, y);
        const int side = (1 << shift) / tile_side;
        if (side == 1) return map.tile(x, y);
        return static_cast<int>(
            map.sum({{x * side, y * side},
                     {lesser((x + 1) * side, map.tile_count.x), lesser((y + 1) * side, map.tile_count.y)}}));
    }
};

/// Of equal cells, the first in the picture is the maximum.
VS_HD bool outdoes(int value, int top, int dx, int dy) {
    return value > top || (value == top && (dy < 0 || (dy == 0 && dx < 0)));
}

template <class Cells = MotionCells>
VS_HD bool is_maximum(const Cells& cells, glm::ivec2 at) {
    const int top = cells.at(at.x, at.y);
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int index = 0; index < 9 && top > 0; ++index) {
        const int dx = index % 3 - 1;
        const int dy = index / 3 - 1;
        if (outdoes(cells.at(at.x + dx, at.y + dy), top, dx, dy)) return false;
    }
    return top > 0;
}

/// How far a blob may reach from its seed, in cells. A row of its window is then one word.
inline constexpr int growth_reach = 15;

/// A blob that grows through the cells with `floor` or more, and their neighbours. `Team::grow()` fills the rest in,
/// unless one of those outdoes `top`. It does not go on from the edge of its window.
struct Growth {
    glm::ivec2 seed{0};
    int floor = 0, top = 0;
    Moments<std::int64_t> sums;  ///< About the seed, with the rim of weaker cells.
    glm::ivec2 low{0}, high{0};  ///< Without that rim.
    bool is_open = false;        ///< It reaches that edge.
};

template <class Sample>
VS_HD int sample_near(const Planes& planes, int x, int y) {
    const std::uint8_t* row = row_of(planes.luma, planes.luma_pitch, clamped(y, 0, planes.size.y - 1));
    return reinterpret_cast<const Sample*>(row)[clamped(x, 0, planes.size.x - 1)];
}

VS_HD int luma_near(const Planes& planes, int x, int y) {
    return planes.sample_bytes == 1 ? sample_near<std::uint8_t>(planes, x, y)
                                    : sample_near<std::uint16_t>(planes, x, y);
}

VS_HD float codes_a_level(const Planes& planes) {
    return (planes.levels.bright - planes.levels.dark) / 255;
}

/// A pixel's local contrast in grey levels, from a few samples of its surroundings.
template <class Team>
VS_HD float contrast_at(const Planes& planes, glm::ivec2 at) {
    int sum = 0;
    for (int index = Team::rank(); index < 9; index += Team::size) {
        const int dx = index % 3 - 1;
        const int dy = index / 3 - 1;
        sum += (2 - magnitude(dx)) * (2 - magnitude(dy)) * luma_near(planes, at.x + dx, at.y + dy);
        if (index != 4) sum -= 2 * luma_near(planes, at.x + dx * surround_reach, at.y + dy * surround_reach);
    }
    return static_cast<float>(Team::sum(sum)) / (16 * codes_a_level(planes));
}

/// The pixel with the most motion among those whose surroundings a seed is in, if it has more; otherwise the seed.
template <class Team>
VS_HD glm::ivec2 strongest_pixel(const MotionMap& map, glm::ivec2 seed) {
    constexpr int reach = surround_reach + 1, across = 4, last = square(across) * tile_pixels - 1;
    static_assert(2 * reach + tile_side <= across * tile_side && last == 255);
    const glm::ivec2 low(greater(seed.x - reach, 0), greater(seed.y - reach, 0));
    const glm::ivec2 high(lesser(seed.x + reach, map.size.x - 1), lesser(seed.y + reach, map.size.y - 1));
    const auto pixel_of = [&](int tile, int index) {
        return (low / tile_side + glm::ivec2(tile % across, tile / across)) * tile_side +
               glm::ivec2(index % tile_side, index / tile_side);
    };
    // A rank is the motion, and below it a byte that puts the first of equals highest.
    const int own = map.pixel(seed.x, seed.y) << 8 | last;
    int best = own;
    constexpr int halves = Team::size > 1 ? 2 : 1, run = tile_pixels / halves;
    for (int part = Team::rank(); part < halves * square(across); part += Team::size) {
        const int tile = part / halves;
        const glm::ivec2 first = pixel_of(tile, 0);
        if (first.x > high.x || first.y > high.y || map.tile(first.x / tile_side, first.y / tile_side) <= best >> 8)
            continue;
        // Loops with their bounds cut to the window gave wrong results on an H100, with CUDA 13.0.
        for (int step = 0; step < run; ++step) {
            const int index = part % halves * run + step;
            const glm::ivec2 at = pixel_of(tile, index);
            const int value = row_of(map.pixels, map.pixel_pitch(), at.y)[at.x];
            if (at.x >= low.x && at.x <= high.x && at.y >= low.y && at.y <= high.y)
                best = greater(best, value << 8 | (last - tile * tile_pixels - index));
        }
    }
    best = Team::most(best);
    const int place = last - (best & last);
    return best == own ? seed : pixel_of(place / tile_pixels, place % tile_pixels);
}

/// Whether a maximum is only a trace of something else: the mark that a thing leaves where it was, or the halo of the
/// opposite sign that local contrast puts around it.
template <class Team>
VS_HD bool is_echo(const SpotJob& job, glm::ivec2 seed, float& contrast) {
    constexpr float least_contrast = 2;
    contrast = 1;
    if (job.model == MotionModel::none) return false;
    const glm::ivec2 rival = job.model == MotionModel::background ? strongest_pixel<Team>(job.map, seed) : seed;
    if (16 * job.map.pixel(seed.x, seed.y) < job.map.pixel(rival.x, rival.y)) return true;
    contrast = contrast_at<Team>(job.planes, seed);
    if (fabsf(contrast) < least_contrast) return true;
    return rival != seed && contrast / contrast_at<Team>(job.planes, rival) < 0.15F;
}

template <class Team, class Sample>
VS_HD void measure_shape_in(const Planes& planes, int margin, int sign, Blob& blob) {
    constexpr int most_samples = 48;
    // Of so many bytes, no sum passes 31 bits.
    using Sum = std::conditional_t<sizeof(Sample) == 1, int, std::int64_t>;
    const glm::ivec2 low = blob.low - margin;
    const glm::ivec2 extent = blob.high + margin - low;
    const int step = divide_up(greater(extent.x, extent.y), most_samples);
    const glm::ivec2 last(divide_up(extent.x, step), divide_up(extent.y, step));
    const auto sample = [&](int x, int y) { return sample_near<Sample>(planes, low.x + x * step, low.y + y * step); };
    Sum ring = 0;
    Sum ring_squares = 0;
    int darkest = INT32_MAX;
    int brightest = 0;
    Team::share_out({0, 0}, last + 1, [&](int x, int y) {
        const int value = sample(x, y);
        darkest = lesser(darkest, value);
        brightest = greater(brightest, value);
        if (x > 0 && y > 0 && x < last.x && y < last.y) return;
        ring += value;
        ring_squares += Sum{value} * value;
    });
    ring = Team::sum(ring);
    ring_squares = Team::sum(ring_squares);
    darkest = -Team::most(-darkest);
    brightest = Team::most(brightest);
    const Sum count = 2 * Sum{last.x + last.y};
    const auto level = static_cast<int>((ring + count / 2) / count);
    const auto variance = (std::int64_t{count} * ring_squares - std::int64_t{ring} * ring) / square(count);
    const auto noise = static_cast<int>(sqrtf(static_cast<float>(variance)));
    if (sign == 0) sign = brightest - level > level - darkest ? 1 : -1;
    const int peak = sign > 0 ? brightest - level : level - darkest;
    if (peak <= 6 * noise) return;
    const int floor = greater(2 * noise, peak / 12);
    Moments<Sum> sums;
    Team::share_out({1, 1}, last, [&](int x, int y) {
        if (const int depth = sign * (sample(x, y) - level); depth > floor) sums.add(depth, x, y);
    });
    sums.template pool<Team>();
    if (sums.weight == 0) return;
    const auto area = static_cast<float>(step * step);
    blob.shade = static_cast<float>(sign * sums.weight) * area / codes_a_level(planes);
    blob.shape = sums.spread() * area;
    blob.middle = glm::vec2(low) + sums.mean() * static_cast<float>(step);
}

/// Measures what the picture shows in a blob's box against the level on a ring around it, if that ring is plain
/// enough. `sign` is that of the thing's contrast, or 0 to take the side that differs more.
template <class Team>
VS_HD void measure_shape(const Planes& planes, int margin, int sign, Blob& blob) {
    planes.sample_bytes == 1 ? measure_shape_in<Team, std::uint8_t>(planes, margin, sign, blob)
                             : measure_shape_in<Team, std::uint16_t>(planes, margin, sign, blob);
}

VS_HD Blob blob_of(const MotionCells& cells, const Growth& growth, Blob::Kind kind) {
    constexpr float surroundings_px = 24;
    const MotionMap& map = cells.map;
    const glm::ivec2 seed = growth.seed;
    const int side = 1 << cells.shift;
    const auto scale = static_cast<float>(side);
    Blob blob{.pixel = (glm::vec2(seed) + growth.sums.mean() + 0.5F) * scale - 0.5F,
              .spread = growth.sums.spread() * square(scale),
              .weight = static_cast<float>(growth.sums.weight),
              .low = (seed + growth.low) * side,
              .high = (seed + growth.high + 1) * side - 1,
              .seed = static_cast<std::uint32_t>(seed.y * side * map.size.x + seed.x * side),
              .kind = kind};
    const auto motion_within = [&](float margin) {
        return static_cast<float>(map.sum(
            map.tiles_around(0.5F * glm::vec2(blob.low + blob.high), 0.5F * glm::vec2(blob.high - blob.low) + margin)));
    };
    blob.is_alone = motion_within(surround_reach + 1) >= 0.7F * motion_within(surroundings_px);
    return blob;
}

/// The point or piece that grows from this maximum of the pixels, if one does.
template <class Team>
VS_HD bool find_small_blob(const SpotJob& job, glm::ivec2 seed, Blob& blob) {
    constexpr int widest_point = 6;
    const MotionCells pixels{job.map};
    float contrast = 0;
    if (is_echo<Team>(job, seed, contrast)) return false;
    const int top = pixels.at(seed.x, seed.y);
    Growth growth{seed, divide_up(top, 2), top};
    if (!Team::grow(pixels, growth)) return false;
    const glm::ivec2 extent = growth.high - growth.low;
    blob = blob_of(pixels, growth, greater(extent.x, extent.y) < widest_point ? Blob::Kind::point : Blob::Kind::piece);
    if (!growth.is_open) measure_shape<Team>(job.planes, 4, contrast < 0 ? -1 : 1, blob);
    return true;
}

/// The group or mass that grows from this maximum of the tiles, if one does that is wider than a point with its halo.
template <class Team>
VS_HD bool find_large_blob(const SpotJob& job, glm::ivec2 seed, Blob& blob) {
    constexpr int first_shift = 2, last_shift = 8, fewest_tiles = 4, share = 8;
    for (int shift = first_shift;; shift += 2, seed /= 4) {
        const MotionCells cells{job.map, shift};
        const int top = cells.at(seed.x, seed.y);
        // A coarser cell holds other maxima too, so there the same mass may be found more than once.
        Growth growth{seed, divide_up(top, share), shift == first_shift ? top : INT32_MAX};
        if (!Team::grow(cells, growth)) return false;
        if (growth.is_open && shift < last_shift) continue;
        const glm::ivec2 extent = growth.high - growth.low + 1;
        if (shift == first_shift && greater(extent.x, extent.y) < fewest_tiles) return false;
        blob = blob_of(cells, growth, shift == first_shift ? Blob::Kind::group : Blob::Kind::mass);
        if (shift <= first_shift + 2) measure_shape<Team>(job.planes, 3, 0, blob);
        return true;
    }
}

}  // namespace vs
