// The search for faint targets where the volume holds too many places to try them all.
//
// A target that stands out in the sum over the cameras is often, by luck, the strongest pixel for some way around in
// one of them. So each patch of each picture sends one ray through its strongest pixel, and the other cameras'
// evidence is added along it. The cost then follows the number of pixels, whatever the volume.
#pragma once

#include "core/stages/faint.hpp"
#include "core/stages/peaks.hpp"

namespace vs {

/// A square of pixels, cut to its picture: `low` up to, and not including, `high`.
struct PixelPatch {
    glm::ivec2 low, high;

    /// It is empty if the picture has fewer patches.
    VS_HD PixelPatch(glm::ivec2 size, int side, int index) {
        const int columns = divide_up(size.x, side);
        low = glm::ivec2(index % columns, index / columns) * side;
        high = {lesser(low.x + side, size.x), lesser(low.y + side, size.y)};
    }
    /// Orders its pixels by their evidence of either sign, and equals by their place.
    [[nodiscard]] VS_HD int rank(int evidence, int x, int y) const {
        return (magnitude(evidence) * FaintSearch::widest_patch + y - low.y) * FaintSearch::widest_patch + x - low.x;
    }
    [[nodiscard]] VS_HD glm::ivec2 pixel_of(int rank) const {
        constexpr int side = FaintSearch::widest_patch;
        return low + glm::ivec2(rank % side, rank / side % side);
    }
    [[nodiscard]] VS_HD static bool has_evidence(int rank) { return rank >= square(FaintSearch::widest_patch); }
};

/// Steps along a ray, from `first` up to, and not including, `end`.
struct StepRange {
    int first = 0, end = 0;

    /// Keeps the steps at which `value + step * slope` is not negative, and at most one more.
    VS_HD void keep(float value, float slope) {
        const auto last = static_cast<float>(end);
        if (slope > 0) {
            first = greater(first, static_cast<int>(clamped(-value / slope, 0.0F, last)));
        } else if (value < 0) {
            end = 0;
        } else if (slope < 0) {
            end = static_cast<int>(lesser(1 - value / slope, last));
        }
    }
    [[nodiscard]] VS_HD bool meets(int from, int count) const {
        return greater(first, from) < lesser(end, from + count);
    }
};

/// In grid coordinates, and cut to the volume.
struct FaintRay {
    glm::vec3 origin{0}, step{0};
    int steps = 0;
    float sign = 0;  ///< Of the evidence that it looks for.

    /// Through the strongest pixel of a patch, which has that rank. It has no steps if there is nothing to follow.
    VS_HD FaintRay(const FaintView& from, const PixelPatch& patch, int rank, const FaintSearch& search,
                   glm::ivec3 grid_size) {
        if (!PixelPatch::has_evidence(rank)) return;
        const glm::ivec2 pixel = patch.pixel_of(rank);
        sign = row_of(from.evidence.matched, from.evidence.pitch, pixel.y)[pixel.x] < 0 ? -1.0F : 1.0F;
        glm::vec2 n;
        if (!unproject(from.view.lens, glm::vec2(pixel) + top_near(from.evidence, pixel), n)) return;
        const glm::vec3 along = from.view.to_grid(ray_of(from.view.lens, n));
        const glm::vec3 direction = along / sqrtf(inner(along, along));
        float enters = 0;
        float leaves = 1e30F;
        for (int axis = 0; axis < 3; ++axis) {
            const float pace = fabsf(direction[axis]) < 1e-12F ? 1e-12F : direction[axis];
            const float to_low = -from.view.eye[axis] / pace;
            const float to_high = (static_cast<float>(grid_size[axis]) - from.view.eye[axis]) / pace;
            enters = greater(enters, lesser(to_low, to_high));
            leaves = lesser(leaves, greater(to_low, to_high));
        }
        if (!(enters < leaves)) return;
        step = direction * search.ray_step();
        origin = from.view.eye + enters * direction + 0.5F * step;
        steps = static_cast<int>((leaves - enters) / search.ray_step() + 0.5F);
    }

    [[nodiscard]] VS_HD glm::vec3 at(int index) const { return origin + static_cast<float>(index) * step; }

    /// Its step in a camera's axes.
    [[nodiscard]] VS_HD glm::vec3 step_in(const View& view) const {
        return {inner(view.right, step), inner(view.down, step), inner(view.forward, step)};
    }

    /// Those of its steps that a view may see.
    [[nodiscard]] VS_HD StepRange steps_in(const View& view) const {
        StepRange range{0, steps};
        if (is_fisheye(view.lens)) return range;
        const glm::vec3 start = view.to_camera(origin);
        const glm::vec3 pace = step_in(view);
        for (int axis = 0; axis < 2; ++axis) {
            range.keep(start[axis] - view.lens.low[axis] * start.z, pace[axis] - view.lens.low[axis] * pace.z);
            range.keep(view.lens.high[axis] * start.z - start[axis], view.lens.high[axis] * pace.z - pace[axis]);
        }
        return range;
    }

private:
    /// Where parabolas through a pixel and its neighbours peak, relative to it.
    [[nodiscard]] VS_HD glm::vec2 top_near(const EvidenceMap& map, glm::ivec2 pixel) const {
        const auto value = [&](int dx, int dy) {
            const std::int8_t* row = row_of(map.matched, map.pitch, clamped(pixel.y + dy, 0, map.size.y - 1));
            return sign * static_cast<float>(row[clamped(pixel.x + dx, 0, map.size.x - 1)]);
        };
        const auto offset = [&](float before, float after) {
            const float bend = 2 * value(0, 0) - before - after;
            return bend > 0 ? clamped(0.5F * (after - before) / bend, -0.5F, 0.5F) : 0;
        };
        return {offset(value(-1, 0), value(1, 0)), offset(value(0, -1), value(0, 1))};
    }
};

/// A ray is followed in stretches of this many steps.
inline constexpr int stretch_steps = 128;

/// The step of a ray at which the other cameras' evidence is strongest.
struct BestStep {
    float sigmas = 0;
    int step = -1;  ///< Negative if none has evidence of the ray's sign.

