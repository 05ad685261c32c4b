#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace vs {

/// Tells the time, and waits. Whatever runs in real time is given one, so that a test can let a night pass at once.
class Clock {
public:
    virtual ~Clock() = default;

    /// Seconds that never go back, from an arbitrary start.
    [[nodiscard]] virtual double now_s() const = 0;
    /// The Unix time of that start. It changes when the machine's clock is set.
    [[nodiscard]] virtual double unix_zero_s() const = 0;
    /// Waits as `changed` does, until `is_ready`, a stop, or the time `end_s`, which may be infinite. Returns the last
    /// answer of `is_ready`.
    virtual bool wait_until(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                            const std::stop_token& stop, double end_s, const std::function<bool()>& is_ready) = 0;
    /// Starts a thread that may wait on this clock. Stop it before joining it, as its destructor does.
    virtual std::jthread start(std::function<void(const std::stop_token&)> work) = 0;

    [[nodiscard]] double unix_s() const { return unix_zero_s() + now_s(); }
    /// Returns false after a stop.
    bool sleep(double duration_s, const std::stop_token& stop = {});
};

/// This machine's own.
class SystemClock final : public Clock {
public:
    [[nodiscard]] double now_s() const override;
    [[nodiscard]] double unix_zero_s() const override;
    bool wait_until(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                    const std::stop_token& stop, double end_s, const std::function<bool()>& is_ready) override;
    std::jthread start(std::function<void(const std::stop_token&)> work) override;
};

}  // namespace vs
