// What one thread does for a patch in rays.cu. The host can run it too, so it is tested without a GPU.
#pragma once

#include "core/stages/beams.hpp"
#include "core/stages/rays.hpp"

namespace vs::cuda {

/// A wider patch cuts fewer outlines in two, but moments have no room for one.
using PlainSums = PatchSums<64, false>;
using AttenuatedSums = PatchSums<32, true>;

/// A patch is planned in parts of the size of the smallest beam.
inline constexpr int part_px = least_beam_side * tile_side;
template <class Sums>
inline constexpr int part_count = Sums::width* patch_rows / square(part_px);

/// Its first pixel, within the patch.
template <class Sums>
VS_HD glm::ivec2 corner_of_part(int part) {
    constexpr int across = Sums::width / part_px;
    return {part % across * part_px, part / across * part_px};
}

/// The part that starts at `pixel` gets the plan of the largest piece around it that needs no split. Only the first
/// part of a beam sweeps it.
template <class Sums>
VS_HD BeamPlan plan_part(const View& view, glm::ivec2 pixel, glm::ivec3 grid, float attenuation, Beam& beam) {
    const auto cost = [](int voxels) { return voxels / 4; };
    const glm::ivec2 tile = pixel / tile_side;
    BeamPlan plan = BeamPlan::split;
    for (int side = Sums::width / tile_side; plan == BeamPlan::split && side >= least_beam_side; side /= 2) {
        const glm::ivec2 size(side, lesser(side, patch_rows / tile_side));
        const glm::ivec2 low = tile & -size;
        plan = plan_beam(view, {low, low + size}, grid, attenuation, cost, beam);
        if (plan == BeamPlan::sweep && tile != low) plan = BeamPlan::skip;
    }
    return plan == BeamPlan::split ? BeamPlan::walk : plan;
}

/// `slab` is one voxel thick.
VS_HD glm::ivec3 voxel_of_slab(const VoxelBox& slab, int index) {
    const glm::ivec3 size = slab.high - slab.low;
    const int width = size.x == 1 ? size.y : size.x;
    const auto row = static_cast<int>(static_cast<unsigned>(index) / static_cast<unsigned>(width));
    const int column = index - row * width;
    if (size.x == 1) return slab.low + glm::ivec3(0, column, row);
    return slab.low + (size.y == 1 ? glm::ivec3(column, 0, row) : glm::ivec3(column, row, 0));
}

template <int at_once, class Sums, class SpanOf>
VS_HD typename Sums::Sum sum_rows(const Sums& sums, const Beam& beam, const SpanOf& span_of) {
    using Sum = typename Sums::Sum;
    const glm::ivec2 place = Sums::place_of(beam);
    Sum sum = 0;
    float row = 0;
    for (int first = place.y; first < place.y + beam.size.y; first += at_once) {
        for (int index = 0; index < at_once; ++index, ++row) {
            const auto left_of = [&](float share) -> Sum {
                return sums.rows[first + index][columns_left_of(share, beam.size.x, place.x)];
            };
            const glm::vec2 span = span_of(row);
            sum += left_of(greater(span.x, span.y)) - left_of(span.x);
        }
    }
    return sum;
}

/// Of the beam's pixels that are in all of the strips.
template <class Sums, class... Strips>
VS_HD typename Sums::Sum sum_within(const Sums& sums, const Beam& beam, const Strips&... strips) {
    const auto in_common = [](glm::vec2 span, auto... others) {
        ((span = {greater(span.x, others.x), lesser(span.y, others.y)}), ...);
        return span;
    };
    if (!((strips.has_left && strips.has_right) && ...))
        return sum_rows<1>(sums, beam, [&](float row) { return in_common(strips.span(row)...); });
    return sum_rows<tile_side>(
        sums, beam, [&](float row) { return in_common(glm::vec2(strips.first.at(row), strips.second.at(row))...); });
}

/// The sum of the motion of the beam's rays that cross `voxel`.
template <int columns>
VS_HD float gather_rays(const PatchSums<columns, false>& sums, const Beam& beam, glm::vec3 eye, glm::ivec3 voxel,
                        float /*attenuation*/) {
    const VoxelSpan x(beam, eye, 0, voxel.x);
    const VoxelSpan y(beam, eye, 1, voxel.y);
    const VoxelSpan z(beam, eye, 2, voxel.z);
    return static_cast<float>(sum_within(sums, beam, Strip(x, y), Strip(y, z), Strip(z, x)));
}

/// The rays that enter a voxel by its near face across `a`. They are attenuated as much as the one in their middle.
VS_HD float gather_face(const AttenuatedSums& sums, const Beam& beam, VoxelSpan a, const VoxelSpan& b,
                        const VoxelSpan& c, float attenuation) {
    if (a.near() == 0) return 0;
    a.low = a.high = a.near();
    const AttenuatedSums::Sum sum = sum_within(sums, beam, Strip(a, b), Strip(c, a));
    if (sum == 0) return 0;
    const glm::vec2 middle = AttenuatedSums::middle_of(sum) - glm::vec2(AttenuatedSums::place_of(beam));
    const glm::vec3 ray = beam.ray(middle);
    const float towards = inner(a.ray, {middle.x * reciprocal(static_cast<float>(beam.size.x)), middle.y, 1});
    const float rate = greater(fabsf(towards) * reciprocal_root(inner(ray, ray)), 1e-12F);
    return attenuated(AttenuatedSums::mass_of(sum), attenuation, fabsf(a.low) * reciprocal(rate));
}

VS_HD float gather_rays(const AttenuatedSums& sums, const Beam& beam, glm::vec3 eye, glm::ivec3 voxel,
                        float attenuation) {
    const VoxelSpan x(beam, eye, 0, voxel.x);
    const VoxelSpan y(beam, eye, 1, voxel.y);
    const VoxelSpan z(beam, eye, 2, voxel.z);
    if (x.near() == 0 && y.near() == 0 && z.near() == 0)
        return AttenuatedSums::mass_of(sum_rows<1>(sums, beam, [](float /*row*/) { return glm::vec2(0, 1); }));
    return gather_face(sums, beam, x, y, z, attenuation) + gather_face(sums, beam, y, z, x, attenuation) +
           gather_face(sums, beam, z, x, y, attenuation);
}

}  // namespace vs::cuda
