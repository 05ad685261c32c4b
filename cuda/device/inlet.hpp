#pragma once

#include "core/backend/inlet.hpp"
#include "cuda/device/runtime.hpp"

namespace vs::cuda {

/// Planes like `like` with rows aligned for the kernels, one after another in a block of memory.
class PlaneLayout {
public:
    explicit PlaneLayout(const Planes& like);

    [[nodiscard]] std::size_t bytes() const { return luma_bytes_ + 2 * chroma_bytes_; }
    [[nodiscard]] Planes at(const Buffer& block) const;

private:
    Planes planes_;
    std::size_t luma_bytes_, chroma_bytes_;
};

/// From the host to the device. The two differ only in their pitches and pointers.
void send_planes(const Planes& from, const Planes& to, cudaStream_t stream);

/// `compute` is the queue on which the frames will be read.
std::unique_ptr<Inlet> make_inlet(int device, Queue compute);

}  // namespace vs::cuda
