#version 460
// A workgroup draws one tile. Its threads first share out the stretches of the tile's cone of rays, and mark those
// that touch a lit brick. Each thread then samples its own ray in the marked stretches alone. In a
// draft, one ray serves a block of pixels.
#extension GL_GOOGLE_include_directive : require
#include "march.h"

layout(local_size_x = 8, local_size_y = 8) in;

// Constants, as a software driver pays for both sides of every branch.
layout(constant_id = 0) const int mode = 0;
layout(constant_id = 1) const bool is_distorted = false;
layout(constant_id = 2) const bool has_backdrop = false;
layout(constant_id = 3) const bool is_tinted = false;

layout(binding = 0) uniform Parameters { MarchParameters p; };
layout(binding = 1) readonly buffer Rays { vec4 rays[]; };
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform sampler3D bricks;
layout(binding = 4, rgba8) uniform image2D overlay;  // it is left empty, which spares clearing all of it
layout(binding = 5) uniform sampler2D overlay_depth;
layout(binding = 6) uniform sampler2D picture;
layout(binding = 7) uniform sampler2D motion;
layout(binding = 8, rgba8) uniform writeonly image2D target;

const int words = 8;
const float sample_step = 0.5;
shared uint marks[words];

// In the view's axes, with length 1. w is the depth at its end, or 0 where the lens has no ray. The table's rays end at
// depth 1.
vec4 ray_at(vec2 pixel) {
    if (!is_distorted) return normalize(vec3((pixel - p.lens.zw) / p.lens.xy, 1)).xyzz;
    vec2 at = clamp((pixel + 0.5) / vec2(imageSize(target)), 0, 1) * (march_ray_side - 1);
    ivec2 cell = min(ivec2(at), march_ray_side - 2);
    vec2 share = at - cell;
    int first = cell.y * march_ray_side + cell.x;
    vec4 ray = mix(mix(rays[first], rays[first + 1], share.x),
                   mix(rays[first + march_ray_side], rays[first + march_ray_side + 1], share.x), share.y);
    return vec4(ray.xyz, ray.w < 0.999 ? 0 : 1) / length(ray.xyz);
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
                if (texelFetch(bricks, ivec3(x, y, z), 0).r >= p.range.w) return true;
            }
        }
    }
    return false;
}

