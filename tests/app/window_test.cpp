// Playing, adjusting and exporting a scene in the real window.
#include <algorithm>
#include <csignal>

#include "core/settings.hpp"
#include "engine/load_scene.hpp"
#include "io/video/mask.hpp"
#include "io/video/sources.hpp"
#include "tests/app/real_window.hpp"

namespace vs::test {
namespace {

TEST_F(RealWindow, AThresholdDraggedWhilePausedChangesThePictureAndIsSaved) {
    ASSERT_NO_FATAL_FAILURE(pause());
    ASSERT_GT(ball_pixels(), 50);
    act({"mousemove", "810", "141", "mousedown", "1", "mousemove", "860", "141", "mousemove", "915", "141"});
    ASSERT_TRUE(eventually([&] { return ball_pixels() == 0; }));
    act({"mouseup", "1"});

    // Ctrl goes down first, and the rest of the chord falls within one frame, as it does on a slow machine.
    act({"keydown", "ctrl", "sleep", "0.5", "keydown", "--delay", "0", "s", "keyup", "--delay", "0", "ctrl", "keyup",
         "s"});
    ASSERT_TRUE(eventually([&] { return load_scene(scene).settings->motion.threshold != 20; }));
    EXPECT_NEAR(load_scene(scene).settings->motion.threshold, 190, 30);
    EXPECT_TRUE(contents_of(scene).starts_with("# A ball"));
    quit();
}

TEST_F(RealWindow, ABadSceneIsReportedAndTheOneInUseStays) {
    write_file(folder / "bad.toml", "[volume\n");
    ASSERT_NO_FATAL_FAILURE(pause());
    act({"key", "ctrl+o"});
    ASSERT_TRUE(eventually([&] { return ball_pixels() == 0; }));  // the dialog dims the window
    act({"type", folder / "bad.toml"});
    act({"key", "Return"});
    EXPECT_TRUE(eventually([&] { return shows(0xF57C74, notices) && ball_pixels() > 50; }));

    program->send(SIGTERM);
    EXPECT_TRUE(ends(program->finish(), 0));
}

TEST_F(RealWindow, AMaskPaintedWhilePausedHidesTheBallAndIsSavedBesideTheScene) {
    ASSERT_NO_FATAL_FAILURE(pause());
    const auto is_tint = [](std::uint32_t pixel) { return (pixel & 0xFFU) > 0x60 && (pixel >> 8U & 0xFFU) < 0x1A; };
    const auto is_glow = [](std::uint32_t pixel) { return pixel >> 16U > 0xC0; };
    const auto glows = [&] { return std::ranges::any_of(grab({504, 241, 20, 20}), is_glow); };
    const auto is_masked = [&] { return std::ranges::any_of(grab(thumbnails), is_tint) && !glows(); };
    // The picture is 420 wide, with its corner at (240, 128), so the ball is at (514, 251).
    const Words stroke{"mousemove", "490", "251", "mousedown", "1", "mousemove", "517", "251",
                       "mousemove", "545", "251", "mouseup",   "1", "mousemove", "450", "20"};
    act({"key", "b"});
    act(stroke);
    ASSERT_TRUE(eventually(is_masked));
    act({"key", "ctrl+z"});
    ASSERT_TRUE(eventually([&] { return std::ranges::none_of(grab(thumbnails), is_tint) && glows(); }));
    act(stroke);
    ASSERT_TRUE(eventually(is_masked));

    act({"key", "ctrl+s"});
    ASSERT_TRUE(eventually([&] { return load_scene(scene).cameras[0].mask == "south-mask.png"; }));
    const Scene saved = load_scene(scene);
    const std::vector<std::uint8_t> mask = open_mask(saved, saved.cameras[0], glm::ivec2(160, 120))->pixels;
    EXPECT_EQ(mask.at(47 * 160 + 104), 0);
    EXPECT_EQ(mask.at(60 * 160 + 104), 255);
    quit();
}

class RealWindowWithATrack : public RealWindow {
    void prepare() override { let_the_ball_fly(); }
};

TEST_F(RealWindowWithATrack, SelectingItShowsTheEvidenceAndExportGivesWhatProcessDoes) {
    constexpr std::uint32_t first_track = 0x4FC3FF;
    constexpr std::uint32_t agreeing = 0x6FD08C;
    // Without looping it stops at the end, so the whole flight has been seen.
    act({"key", "l"});
    ASSERT_TRUE(eventually([&] { return is_paused(); }));
    act({"mousemove", "955", "57", "click", "1"});
    ASSERT_TRUE(eventually([&] { return shows(first_track, inspector); }));
    EXPECT_FALSE(shows(agreeing, inspector));
    // The store has it all by then, so nothing stands between the buttons and the table.
    ASSERT_TRUE(eventually([&] { return shows(first_track, {670, 163, 20, 14}); }));
    click(800, 169);
    ASSERT_TRUE(eventually([&] { return shows(agreeing, inspector); }));
    EXPECT_TRUE(eventually([&] { return shows(first_track, {430, 265, 40, 40}); })) << "it is not in the middle";

    act({"key", "ctrl+e"});
    ASSERT_TRUE(eventually([&] { return !shows(agreeing, inspector); }));  // the dialog dims the window
    act({"key", "Return"});
    ASSERT_TRUE(eventually([&] { return exists(folder / "tracks.csv"); }));
    EXPECT_EQ(folder.get("tracks.csv"), run_voxelscope({"process", scene, "--backend", "cpu", "--tracks", "-"}).out);
    program->send(SIGTERM);
    EXPECT_TRUE(ends(program->finish(), 0));
}

TEST_F(RealWindowWithATrack, TheViewIsExportedWithAFrameForEachMoment) {
    act({"key", "shift+F12", "Return", "Return"});
    ASSERT_TRUE(eventually([&] { return exists(folder / "scene-view.mp4"); }));
    const std::unique_ptr<Source> video = open_video(folder / "scene-view.mp4", {});
    EXPECT_TRUE(video->info().size == glm::ivec2(420, 494));
    EXPECT_DOUBLE_EQ(video->info().frame_rate, 10);
    std::vector<int> ball_columns;
    while (const FramePtr frame = video->next()) {
        // Between the cameras' pictures, nothing is as bright as the ball.
        std::pair<int, int> brightest;
        for (int y = 150; y < 230; ++y) {
            const std::uint8_t* row = row_of(frame->planes.luma, frame->planes.luma_pitch, y);
            for (int x = 60; x < 300; ++x) brightest = std::max<std::pair<int, int>>(brightest, {row[x], x});
        }
        ball_columns.push_back(brightest.second);
    }
    ASSERT_EQ(ball_columns.size(), 20U);
    EXPECT_GT(ball_columns[10], ball_columns[2] + 20);
    EXPECT_GT(ball_columns[18], ball_columns[10] + 20);
    quit();
}

}  // namespace
}  // namespace vs::test
