#version 460
#extension GL_GOOGLE_include_directive : require
#include "layer_view.glsl"

layout(binding = 3) uniform sampler2D picture;

layout(location = 0) in vec2 share;
layout(location = 1) in float is_valid;
layout(location = 0) out vec4 premultiplied;

void main() {
    if (is_valid < 0.9999) discard;  // a corner of the triangle is no-data
    vec2 size = textureSize(picture, 0);
    premultiplied = vec4(textureLod(picture, (share * (size - 1) + 0.5) / size, 0).rgb, 1) * view.screen.z;
}
