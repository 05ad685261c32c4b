#include "core/base/clock.hpp"

#include <chrono>
#include <cmath>

namespace vs {
namespace {

using Seconds = std::chrono::duration<double>;
using Steady = std::chrono::steady_clock;

}  // namespace

bool Clock::sleep(double duration_s, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    return !wait_until(never, lock, stop, now_s() + duration_s, [&] { return stop.stop_requested(); });
}

double SystemClock::now_s() const {
    return Seconds(Steady::now().time_since_epoch()).count();
}

double SystemClock::unix_zero_s() const {
    return Seconds(std::chrono::system_clock::now().time_since_epoch()).count() - now_s();
}

bool SystemClock::wait_until(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                             const std::stop_token& stop, double end_s, const std::function<bool()>& is_ready) {
    if (end_s == INFINITY) return changed.wait(lock, stop, std::cref(is_ready));
    const Steady::time_point end(std::chrono::ceil<Steady::duration>(Seconds(end_s)));
    return changed.wait_until(lock, stop, end, std::cref(is_ready));
}

std::jthread SystemClock::start(std::function<void(const std::stop_token&)> work) {
    return std::jthread(std::move(work));
}

}  // namespace vs
