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

void Courier::fetch(Queue queue, std::initializer_list<Parcel> parcels) {
    // Calls `visit(parcel, place)`, with its place in the inbox, or null for one that goes straight to the host.
    const auto for_each_parcel = [&](const auto& visit) {
        std::size_t used = 0;
        for (const Parcel& parcel : parcels) {
            if (parcel.to.empty()) continue;
            const bool fits = is_small(parcel.from, used + parcel.to.size());
            visit(parcel, fits ? inbox_.as<std::byte>() + used : nullptr);
            if (fits) used += (parcel.to.size() + 15) / 16 * 16;
        }
    };
    for_each_parcel([&](const Parcel& parcel, std::byte* place) {
        if (place != nullptr) return copy_bytes(queue, parcel.from, place, parcel.to.size());
        check(cudaMemcpyAsync(parcel.to.data(), parcel.from, parcel.to.size(), cudaMemcpyDeviceToHost, queue.stream),
              "read a result");
    });
    check(cudaStreamSynchronize(queue.stream), "finish its work");
    for_each_parcel([](const Parcel& parcel, const std::byte* place) {
        if (place != nullptr) std::memcpy(parcel.to.data(), place, parcel.to.size());
    });
}

}  // namespace vs::cuda
