// Faint projection: evidence is added over cameras before any threshold.
//
// Each pixel's change, in units of its noise, is blurred to match a point of light. The sum over n cameras, divided
// by the root of n, is then in sigmas again, and a target stands out by the root of n more than in one camera.
#pragma once

#include <span>

#include "core/base/camera_set.hpp"
#include "core/stages/view.hpp"

namespace vs {

struct Peak;

/// One camera's evidence. It has `pooled` for a search of every cell, or `halved` for one along rays.
struct EvidenceMap {
    static constexpr int band_rows = 16;

    struct alignas(2) Extremes {
        std::int8_t high, low;
    };
    glm::ivec2 size{0};
    int pitch = 0;               ///< Of `raw`, `matched` and `pooled`.
    std::int8_t* raw = nullptr;  ///< From MotionKernels::find().
    std::int8_t* matched = nullptr;
    Extremes* pooled = nullptr;  ///< Of `matched` over 5 x 5 pixels.
    /// The means of `matched` over 2 x 2 pixels. A band of rows is stored column by column, so that a line across the
    /// picture touches little memory, whatever its slope.
    std::int8_t* halved = nullptr;
    Mask mask;
    MotionMap motion;  ///< Optional; tells where something bright is.

    [[nodiscard]] VS_HD int band_count() const { return divide_up(size.y, band_rows); }
    [[nodiscard]] VS_HD int halved_bytes() const { return halved_place(0, band_count() * band_rows / 2); }
    [[nodiscard]] VS_HD int halved_place(int x, int y) const {
        static_assert(band_rows / 2 == 8);
        return (y & ~7) * (pitch >> 1) + 8 * x + (y & 7);
    }

    /// The motion within the reach of local contrast from a tile.
    [[nodiscard]] VS_HD std::uint32_t glare(int tile_x, int tile_y) const {
        const glm::vec2 middle(static_cast<float>(tile_x * tile_side) + 1.5F,
                               static_cast<float>(tile_y * tile_side) + 1.5F);
        return motion.sums == nullptr ? 0 : motion.sum(motion.tiles_around(middle, glm::vec2(2 * tile_side)));
    }
    /// Local contrast rings a bright thing with a halo of the other sign, which would pass for faint things.
    /// Only its core is kept.
    [[nodiscard]] VS_HD bool is_halo(int x, int y, std::uint32_t around) const {
        return around >= least_glare && static_cast<std::uint32_t>(motion.pixel(x, y)) * 48 < around;
    }
    static constexpr std::uint32_t least_glare = 64;
};

/// How loud a camera's matched evidence is, over the pixels where it is not 0.
struct Loudness {
    unsigned long long squares = 0, pixels = 0;  // the type of CUDA's atomics
    unsigned long long spans = 0;                ///< The sum of the pooled high less the pooled low.
};

inline constexpr int pool_reach = 2;
/// Matched evidence is clipped, so that something bright in one camera cannot pass for something faint in all.
inline constexpr int most_evidence = 3 * evidence_one;

/// A second 3 x 3 binomial blur. With the first it is a Gaussian of one pixel, which is what a lens makes of a point.
VS_HD std::int8_t matched_evidence(const EvidenceMap& map, int left, int x, int right, int y) {
    const std::int8_t* above = row_of(map.raw, map.pitch, greater(y - 1, 0));
    const std::int8_t* level = row_of(map.raw, map.pitch, y);
    const std::int8_t* below = row_of(map.raw, map.pitch, lesser(y + 1, map.size.y - 1));
    const int sum = above[left] + above[right] + below[left] + below[right] +
                    2 * (above[x] + below[x] + level[left] + level[right]) + 4 * level[x];
    return static_cast<std::int8_t>(clamped((sum + 8) >> 4, -most_evidence, most_evidence));
}

VS_HD std::int8_t matched_evidence(const EvidenceMap& map, int x, int y) {
    const bool ignored = map.mask.hides(x, y) || map.is_halo(x, y, map.glare(x / tile_side, y / tile_side));
    return ignored ? std::int8_t{0} : matched_evidence(map, greater(x - 1, 0), x, lesser(x + 1, map.size.x - 1), y);
}

/// `matched` is 0 in the part of a tile that overhangs the picture.
VS_HD std::int8_t halved_evidence(const EvidenceMap& map, int x, int y) {
    const std::int8_t* above = row_of(map.matched, map.pitch, 2 * y) + 2 * static_cast<std::ptrdiff_t>(x);
    const std::int8_t* below = above + map.pitch;
    return static_cast<std::int8_t>((above[0] + above[1] + below[0] + below[1] + 2) >> 2);
}

struct FaintView {
    View view;
    EvidenceMap evidence;
    float gain = 0;        ///< Sigmas for each unit of `matched`.
    float lag_s = 0;       ///< How long after the moment its frame was taken.
    float usual_high = 0;  ///< The mean of the pooled extremes, in sigmas.

