#version 460
// Lays the coloured points into the overlay, with their depth. A point is darker beside nearer ones, which shows
// shape where there are no normals to light.
#extension GL_GOOGLE_include_directive : require
#include "layer_view.glsl"

layout(binding = 6, rgba32ui) uniform readonly uimage2D shown;
layout(location = 0) out vec4 premultiplied;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uvec2 own = imageLoad(shown, pixel).xy;
    if (own.x == 0) discard;
    float nearness = uintBitsToFloat(own.x);
    float behind = 0;
    for (int side = 0; side < 4; ++side) {
        ivec2 beside = pixel + (side < 2 ? ivec2(2 * side - 1, 0) : ivec2(0, 2 * side - 5));
        float other = uintBitsToFloat(imageLoad(shown, clamp(beside, ivec2(0), imageSize(shown) - 1)).x);
        behind += max(other / nearness - 1, 0);
    }
    premultiplied = vec4(unpackUnorm4x8(own.y).rgb * (0.6 + 0.4 * exp(-20 * behind)), 1) * view.screen.z;
    gl_FragDepth = nearness;
}
