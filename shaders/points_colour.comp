#version 460
// A thread takes one pixel, finds the nearest point whose square covers it, and colours that. So a point's size costs
// nothing for each point.
#extension GL_GOOGLE_include_directive : require
#include "points.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 4, r32ui) uniform readonly uimage2D nearness;
layout(binding = 5, r32ui) uniform readonly uimage2D owners;
layout(binding = 6, rgba32ui) uniform writeonly uimage2D shown;

vec3 colour_of(uint index) {
    uint source = 0;
    while (source + 1 < style.counts.y && index >= style.sources[source].x) ++source;
    uvec4 point = point_at(index);
    vec4 fields = unpackUnorm4x8(point.w);
    uint by = style.sources[source].y;
    if (by == by_rgb) return fields.rgb;
    if (by == by_source) return unpackUnorm4x8(style.sources[source].z).rgb;
    if (by == by_intensity) return vec3(0.2 + 0.8 * fields.a);
    float level = clamp((uintBitsToFloat(point.z) - style.heights.x) * style.heights.y, 0, 1);
    return style.colours[int(level * (layer_colours - 1) + 0.5)].rgb;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(nearness);
    if (any(greaterThanEqual(pixel, size))) return;
    int side = int(style.counts.z);
    ivec2 low = max(pixel - side / 2, 0);
    ivec2 high = min(pixel - side / 2 + side, size);
    uint best = 0;
    ivec2 nearest = pixel;
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            uint value = imageLoad(nearness, ivec2(x, y)).r;
            if (value > best) nearest = ivec2(x, y);
            best = max(best, value);
        }
    }
    uint colour = best == 0 ? 0 : packUnorm4x8(vec4(colour_of(imageLoad(owners, nearest).r - 1), 1));
    imageStore(shown, pixel, uvec4(best, colour, 0, 0));
}
