#include "engine/timing/prefetcher.hpp"

#include <utility>

namespace vs {

Prefetcher::Prefetcher(std::unique_ptr<Source> source)
    : source_(std::move(source)), info_(source_->info()), depth_(info_.is_lean ? 1 : 3) {
    queue_.reserve(depth_);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Prefetcher::run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto has_room = [&] { return !ended_ && !holds_back_ && queue_.size() < depth_; };
    while (changed_.wait(lock, stop, has_room) && !stop.stop_requested()) {
        const std::optional<double> seek_s = std::exchange(wanted_s_, std::nullopt);
        lock.unlock();
        FramePtr frame;
        std::exception_ptr fault;
        try {
            if (seek_s) source_->seek(*seek_s);
            frame = source_->next();
        } catch (...) {
            fault = std::current_exception();
        }
        lock.lock();
        if (wanted_s_) continue;  // a seek came meanwhile
        fault_ = fault;
        ended_ = !frame;
        if (frame) queue_.push_back(std::move(frame));
        changed_.notify_all();
        if (ended_ || !info_.is_lean) continue;
        lock.unlock();
        source_->prepare();
        lock.lock();
    }
}

FramePtr Prefetcher::peek() {
    std::unique_lock lock(mutex_);
    if (queue_.empty() && std::exchange(holds_back_, false)) changed_.notify_all();
    changed_.wait(lock, [&] { return ended_ || !queue_.empty(); });
    if (!queue_.empty()) return queue_.front();
    if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
    return nullptr;
}

void Prefetcher::pop() {
    const std::lock_guard lock(mutex_);
    queue_.erase(queue_.begin());
    holds_back_ = info_.is_lean;
    if (!holds_back_) changed_.notify_all();
}

void Prefetcher::read_on() {
    if (!info_.is_lean) return;
    const std::lock_guard lock(mutex_);
    if (std::exchange(holds_back_, false)) changed_.notify_all();
}

void Prefetcher::seek(double time_s) {
    const std::lock_guard lock(mutex_);
    wanted_s_ = time_s;
    queue_.clear();
    ended_ = holds_back_ = false;
    fault_ = nullptr;
    changed_.notify_all();
}

}  // namespace vs
