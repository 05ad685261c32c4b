// One pixel of a depth camera. Its samples become colour and metres, and are filtered over time. The survey then makes
// a point of it, and asks whether that point stands in front of the background. A depth of 0 is missing.
#pragma once

#include <span>

#include "core/backend/surfaces.hpp"
#include "core/clouds/options.hpp"
#include "core/geometry/lens.hpp"
#include "core/pictures/picture.hpp"
#include "core/pictures/pixels.hpp"
#include "core/settings_fwd.hpp"

namespace vs {

inline constexpr int all_channels = -1;
inline constexpr int ramp_colours = 256;

/// value * scale + offset, on one channel or on all.
struct Gain {
    float scale = 1, offset = 0;
    int channel = all_channels;

    [[nodiscard]] VS_HD float apply(int value, int its_channel) const {
        const auto plain = static_cast<float>(value);
        return channel == all_channels || channel == its_channel ? plain * scale + offset : plain;
    }
};

/// One camera's part in DepthKernels::convert(). Every output is optional, and has the size of `depth`.
struct RgbdJob {
    Pixels colour;  ///< Grey with one or two channels, else red, green and blue first. It is stretched over `depth`.
    Gain colour_gain;
    Pixels depth;                     ///< May be the same buffer as `colour`.
    Gain depth_gain;                  ///< To metres. Its channel holds the depth; with all_channels, the first does.
    const float* previous = nullptr;  ///< The last frame's `metres`; null for no filter.
    float* metres = nullptr;          ///< Packed. Not the same memory as `previous`.
    Canvas colour_image;              ///< RGBA8.
    Canvas depth_image;               ///< RGBA8 with a ramp, and otherwise metres as floats.
    const std::uint32_t* ramp = nullptr;  ///< ramp_colours colours, from `far_m` to `near_m`.
    float near_m = 0, far_m = 1;

    [[nodiscard]] VS_HD int index(int x, int y) const { return y * depth.size.x + x; }

    [[nodiscard]] VS_HD float measured(int x, int y) const {
        const int channel = greater(depth_gain.channel, 0);
        const int value = depth.sample(x, y, channel);
        return value == 0 || value == 0xFFFF ? 0 : greater(depth_gain.apply(value, channel), 0.0F);
    }

    /// RGBA8. Sixteen bits become eight after the gain.
    [[nodiscard]] VS_HD std::uint32_t colour_at(int x, int y) const {
        std::uint32_t texel = 0xFF000000U;
        if (colour.data == nullptr) return texel;
        if (colour.size != depth.size) {
            x = (2 * x + 1) * colour.size.x / (2 * depth.size.x);
            y = (2 * y + 1) * colour.size.y / (2 * depth.size.y);
        }
        const float to_byte = colour.sample_bytes == 1 ? 1 : 1 / 257.0F;
        for (int part = 0; part < 3; ++part) {
            const int channel = colour.channels < 3 ? 0 : part;
            const float level = colour_gain.apply(colour.sample(x, y, channel), channel) * to_byte;
            texel |= static_cast<std::uint32_t>(clamped(level, 0.0F, 255.0F) + 0.5F) << (8 * part);
        }
        return texel;
    }

