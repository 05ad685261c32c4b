#pragma once

#include "cuda/device/runtime.hpp"
#include "cuda/device/transfers.hpp"

namespace vs::cuda {

/// What the stages share on one GPU: the stream that orders their work, the transfers, and scratch memory.
class Context {
public:
    explicit Context(int device);

    [[nodiscard]] int device() const { return device_; }
    /// The current device belongs to the thread, and the caller's thread may change between calls.
    void use_device() const;
    /// Also makes the device current.
    [[nodiscard]] Queue queue() const;
    /// Unlike queue(), it cannot throw.
    [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

    /// Filled with zeros.
    [[nodiscard]] Buffer allocate(std::size_t bytes) const;
    /// Makes `buffer` hold at least `bytes`. What it held is lost if it grows.
    void reserve(Buffer& buffer, std::size_t bytes) const;

    /// A copy in that scratch, which lasts until the next one.
    template <class Item>
    const Item* send(std::span<const Item> items, Buffer& to) {
        reserve(to, items.size_bytes());
        transfers_.send(queue(), std::as_bytes(items), to.memory.get());
        return to.as<Item>();
    }
    template <class Item>
    const Item* send(std::span<const Item> items) {
        return send(items, queries);
    }
    /// Waits for the queue, once.
    void fetch(std::initializer_list<Transfers::Download> downloads) { transfers_.fetch(queue(), downloads); }
    template <class Item>
    void fetch(const Buffer& from, std::span<Item> to) {
        fetch({{from.memory.get(), std::as_writable_bytes(to)}});
    }

private:
    int device_;
    int multiprocessors_;
    Stream stream_ = make_stream(true);
    Transfers transfers_;

public:
    /// Scratch that keeps nothing from one call of a stage to the next. A stage reserves what it needs of each.
    Buffer counters, lists, queries, results;
};

}  // namespace vs::cuda
