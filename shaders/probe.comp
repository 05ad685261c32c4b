#version 460
// Reads the voxels along one ray. Each thread takes an even part of it, and gives its first voxel that reaches
// `enough`, or else its brightest.
#extension GL_GOOGLE_include_directive : require
#include "probe.h"

layout(local_size_x = probe_threads) in;

layout(push_constant) uniform Ray { ProbeRay ray; };
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1) writeonly buffer Found { vec4 found[]; };  // the voxel and its value, which is -1 for none

void main() {
    int count = int(ray.start.w);
    int each = (count + probe_threads - 1) / probe_threads;
    int first = int(gl_LocalInvocationIndex) * each;
    float enough = ray.step.w;
    vec4 best = vec4(-1);
    for (int index = first; index < min(first + each, count) && best.w < enough; ++index) {
        ivec3 voxel = clamp(ivec3(floor(ray.start.xyz + index * ray.step.xyz)), ivec3(0), textureSize(volume, 0) - 1);
        float value = texelFetch(volume, voxel, 0).r;
        if (value > best.w) best = vec4(voxel, value);
    }
    found[gl_LocalInvocationIndex] = best;
}