    /// False unless the pixel and its neighbours to the right and below are in the picture.
    [[nodiscard]] VS_HD bool has_room(glm::vec2 pixel) const {
        const float room = lesser(static_cast<float>(evidence.size.x - 1) - pixel.x,
                                  static_cast<float>(evidence.size.y - 1) - pixel.y);
        return lesser(room, lesser(pixel.x, pixel.y)) > 0;
    }
    /// False unless the camera sees the point, at a pixel that has room.
    template <Optics optics>
    VS_HD bool locate(glm::vec3 at, glm::vec2& pixel) const {
        Footprint footprint;
        const bool seen = find_footprint<optics>(view, view.to_camera(at), footprint);
        pixel = footprint.centre;
        const bool fits = has_room(pixel);
        return seen && fits;
    }
    /// False too if the ground hides it.
    VS_HD bool locate(glm::vec3 at, glm::vec2& pixel) const {
        Footprint footprint;
        const bool seen = is_in_picture(view, view.to_camera(at), footprint);
        pixel = footprint.centre;
        return seen && has_room(pixel) && !view.ground.hides(pixel, footprint.depth);
    }
    [[nodiscard]] VS_HD int nearest(glm::vec2 pixel) const {
        return static_cast<int>(pixel.y + 0.5F) * evidence.pitch + static_cast<int>(pixel.x + 0.5F);
    }
    [[nodiscard]] VS_HD int nearest_halved(glm::vec2 pixel) const {
        return evidence.halved_place(static_cast<int>(0.5F * pixel.x + 0.25F),
                                     static_cast<int>(0.5F * pixel.y + 0.25F));
    }
    [[nodiscard]] VS_HD float sigmas_at(glm::vec2 pixel) const {
        const glm::ivec2 corner(pixel);
        const glm::vec2 share = pixel - glm::vec2(corner);
        const auto across = [&](int y) {
            const std::int8_t* at = row_of(evidence.matched, evidence.pitch, y) + corner.x;
            return static_cast<float>(at[0]) + share.x * static_cast<float>(at[1] - at[0]);
        };
        const float above = across(corner.y);
        return gain * (above + share.y * (across(corner.y + 1) - above));
    }
};

/// How the volume is searched: in every cell of every voxel, or along rays as core/stages/faint_rays.hpp tells.
struct FaintSearch {
    static constexpr int widest_patch = 1024;

    int coarse = 1;         ///< Cells along a voxel's side, each about as wide as the pooling.
    int fine = 1;           ///< Places along a cell's side, about a pixel apart; at most 3.
    float floor = 4;        ///< In sigmas. A voxel with less stays dark.
    int patch_side = 0;     ///< The side of the pixels that send one ray; 0 to search every cell.
    float pixel_width = 1;  ///< In voxels, at the middle of the volume.

