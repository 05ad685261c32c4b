#include "cuda/device/context.hpp"

namespace vs::cuda {
namespace {

/// Returns the number of its multiprocessors.
int start_device(int device) {
    int multiprocessors = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), "query the device");
    check(cudaSetDevice(device), "start the device");
    return multiprocessors;
}

}  // namespace

Context::Context(int device) : device_(device), multiprocessors_(start_device(device)) {}

void Context::use_device() const {
    check(cudaSetDevice(device_), "select the device");
}

Queue Context::queue() const {
    use_device();
    return {stream_.get(), multiprocessors_};
}

Buffer Context::allocate(std::size_t bytes) const {
    use_device();
    Buffer buffer = allocate_on_device(bytes);
    check(cudaMemsetAsync(buffer.memory.get(), 0, bytes, stream()), "clear memory");
    return buffer;
}

void Context::reserve(Buffer& buffer, std::size_t bytes) const {
    if (buffer.bytes < bytes) buffer = allocate(bytes);
}

}  // namespace vs::cuda
