#include "engine/keeping/write_queue.hpp"

#include <utility>

#include "core/base/error.hpp"

namespace vs {
namespace {

/// Each write touches some pages for every track that is under way, so fewer cost less.
constexpr std::chrono::milliseconds period(1000);
/// A batch of this size is written at once. Past the next, live evidence is dropped, and past the last, live tracks.
constexpr std::size_t large_bytes = 8U << 20U, most_evidence_bytes = 24U << 20U, most_bytes = 48U << 20U;

}  // namespace

WriteQueue::WriteQueue(StoreWriter& writer, bool is_live, Warn warn)
    : writer_(writer),
      is_live_(is_live),
      warn_(std::move(warn)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void WriteQueue::push(Batch& batch) {
    std::unique_lock lock(mutex_);
    if (!is_live_) {
        changed_.wait(lock, [&] { return waiting_.bytes() < large_bytes || !fault_.empty(); });
        if (!fault_.empty()) throw Error("cannot write {}", fault_);
    }
    waiting_.take(batch);
    if (is_live_ && waiting_.bytes() > most_evidence_bytes) shed();
    if (waiting_.bytes() >= large_bytes) changed_.notify_all();
}

void WriteQueue::shed() {
    waiting_.crops.clear();
    waiting_.sightings.clear();
    if (waiting_.bytes() <= most_bytes) return;
    // With them goes the claim that this time was watched.
    waiting_.points.clear();
    waiting_.effort.clear();
    if (!std::exchange(has_lost_, true) && warn_)
        warn_(fmt::format("{} has fallen so far behind that tracks are lost", writer_.store().file().string()));
}

void WriteQueue::run(const std::stop_token& stop) {
    bool has_work = false;
    for (std::unique_lock lock(mutex_); !stop.stop_requested();) {
        changed_.wait_for(lock, stop, period, [&] { return fault_.empty() && waiting_.bytes() >= large_bytes; });
        // What has failed is tried again as it was, so that a full disk is not asked for ever more.
        if (fault_.empty()) taken_.take(waiting_);
        if (taken_.empty() && !has_work) continue;
        changed_.notify_all();
        lock.unlock();
        std::string fault;
        try {
            has_work = writer_.write(taken_);
            taken_ = {};
        } catch (const std::exception& error) {
            fault = error.what();
            if (is_live_) taken_.crops.clear();
        }
        if (is_live_ && warn_ && fault.empty() != fault_.empty()) {
            warn_(fault.empty()
                      ? fmt::format("{} can be written again", writer_.store().file().string())
                      : fmt::format("cannot write {}; tracking goes on, and its results wait in memory", fault));
        }
        lock.lock();
        fault_ = std::move(fault);
        changed_.notify_all();
    }
}

void WriteQueue::finish() {
    thread_ = {};
    taken_.take(waiting_);
    try {
        while (writer_.write(taken_)) taken_ = {};
    } catch (const Error& error) {
        throw Error("cannot write {}", error.what());
    }
}

}  // namespace vs
