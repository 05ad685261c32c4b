#include "cuda/courier.hpp"

namespace vs::cuda {
namespace {

constexpr std::size_t box_bytes = std::size_t{1} << 20U;

bool is_small(const void* on_device, std::size_t bytes) {
    return bytes > 0 && bytes <= box_bytes && reinterpret_cast<std::uintptr_t>(on_device) % 16 == 0;
}

}  // namespace

Courier::Courier() : outbox_(allocate_pinned(box_bytes)), inbox_(allocate_pinned(box_bytes)) {}

void Courier::send(Queue queue, std::span<const std::byte> from, void* to) {
    if (!is_small(to, from.size()))
        return check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyHostToDevice, queue.stream),
                     "upload queries");
    check(cudaEventSynchronize(sent_.get()), "upload queries");
    std::memcpy(outbox_.memory.get(), from.data(), from.size());
    copy_bytes(queue, outbox_.memory.get(), to, from.size());
    check(cudaEventRecord(sent_.get(), queue.stream), "record an event");
}

void Courier::fetch(Queue queue, const void* from, std::span<std::byte> to) {
    const bool small = is_small(from, to.size());
    if (small) {
        copy_bytes(queue, from, inbox_.memory.get(), to.size());
    } else {
        check(cudaMemcpyAsync(to.data(), from, to.size(), cudaMemcpyDeviceToHost, queue.stream), "read a result");
    }
    check(cudaStreamSynchronize(queue.stream), "finish its work");
    if (small) std::memcpy(to.data(), inbox_.memory.get(), to.size());
}

}  // namespace vs::cuda
