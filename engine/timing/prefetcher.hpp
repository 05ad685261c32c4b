#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "io/source/source.hpp"

namespace vs {

/// Decodes a source on its own thread, a few frames ahead of its one reader.
class Prefetcher {
public:
    explicit Prefetcher(std::unique_ptr<Source> source);

    [[nodiscard]] const SourceInfo& info() const { return info_; }
    /// Waits for the next frame, and leaves it there. Null at the end. Throws what the source threw.
    FramePtr peek();
    /// After a peek() that gave a frame.
    void pop();
    void seek(double time_s);

private:
    static constexpr std::size_t depth = 3;

    void run(const std::stop_token& stop);

    std::unique_ptr<Source> source_;
    SourceInfo info_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<FramePtr> queue_;
    std::optional<double> wanted_s_;
    bool ended_ = false;
    std::exception_ptr fault_;
    std::jthread thread_;
};

}  // namespace vs
