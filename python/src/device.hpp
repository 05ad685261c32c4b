#pragma once

#include "engine/backends.hpp"
#include "python/src/array.hpp"
#include "python/src/kernels.hpp"

namespace vs::python {

/// A backend that takes and gives Arrays. One thread uses it at a time.
///
/// No work outlasts a call from Python. So a result can be used on any stream, and an argument changed, at once.
class Device {
public:
    explicit Device(const BackendRequest& request);

    [[nodiscard]] const BackendChoice& choice() const { return choice_; }
    [[nodiscard]] Backend& backend() const { return *choice_.backend; }
    [[nodiscard]] ArrayKernels& kernels() const { return *kernels_; }
    /// The CUDA device, or `host`.
    [[nodiscard]] int gpu() const { return gpu_; }

    /// Returns when the backend's work is done.
    void wait();
    /// Zeros in the backend's memory.
    Array allocate(Scalar type, Shape shape);
    /// Of something that the backend has written.
    Array adopt(Buffer buffer, Scalar type, Shape shape);
    /// `array`, ready for the backend's kernels. One that has to be uploaded must be packed; it goes into `store`, or
    /// without that into memory of its own.
    Array within_reach(const Array& array, Buffer* store = nullptr);
    /// `array`, if that is within reach, packed and of this type, and otherwise a copy that is. Of up to three axes.
    Array packed(const Array& array, Scalar type);
    /// Whether all of it, which is within reach, can be a finite float.
    bool is_finite(const Array& array);
    /// Of a packed array. One that is there already is not copied.
    Array to_host(const Array& array);
    /// A packed copy in the backend's memory.
    Array copy(const Array& array, Scalar type);

private:
    BackendChoice choice_;
    int gpu_;
    std::unique_ptr<ArrayKernels> kernels_;
    Buffer token_;
};

/// One that reads all of `array`, which has up to three axes, and writes nothing.
Conversion reading(const Array& array);
/// Zeros.
Array allocate_on_host(Scalar type, Shape shape);

}  // namespace vs::python
