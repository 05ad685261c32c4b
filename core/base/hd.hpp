// Support for maths that is written once and compiled for both the host and CUDA.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda.h>  // GLM reads CUDA_VERSION
#define VS_HD __host__ __device__ __forceinline__
#else
#define VS_HD [[gnu::always_inline]] inline
#endif

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace vs {

/// The most cameras in a scene.
inline constexpr int max_cameras = 128;
/// A set of so many is one word, and their constants fit a kernel's arguments.
inline constexpr int few_cameras = 32;
/// Of those in a scene. Each is also a cloud of points.
inline constexpr int max_depth_cameras = few_cameras;

// By value and without NaN rules, so that loops over them vectorise. A GPU does each in one instruction.
template <class T>
VS_HD constexpr T lesser(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
    return b < a ? b : a;
}

template <class T>
VS_HD constexpr T greater(T a, T b) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
    return a < b ? b : a;
}

template <class T>
VS_HD constexpr T clamped(T value, T low, T high) {
    return lesser(greater(value, low), high);
}

template <class T>
VS_HD constexpr T square(T value) {
    return value * value;
}

VS_HD constexpr int magnitude(int value) {
    return value < 0 ? -value : value;
}

VS_HD constexpr int divide_up(int value, int step) {
    return (value + step - 1) / step;
}

VS_HD constexpr int round_up(int value, int step) {
    return divide_up(value, step) * step;
}

/// The start of row `y` of a pitched image.
template <class T>
VS_HD T* row_of(T* image, int pitch, int y) {
    return image + static_cast<std::ptrdiff_t>(y) * pitch;
}

VS_HD float sum_abs(glm::vec3 v) {
    return fabsf(v.x) + fabsf(v.y) + fabsf(v.z);
}

VS_HD float inner(glm::vec3 a, glm::vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/// 1 / value, to two units in the last place on a GPU.
VS_HD float reciprocal(float value) {
#ifdef __CUDA_ARCH__
    return __fdividef(1.0F, value);
#else
    return 1.0F / value;
#endif
}

VS_HD float reciprocal_root(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1.0F / sqrtf(value);
#endif
}

/// For angles between 0 and pi. A GPU gets each of the two right to 4e-7, with no branch and no stack.
VS_HD float cotangent(float angle) {
#ifdef __CUDA_ARCH__
    return __fdividef(__cosf(angle), __sinf(angle));
#else
    return 1.0F / tanf(angle);
#endif
}

VS_HD std::uint32_t bits_of(float value) {
    std::uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

VS_HD float float_of(std::uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

}  // namespace vs
