// Cameras that freeze, stall, start late or run at other rates, through the whole program.
#include <fmt/format.h>

#include "core/base/text.hpp"
#include "tests/accuracy/ball.hpp"
#include "tests/accuracy/score.hpp"

namespace vs::test {
namespace {

class Timing : public BallSite {
protected:
    void SetUp() override { film("-c:v ffv1"); }

    Outcome process(const Words& sources, const Words& overrides = {}) {
        Words command{"process", write_scene(sources), "--tracks", "-"};
        for (const std::string& one : overrides) command.insert(command.end(), {"--set", one});
        return run_voxelscope(command);
    }
    [[nodiscard]] testing::AssertionResult follows_ball(const Outcome& outcome, double recall = 0.95) const {
        Paths reference;
        for (int frame = 0; frame < circle_s * rate; ++frame)
            reference[0].push_back({frame / rate, ball_at(frame / rate)});
        const Score result = score(reference, parse_paths(outcome.out), 0.5, 1);
        if (result.recall >= recall && result.precision >= 0.95 && result.median_error_m <= 0.05)
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << result << outcome.err;
    }
};

TEST_F(Timing, TheOthersGoOnWhileOneCameraIsFrozen) {
    for (const char* frames : {"first=40:last=69:replace=39", "first=0:last=79:replace=0"}) {
        for (const char* encoding : {"-c:v ffv1", "-c:v libx264 -preset veryfast -crf 23 -g 20"}) {
            scratch.ffmpeg(
                fmt::format("-i east.mkv -i east.mkv -filter_complex freezeframes={} {} held.mkv", frames, encoding));
            const Outcome outcome = process({"south.mkv", "held.mkv", "west.mkv"});
            EXPECT_TRUE(follows_ball(outcome, 0.9)) << frames << encoding;
            EXPECT_TRUE(has_text(outcome.err, "camera \"east\": 1 outage"));
        }
    }
}

TEST_F(Timing, ASecondAndAHalfThatAllCamerasLackHasNoRowAndEndsOnlyAFaintTrack) {
    for (const char* name : names)
        scratch.ffmpeg(fmt::format(
            R"(-i {0}.mkv -vf "select='not(between(n,28,55))'" -fps_mode vfr -c:v ffv1 {0}-gap.mkv)", name));
    for (const std::string mode : {"consensus", "faint"}) {
        const Outcome outcome =
            process({"south-gap.mkv", "east-gap.mkv", "west-gap.mkv"}, {fmt::format("projection.mode={}", mode)});
        const Paths paths = parse_paths(outcome.out);
        EXPECT_TRUE(mode == "faint" ? paths.size() >= 2 : paths.size() == 1) << mode << outcome.err;
        for (const auto& [id, path] : paths) {
            EXPECT_EQ(path.back().time_s < 1.4 || path.front().time_s > 2.7, mode == "faint") << mode;
            for (const auto& point : path) EXPECT_TRUE(point.time_s < 1.4 || point.time_s > 2.7) << mode;
        }
    }
}

TEST_F(Timing, ACameraThatLostItsFirstStillsIsTimedByItsNumbers) {
    Words rates;
    for (const char* name : names) {
        create_directory(scratch / name);
        scratch.ffmpeg(fmt::format("-i {0}.mkv {0}/%03d.pgm", name));
        rates.push_back(fmt::format("camera.{}.frame_rate=20", name));
    }
    for (int number = 1; number <= 4; ++number) remove(scratch / fmt::format("south/{:03}.pgm", number));
    const Outcome outcome = process({"south", "east", "west"}, rates);
    EXPECT_TRUE(follows_ball(outcome));
    EXPECT_TRUE(has_text(outcome.err, "taken as 0.2000"));
    // An offset that the user gave is not added to.
    rates.emplace_back("camera.south.time_offset=0.2");
    EXPECT_TRUE(follows_ball(process({"south", "east", "west"}, rates)));
}

TEST_F(Timing, TagsGiveTheTimeOfDayThatMostAgreeOnAndShiftNoCamera) {
    for (const auto& [name, second] : {std::pair("south", 10), {"east", 40}, {"west", 11}})
        scratch.ffmpeg(fmt::format("-i {0}.mkv -c copy -metadata creation_time=2024-05-01T12:30:{1}Z {0}-dated.mkv",
                                   name, second));
    const Words sources{"south-dated.mkv", "east-dated.mkv", "west-dated.mkv"};
    const Outcome outcome = process(sources);
    EXPECT_TRUE(follows_ball(outcome));
    EXPECT_TRUE(split(outcome.out, "\n").back().ends_with(",2024-05-01T12:30:13.950Z")) << outcome;
    EXPECT_TRUE(has_text(outcome.err, "camera \"south\": the cameras disagree on the time of day"));
    // The frames were taken when they were, wherever the scene's time 0 is.
    const Outcome later =
        process(sources, {"camera.south.time_offset=5", "camera.east.time_offset=5", "camera.west.time_offset=5"});
    EXPECT_TRUE(split(later.out, "\n").back().ends_with(",2024-05-01T12:30:13.950Z")) << later;
}

TEST_F(Timing, ASideFileIsNotWrittenOver) {
    scratch.put("times.csv", "time\n0\n");
    const Outcome outcome = run_voxelscope({"process", write_scene({"south.mkv", "east.mkv"}), "--set",
                                            "camera.east.timestamps=times.csv", "--tracks", scratch / "times.csv"});
    EXPECT_TRUE(has_text(outcome.err, "the scene reads it"));
    EXPECT_EQ(scratch.get("times.csv"), "time\n0\n");
}

}  // namespace
}  // namespace vs::test
