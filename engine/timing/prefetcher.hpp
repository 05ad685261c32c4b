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
    /// The reader has let go of the frames that it is done with. A lean source waits for this, or for a peek() that
    /// finds nothing, so that its next frame takes the place of one of those.
    void read_on();
    void seek(double time_s);

private:
    void run(const std::stop_token& stop);

    std::unique_ptr<Source> source_;
    SourceInfo info_;
    std::size_t depth_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<FramePtr> queue_;
    std::optional<double> wanted_s_;
    bool ended_ = false;
    bool holds_back_ = false;
    std::exception_ptr fault_;
    std::jthread thread_;
};

}  // namespace vs
