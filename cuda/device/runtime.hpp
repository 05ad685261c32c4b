// Error checks and owners for the CUDA runtime.
#pragma once

#include <memory>
#include <type_traits>

#include <cuda_runtime_api.h>

#include "core/backend/backend.hpp"

namespace vs::cuda {

/// Throws an Error that names `what` unless `status` is success.
void check(cudaError_t status, const char* what);

template <auto destroy>
struct Destroyer {
    template <class Handle>
    void operator()(Handle handle) const {
        destroy(handle);
    }
};

/// Owns a handle that is a pointer.
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

/// Where kernels are launched, and how wide that device is.
struct Queue {
    cudaStream_t stream = nullptr;
    int multiprocessors = 0;
};

Event make_event(unsigned flags = cudaEventDefault);
/// It does not wait for the default stream.
Stream make_stream(bool urgent = false);
// Neither is cleared. Kernels can use pinned memory too, though it is the host's.
Buffer allocate_on_device(std::size_t bytes);
Buffer allocate_pinned(std::size_t bytes);

}  // namespace vs::cuda
