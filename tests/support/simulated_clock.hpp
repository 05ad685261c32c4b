#pragma once

#include <list>
#include <optional>

#include "core/base/clock.hpp"

namespace vs::test {

/// A clock on which work takes no time, and waiting costs none. The thread that makes it and those that it starts take
/// turns: one runs until it waits, and when none can go on, the time jumps to the end of the shortest wait. So a run
/// is the same each time, on any machine. Other threads must not use it.
class SimulatedClock final : public Clock {
public:
    /// Far from 0, as a real clock's start is.
    static constexpr double start_s = 1024;

    explicit SimulatedClock(double unix_start_s) : unix_zero_s_(unix_start_s - start_s) {}

    [[nodiscard]] double now_s() const override { return now_s_; }
    [[nodiscard]] double unix_zero_s() const override { return unix_zero_s_; }
    bool wait_until(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                    const std::stop_token& stop, double end_s, const std::function<bool()>& is_ready) override;
    std::jthread start(std::function<void(const std::stop_token&)> work) override;

    [[nodiscard]] double elapsed_s() const { return now_s_ - start_s; }

private:
    struct Thread {
        std::condition_variable has_turn;
        std::function<bool()> can_go_on;
        double end_s = 0;
        bool has_ended = false;
        std::optional<std::stop_callback<std::function<void()>>> on_stop;
    };

    void wait(double end_s, std::function<bool()> can_go_on);
    void pass_turn();
    void await_turn(Thread& thread);

    double now_s_ = start_s, unix_zero_s_;
    std::list<Thread> threads_{1};
    std::mutex turn_mutex_;
    std::list<Thread>::iterator running_ = threads_.begin();
};

}  // namespace vs::test
