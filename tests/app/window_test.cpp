// Drives the real window with xdotool, on a display of its own.
#include <arpa/inet.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include <glm/vec4.hpp>

#include "io/scene.hpp"
#include "tests/app/small_scene.hpp"

namespace vs::test {
namespace {

// Corners and sizes on a screen of 1000 x 600, which the window fills.
constexpr glm::ivec4 view{260, 100, 390, 380};
constexpr glm::ivec4 play_button{316, 542, 30, 22};
constexpr glm::ivec4 notices{260, 440, 390, 50};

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
        // With no PATH there is no zenity, so paths are asked for in the window.
        program.emplace(voxelscope({scene, "--backend", "cpu"}),
                        Launch{{display_, "VOXELSCOPE_SCALE=1", "PATH=/nonexistent"}});
        ASSERT_TRUE(eventually([&] { return ball_pixels() > 50 || !program->is_running(); }));
        ASSERT_TRUE(program->is_running()) << program->so_far();
        act({"mousemove", "450", "70"});
    }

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

    void pause() {
        const std::vector<std::uint32_t> playing = grab(play_button);
        act({"key", "space"});
        ASSERT_TRUE(eventually([&] { return grab(play_button) != playing; }));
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
    const auto is_red = [](std::uint32_t pixel) { return pixel == 0xF57C74; };
    EXPECT_TRUE(eventually([&] { return std::ranges::any_of(grab(notices), is_red) && ball_pixels() > 50; }));

    program->send(SIGTERM);
    EXPECT_TRUE(ends(program->finish(), 0));
}

}  // namespace
}  // namespace vs::test
