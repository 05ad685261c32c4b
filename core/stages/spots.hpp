// Finds the blobs of motion in a picture, and measures each to a fraction of a pixel.
//
// A blob grows from a maximum through the neighbours that have a share of its motion, and is given up if it meets more
// than that maximum. So two things part wherever there is a deep enough valley between them, however bright they are.
// The same is done with tiles and with coarser cells, which finds large things whole. Sums are integers, so the
// backends agree.
#pragma once

#include <array>
#include <span>

#include "core/stages/motion.hpp"

namespace vs {

struct Blob {
    enum class Kind : std::uint8_t {
        point,  ///< As small as a blurred point.
        piece,  ///< Wider, and perhaps not all of its thing.
        group,  ///< All that touches, as tiles.
        mass,   ///< The same for what is too large for that.
    };

    glm::vec2 pixel{0};
    glm::vec3 spread{0};  ///< The second moments of its motion: uu, uv and vv.
    float weight = 0;     ///< The sum of its motion.
    float shade = 0;      ///< As in an Observation.
    glm::vec3 shape{0};
    glm::vec2 middle{0};         ///< Of that shape.
    glm::ivec2 low{0}, high{0};  ///< The first and the last pixel of its box.
    std::uint32_t seed = 0;      ///< The index of the pixel that it grew from.
    std::uint8_t job = 0;
    Kind kind = Kind::point;
    bool is_alone = false;  ///< It is most of the motion around it.
};

struct SpotJob {
    MotionMap map;
    Planes planes;
    MotionModel model = MotionModel::background;
};

/// A picture with more blobs, or more tiles that move, gives none.
inline constexpr int max_blobs = 16384;
inline constexpr int max_moving_tiles = 1 << 18;

VS_HD int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __ffs(bits) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/// Sums over weighted places. Integers, so that their order does not matter.
struct Moments {
    std::int64_t weight = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

