#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "io/source/source.hpp"
#include "store/store_writer.hpp"

namespace vs {

/// Writes batches on a thread of its own, once a second.
class WriteQueue {
public:
    /// With `is_live` nothing waits for the disk: while it is slow or full, results are held in bounded memory, and
    /// `warn` is told.
    WriteQueue(StoreWriter& writer, bool is_live, Warn warn);

    /// Leaves `batch` empty. Unless it is live, it waits for a slow disk, and throws the Error of a failed write.
    void push(Batch& batch);
    /// Writes all that is left, or throws an Error. The writer is then the caller's again.
    void finish();

private:
    void run(const std::stop_token& stop);
    void shed();

    StoreWriter& writer_;
    bool is_live_;
    Warn warn_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    Batch waiting_;
    std::string fault_;  ///< Of the last write.
    bool has_lost_ = false;

    Batch taken_;  ///< The thread's own, until it is written.
    std::jthread thread_;
};

}  // namespace vs
