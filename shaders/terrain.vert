#version 460
// An instance is a strip of triangles between two rows of the ground's points.
#extension GL_GOOGLE_include_directive : require
#include "layer_view.glsl"

layout(binding = 2) uniform usampler2D ground;

layout(location = 0) out vec2 share;
layout(location = 1) out float is_valid;

void main() {
    ivec2 at = ivec2(gl_VertexIndex / 2, gl_InstanceIndex + 1 - gl_VertexIndex % 2);
    uvec4 point = texelFetch(ground, at, 0);
    share = vec2(at) / (textureSize(ground, 0) - 1);
    is_valid = point.w;
    gl_Position = clip_position(to_camera(uintBitsToFloat(point.xyz)));
}
