#pragma once

#include "cuda/kernels.hpp"

namespace vs::cuda {

/// Carries queries and results between the host and the device. Small ones go through pinned memory, by a kernel: in
/// the copy engine's queue they would wait behind every camera's next frame.
class Courier {
public:
    Courier();

    /// `from` may change on return.
    void send(Queue queue, std::span<const std::byte> from, void* to);
    struct Parcel {
        const void* from;
        std::span<std::byte> to;
    };
    /// Waits for the queue, once.
    void fetch(Queue queue, std::initializer_list<Parcel> parcels);

private:
    Buffer outbox_, inbox_;
    Event sent_ = make_event(cudaEventDisableTiming);
};

}  // namespace vs::cuda