    [[nodiscard]] VS_HD std::uint32_t depth_texel(float depth_m) const {
        if (ramp == nullptr) return bits_of(depth_m);
        const float level = clamped((far_m - depth_m) * reciprocal(far_m - near_m), 0.0F, 1.0F);
        return depth_m == 0 ? 0xFF000000U : ramp[static_cast<int>(level * (ramp_colours - 1) + 0.5F)];
    }
};

/// What a pixel adds to its patch: its absolute change less the threshold, or nothing if either depth is missing. So
/// a patch's mean change is below the threshold just where this sums to less than 0, and no count is needed.
VS_HD float excess_change(float now, float previous, float threshold) {
    return now > 0 && previous > 0 ? fabsf(now - previous) - threshold : 0;
}

VS_HD float filtered_depth(float now, float previous, float patch_excess, float blend) {
    return now > 0 && previous > 0 && patch_excess < 0 ? blend * previous + (1 - blend) * now : now;
}

/// In the camera's axes. x is NaN where there is none.
struct alignas(16) DepthPoint {
    float x, y, z;
    std::uint32_t extra;  ///< RGBA8 in a cloud, and the pixel's index among moving points.
};

/// What is usually at a pixel.
struct DepthBackground {
    float depth_m = 0;  ///< 0 for nothing in range.
    float noise_m = 0;  ///< The mean absolute change.
    int age = 0;        ///< Counts up while something stands in front, and down while nothing is measured.
};

/// What stays for this many frames joins the background, and what stays away leaves it.
inline constexpr int depth_patience = 60;

/// One camera's part in DepthKernels::survey(). All buffers are packed, with the size of the lens.
struct SurveyJob {
    RgbdJob frame;  ///< With its `metres` filled in.
    Lens lens;
    Pixels mask;  ///< Optional, and stretched over the picture: nothing moves where it is 0.
    MotionModel model = MotionModel::background;
    float sigmas = 4;
    const DepthBackground* before = nullptr;  ///< Null at the first frame.
    DepthBackground* after = nullptr;
    bool has_moved = false;  ///< Since `before`. A point was then at turn * point + shift.
    glm::mat3 turn{1};
    glm::vec3 shift{0};
    DepthPoint* points = nullptr;
    DepthPoint* moving = nullptr;
};

/// The background as this frame sees it at one pixel.
struct Expectation {
    bool is_known = false;
    DepthBackground own;
    glm::ivec2 pixel{0};  ///< Where that was in the frame before.
    float gained_m = 0;   ///< What the camera's movement has added to its depth.
};

VS_HD Expectation expect_depth(const SurveyJob& job, glm::ivec2 pixel, glm::vec3 point) {
    if (job.before == nullptr) return {};
    float gained_m = 0;
    if (job.has_moved && point.z > 0) {
        const glm::vec3 then = job.turn * point + job.shift;
        glm::vec2 at;
        if (!project(job.lens, then, at) || !in_image(job.lens, at)) return {};
        pixel = {lesser(static_cast<int>(at.x + 0.5F), job.lens.size.x - 1),
                 lesser(static_cast<int>(at.y + 0.5F), job.lens.size.y - 1)};
        gained_m = point.z - then.z;
    }
    DepthBackground own = job.before[job.frame.index(pixel.x, pixel.y)];
    // A sensor's blind strips and the end of its range move with it, so to a moving one, nothing is not empty space.
    if (own.depth_m == 0) return {!job.has_moved, own, pixel};
    own.depth_m = greater(own.depth_m + gained_m, 0.0F);
    return {true, own, pixel, gained_m};
}

/// Whether the background is beyond `depth_m`, or missing, at the pixel and at eight around it `reach` away.
VS_HD bool is_clear_around(const SurveyJob& job, const Expectation& expected, int reach, float depth_m) {
    for (int tap = 0; tap < 9; ++tap) {
        const int x = clamped(expected.pixel.x + (tap % 3 - 1) * reach, 0, job.lens.size.x - 1);
        const int y = clamped(expected.pixel.y + (tap / 3 - 1) * reach, 0, job.lens.size.y - 1);
        const float other_m = job.before[job.frame.index(x, y)].depth_m;
        if (other_m > 0 && other_m + expected.gained_m <= depth_m) return false;
    }
    return true;
}

/// Edges flicker by a pixel. The rims of holes wander much further, and so do edges under a moving camera's poses.
VS_HD bool stands_out(const SurveyJob& job, const Expectation& expected, float depth_m) {
    const float own_m = expected.own.depth_m;
    if (!expected.is_known || (own_m > 0 && own_m <= depth_m) || !is_clear_around(job, expected, 1, depth_m))
        return false;
    const int reach = divide_up(job.lens.size.x, 160);
    return (own_m > 0 && !job.has_moved) ||
           (is_clear_around(job, expected, reach, depth_m) && is_clear_around(job, expected, 3 * reach, depth_m));
}

/// Whether a pixel at `depth_m` moves. Only what has come nearer does: what is uncovered behind a target is still.
VS_HD bool depth_motion(const SurveyJob& job, float depth_m, const Expectation& expected, DepthBackground& learnt) {
    const DepthBackground old = expected.own;
    const float limit_m = 0.01F + 0.015F * depth_m + 1.25F * job.sigmas * old.noise_m;
    const bool moves = depth_m > 0 && stands_out(job, expected, depth_m + limit_m);
    learnt = {depth_m, old.noise_m, 0};
    if (job.model == MotionModel::none) return depth_m > 0;
    if (job.model == MotionModel::difference || !expected.is_known) return moves;

    const float change_m = depth_m - old.depth_m;
    if (depth_m == 0) {
        if (old.age > -depth_patience) learnt = {old.depth_m, old.noise_m, lesser(old.age, 0) - 1};
    } else if (old.depth_m == 0 || change_m < -limit_m) {
        if (old.age < depth_patience) learnt = {old.depth_m, old.noise_m, greater(old.age, 0) + 1};
    } else if (change_m <= limit_m) {
        learnt = {old.depth_m + 0.1F * change_m, old.noise_m + 0.1F * (fabsf(change_m) - old.noise_m), 0};
    }
    return moves;
}

/// The x and y of the point on a pixel's ray whose z is 1. A depth camera measures z, so one with a fisheye has points
/// only ahead of it.
VS_HD bool find_slope(const Lens& lens, glm::vec2 pixel, glm::vec2& slope) {
    if (!unproject(lens, pixel, slope)) return false;
    if (!is_fisheye(lens)) return true;
    constexpr float least_ahead = 0.027F;  // at 89 degrees from the axis
    const float ahead = ray_of(lens, slope).z;
    slope *= reciprocal(greater(ahead, least_ahead));
    return ahead >= least_ahead;
}

VS_HD void survey_pixel(const SurveyJob& job, int x, int y) {
    const int index = job.frame.index(x, y);
    const glm::ivec2 size = job.lens.size;
    glm::vec2 n(0);
    float depth_m = job.frame.metres[index];
    if (depth_m > 0 && !find_slope(job.lens, glm::vec2(x, y), n)) depth_m = 0;
    const glm::vec3 point = glm::vec3(n, 1) * depth_m;
    job.points[index] = {depth_m > 0 ? point.x : NAN, point.y, point.z, job.frame.colour_at(x, y)};
    if (job.moving == nullptr) return;

    bool moves = depth_motion(job, depth_m, expect_depth(job, {x, y}, point), job.after[index]);
    if (moves && job.mask.data != nullptr) {
        moves = job.mask.sample(mask_index(x, size.x, job.mask.size.x), mask_index(y, size.y, job.mask.size.y), 0) != 0;
    }
    job.moving[index] = {moves ? point.x : NAN, point.y, point.z, static_cast<std::uint32_t>(index)};
}

class DepthKernels {
public:
    virtual ~DepthKernels() = default;

    /// At most max_depth_cameras jobs.
    virtual void convert(std::span<const RgbdJob> jobs, const DepthFilter& filter) = 0;
    virtual void survey(const SurveyJob& job) = 0;
};

}  // namespace vs
