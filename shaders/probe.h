// The probe's parameters, for both C++ and GLSL.
#ifndef VS_PROBE_H
#define VS_PROBE_H

const int probe_threads = 64;

struct ProbeRay {
    vec4 start;  // grid coordinates; w: the number of samples
    vec4 step;   // w: the value at which the ray ends
};

#endif
