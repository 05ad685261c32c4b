// The timeline, and the one way in which the window shows times.
#include <gmock/gmock.h>

#include <ctime>
#include <random>

#include "app/window/timeline/track_bars.hpp"
#include "store/track_store.hpp"
#include "tests/app/real_window.hpp"
#include "tests/support/environment.hpp"

namespace vs::test {
namespace {

using testing::ElementsAre;

constexpr double hour_s = 3600;
/// From 2030-01-01 20:00 UTC, for nine hours.
constexpr double evening_s = 1893528000;
constexpr TimeSpan nine_hours{0, 9 * hour_s};

std::vector<std::string> labels_of(const std::vector<TimeScale::Tick>& ticks) {
    std::vector<std::string> labels;
    for (const TimeScale::Tick& tick : ticks) {
        if (!tick.label.empty()) labels.push_back(tick.label);
    }
    return labels;
}

TEST(TimeScale, ReadsAndWritesTimesOfARecording) {
    const TimeScale clip = TimeScale::of(TimeStyle::usual, evening_s, {0, 90}, false);
    EXPECT_EQ(clip.text(59.9996), "1:00.000");
    EXPECT_EQ(clip.text(-0.0001), "0:00.000");
    EXPECT_EQ(clip.full(-62.25), "-1:02.25");
    EXPECT_EQ(TimeScale::of(TimeStyle::elapsed, evening_s, nine_hours, false).brief(62), "0:01:02.0");
    EXPECT_EQ(clip.parse("12,5"), 12.5);
    EXPECT_EQ(clip.parse(" 1:02:03 "), 3723);
    EXPECT_EQ(clip.parse("-0:02.25"), -2.25);
    for (const char* text : {"", "-", "1:75", "1:-5", "1.5:00", "1 2", "1e300", "inf"})
        EXPECT_EQ(clip.parse(text), std::nullopt) << text;
    EXPECT_THAT(labels_of(clip.ticks({-0.3, 0.45}, 0.15)), ElementsAre("-0:00.2", "0:00.0", "0:00.2", "0:00.4"));
}

TEST(TimeScale, ReadsAndWritesTimesOfDay) {
    const TimeScale night = TimeScale::of(TimeStyle::usual, evening_s, nine_hours, false);
    EXPECT_EQ(night.full(hour_s + 0.7), "2030-01-01 21:00:00");
    EXPECT_EQ(night.parse("22:30"), 2.5 * hour_s);
    EXPECT_EQ(night.parse("06:00", 2.5 * hour_s), 10 * hour_s);
    EXPECT_EQ(night.parse("2030-01-02"), 4 * hour_s);
    EXPECT_EQ(night.parse("12.5 s"), 12.5);
    EXPECT_EQ(night.parse_near("19:59", 0, nine_hours), -60);
    EXPECT_EQ(night.parse_near("11:00", 0, {0, 20 * hour_s}), 15 * hour_s);
    for (const char* text :
         {"", "soon", "25:00", "22.30", "22:75", "1:2:3:4", "2030-13-01 10:00", "2030-01-01 x", "nan"})
        EXPECT_EQ(night.parse(text), std::nullopt) << text;
    EXPECT_THAT(labels_of(night.ticks({100, 7 * hour_s}, 5000)), ElementsAre("22:00:00", "2030-01-02", "02:00:00"));
}

TEST(TimeScale, WhatItShowsCanBeTypedAlsoWhereSummerTimeBegins) {
    {
        const ScopedVariable zone("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
        tzset();
        const double spring_s = evening_s + 88 * 24 * hour_s;
        const TimeScale local = TimeScale::of(TimeStyle::local, spring_s, nine_hours, false);
        EXPECT_EQ(local.full(0) + " " + local.zone(0), "2030-03-30 21:00:00 CET");
        EXPECT_EQ(local.full(5 * hour_s) + " " + local.zone(5 * hour_s), "2030-03-31 03:00:00 CEST");
        EXPECT_EQ(local.parse("2030-03-30T21:00:00Z"), hour_s);
        std::mt19937 random(201);
        for (int round = 0; round < 900; ++round) {
            const TimeScale scale = TimeScale::of(static_cast<TimeStyle>(1 + round % 3), spring_s, nine_hours, false);
            std::uniform_real_distribution<double> any_time(0, nine_hours.to_s);
            const double time_s = any_time(random);
            ASSERT_NEAR(scale.parse_near(scale.text(time_s), any_time(random), nine_hours).value(), time_s, 5.1e-4);
            ASSERT_NEAR(scale.parse(scale.full(time_s)).value(), time_s, 1);
        }
    }
    tzset();
}

TEST(TrackBars, CountAsAPlainLoopDoesAndStayAsFewAsThePixels) {
    std::mt19937 random(202);
    std::uniform_real_distribution<double> share(0, 1);
    std::vector<TrackLife> lives;
    for (int id = 1; id <= 5000; ++id) {
        const double start_s = 20'000 * share(random);
        lives.push_back(
            {id, start_s, start_s + 12 * share(random), id % 7 == 0 ? Judgement::rejected : Judgement::none});
    }
    TrackBars bars;
    bars.take(lives);
    const TrackBars::View& all = bars.view({{3000, 15'000}, 30, 4, 2900, 200});
    EXPECT_LE(all.pieces.size(), 4U * 400 / 3);
    for (std::size_t bin = 0; bin < all.counts.size(); ++bin) {
        const double from_s = 2900 + 200 * static_cast<double>(bin);
        ASSERT_EQ(all.counts[bin], std::ranges::count_if(lives, [&](const TrackLife& life) {
                      return life.verdict == Judgement::none && life.end_s >= from_s && life.start_s < from_s + 200;
                  }));
    }
    // With room for all rows, each track is found under its own middle.
    bars.view({{0, 20'012}, 1e-6, 100, 0, 1000});
    for (const TrackLife& life : std::span(lives).first(300)) {
        const TrackLife* found = bars.nearest((life.start_s + life.end_s) / 2, bars.row_of_track(life.id).value(), 1);
        ASSERT_EQ(found != nullptr ? found->id : 0, life.id);
    }
}

/// The ball flies for 2 s.
class RealTimeline : public RealWindow {
protected:
    // On a laptop's screen.
    static constexpr int left = 348, right = 1014;
    static constexpr int ruler_y = 597, track_y = 642, second_camera_y = 694;

    RealTimeline() { screen = {1366, 768}; }

    void prepare() override {
        let_the_ball_fly();
        ASSERT_TRUE(ends(run_voxelscope({"process", scene, "--backend", "cpu", "--store", folder / "scene.db"}), 0));
        create_directories(folder / "config/voxelscope");
        folder.put("config/voxelscope/window.json", R"({"format": 1, "width": 1366, "height": 768})");
    }
    [[nodiscard]] bool is_ready() const override { return playhead_x() > 0; }

    /// 0 if it is not in sight.
    [[nodiscard]] int playhead_x() const {
        const std::vector<std::uint32_t> row = grab({left, ruler_y + 20, right - left, 1});
        const auto found = std::ranges::find(row, 0xDDE2EBU);
        return found != row.end() ? left + static_cast<int>(found - row.begin()) : 0;
    }
    [[nodiscard]] bool playhead_comes_to(double share) const {
        return eventually([&] { return std::abs(playhead_x() - (left + share * (right - left))) <= 2; });
    }
    void drag(int from_x, int to_x, int y) {
        const std::string row = std::to_string(y);
        act({"mousemove", std::to_string(from_x), row, "mousedown", "1", "mousemove",
             std::to_string((from_x + to_x) / 2), row, "mousemove", std::to_string(to_x), row, "mouseup", "1"});
    }
};

TEST_F(RealTimeline, ATimeIsTypedATrackPickedAndAClockSlid) {
    act({"key", "space", "ctrl+g"});
    enter("0:01.5");
    ASSERT_TRUE(playhead_comes_to(0.75)) << playhead_x();

    click((left + right) / 2, track_y);
    act({"key", "x"});
    TrackStore store(folder / "scene.db");
    ASSERT_TRUE(eventually([&] { return store.counts().rejected == 1; }));

    // A tenth of the width is 0.2 s.
    drag(500, 500 + (right - left) / 10, second_camera_y);
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[1].time_offset_s != 0; }));
    EXPECT_NEAR(load_scene(scene).cameras[1].time_offset_s, 0.2, 0.005);
    act({"key", "ctrl+z"});
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[1].time_offset_s == 0; }));

    // Zoomed in at the start, the present time is out of sight, until the view follows a jump.
    act({"mousemove", std::to_string(left), std::to_string(ruler_y), "click", "--repeat", "2", "4"});
    ASSERT_TRUE(eventually([&] { return playhead_x() == 0; }));
    act({"key", "ctrl+g"});
    enter("1.3");
    EXPECT_TRUE(playhead_comes_to(0.5)) << playhead_x();
    quit();
}

}  // namespace
}  // namespace vs::test
