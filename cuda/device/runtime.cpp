#include "cuda/device/runtime.hpp"

#include "core/backend/storage.hpp"
#include "core/base/error.hpp"

namespace vs::cuda {

void check(cudaError_t status, const char* what) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    throw Error("CUDA cannot {}: {}", what, cudaGetErrorString(status));
}

Event make_event(unsigned flags) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "create an event");
    return Event(event);
}

Buffer allocate_on_device(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), ("allocate " + describe_bytes(bytes)).c_str());
    return {{memory, [](void* block) { cudaFree(block); }}, bytes};
}

Buffer allocate_pinned(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), ("pin " + describe_bytes(bytes)).c_str());
    return {{memory, [](void* block) { cudaFreeHost(block); }}, bytes};
}

Stream make_stream(bool urgent) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? -1 : 0), "create a stream");
    return Stream(stream);
}

}  // namespace vs::cuda
