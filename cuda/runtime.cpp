#include "cuda/runtime.hpp"

#include "core/error.hpp"

namespace vs::cuda {

void check(cudaError_t status, const char* what) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    throw Error("CUDA cannot {}: {}", what, cudaGetErrorString(status));
}

Event make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "create an event");
    return Event(event);
}

}  // namespace vs::cuda
