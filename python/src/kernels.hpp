// What brings a caller's arrays into the layouts of the pipeline, and its volume out of bricks.
#pragma once

#include <memory>

#include "core/stages/fusion.hpp"

namespace vs::python {

/// Reads an array of any type and strides, and writes rows without gaps.
struct Conversion {
    const std::uint8_t* from = nullptr;
    Scalar from_type = Scalar::u8;
    std::int64_t shape[3]{1, 1, 1};
    std::int64_t strides[3]{};
    std::int64_t colour_stride = 0;
    bool is_colour = false;  ///< An element is red, green and blue, and its luma is taken.
    double scale = 1, shift = 0;
    std::uint8_t* to = nullptr;    ///< Null only to look.
    Scalar to_type = Scalar::f32;  ///< u8, u16, f32 or f64. Integers are rounded and clamped.
    std::int64_t to_pitch = 0;

    [[nodiscard]] VS_HD std::int64_t rows() const { return shape[0] * shape[1]; }
    [[nodiscard]] VS_HD const std::uint8_t* row(std::int64_t index) const {
        return from + index / shape[1] * strides[0] + index % shape[1] * strides[1];
    }
    /// `source` is row(y). Clears `is_finite` for what cannot be a finite float.
    VS_HD void convert(const std::uint8_t* source, std::int64_t y, std::int64_t x, bool& is_finite) const {
        source += x * strides[2];
        double value = load_scalar(source, from_type);
        if (is_colour) {
            value = 0.299 * value + 0.587 * load_scalar(source + colour_stride, from_type) +
                    0.114 * load_scalar(source + 2 * colour_stride, from_type);
        }
        is_finite = is_finite && fabs(value) <= 3.4028234663852886e38;
        if (to == nullptr) return;
        value = value * scale + shift;
        std::uint8_t* target = to + y * to_pitch + x * bytes_of(to_type);
        if (to_type != Scalar::u16) return store_scalar(target, to_type, value);
        store_as(target, static_cast<std::uint16_t>(value > 0 ? lesser(value, 65535.0) + 0.5 : 0));
    }
};

/// `to` is indexed [x][y][z], and holds zeros.
VS_HD void unbrick_voxel(const Volume& volume, int brick, int slot, float* to) {
    const float value = volume.brick_values(brick)[slot];
    const glm::ivec3 at = volume.brick_corner(brick) + slot_voxel(slot);
    if (value != 0 && volume.contains(at)) row_of(to, volume.size.z, at.x * volume.size.y + at.y)[at.z] = value;
}

/// Loops over these. They run apart from the backend's, and are complete on return.
class ArrayKernels {
public:
    virtual ~ArrayKernels() = default;

    /// Returns whether all was finite.
    virtual bool convert(const Conversion& job) = 0;
    virtual void unbrick(const Volume& volume, float* to) = 0;

    /// The CUDA stream on which other libraries are asked to make their arrays ready. Any thread may ask.
    [[nodiscard]] virtual std::uintptr_t stream() const { return 0; }
    /// Returns when they are.
    virtual void wait() {}
    /// Returns when every library's work on the device is done.
    virtual void wait_for_all() {}
};

std::unique_ptr<ArrayKernels> make_cpu_kernels();
/// Exists only in a build with CUDA.
std::unique_ptr<ArrayKernels> make_cuda_kernels(int device);

}  // namespace vs::python
