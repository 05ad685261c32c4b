#include "cuda/device/transfers.hpp"

#include <cstring>

#include "cuda/device/copies.hpp"

namespace vs::cuda {
namespace {

constexpr std::size_t pinned_bytes = std::size_t{4} << 20U;

std::size_t aligned(std::size_t bytes) {
    return (bytes + 15) / 16 * 16;
}

bool is_small(const void* on_device, std::size_t bytes) {
    return bytes > 0 && bytes <= pinned_bytes && reinterpret_cast<std::uintptr_t>(on_device) % 16 == 0;
}

}  // namespace

Transfers::Transfers() : to_device_(allocate_pinned(pinned_bytes)), to_host_(allocate_pinned(pinned_bytes)) {}

void Transfers::send(Queue queue, std::span<const std::byte> from, void* to) {
    if (!is_small(to, from.size()))
        return check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyHostToDevice, queue.stream),
                     "upload queries");
    // Waiting for each send could mean waiting for Vulkan's turn to end, so they follow each other until there is no
    // room.
    if (sent_bytes_ + from.size() > pinned_bytes) {
        check(cudaStreamSynchronize(queue.stream), "upload queries");
        sent_bytes_ = 0;
    }
    std::byte* place = to_device_.as<std::byte>() + sent_bytes_;
    sent_bytes_ += aligned(from.size());
    std::memcpy(place, from.data(), from.size());
    copy_bytes(queue, place, to, from.size());
}

void Transfers::fetch(Queue queue, std::initializer_list<Download> downloads) {
    // Calls `visit(download, place)`, with its place in the pinned memory, or null for one that goes straight to the
    // host.
    const auto for_each_download = [&](const auto& visit) {
        std::size_t used = 0;
        for (const Download& download : downloads) {
            if (download.to.empty()) continue;
            const bool fits = is_small(download.from, used + download.to.size());
            visit(download, fits ? to_host_.as<std::byte>() + used : nullptr);
            if (fits) used += aligned(download.to.size());
        }
    };
    for_each_download([&](const Download& download, std::byte* place) {
        if (place != nullptr) return copy_bytes(queue, download.from, place, download.to.size());
        check(cudaMemcpyAsync(download.to.data(), download.from, download.to.size(), cudaMemcpyDeviceToHost,
                              queue.stream),
              "read a result");
    });
    check(cudaStreamSynchronize(queue.stream), "finish its work");
    sent_bytes_ = 0;
    for_each_download([](const Download& download, const std::byte* place) {
        if (place != nullptr) std::memcpy(download.to.data(), place, download.to.size());
    });
}

}  // namespace vs::cuda
