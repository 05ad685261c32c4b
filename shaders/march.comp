#version 460
// A workgroup draws one tile. Its threads first share out the stretches of the tile's cone of rays, and mark those
// that touch a lit brick. Each thread then samples its own ray in the marked stretches alone.
#extension GL_GOOGLE_include_directive : require
#include "march.h"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) uniform Parameters { MarchParameters p; };
layout(binding = 1) readonly buffer Rays { vec4 rays[]; };
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform sampler3D bricks;
layout(binding = 4) uniform sampler2D overlay;
layout(binding = 5) uniform sampler2D overlay_depth;
layout(binding = 6) uniform sampler2D picture;
layout(binding = 7) uniform sampler2D motion;
layout(binding = 8, rgba8) uniform writeonly image2D target;

const int words = 8;
const float sample_step = 0.5;
shared uint marks[words];

// In the view's axes, with length 1. w is below 1 where the lens has no ray.
vec4 ray_at(vec2 pixel) {
    if (p.forward.w == 0) return vec4(normalize(vec3((pixel - p.lens.zw) / p.lens.xy, 1)), 1);
    vec2 at = clamp((pixel + 0.5) / vec2(imageSize(target)), 0, 1) * (march_ray_side - 1);
    ivec2 cell = min(ivec2(at), march_ray_side - 2);
    vec2 share = at - cell;
    int first = cell.y * march_ray_side + cell.x;
    vec4 ray = mix(mix(rays[first], rays[first + 1], share.x),
                   mix(rays[first + march_ray_side], rays[first + march_ray_side + 1], share.x), share.y);
    return vec4(normalize(ray.xyz), ray.w);
}

vec3 in_grid(vec3 ray) {
    return ray.x * p.right.xyz + ray.y * p.down.xyz + ray.z * p.forward.xyz;
}

bool is_lit(vec3 low, vec3 high) {
    ivec3 first = max(ivec3(floor(low / 8)), 0);
    ivec3 last = min(ivec3(floor(high / 8)), textureSize(bricks, 0) - 1);
    if (any(greaterThan(first, last))) return false;
    ivec3 count = last - first + 1;
    if (count.x * count.y * count.z > 125) return true;  // seen from so far that testing costs more than marching
    for (int z = first.z; z <= last.z; ++z) {
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                if (texelFetch(bricks, ivec3(x, y, z), 0).r > p.range.x) return true;
            }
        }
    }
    return false;
}

void mark_stretches(float start, float stretch) {
    vec2 middle = vec2(gl_WorkGroupID.xy) * march_tile + 3.5;
    vec3 axis = ray_at(middle).xyz;
    float spread = 1.1 * max(distance(axis, ray_at(middle + 3.5).xyz), distance(axis, ray_at(middle + vec2(3.5, -3.5)).xyz));
    axis = in_grid(axis);
    for (uint index = gl_LocalInvocationIndex; index < 32 * words && start + index * stretch < p.right.w; index += 64) {
        float t = start + (index + 0.5) * stretch;
        vec3 at = p.eye.xyz + t * axis;
        vec3 reach = 0.5 * stretch * abs(axis) + (t + stretch) * spread + 0.5;  // filtering reaches half a voxel
        if (is_lit(at - reach, at + reach)) atomicOr(marks[index / 32], 1u << (index % 32));
    }
}

float level_of(float value) {
    return clamp(log2(max(value / p.range.x, 1)) * p.range.y, 0, 1);
}

vec3 colour_of(float level) {
    return p.colours[int(level * (march_colours - 1) + 0.5)].rgb;
}

// `light` is premultiplied colour in emission mode, and otherwise holds the largest value in its alpha.
vec3 laid_over(vec4 light, vec3 behind) {
    if (p.range.w != 0) return light.rgb + (1 - light.a) * behind;
    if (light.a <= p.range.x) return behind;
    float level = level_of(light.a);
    return mix(behind, colour_of(level), smoothstep(0, 0.25, level));
}

vec3 backdrop_at(vec2 pixel) {
    vec3 colour = mix(vec3(0.051, 0.059, 0.078), vec3(0.082, 0.094, 0.118), pixel.y / imageSize(target).y);
    if (p.backdrop.z == 0) return colour;
    vec2 at = (pixel + 0.5 - p.backdrop.xy) / p.backdrop.zw;
    if (any(lessThan(at, vec2(0))) || any(greaterThan(at, vec2(1)))) return colour;
    // Dimmed, so that the volume stands out against a bright sky.
    return mix(0.62 * textureLod(picture, at, 0).rgb, p.tint.rgb, p.tint.a * textureLod(motion, at, 0).a);
}

void main() {
    float start = floor(p.eye.w);
    int samples = max(8, int(ceil((p.right.w - start) / (32 * words * sample_step))));
    float stretch = samples * sample_step;
    if (gl_LocalInvocationIndex < words) marks[gl_LocalInvocationIndex] = 0;
    barrier();
    mark_stretches(start, stretch);
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(target)))) return;
    vec4 drawn = texelFetch(overlay, pixel, 0);
    vec3 backdrop = backdrop_at(pixel);
    uint marked = 0;
    for (int word = 0; word < words; ++word) marked |= marks[word];
    if (marked == 0) {
        imageStore(target, pixel, vec4(drawn.rgb + (1 - drawn.a) * backdrop, 1));
        return;
    }

    vec4 ray = ray_at(pixel);
    vec3 direction = in_grid(ray.xyz);
    vec3 size = textureSize(volume, 0);
    float overlay_t = p.down.w / max(texelFetch(overlay_depth, pixel, 0).r * ray.z, 1e-20);
    vec4 light = vec4(0);
    vec4 in_front = vec4(0);  // of the overlay
    for (int word = 0; word < words && ray.w > 0.999; ++word) {
        for (uint bits = marks[word]; bits != 0; bits &= bits - 1) {
            if (p.range.w != 0 && light.a > 0.99) break;
            float first = start + (32 * word + findLSB(bits)) * stretch;
            for (int index = 0; index < samples; ++index) {
                float t = first + (index + 0.5) * sample_step;
                vec3 at = (p.eye.xyz + t * direction) / size;
                float value = at == clamp(at, 0, 1) ? textureLod(volume, at, 0).r : 0;
                if (p.range.w == 0) {
                    light.a = max(light.a, value);
                } else if (value > p.range.x) {
                    float level = level_of(value);
                    float alpha = 1 - pow(1 - 0.999 * p.range.z * level * level, sample_step);
                    light += (1 - light.a) * alpha * vec4(colour_of(level), 1);
                }
                if (t < overlay_t) in_front = light;
            }
        }
    }
    // The overlay covers a share of the pixel, and there hides what is behind it.
    vec3 covered = laid_over(in_front, drawn.rgb / max(drawn.a, 1e-3));
    imageStore(target, pixel, vec4(mix(laid_over(light, backdrop), covered, drawn.a), 1));
}
