#include "io/live/connection/stream_clock.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <random>

#include <gtest/gtest.h>

namespace vs::test {
namespace {

constexpr double period_s = 0.04;
constexpr double latency_s = 0.1;

/// A camera that takes frame n at 1000 + n periods, over a network that adds up to 30 ms to most frames.
struct Link {
    bool has_stamps = true;
    std::function<int(int)> frame_in_turn = [](int turn) { return turn; };
    std::function<std::optional<double>(double)> stamp = [](double taken_s) { return taken_s - 777; };
    std::function<double(double)> held_until = [](double sent_s) { return sent_s; };
    std::optional<double> clock_error_s;
    double jitter_s = 0.03;
    bool followed_wall_clock = false;

    /// How long after it was taken each frame is said to be, in the order of arrival.
    std::vector<double> errors(int count) {
        StreamClock clock(1 / 30.0, has_stamps);
        std::mt19937 random(1);
        std::vector<double> all;
        std::vector<std::pair<double, double>> untimed;
        double arrival_s = 0;
        for (int turn = 0; turn < count; ++turn) {
            const double taken_s = 1000 + period_s * frame_in_turn(turn);
            const double delay_s = turn % 4 == 0 ? 0 : std::uniform_real_distribution(0.0, jitter_s)(random);
            arrival_s = std::max(arrival_s, held_until(1000 + period_s * turn) + latency_s + delay_s);
            const auto wall_s = clock_error_s ? std::optional(taken_s + *clock_error_s) : std::nullopt;
            untimed.emplace_back(clock.note({arrival_s, stamp(taken_s), wall_s}), taken_s);
            if (!clock.is_settled()) continue;
            for (const auto& [position_s, its_taken_s] : untimed)
                all.push_back(clock.time_of(position_s) - its_taken_s);
            untimed.clear();
        }
        followed_wall_clock = clock.follows_wall_clock();
        EXPECT_NEAR(clock.period_s(), period_s, 1e-3);
        return all;
    }

    double worst_miss_s(int count, double expected_s, std::size_t skipped = 0) {
        const std::vector<double> all = errors(count);
        EXPECT_EQ(all.size(), count);
        double worst_s = 0;
        for (std::size_t index = skipped; index < all.size(); ++index)
            worst_s = std::max(worst_s, std::abs(all[index] - expected_s));
        return worst_s;
    }
};

TEST(StreamClock, JitterIsSmoothedOut) {
    EXPECT_LT(Link().worst_miss_s(500, latency_s), 1e-6);
    EXPECT_LT(Link{.has_stamps = false}.worst_miss_s(500, latency_s, 75), 0.003);
}

TEST(StreamClock, OnlyAPlausibleWallClockIsBelieved) {
    Link right{.clock_error_s = 0};
    EXPECT_LT(right.worst_miss_s(200, 0), 1e-6);
    EXPECT_TRUE(right.followed_wall_clock);
    for (const double error_s : {-1.7e9, -3600.0, -1.0, 0.5, 3600.0}) {
        Link wrong{.clock_error_s = error_s};
        EXPECT_LT(wrong.worst_miss_s(200, latency_s), 1e-6) << error_s;
        EXPECT_FALSE(wrong.followed_wall_clock);
    }
}

TEST(StreamClock, ABurstOfOldFramesKeepsItsTimes) {
    const auto at_the_start = [](double sent_s) { return std::max(sent_s, 1002.0); };
    EXPECT_LT(Link{.held_until = at_the_start}.worst_miss_s(200, latency_s), 1e-6);
    const auto after_a_stall = [](double sent_s) { return sent_s > 1004 ? std::max(sent_s, 1006.0) : sent_s; };
    EXPECT_LT(Link{.held_until = after_a_stall}.worst_miss_s(300, latency_s), 1e-6);
}

TEST(StreamClock, FramesSentOutOfOrderKeepTheirTimes) {
    const auto three_between = [](int turn) {
        constexpr std::array lead{-1, 3, 0, -2};
        return turn == 0 ? 0 : turn + lead[turn % 4];
    };
    EXPECT_LT((Link{.frame_in_turn = three_between}.worst_miss_s(301, latency_s)), 1e-6);
    const auto but_the_first = [](double taken_s) { return taken_s > 1000 ? std::optional(taken_s) : std::nullopt; };
    EXPECT_LT((Link{.frame_in_turn = three_between, .stamp = but_the_first}.worst_miss_s(301, latency_s)), 0.01);
}

TEST(StreamClock, StampsThatRestartOrLeapCostLessThanAFrame) {
    for (const double leap_s : {-500.0, 47722.0}) {
        const auto leaping = [=](double taken_s) { return taken_s + (taken_s > 1004.01 ? leap_s : 0); };
        EXPECT_LT(Link{.stamp = leaping}.worst_miss_s(300, latency_s), period_s) << leap_s;
    }
}

TEST(StreamClock, ACrystalThatRunsFastOrSlowIsFollowedAllNight) {
    for (const double rate : {1 - 2e-4, 1 + 2e-4}) {
        const auto drifting = [=](double taken_s) { return 1e6 + taken_s * rate; };
        EXPECT_LT(Link{.stamp = drifting}.worst_miss_s(50'000, latency_s), 1e-3) << rate;
    }
}

}  // namespace
}  // namespace vs::test
