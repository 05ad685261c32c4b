#version 460

const int kind_picture = 0;
const int kind_stroke = 1;  // any other kind writes only a stroke's depth

layout(push_constant) uniform Pass { vec2 size; float near; int kind; };
layout(binding = 0) uniform sampler2D picture;

layout(location = 0) noperspective in vec4 stroke;  // offset from the middle; a ring's radius; half the width
layout(location = 1) in vec2 texel;
layout(location = 2) in vec4 paint;
layout(location = 0) out vec4 premultiplied;

void main() {
    if (kind == kind_picture) {
        premultiplied = vec4(textureLod(picture, texel, 0).rgb * paint.rgb, 1);
        return;
    }
    float alpha = paint.a * clamp(stroke.w + 0.5 - abs(length(stroke.xy) - stroke.z), 0, 1);
    if (alpha < 0.004) discard;
    premultiplied = kind == kind_stroke ? vec4(paint.rgb, 1) * alpha : vec4(0);
}