    [[nodiscard]] bool uses_rays() const { return patch_side > 0; }
    [[nodiscard]] VS_HD float ray_step() const { return 2 * pixel_width; }
    /// In one picture.
    [[nodiscard]] int most_patches(std::span<const FaintView> views) const {
        int most = 0;
        for (const FaintView& view : views) {
            const glm::ivec2 size = view.view.lens.size;
            most = greater(most, divide_up(size.x, patch_side) * divide_up(size.y, patch_side));
        }
        return most;
    }
    [[nodiscard]] VS_HD int cell_count() const { return coarse * coarse * coarse; }
    [[nodiscard]] VS_HD float cell_width() const { return 1 / static_cast<float>(coarse); }
    /// From the voxel's corner.
    [[nodiscard]] VS_HD glm::vec3 cell_middle(int cell) const {
        return (glm::vec3(cell % coarse, cell / coarse % coarse, cell / square(coarse)) + 0.5F) * cell_width();
    }
};

/// The pooled evidence of a cell, which costs one lookup a camera and rules most cells out.
struct CoarseLook {
    float high = 0, low = 0, usual = 0, seeing = 0;

    VS_HD void add(const FaintView& view, EvidenceMap::Extremes extremes) {
        high += view.gain * static_cast<float>(extremes.high);
        low += view.gain * static_cast<float>(extremes.low);
        usual += view.usual_high;
        ++seeing;
    }
    /// Pooled noise varies by about 0.6 sigma, so a few cells in a hundred pass.
    [[nodiscard]] VS_HD bool is_promising(float floor) const {
        const float root = sqrtf(seeing);
        return seeing >= 2 && greater(high, -low) >= greater(floor * root, usual + 1.1F * root);
    }
};

/// The strongest evidence of either sign in a cell, in sigmas. Within a cell, projection is taken as linear.
VS_HD float search_cell(const FaintView* views, int count, glm::vec3 middle, float width, int fine) {
    constexpr int side = 3;
    const float step = width / static_cast<float>(fine);
    float sums[side * side * side] = {};
    float seeing = 0;
    for (const FaintView* view = views; view != views + count; ++view) {
        const glm::vec3 first = middle + 0.5F * (step - width);
        glm::vec2 corner, along_x, along_y, along_z;
        if (!view->locate(first, corner) || !view->locate(first + glm::vec3(step, 0, 0), along_x) ||
            !view->locate(first + glm::vec3(0, step, 0), along_y) ||
            !view->locate(first + glm::vec3(0, 0, step), along_z)) {
            continue;
        }
        const glm::vec2 last(view->evidence.size - 1);
        for (int index = 0; index < side * side * side; ++index) {
            const glm::vec3 steps(lesser(index % side, fine - 1), lesser(index / side % side, fine - 1),
                                  lesser(index / square(side), fine - 1));
            const glm::vec2 at =
                corner + steps.x * (along_x - corner) + steps.y * (along_y - corner) + steps.z * (along_z - corner);
            sums[index] +=
                view->gain *
                static_cast<float>(
                    view->evidence.matched[view->nearest({clamped(at.x, 0.0F, last.x), clamped(at.y, 0.0F, last.y)})]);
        }
        ++seeing;
    }
    float best = 0;
    for (const float sum : sums) best = greater(best, fabsf(sum));
    return seeing < 2 ? 0 : best * reciprocal_root(seeing);
}

/// A voxel's value is 1 / 16 at the floor, and four times as much for each sigma above it.
VS_HD float faint_value(float sigmas, float floor) {
    return sigmas < floor ? 0 : exp2f(lesser(2 * (sigmas - floor) - 4, 15.0F));
}

VS_HD float faint_sigmas(float value, float floor) {
    return floor + 0.5F * (log2f(value) + 4);
}

/// Asks whether a target is where a Gaussian expects it. In grid coordinates.
struct Probe {
    glm::vec3 centre{0}, velocity{0};
    glm::mat3 spread{0};  ///< Its columns are steps of one sigma.
    float strength = 0;   ///< The evidence that the target would give, in sigmas; negative for a dark one.
    CameraSet ignored;    ///< Views to leave out.
};

struct Posterior {
    /// The logarithm of how much likelier the pictures are with the target than without. Under noise alone, that
    /// ratio has a mean of 1.
    float log_ratio = 0;
    glm::vec3 offset{0};  ///< In steps of `spread`.
    glm::mat3 covariance{0};
    CameraSet seeing;
    float sigmas[max_cameras] = {};  ///< Each view's evidence at the posterior's mean, positive if it supports.
};

/// A probe samples a ball on a lattice with this many points a side, this many sigmas apart.
inline constexpr int probe_side = 9;
inline constexpr float probe_step = 0.7F;

/// Weighted sums over a probe's lattice. Weights are kept relative to the largest, so that none overflows.
struct ProbeSums {
    float log_scale = -1e30F;
    float prior = 0, weight = 0;
    glm::vec3 first{0};
    glm::mat3 second{0};