    VS_HD void add(std::int64_t amount, std::int64_t dx, std::int64_t dy) {
        weight += amount;
        x += amount * dx;
        y += amount * dy;
        xx += amount * dx * dx;
        xy += amount * dx * dy;
        yy += amount * dy * dy;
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

VS_HD bool is_maximum(const MotionCells& cells, glm::ivec2 at) {
    const int top = cells.at(at.x, at.y);
    for (int index = 0; index < 9 && top > 0; ++index) {
        const int dx = index % 3 - 1;
        const int dy = index / 3 - 1;
        if (outdoes(cells.at(at.x + dx, at.y + dy), top, dx, dy)) return false;
    }
    return top > 0;
}

struct Growth {
    Moments sums;                ///< About the seed, with the rim of weaker cells.
    glm::ivec2 low{0}, high{0};  ///< Without that rim.
    bool is_open = false;        ///< It goes on beyond the window.
};

/// How far a blob may reach from its seed, in cells. A row of its window is then one word.
inline constexpr int growth_reach = 15;

/// Grows through the cells with `floor` or more. False if it meets one that outdoes `top`.
VS_HD bool grow(const MotionCells& cells, glm::ivec2 seed, int floor, int top, Growth& growth) {
    // NOLINTBEGIN(modernize-avoid-c-arrays): the device has no std::array
    std::uint32_t met[2 * growth_reach + 1] = {};
    std::uint32_t waiting[2 * growth_reach + 1] = {};
    // NOLINTEND(modernize-avoid-c-arrays)
    std::uint32_t waiting_rows = met[growth_reach] = waiting[growth_reach] = 1U << growth_reach;
    growth = {};
    while (waiting_rows != 0) {
        const int row = lowest_bit(waiting_rows);
        const int column = lowest_bit(waiting[row]);
        waiting[row] &= waiting[row] - 1;
        if (waiting[row] == 0) waiting_rows &= waiting_rows - 1;
        const int dx = column - growth_reach;
        const int dy = row - growth_reach;
        const int value = cells.at(seed.x + dx, seed.y + dy);
        if (value == 0) continue;
        if (outdoes(value, top, dx, dy)) return false;
        growth.sums.add(value, dx, dy);
        if (value < floor) continue;
        growth.low = {lesser(growth.low.x, dx), lesser(growth.low.y, dy)};
        growth.high = {greater(growth.high.x, dx), greater(growth.high.y, dy)};
        if (greater(magnitude(dx), magnitude(dy)) == growth_reach) {
            growth.is_open = true;
            continue;
        }
        for (int near = row - 1; near <= row + 1; ++near) {
            const std::uint32_t fresh = (7U << (column - 1)) & ~met[near];
            met[near] |= fresh;
            waiting[near] |= fresh;
            waiting_rows |= fresh != 0 ? 1U << near : 0;
        }
    }
    return true;
}

VS_HD int luma_near(const Planes& planes, int x, int y) {
    return planes.sample(row_of(planes.luma, planes.luma_pitch, clamped(y, 0, planes.size.y - 1)),
                         clamped(x, 0, planes.size.x - 1));
}

VS_HD float codes_a_level(const Planes& planes) {
    return (planes.levels.bright - planes.levels.dark) / 255;
}

/// A pixel's local contrast in grey levels, from a few samples of its surroundings.
VS_HD float contrast_at(const Planes& planes, glm::ivec2 at) {
    int sum = 0;
    for (int index = 0; index < 9; ++index) {
        const int dx = index % 3 - 1;
        const int dy = index / 3 - 1;
        sum += (2 - magnitude(dx)) * (2 - magnitude(dy)) * luma_near(planes, at.x + dx, at.y + dy);
        if (index != 4) sum -= 2 * luma_near(planes, at.x + dx * surround_reach, at.y + dy * surround_reach);
    }
    return static_cast<float>(sum) / (16 * codes_a_level(planes));
}

/// The pixel with the most motion among those from `low` to `high`, if it has more than `best`; otherwise that.
VS_HD glm::ivec2 strongest_pixel(const MotionMap& map, glm::ivec2 low, glm::ivec2 high, glm::ivec2 best) {
    int most = map.pixel(best.x, best.y);
    low = {greater(low.x, 0), greater(low.y, 0)};
    high = {lesser(high.x, map.size.x - 1), lesser(high.y, map.size.y - 1)};
    for (int top = low.y & -tile_side; top <= high.y; top += tile_side) {
        for (int left = low.x & -tile_side; left <= high.x; left += tile_side) {
            if (map.tile(left / tile_side, top / tile_side) <= most) continue;
            // Loops with their bounds cut to the window gave wrong results on an H100, with CUDA 13.0.
            for (int index = 0; index < square(tile_side); ++index) {
                const glm::ivec2 at(left + index % tile_side, top + index / tile_side);
                const int value = row_of(map.pixels, map.pixel_pitch(), at.y)[at.x];
                if (value <= most || at.x < low.x || at.x > high.x || at.y < low.y || at.y > high.y) continue;
                most = value;
                best = at;
            }
        }
    }
    return best;
}

/// Whether a maximum is only a trace of something else: the mark that a thing leaves where it was, or the halo of the
/// opposite sign that local contrast puts around it.
VS_HD bool is_echo(const SpotJob& job, glm::ivec2 seed, float& contrast) {
    constexpr float least_contrast = 2;
    contrast = 1;
    if (job.model == MotionModel::none) return false;
    const glm::ivec2 rival = job.model == MotionModel::background
                                 ? strongest_pixel(job.map, seed - surround_reach - 1, seed + surround_reach + 1, seed)
                                 : seed;
    if (16 * job.map.pixel(seed.x, seed.y) < job.map.pixel(rival.x, rival.y)) return true;
    contrast = contrast_at(job.planes, seed);
    if (fabsf(contrast) < least_contrast) return true;
    return rival != seed && contrast / contrast_at(job.planes, rival) < 0.15F;
}

/// Measures what the picture shows in a blob's box against the level on a ring around it, if that ring is plain
/// enough. `sign` is that of the thing's contrast, or 0 to take the side that differs more.
VS_HD void measure_shape(const Planes& planes, int margin, int sign, Blob& blob) {
    constexpr int most_samples = 48;
    const glm::ivec2 low = blob.low - margin;
    const glm::ivec2 extent = blob.high + margin - low;
    const int step = divide_up(greater(extent.x, extent.y), most_samples);
    const glm::ivec2 last(divide_up(extent.x, step), divide_up(extent.y, step));
    const auto sample = [&](int x, int y) { return luma_near(planes, low.x + x * step, low.y + y * step); };
    std::int64_t ring = 0;
    std::int64_t ring_squares = 0;
    int darkest = INT32_MAX;
    int brightest = 0;
    for (int y = 0; y <= last.y; ++y) {
        for (int x = 0; x <= last.x; ++x) {
            const int value = sample(x, y);
            darkest = lesser(darkest, value);
            brightest = greater(brightest, value);
            if (x > 0 && y > 0 && x < last.x && y < last.y) continue;
            ring += value;
            ring_squares += std::int64_t{value} * value;
        }
    }
    const std::int64_t count = 2 * std::int64_t{last.x + last.y};
    const auto level = static_cast<int>((ring + count / 2) / count);
    const auto variance = (count * ring_squares - ring * ring) / (count * count);
    const auto noise = static_cast<int>(sqrtf(static_cast<float>(variance)));
    if (sign == 0) sign = brightest - level > level - darkest ? 1 : -1;
    const int peak = sign > 0 ? brightest - level : level - darkest;
    if (peak <= 6 * noise) return;
    const int floor = greater(2 * noise, peak / 12);
    Moments sums;
    for (int y = 1; y < last.y; ++y) {
        for (int x = 1; x < last.x; ++x) {
            if (const int depth = sign * (sample(x, y) - level); depth > floor) sums.add(depth, x, y);
        }
    }
    if (sums.weight == 0) return;
    const auto area = static_cast<float>(step * step);
    blob.shade = static_cast<float>(sign * sums.weight) * area / codes_a_level(planes);
    blob.shape = sums.spread() * area;
    blob.middle = glm::vec2(low) + sums.mean() * static_cast<float>(step);
}

VS_HD Blob blob_of(const MotionCells& cells, glm::ivec2 seed, const Growth& growth, Blob::Kind kind) {
    constexpr float surroundings_px = 24;
    const MotionMap& map = cells.map;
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

/// The point or piece that grows from this pixel, if one does.
VS_HD bool find_small_blob(const SpotJob& job, glm::ivec2 seed, Blob& blob) {
    constexpr int widest_point = 6;
    const MotionCells pixels{job.map};
    float contrast = 0;
    if (!is_maximum(pixels, seed) || is_echo(job, seed, contrast)) return false;
    const int top = pixels.at(seed.x, seed.y);
    Growth growth;
    if (!grow(pixels, seed, divide_up(top, 2), top, growth)) return false;
    const glm::ivec2 extent = growth.high - growth.low;
    blob = blob_of(pixels, seed, growth,
                   greater(extent.x, extent.y) < widest_point ? Blob::Kind::point : Blob::Kind::piece);
    if (!growth.is_open) measure_shape(job.planes, 4, contrast < 0 ? -1 : 1, blob);
    return true;
}

/// The group or mass that grows from this tile, if one does that is wider than a point with its halo.
VS_HD bool find_large_blob(const SpotJob& job, glm::ivec2 seed, Blob& blob) {
    constexpr int first_shift = 2, last_shift = 8, fewest_tiles = 4, share = 8;
    if (!is_maximum({job.map, first_shift}, seed)) return false;
    for (int shift = first_shift;; shift += 2, seed /= 4) {
        const MotionCells cells{job.map, shift};
        const int top = cells.at(seed.x, seed.y);
        Growth growth;
        // A coarser cell holds other maxima too, so there the same mass may be found more than once.
        if (!grow(cells, seed, divide_up(top, share), shift == first_shift ? top : INT32_MAX, growth)) return false;
        if (growth.is_open && shift < last_shift) continue;
        const glm::ivec2 extent = growth.high - growth.low + 1;
        if (shift == first_shift && greater(extent.x, extent.y) < fewest_tiles) return false;
        blob = blob_of(cells, seed, growth, shift == first_shift ? Blob::Kind::group : Blob::Kind::mass);
        if (shift <= first_shift + 2) measure_shape(job.planes, 3, 0, blob);
        return true;
    }
}

class SpotKernels {
public:
    virtual ~SpotKernels() = default;

    struct Found {
        std::span<const Blob> blobs;  ///< Of all jobs, in no order.
        /// For each job. Above `max_blobs` it has too many, and only some of them are there.
        std::array<std::uint32_t, max_cameras> counts{};
        std::array<std::uint32_t, max_cameras> changed{};
    };

    /// `changed` has MotionJob::changed of each camera, which comes back with the blobs to spare a wait.
    virtual void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) = 0;
    /// Waits for that, and not for what was started since. Valid until the next start().
    virtual const Found& finish() = 0;
};

}  // namespace vs
