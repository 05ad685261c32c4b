#include "python/src/device.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "core/backend/backend.hpp"
#include "core/backend/storage.hpp"
#include "core/base/error.hpp"
#include "cpu/backend.hpp"

namespace vs::python {
namespace {

/// The host would grant more than it has, and end the process when that is used.
void check_room(const Backend& backend, std::size_t bytes) {
    constexpr std::size_t worth_asking = std::size_t{1} << 28U;
    if (bytes < worth_asking) return;
    if (const std::size_t free = backend.free_bytes(); bytes > free) {
        throw Error("out of memory: an array needs {}, but {} has only {} free", describe_bytes(bytes),
                    backend.description(), describe_bytes(free));
    }
}

Array allocate_on(Backend& backend, int gpu, Scalar type, Shape shape) {
    const std::size_t bytes = Array::packed(nullptr, nullptr, type, shape).packed_bytes();
    check_room(backend, bytes);
    const auto buffer = std::make_shared<Buffer>(backend.allocate(std::max<std::size_t>(bytes, 1)));
    return Array::packed(buffer, buffer->memory.get(), type, std::move(shape), gpu);
}

std::unique_ptr<ArrayKernels> make_kernels([[maybe_unused]] int gpu) {
#ifdef VOXELSCOPE_HAS_CUDA
    if (gpu != host) return make_cuda_kernels(gpu);
#endif
    return make_cpu_kernels();
}

}  // namespace

Conversion reading(const Array& array) {
    const std::size_t axes = array.shape.size();
    if (axes > 3) throw std::logic_error("an array has too many axes to convert");
    Conversion job{array.data, array.type};
    std::ranges::copy(array.shape, job.shape + (3 - axes));
    std::ranges::copy(array.strides, job.strides + (3 - axes));
    if (job.rows() > INT_MAX) throw std::invalid_argument("an array has too many rows");
    return job;
}

Array allocate_on_host(Scalar type, Shape shape) {
    return allocate_on(*cpu::make_backend(), host, type, std::move(shape));
}

Device::Device(const BackendRequest& request)
    : choice_(choose_backend(request)),
      gpu_(backend().uuid() ? request.device.value_or(0) : host),
      kernels_(make_kernels(gpu_)),
      token_(backend().allocate(16)) {}

void Device::wait() {
    std::byte first{};
    backend().download(token_.memory.get(), {&first, 1});
}

Array Device::allocate(Scalar type, Shape shape) {
    Array array = allocate_on(backend(), gpu_, type, std::move(shape));
    wait();
    return array;
}

Array Device::adopt(Buffer buffer, Scalar type, Shape shape) {
    wait();
    const auto owner = std::make_shared<Buffer>(std::move(buffer));
    return Array::packed(owner, owner->memory.get(), type, std::move(shape), gpu_);
}

Array Device::within_reach(const Array& array, Buffer* store) {
    if (array.gpu != host) {
        if (array.gpu != gpu_) throw std::logic_error("an array is on another device");
        kernels_->wait();
    }
    if (array.gpu == gpu_) return array;
    if (!array.is_packed()) throw std::logic_error("an array to upload is not packed");
    if (store != nullptr) make_room(backend(), *store, array.packed_bytes());
    Array sent = store != nullptr ? Array::packed(nullptr, store->memory.get(), array.type, array.shape, gpu_)
                                  : allocate_on(backend(), gpu_, array.type, array.shape);
    if (array.count() > 0) backend().send(std::as_bytes(std::span(array.data, array.packed_bytes())), sent.data);
    wait();
    return sent;
}

Array Device::packed(const Array& array, Scalar type) {
    const Array near = within_reach(array);
    return near.type == type && near.is_packed() ? near : copy(near, type);
}

Array Device::copy(const Array& array, Scalar type) {
    const Array near = within_reach(array);
    Array result = allocate(type, array.shape);
    Conversion job = reading(near);
    job.to = result.data;
    job.to_type = type;
    job.to_pitch = job.shape[2] * bytes_of(type);
    if (result.count() > 0) kernels_->convert(job);
    return result;
}

bool Device::is_finite(const Array& array) {
    if (array.count() == 0 || (array.type != Scalar::f32 && array.type != Scalar::f64)) return true;
    return kernels_->convert(reading(within_reach(array)));
}

Array Device::to_host(const Array& array) {
    if (array.gpu == host) return array;
    if (!array.is_packed() || array.gpu != gpu_) throw std::logic_error("an array cannot be downloaded");
    Array result = allocate_on_host(array.type, array.shape);
    if (array.count() > 0)
        backend().download(array.data, std::as_writable_bytes(std::span(result.data, result.packed_bytes())));
    return result;
}

}  // namespace vs::python
