#include "cpu/parallel.hpp"

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace vs::cpu {
namespace {

using testing::Each;

TEST(Loops, CoverEachItemOnceInRangesOfTheirGrain) {
    std::minstd_rand random(1);
    for (int round = 0; round < 2000; ++round) {
        const auto count = static_cast<int>(random() % 300);
        const auto grain = static_cast<int>(1 + random() % 40);
        std::vector<int> visits(static_cast<std::size_t>(count));
        run_ranges(count, grain, [&](int begin, int end) {
            EXPECT_GE(end - begin, end == count ? 1 : grain);
            for (int index = begin; index < end; ++index) ++visits[static_cast<std::size_t>(index)];
        });
        ASSERT_THAT(visits, Each(1)) << count << " by " << grain;
    }
}

/// The most ranges that run at once in nested loops. Each waits until there have been `wanted`, though not for ever.
int most_at_once(int wanted) {
    std::mutex mutex;
    std::condition_variable changed;
    int running = 0;
    int most = 0;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    for_each_index(cores(), 1, [&](int /*row*/) {
        for_each_index(cores(), 1, [&](int /*column*/) {
            std::unique_lock lock(mutex);
            most = std::max(most, ++running);
            changed.notify_all();
            changed.wait_until(lock, deadline, [&] { return most >= wanted; });
            // Time for one too many to come.
            changed.wait_for(lock, std::chrono::microseconds(200), [] { return false; });
            --running;
        });
    });
    return most;
}

TEST(Loops, UseEveryCoreAlsoAfterAPause) {
    for (const int pause_ms : {0, 0, 20}) {
        std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
        EXPECT_EQ(most_at_once(cores()), cores());
    }
}

TEST(Loops, ThatAreNestedShareTheThreadsThatTheirJobMayHave) {
    for (const int threads : {1, 2, 4}) {
        const int expected = std::min(threads, cores());
        with_threads(threads, [&] { EXPECT_EQ(most_at_once(expected), expected); });
    }
}

TEST(Loops, MayBeNestedAndRunFromManyThreadsAtOnce) {
    constexpr int callers = 40, side = 12, rounds = 20;
    std::vector<std::future<int>> sums(callers);
    for (std::future<int>& sum : sums) {
        sum = std::async(std::launch::async, [] {
            std::atomic<int> visits = 0;
            for (int round = 0; round < rounds; ++round) {
                for_each_index(side, 1, [&](int /*row*/) {
                    for_each_index(side, 1, [&](int /*column*/) {
                        std::this_thread::yield();
                        ++visits;
                    });
                });
            }
            return visits.load();
        });
    }
    for (std::future<int>& sum : sums) EXPECT_EQ(sum.get(), rounds * side * side);
}

TEST(Loops, PassAFaultOnOnceNoRangeRunsAnyMore) {
    for (int failing = 0; failing < 200; ++failing) {
        std::atomic<int> running = 0;
        const auto work = [&](int index) {
            if (index >= failing) throw std::runtime_error("a fault");
            ++running;
            std::this_thread::yield();
            --running;
        };
        EXPECT_THROW(for_each_index(200, 1, work), std::runtime_error);
        EXPECT_EQ(running, 0);
        EXPECT_NO_THROW(for_each_index(failing, 1, work));
    }
}

TEST(Loops, HaveEveryCoreAgainAfterAJobThatFailed) {
    EXPECT_THROW(with_threads(1, [] { throw std::runtime_error("a fault"); }), std::runtime_error);
    EXPECT_EQ(most_at_once(cores()), cores());
}

}  // namespace
}  // namespace vs::cpu
