// A moment is a chain of a dozen loops of 20 to 500 microseconds, with gaps as long between them. oneTBB's threads fall
// asleep in those gaps, and waking them took a tenth of a frame's latency. OpenMP's spin for milliseconds, which the
// decoders then lack. So these linger for just longer than a gap.
#include "cpu/parallel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace vs::cpu {
namespace {

using Clock = std::chrono::steady_clock;
using Work = std::function<void(int, int)>;

/// A thread that waits gives way to others after the first of these, and sleeps after the second.
constexpr std::chrono::microseconds keeping_its_core(20), lingering(250);
constexpr std::size_t cache_line = 64;

/// The threads that a job's loops may have between them.
struct Allowance {
    int threads = 1;
    std::atomic<int> seats = threads - 1;  ///< For helpers, and still free.

    bool take_a_seat() {
        int free = seats;
        while (free > 0 && !seats.compare_exchange_weak(free, free - 1)) {
        }
        return free > 0;
    }
};

/// Of the job that this thread works for; null for no limit.
thread_local Allowance* allowance = nullptr;

/// A number whose change threads can wait for.
class Signal {
public:
    [[nodiscard]] unsigned value() const { return value_; }
    /// So many of those that wait are to notice.
    void change(int wanted) {
        ++value_;
        const int lacking = wanted - lingerers_;
        if (lacking > 0 && sleepers_ > 0) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, lacking);
    }
    void wait_while(unsigned seen) {
        ++lingerers_;
        for (const Clock::time_point start = Clock::now(); value_ == seen && Clock::now() < start + lingering;) {
            if (Clock::now() > start + keeping_its_core) std::this_thread::yield();
        }
        --lingerers_;
        if (value_ == seen) sleep_while(seen);
    }
    void sleep_while(unsigned seen) {
        ++sleepers_;
        syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, nullptr);
        --sleepers_;
    }

private:
    std::atomic<unsigned> value_ = 0;
    std::atomic<int> lingerers_ = 0, sleepers_ = 0;
};

struct alignas(cache_line) Loop {
    const Work* work = nullptr;
    Allowance* allowance = nullptr;
    int count = 0, grain = 0, threads = 0;
    std::atomic<int> next = 0, helpers = 0;
    std::atomic<bool> has_failed = false;
    std::exception_ptr fault;
    Signal left;  ///< By its last helper.

    /// Returns false if none was left. The ranges shrink, so that the threads finish together.
    bool run_a_range() {
        int begin = next;
        int end = 0;
        do {
            if (begin >= count) return false;
            end = begin + std::min(std::max(grain, (count - begin) / (4 * threads)), count - begin);
        } while (!next.compare_exchange_weak(begin, end));
        try {
            (*work)(begin, end);
        } catch (...) {
            next = count;
            if (!has_failed.exchange(true)) fault = std::current_exception();
        }
        return true;
    }
};

/// Whoever starts a loop runs it too, and helps with no other. So loops may be nested, and none waits for another's.
class Crew {
public:
    Crew() {
        try {
            for (int helper = 1; helper < cores(); ++helper) std::thread([this] { serve(); }).detach();
        } catch (const std::system_error&) {
            // At the system's limit of threads, loops have those that it has given.
        }
    }

    void run(int count, int grain, int threads, const Work& work) {
        const std::uint64_t bit = take_a_place();
        if (bit == 0) return work(0, count);
        Loop& loop = loops_[static_cast<std::size_t>(std::countr_zero(bit))];
        loop.work = &work;
        loop.allowance = allowance;
        loop.count = count;
        loop.grain = grain;
        loop.threads = threads;
        loop.next = 0;
        loop.has_failed = false;
        open_ |= bit;
        opened_.change(std::min(allowance != nullptr ? allowance->seats.load() : threads - 1, (count - 1) / grain));
        while (loop.run_a_range()) {
        }
        open_ &= ~bit;
        for (unsigned seen = loop.left.value(); loop.helpers > 0; seen = loop.left.value()) loop.left.wait_while(seen);
        const std::exception_ptr fault = std::exchange(loop.fault, nullptr);
        taken_ &= ~bit;
        if (fault) std::rethrow_exception(fault);
    }

private:
    enum class Outcome : std::uint8_t { too_late, turned_away, helped };

