#include "layer_view.glsl"

layout(binding = 2) uniform Style { PointStyle style; };
layout(binding = 3) uniform usampler2D points;

uvec4 point_at(uint index) {
    return texelFetch(points, ivec2(index % points_a_row, index / points_a_row), 0);
}
