#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace vs {

/// This machine's steady clock, in seconds.
inline double steady_now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Unix time minus that. It changes when the machine's clock is set.
inline double unix_minus_steady_s() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() - steady_now_s();
}

/// What the live cameras of a scene share: their zero of time, and a bell for whoever waits for them.
class Timebase {
public:
    /// The time from the zero. The first call sets that.
    double count(double steady_s) {
        const std::lock_guard lock(mutex_);
        if (!zero_s_) zero_s_ = steady_s;
        return steady_s - *zero_s_;
    }
    /// Nothing before the first frame.
    [[nodiscard]] std::optional<double> now_s() const {
        const std::lock_guard lock(mutex_);
        return zero_s_ ? std::optional(steady_now_s() - *zero_s_) : std::nullopt;
    }
    [[nodiscard]] std::optional<double> utc_zero_s() const {
        const std::lock_guard lock(mutex_);
        return zero_s_ ? std::optional(*zero_s_ + unix_minus_steady_s()) : std::nullopt;
    }

    void ring() {
        const std::lock_guard lock(mutex_);
        ++rings_;
        rung_.notify_all();
    }
    /// Asks `is_ready` now and after each ring, until it says so or `limit_s` have passed. Returns its last answer.
    template <class Condition>
    bool wait(double limit_s, Condition&& is_ready) {
        const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(limit_s);
        for (std::unique_lock lock(mutex_);;) {
            const std::uint64_t heard = rings_;
            lock.unlock();
            if (is_ready()) return true;
            lock.lock();
            if (std::chrono::steady_clock::now() > end || !rung_.wait_until(lock, end, [&] { return rings_ != heard; }))
                return false;
        }
    }

private:
    mutable std::mutex mutex_;
    std::condition_variable rung_;
    std::optional<double> zero_s_;
    std::uint64_t rings_ = 0;
};

}  // namespace vs