    VS_HD void merge(const ProbeSums& other) {
        const float top = greater(log_scale, other.log_scale);
        const float mine = expf(log_scale - top);
        const float theirs = expf(other.log_scale - top);
        *this = {top, prior + other.prior, weight * mine + other.weight * theirs, first * mine + other.first * theirs,
                 second * mine + other.second * theirs};
    }
    VS_HD void add_point(const FaintView* views, int count, const Probe& probe, int index) {
        const glm::ivec3 step(index % probe_side, index / probe_side % probe_side, index / square(probe_side));
        const glm::vec3 u = glm::vec3(step - probe_side / 2) * probe_step;
        if (inner(u, u) > 9) return;
        const glm::vec3 at = probe.centre + probe.spread * u;
        float sum = 0;
        float seeing = 0;
        for (const FaintView* view = views; view != views + count; ++view) {
            glm::vec2 pixel;
            if (probe.ignored[view - views]) continue;
            if (!view->locate(at + probe.velocity * view->lag_s, pixel)) continue;
            sum += view->sigmas_at(pixel);
            ++seeing;
        }
        const float sigmas = seeing < 2 ? 0 : sum * reciprocal_root(seeing);
        const float log_prior = -0.5F * inner(u, u);
        merge({log_prior + probe.strength * (sigmas - 0.5F * probe.strength),
               expf(log_prior),
               1,
               u,
               {u * u.x, u * u.y, u * u.z}});
    }
    VS_HD Posterior finish(const FaintView* views, int count, const Probe& probe) const {
        const glm::vec3 mean = first / weight;
        // The lattice cannot place a target more finely than its own cells.
        Posterior result{log_scale + logf(weight / prior), mean,
                         second / weight - glm::mat3(mean * mean.x, mean * mean.y, mean * mean.z) +
                             glm::mat3(square(probe_step) / 12)};
        for (int view = 0; view < count; ++view) {
            glm::vec2 pixel;
            if (probe.ignored[view]) continue;
            if (!views[view].locate(probe.centre + probe.spread * mean + probe.velocity * views[view].lag_s, pixel))
                continue;
            result.seeing.set(view);
            result.sigmas[view] = (probe.strength < 0 ? -1.0F : 1.0F) * views[view].sigmas_at(pixel);
        }
        return result;
    }
};

class FaintKernels {
public:
    virtual ~FaintKernels() = default;

    /// Fills the views' other evidence from the raw, and measures how loud each is.
    virtual void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness) = 0;
    /// Searches every cell.
    virtual void project(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) = 0;
    /// Gives the best place on each ray, with its faint_value(). `found` has most_patches() for each view.
    virtual void follow_rays(std::span<const FaintView> views, const FaintSearch& search, glm::ivec3 grid_size,
                             std::span<Peak> found) = 0;
    /// Leaves the volume dark but for the voxels of `places`, no two of which may share one.
    virtual void light(std::span<const Peak> places, const Volume& volume) = 0;
    virtual void probe(std::span<const FaintView> views, std::span<const Probe> probes,
                       std::span<Posterior> posteriors) = 0;
};

}  // namespace vs
