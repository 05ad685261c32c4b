#include "tests/support/simulated_clock.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace vs::test {

/// Nobody listens to `changed`, as every condition is asked again at each change of turn.
bool SimulatedClock::wait_until(std::condition_variable_any& /*changed*/, std::unique_lock<std::mutex>& lock,
                                const std::stop_token& stop, double end_s, const std::function<bool()>& is_ready) {
    lock.unlock();
    wait(end_s, [&] {
        const std::lock_guard asking(*lock.mutex());
        return stop.stop_requested() || is_ready();
    });
    lock.lock();
    return is_ready();
}

std::jthread SimulatedClock::start(std::function<void(const std::stop_token&)> work) {
    Thread& added = threads_.emplace_back();
    std::jthread thread([this, &added, work = std::move(work)](const std::stop_token& stop) mutable {
        await_turn(added);
        work(stop);
        work = {};
        added.has_ended = true;
        pass_turn();
    });
    // Whoever stops it joins it next, which would keep the turn from it for ever.
    added.on_stop.emplace(thread.get_stop_token(), [this, &added] { wait(INFINITY, [&] { return added.has_ended; }); });
    return thread;
}

void SimulatedClock::wait(double end_s, std::function<bool()> can_go_on) {
    Thread& own = *running_;
    own.end_s = end_s;
    own.can_go_on = std::move(can_go_on);
    pass_turn();
    await_turn(own);
}

void SimulatedClock::pass_turn() {
    for (auto next = running_;;) {
        double soonest_s = INFINITY;
        for (std::size_t asked = 0; asked < threads_.size(); ++asked) {
            if (++next == threads_.end()) next = threads_.begin();
            if (next->has_ended) continue;
            if (next->end_s <= now_s_ || next->can_go_on()) {
                const std::lock_guard lock(turn_mutex_);
                running_ = next;
                next->has_turn.notify_one();
                return;
            }
            soonest_s = std::min(soonest_s, next->end_s);
        }
        if (soonest_s == INFINITY) {
            std::fputs("every thread of a SimulatedClock waits for ever\n", stderr);
            std::abort();
        }
        now_s_ = soonest_s;
    }
}

void SimulatedClock::await_turn(Thread& thread) {
    std::unique_lock lock(turn_mutex_);
    thread.has_turn.wait(lock, [&] { return &*running_ == &thread; });
}

}  // namespace vs::test
