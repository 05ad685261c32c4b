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

}  // namespace vs::cuda