void mark_stretches(float start, float stretch, int tile_px) {
    float radius = 0.5 * (tile_px - 1);
    vec2 middle = vec2(gl_WorkGroupID.xy) * tile_px + radius;
    vec3 axis = ray_at(middle).xyz;
    // The upper corners, as the last tiles overhang the table of rays.
    float spread = 1.1 * max(distance(axis, ray_at(middle - radius).xyz),
                             distance(axis, ray_at(middle + vec2(radius, -radius)).xyz));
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

// A place in the volume is given in shares of its sides.
float value_at(vec3 at) {
    return at == clamp(at, p.low.xyz, p.high.xyz) ? textureLod(volume, at, 0).r : 0;
}

// Filtering would mix up the codes in the values' lowest bits, so their colours are filtered here.
vec3 tint_at(vec3 at) {
    vec3 place = at * textureSize(volume, 0) - 0.5;
    vec4 sum = vec4(1e-12);
    for (int corner = 0; corner < 8; ++corner) {
        ivec3 voxel = ivec3(floor(place)) + (ivec3(corner, corner >> 1, corner >> 2) & 1);
        float value = texelFetch(volume, clamp(voxel, ivec3(0), textureSize(volume, 0) - 1), 0).r;
        vec3 near = 1 - abs(place - voxel);
        sum += near.x * near.y * near.z * value * vec4(p.tints[floatBitsToUint(value) >> 13 & 15].rgb, 1);
    }
    return sum.rgb / sum.a;
}

// With the opacity in alpha.
vec4 colour_of(float level, vec3 at) {
    vec4 mapped = p.colours[int(level * (march_colours - 1) + 0.5)];
    return is_tinted ? vec4(tint_at(at) * mix(0.45, 1, level), mapped.a) : mapped;
}

// `light` is premultiplied colour in emission mode, and otherwise the place and the value of the brightest sample.
vec4 premultiplied(vec4 light) {
    if (mode == march_emission) return light;
    vec4 colour = colour_of(level_of(light.a), light.xyz);
    return colour.a * vec4(colour.rgb, 1);
}

vec4 with_sample(vec4 light, float value, vec3 at) {
    if (mode != march_emission)
        return vec4(is_tinted && value > light.a ? at : light.xyz, max(light.a, value));
    vec4 colour = colour_of(level_of(value), at);
    float alpha = 1 - sqrt(1 - 0.999 * p.range.z * colour.a);  // the root, as a step is half a voxel
    return light + (1 - light.a) * alpha * vec4(colour.rgb, 1);
}

// The surface has the colour of what lies just inside it, and a lamp above the viewer's left shoulder.
vec4 shade(vec3 at, vec3 direction, vec3 ray) {
    vec3 size = textureSize(volume, 0);
    // Of values cut off near the level, so that bright grains inside do not show as bumps.
    vec3 outward = vec3(0);
    for (int corner = 0; corner < 8; ++corner) {
        vec3 way = 2 * (ivec3(corner, corner >> 1, corner >> 2) & 1) - 1;
        outward -= way * min(value_at(at + 0.75 * way / size), 4 * p.range.w);
    }
    outward = normalize(outward - 1e-3 * p.range.w * ray);
    vec3 lamp = normalize(in_grid(vec3(-0.4, -0.6, 0)) - 0.7 * ray);
    float inside = max(p.range.w, max(value_at(at + 0.5 * direction), value_at(at + 1.5 * direction)));
    vec3 colour = colour_of(mix(0.45, 1, level_of(inside)), at).rgb;
    float gleam = pow(max(dot(outward, normalize(lamp - ray)), 0), 24);
    return vec4(min(colour * (0.28 + 0.8 * max(dot(outward, lamp), 0)) + 0.18 * gleam, 1), 1);
}

// Each voxel is a square, on a dark sheet. Gives its distance, too.
vec4 slice(vec3 eye, vec3 direction, out float t) {
    int axis = int(p.low.w);
    t = (p.low[axis] - eye[axis]) / (direction[axis] == 0 ? 1e-30 : direction[axis]);
    vec3 at = eye + t * direction;
    at[axis] = p.low[axis];
    if (t < 0 || at != clamp(at, p.low.xyz, p.high.xyz)) return vec4(0);
    ivec3 size = textureSize(volume, 0);
    ivec3 voxel = min(ivec3(at * size), size - 1);
    float value = texelFetch(volume, voxel, 0).r;
    if (value < p.range.x) return (has_backdrop ? 0.4 : 0.75) * vec4(0.02, 0.025, 0.04, 1);
    return vec4(colour_of(level_of(value), (voxel + 0.5) / size).rgb, 1);
}

// Gives the light along the whole ray, and that in front of the overlay.
void march(vec2 pixel, float overlay_nearness, float start, int samples, out vec4 light, out vec4 in_front) {
    vec4 ray = ray_at(pixel);
    vec3 size = textureSize(volume, 0);
    vec3 direction = in_grid(ray.xyz) / size;
    // Distances count from `start`, as an orthographic view's eye is too far for floats to tell steps apart.
    vec3 eye = (p.eye.xyz + start * in_grid(ray.xyz)) / size;
    float overlay_t = p.down.w / max(overlay_nearness * ray.w, 1e-20) - start;
    light = in_front = vec4(0);
    if (mode == march_nothing) return;
    float hit_t = -1;
    if (mode == march_slice) {
        if (ray.w != 0) light = slice(eye, direction, hit_t);
        // Lines that lie in the slice stay in sight.
        if (hit_t + 0.5 < overlay_t) in_front = light;
        return;
    }
    float before = 0;
    int word = 0;
    uint bits = marks[0];
    // One loop over all words, as a software driver runs every loop's body at least once.
    while (true) {
        while (bits == 0 && ++word < words) bits = marks[word];
        if (bits == 0 || ray.w == 0 || (mode == march_emission && light.a > 0.99) || hit_t >= 0) break;
        float first = (32 * word + findLSB(bits)) * samples * sample_step;
        bits &= bits - 1;
        for (int index = 0; index < samples; ++index) {
            float t = first + (index + 0.5) * sample_step;
            vec3 at = eye + t * direction;
            float value = value_at(at);
            if (mode == march_surface) {
                if (hit_t < 0 && value >= p.range.w) hit_t = max(t - sample_step * (value - p.range.w) / (value - before), 0);
                before = value;
                continue;
            }
            light = with_sample(light, value, at);
            if (t < overlay_t) in_front = light;
        }
    }
    if (mode == march_surface) {
        if (hit_t >= 0) light = shade(eye + hit_t * direction, direction, in_grid(ray.xyz));
        if (hit_t < overlay_t) in_front = light;
        return;
    }
    light = premultiplied(light);
    in_front = premultiplied(in_front);
}

vec3 colour_at(ivec2 pixel, vec4 light, vec4 in_front) {
    vec4 drawn = imageLoad(overlay, pixel);
    if (drawn != vec4(0)) imageStore(overlay, pixel, vec4(0));
    vec3 empty = mix(vec3(0.051, 0.059, 0.078), vec3(0.082, 0.094, 0.118), float(pixel.y) / imageSize(target).y);
    vec3 behind = empty;
    if (has_backdrop) {
        vec2 at = (pixel + 0.5 - p.backdrop.xy) / p.backdrop.zw;
        if (at != clamp(at, 0, 1)) return empty;
        // Dimmed, so that the volume stands out against a bright sky.
        behind = mix(0.72 * textureLod(picture, at, 0).rgb, p.tint.rgb, p.tint.a * textureLod(motion, at, 0).a);
    }
    // The overlay covers a share of the pixel, and there hides what is behind it.
    return (1 - drawn.a) * (light.rgb + (1 - light.a) * behind) + drawn.a * in_front.rgb + (1 - in_front.a) * drawn.rgb;
}

void main() {
    int block = int(p.forward.w);
    float start = floor(p.eye.w);
    int samples = max(8, int(ceil((p.right.w - start) / (32 * words * sample_step))));
    if (gl_LocalInvocationIndex < words) marks[gl_LocalInvocationIndex] = 0;
    barrier();
    if (mode < march_slice) mark_stretches(start, samples * sample_step, block * march_tile);
    barrier();

    ivec2 low = ivec2(gl_GlobalInvocationID.xy) * block;
    ivec2 high = min(low + block, imageSize(target));
    if (any(greaterThanEqual(low, high))) return;
    float nearness = 0;
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) nearness = max(nearness, texelFetch(overlay_depth, ivec2(x, y), 0).r);
    }
    vec4 light, in_front;
    march(0.5 * vec2(low + high - 1), nearness, start, samples, light, in_front);
    float strength = has_backdrop ? 0.62 : 1;  // the picture must show through, to be compared with the volume
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) {
            imageStore(target, ivec2(x, y), vec4(colour_at(ivec2(x, y), strength * light, strength * in_front), 1));
        }
    }
}