    /// Its bit, or 0 if none is free.
    std::uint64_t take_a_place() {
        std::uint64_t taken = taken_;
        while (!taken_.compare_exchange_weak(taken, taken | (taken + 1))) {
        }
        return ~taken & (taken + 1);
    }

    /// Until the loop has no more ranges, or another has opened since `seen`. Returns whether it has run any.
    bool run_ranges_of(Loop& loop, std::uint64_t bit, unsigned seen) {
        bool has_run = false;
        while (loop.run_a_range()) {
            has_run = true;
            if (opened_.value() != seen) return true;
        }
        open_ &= ~bit;
        return has_run;
    }

    Outcome help_with(std::size_t place, unsigned seen) {
        Loop& loop = loops_[place];
        const std::uint64_t bit = std::uint64_t{1} << place;
        Outcome outcome = Outcome::too_late;
        // A loop that is still open once it counts this helper stays as it is until that has left.
        ++loop.helpers;
        if ((open_ & bit) != 0) {
            allowance = loop.allowance;
            if (allowance == nullptr || allowance->take_a_seat()) {
                if (run_ranges_of(loop, bit, seen)) outcome = Outcome::helped;
                if (allowance != nullptr) ++allowance->seats;
            } else {
                outcome = Outcome::turned_away;
            }
        }
        if (--loop.helpers == 0) loop.left.change(1);
        return outcome;
    }

    /// The loop with the fewest helpers goes first, so that a long one in the background does not keep them all.
    Outcome help(unsigned seen) {
        Outcome outcome = Outcome::too_late;
        for (std::uint64_t open = open_; open != 0 && outcome != Outcome::helped;) {
            auto best = static_cast<std::size_t>(std::countr_zero(open));
            for (std::uint64_t rest = open & (open - 1); rest != 0; rest &= rest - 1) {
                const auto place = static_cast<std::size_t>(std::countr_zero(rest));
                if (loops_[place].helpers < loops_[best].helpers) best = place;
            }
            outcome = std::max(outcome, help_with(best, seen));
            open &= open_ & ~(std::uint64_t{1} << best);
        }
        return outcome;
    }

    [[noreturn]] void serve() {
        for (;;) {
            const unsigned seen = opened_.value();
            const Outcome outcome = help(seen);
            if (outcome == Outcome::too_late) opened_.wait_while(seen);
            // Lingering would take a core that the job is to leave to others.
            if (outcome == Outcome::turned_away) opened_.sleep_while(seen);
        }
    }

    std::array<Loop, 64> loops_;
    // A bit for each.
    alignas(cache_line) std::atomic<std::uint64_t> taken_ = 0;
    alignas(cache_line) std::atomic<std::uint64_t> open_ = 0;
    Signal opened_;
};

/// It is never destroyed, as its threads last as long as the process.
Crew& crew() {
    static Crew& only = *new Crew;
    return only;
}

}  // namespace

int cores() {
    static const int count = [] {
        cpu_set_t allowed;
        const bool is_known = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0;
        return is_known ? CPU_COUNT(&allowed) : static_cast<int>(std::thread::hardware_concurrency());
    }();
    return count;
}

void with_threads(int threads, const std::function<void()>& work) {
    Allowance own{std::min(threads, cores())};
    const struct Restorer {
        Allowance* before;
        ~Restorer() { allowance = before; }
    } restorer{std::exchange(allowance, &own)};
    work();
}

void run_ranges(int count, int grain, const Work& work) {
    const int threads = allowance != nullptr ? allowance->threads : cores();
    if (count > grain && threads > 1) return crew().run(count, grain, threads, work);
    if (count > 0) work(0, count);
}

}  // namespace vs::cpu