    VS_HD void merge(BestStep other) {
        if (other.sigmas > sigmas || (other.sigmas == sigmas && other.step < step)) *this = other;
    }
};

/// Sums of halved evidence at `count` steps of a ray that are `stride` apart.
template <int count, int stride>
struct RaySums {
    int first = 0;
    float sums[count] = {}, seeing[count] = {};  // NOLINT(modernize-avoid-c-arrays): the device has no std::array

    VS_HD void add(const FaintView& view, const FaintRay& ray) {
        int places[count];  // NOLINT(modernize-avoid-c-arrays)
        if (view.view.ground.nearness != nullptr) {
            for (int index = 0; index < count; ++index) {
                glm::vec2 pixel;
                places[index] = view.locate(ray.at(first + index * stride), pixel) ? view.nearest_halved(pixel) : -1;
            }
        } else if (!view.view.lens.distorted) {
            locate_plainly(view, ray, places);
        } else {
            is_fisheye(view.view.lens) ? locate<Optics::fisheye>(view, ray, places)
                                       : locate<Optics::distorted>(view, ray, places);
        }
        for (int index = 0; index < count; ++index) {
            const float weight = places[index] < 0 ? 0.0F : 1.0F;
            sums[index] += weight * view.gain * static_cast<float>(view.evidence.halved[greater(places[index], 0)]);
            seeing[index] += weight;
        }
    }
    VS_HD void offer(const FaintRay& ray, BestStep& best) const {
        for (int index = 0; index < count; ++index) {
            const int step = first + index * stride;
            const float sigmas = ray.sign * sums[index] * reciprocal_root(greater(seeing[index], 1.0F));
            if (step < ray.steps && sigmas > best.sigmas) best = {sigmas, step};
        }
    }

private:
    /// A loop of its own becomes vector code on a CPU, and lets a GPU have all its lookups under way at once.
    template <Optics optics>
    VS_HD void locate(const FaintView& view, const FaintRay& ray, int* __restrict places) const {
        for (int index = 0; index < count; ++index) {
            glm::vec2 pixel;
            const bool seen = view.locate<optics>(ray.at(first + index * stride), pixel);
            const int place = view.nearest_halved({seen ? pixel.x : 0, seen ? pixel.y : 0});
            places[index] = seen ? place : -1;
        }
    }
    /// The same without distortion, where a pixel times its depth is linear in the step.
    VS_HD void locate_plainly(const FaintView& view, const FaintRay& ray, int* __restrict places) const {
        const Lens& lens = view.view.lens;
        const auto times_depth = [&](glm::vec3 v) {
            return glm::vec3(lens.focal.x * v.x + lens.skew * v.y + lens.centre.x * v.z,
                             lens.focal.y * v.y + lens.centre.y * v.z, v.z);
        };
        const glm::vec3 start = times_depth(view.view.to_camera(ray.at(first)));
        const glm::vec3 pace = times_depth(ray.step_in(view.view));
        for (int index = 0; index < count; ++index) {
            const glm::vec3 at = start + static_cast<float>(index * stride) * pace;
            const glm::vec2 pixel = glm::vec2(at.x, at.y) * reciprocal(greater(at.z, nearest_depth));
            const bool fits = view.has_room(pixel);
            const bool seen = at.z > nearest_depth && fits;
            const int place = view.nearest_halved({seen ? pixel.x : 0, seen ? pixel.y : 0});
            places[index] = seen ? place : -1;
        }
    }
};

/// Around a ray's best step, this many places a pixel apart are tried with the full evidence of all cameras.
inline constexpr int places_around = 27;

VS_HD glm::vec3 place_around(glm::vec3 middle, const FaintSearch& search, int index) {
    return middle + glm::vec3(index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1) * search.pixel_width;
}

/// Of the ray's sign. Outside the volume it is 0.
VS_HD float sigmas_of_place(const FaintView* views, int count, const FaintRay& ray, glm::vec3 at,
                            glm::ivec3 grid_size) {
    const glm::vec3 room = glm::vec3(grid_size) - at;
    if (lesser(lesser(lesser(at.x, at.y), at.z), lesser(lesser(room.x, room.y), room.z)) <= 0) return 0;
    float sum = 0;
    float seeing = 0;
    for (const FaintView* view = views; view != views + count; ++view) {
        glm::vec2 pixel;
        if (!view->locate(at, pixel)) continue;
        sum += view->sigmas_at(pixel);
        ++seeing;
    }
    return seeing < 2 ? 0 : ray.sign * sum * reciprocal_root(seeing);
}

}  // namespace vs
