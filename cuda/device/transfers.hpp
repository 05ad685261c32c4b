#pragma once

#include "cuda/device/runtime.hpp"

namespace vs::cuda {

/// Copies queries and results between the host and the device. Small ones go through pinned memory, by a kernel: in
/// the copy engine's queue they would wait behind every camera's next frame.
class Transfers {
public:
    Transfers();

    /// `from` may change on return.
    void send(Queue queue, std::span<const std::byte> from, void* to);
    struct Download {
        const void* from;
        std::span<std::byte> to;
    };
    /// Waits for the queue, once.
    void fetch(Queue queue, std::initializer_list<Download> downloads);

private:
    Buffer to_device_, to_host_;
    std::size_t sent_bytes_ = 0;  ///< Of `to_device_`, which the queue may still have to read.
};

/// Pinned memory in which kernels leave a result, so that the host can wait for them, and not for those started since.
class Mailbox {
public:
    /// For the kernels. What it held is lost if it grows.
    template <class Item>
    Item* open(std::size_t bytes) {
        if (memory_.bytes < bytes) memory_ = allocate_pinned(bytes);
        return memory_.as<Item>();
    }
    /// Once they have been launched.
    void close(Queue queue) { check(cudaEventRecord(closed_.get(), queue.stream), "record an event"); }
    /// Waits for them. `what` names their work in an error.
    template <class Item>
    Item* collect(const char* what) {
        check(cudaEventSynchronize(closed_.get()), what);
        return memory_.as<Item>();
    }

private:
    Buffer memory_;
    Event closed_ = make_event(cudaEventDisableTiming);
};

}  // namespace vs::cuda
