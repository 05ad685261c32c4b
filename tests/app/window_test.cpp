// Drives the real window with xdotool, on a display of its own.
#include <arpa/inet.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <glm/vec4.hpp>

#include "io/mask.hpp"
#include "tests/app/small_scene.hpp"

namespace vs::test {
namespace {

// Corners and sizes on a screen of 1000 x 600, which the window fills.
constexpr glm::ivec4 view{260, 100, 390, 380};
constexpr glm::ivec4 play_button_middle{328, 553, 6, 1};
constexpr glm::ivec4 notices{260, 440, 390, 50};
constexpr glm::ivec4 inspector{664, 70, 336, 500};
constexpr glm::ivec4 thumbnails{0, 70, 236, 500};

bool is_installed(const std::string& program) {
    return Process({"sh", "-c", "command -v " + program}).finish().status == 0;
}

class RealWindow : public SmallScene {
protected:
    void SetUp() override {
        if (!is_installed("Xvfb") || !is_installed("xdotool")) GTEST_SKIP() << "needs Xvfb and xdotool";
        server_.emplace(Words{"Xvfb", "-displayfd", "1", "-screen", "0", "1000x600x24", "-nolisten", "tcp", "-noreset",
                              "-fbdir", folder.path()});
        ASSERT_TRUE(eventually([&] { return server_->so_far().out.ends_with('\n'); })) << server_->so_far();
        display_ = "DISPLAY=:" + std::to_string(std::stoi(server_->so_far().out));
        edit("name = \"east\"", "name = \"%s%n##east\"");
        prepare();
        // With no PATH there is no zenity, so paths are asked for in the window.
        program.emplace(voxelscope({scene, "--backend", "cpu"}),
                        Launch{{display_, "VOXELSCOPE_SCALE=1", "PATH=/nonexistent"}});
        ASSERT_TRUE(eventually([&] { return ball_pixels() > 20 || !program->is_running(); }));
        ASSERT_TRUE(program->is_running()) << program->so_far();
        act({"mousemove", "450", "70"});
    }

    virtual void prepare() {}

    void act(Words words) {
        words.insert(words.begin(), "xdotool");
        ASSERT_TRUE(ends(Process(words, {{display_}}).finish(), 0));
    }

    /// As 0xRRGGBB, from the server's own memory, which it keeps as an XWD file.
    [[nodiscard]] std::vector<std::uint32_t> grab(glm::ivec4 rect) const {
        const std::string xwd = contents_of(folder / "Xvfb_screen0");
        std::array<std::uint32_t, 25> header{};
        std::memcpy(header.data(), xwd.data(), sizeof header);
        const std::size_t first = ntohl(header[0]) + 12 * ntohl(header[19]);
        std::vector<std::uint32_t> pixels(static_cast<std::size_t>(rect.z) * rect.w);
        for (int y = 0; y < rect.w; ++y)
            std::memcpy(row_of(pixels.data(), rect.z, y), &xwd[first + (rect.y + y) * ntohl(header[12]) + 4 * rect.x],
                        4 * rect.z);
        for (std::uint32_t& pixel : pixels) pixel &= 0xFFFFFFU;
        return pixels;
    }

    /// Nothing else in the view is as bright in red as the top of the colour map.
    [[nodiscard]] std::ptrdiff_t ball_pixels() const {
        return std::ranges::count_if(grab(view), [](std::uint32_t pixel) { return pixel >> 16U > 0xF6; });
    }

    [[nodiscard]] bool shows(std::uint32_t rgb, glm::ivec4 rect) const {
        return std::ranges::count(grab(rect), rgb) > 0;
    }

    /// The button then shows a triangle, which has no gap in its middle as the two bars do.
    [[nodiscard]] bool is_paused() const {
        return std::ranges::all_of(grab(play_button_middle), [](std::uint32_t pixel) { return pixel >> 16U > 0xB0; });
    }

    void pause() {
        ASSERT_FALSE(is_paused());
        act({"key", "space"});
        ASSERT_TRUE(eventually([&] { return is_paused(); }));
    }

    void drag_threshold_above_the_ball() {
        act({"mousemove", "810", "141", "mousedown", "1", "mousemove", "860", "141", "mousemove", "915", "141"});
        ASSERT_TRUE(eventually([&] { return ball_pixels() == 0; }));
        act({"mouseup", "1"});
    }

private:
    std::optional<Process> server_;
    std::string display_;

protected:
    std::optional<Process> program;  ///< After the server, so that it ends first.
};

TEST_F(RealWindow, AThresholdDraggedWhilePausedChangesThePictureAndIsSaved) {
    ASSERT_NO_FATAL_FAILURE(pause());
    ASSERT_GT(ball_pixels(), 50);
    ASSERT_NO_FATAL_FAILURE(drag_threshold_above_the_ball());

    // Ctrl goes down first, and the rest of the chord falls within one frame, as it does on a slow machine.
    act({"keydown", "ctrl", "sleep", "0.5", "keydown", "--delay", "0", "s", "keyup", "--delay", "0", "ctrl", "keyup",
         "s"});
    ASSERT_TRUE(eventually([&] { return load_scene(scene).settings.motion.threshold != 20; }));
    EXPECT_NEAR(load_scene(scene).settings.motion.threshold, 190, 30);
    EXPECT_TRUE(contents_of(scene).starts_with("# A ball"));
    act({"key", "ctrl+q"});
    EXPECT_TRUE(ends(program->finish(), 0));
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
    act({"key", "ctrl+q"});
    EXPECT_TRUE(ends(program->finish(), 0));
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
    act({"mousemove", "852", "57", "click", "1"});
    ASSERT_TRUE(eventually([&] { return shows(first_track, inspector); }));
    EXPECT_FALSE(shows(agreeing, inspector));
    act({"mousemove", "800", "134", "click", "1"});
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

}  // namespace
}  // namespace vs::test
