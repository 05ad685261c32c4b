#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace vs {

/// A thread that does one job at a time, and does not have to be started for each.
class Worker {
public:
    /// Both first wait for the last job, and throw what that threw.
    void start(std::function<void()> job) {
        wait();
        const std::lock_guard lock(mutex_);
        job_ = std::move(job);
        changed_.notify_all();
    }
    void wait() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return !job_; });
        if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
    }
    [[nodiscard]] bool is_busy() {
        const std::lock_guard lock(mutex_);
        return job_ != nullptr;
    }

private:
    void work(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [&] { return job_ != nullptr; })) {
            lock.unlock();
            try {
                job_();
            } catch (...) {
                fault_ = std::current_exception();
            }
            lock.lock();
            job_ = nullptr;
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::function<void()> job_;
    std::exception_ptr fault_;
    std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace vs
