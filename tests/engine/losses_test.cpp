// How a run accounts for what it does not report.
#include <gtest/gtest.h>

#include "core/results/moment.hpp"
#include "core/settings.hpp"
#include "engine/health/dropped.hpp"
#include "engine/health/findings.hpp"
#include "engine/health/watch_log.hpp"
#include "scene/scene.hpp"

namespace vs::test {
namespace {

using Eyes = std::vector<WatchLog::Eye>;
using Lines = std::vector<std::string>;

TEST(WatchLog, NeedsTwoPlainCamerasOrOneWithDepth) {
    EXPECT_EQ(WatchLog::lapse_of(Eyes{{}, {}, {Lapse::veiled}}), Lapse::none);
    EXPECT_EQ(WatchLog::lapse_of(Eyes{{Lapse::none, true}, {Lapse::veiled}}), Lapse::none);
    EXPECT_EQ(WatchLog::lapse_of(Eyes{{Lapse::frozen, true}, {}}), Lapse::frozen);
    EXPECT_EQ(WatchLog::lapse_of(Eyes{{}, {Lapse::no_frames}, {Lapse::clutter}, {Lapse::clutter}}), Lapse::clutter);
    EXPECT_EQ(WatchLog::lapse_of(Eyes{{}}), Lapse::no_frames);
}

TEST(WatchLog, CountsLapsesGapsAndASilentEnd) {
    WatchLog log;
    for (int frame = 0; frame < 100; ++frame) {
        if (frame >= 60 && frame < 75) continue;
        log.add(0.1 * frame, 0.1, Eyes{{}, {frame >= 10 && frame < 37 ? Lapse::veiled : Lapse::none}});
        if (frame % 10 != 2) continue;
        EXPECT_EQ(log.lasting(), frame == 32 || frame == 42 ? Lapse::veiled : Lapse::none) << frame;
    }
    log.end_at(10.5);
    EXPECT_EQ(log.summary(),
              "not watched for 4.2 s: 1.00 to 3.70 s (fog, darkness or something on the lens); "
              "6.00 to 7.50 s (too few cameras with frames)");
    log.end_at(19.9);
    EXPECT_NEAR(log.unwatched_s(), 14.2, 1e-9);
}

TEST(WatchLog, KeepsOnlyTheLongestStretches) {
    WatchLog log;
    for (int frame = 0; frame < 100'000; ++frame) {
        const bool is_out = frame % 100 == 50 || (frame >= 210 && frame < 240);
        log.add(0.1 * frame, 0.1, Eyes{{}, {is_out ? Lapse::switched : Lapse::none}});
    }
    const std::string summary = log.summary();
    EXPECT_TRUE(summary.starts_with("not watched for 103.0 s: "));
    EXPECT_NE(summary.find("21.00 to 24.00 s"), std::string::npos);
    EXPECT_TRUE(summary.ends_with("; and 993 more")) << summary;
}

TEST(Dropped, NamesTheSettingThatCausedIt) {
    const Settings settings{.projection = {.min_cameras = 3}, .targets = {.max_speed = 30, .keeps_to_volume = true}};
    EXPECT_EQ(describe(Dropped(), settings), Lines());
    EXPECT_EQ(describe(Dropped{.outside = 2}, {}), Lines{"2 targets dropped as outside the volume (volume.outside)"});
    EXPECT_EQ(describe(Dropped{.outside = 1, .too_large = 4, .too_fast = 2, .too_few_cameras = 5}, settings),
              (Lines{"1 target dropped as outside the volume (volume.outside = \"dropped\")",
                     "4 targets dropped as too large (targets.max_size)",
                     "2 targets dropped as too fast (targets.max_speed = 30)",
                     "5 targets dropped as seen by too few cameras (projection.min_cameras = 3)"}));
}

TEST(Warner, TellsALiveRunOfEachLapseAndOfTheFirstDrop) {
    for (const bool is_live : {false, true}) {
        Lines lines;
        Warner warner([&](const std::string& line) { lines.push_back(line.substr(line.find(": ") + 2)); });
        Moment moment{.scene = std::make_shared<const Scene>(), .is_live = is_live};
        for (int round = 0; round < 2; ++round) {
            for (const bool is_watched : {true, false, false, true}) {
                moment.is_watched = is_watched;
                moment.unwatched_s += is_watched ? 0 : 2;
                moment.findings = std::make_shared<Findings>(is_watched ? 0 : 1, blinded_finding({}, Lapse::frozen));
                warner.tell(moment);
                ++moment.dropped.too_fast;
            }
        }
        const std::string start = "nothing is being watched, because of frozen pictures";
        const std::string end = "watching again, after 4.0 s";
        const std::string drop = "so far, 1 target dropped as too fast (targets.max_speed)";
        EXPECT_EQ(lines, (is_live ? Lines{start, drop, end, start, end} : Lines{start}));
    }
}

}  // namespace
}  // namespace vs::test
