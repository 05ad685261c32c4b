#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/clock.hpp"
#include "io/live/latencies.hpp"

namespace vs {

/// What the live cameras of a scene share: a clock, their zero of time, their latencies, and a way to wait for any of
/// them.
class Timebase {
public:
    explicit Timebase(std::shared_ptr<Clock> clock) : clock_(std::move(clock)) {}

    [[nodiscard]] Clock& clock() const { return *clock_; }
    [[nodiscard]] Latencies& latencies() { return latencies_; }
    /// How many nodes have yet to answer. Those that play files wait for them, so that all begin together.
    [[nodiscard]] std::atomic<int>& unheard_nodes() { return unheard_nodes_; }
    /// A time on that clock, counted from the zero. The first call sets the zero.
    double count(double clock_s) {
        const std::lock_guard lock(mutex_);
        if (!zero_s_) zero_s_ = clock_s;
        return clock_s - *zero_s_;
    }
    /// Nothing before the first frame.
    [[nodiscard]] std::optional<double> now_s() const {
        const std::lock_guard lock(mutex_);
        return zero_s_ ? std::optional(clock_->now_s() - *zero_s_) : std::nullopt;
    }
    /// On the clock.
    [[nodiscard]] std::optional<double> zero_s() const {
        const std::lock_guard lock(mutex_);
        return zero_s_;
    }
    [[nodiscard]] std::optional<double> utc_zero_s() const {
        const std::lock_guard lock(mutex_);
        return zero_s_ ? std::optional(*zero_s_ + clock_->unix_zero_s()) : std::nullopt;
    }

    /// A camera has a new frame or another state.
    void notify() {
        const std::lock_guard lock(mutex_);
        ++changes_;
        changed_.notify_all();
    }
    /// Asks `is_ready` now and after each notify(), until it says so or `limit_s` have passed. Returns its last answer.
    template <class Condition>
    bool wait(double limit_s, Condition&& is_ready) {
        const double end_s = clock_->now_s() + limit_s;
        for (std::unique_lock lock(mutex_);;) {
            const std::uint64_t known = changes_;
            lock.unlock();
            if (is_ready()) return true;
            lock.lock();
            if (clock_->now_s() > end_s ||
                !clock_->wait_until(changed_, lock, {}, end_s, [&] { return changes_ != known; }))
                return false;
        }
    }

private:
    std::shared_ptr<Clock> clock_;
    Latencies latencies_;
    std::atomic<int> unheard_nodes_ = 0;
    mutable std::mutex mutex_;
    std::condition_variable_any changed_;
    std::optional<double> zero_s_;
    std::uint64_t changes_ = 0;
};

}  // namespace vs
