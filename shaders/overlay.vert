#version 460
// Vertices arrive already projected, so that a distorted lens needs no second description here.

layout(push_constant) uniform Pass { vec2 size; float near; int kind; };

layout(location = 0) in vec3 place;  // pixel and depth
layout(location = 1) in vec4 shape;
layout(location = 2) in vec4 colour;

layout(location = 0) noperspective out vec4 stroke;
layout(location = 1) out vec2 texel;
layout(location = 2) out vec4 paint;

void main() {
    // Depth is near / z, which has no far plane and keeps its precision at any scale.
    gl_Position = vec4(((place.xy + 0.5) / size * 2 - 1) * place.z, near, place.z);
    stroke = shape;
    texel = shape.xy;
    paint = colour;
}
