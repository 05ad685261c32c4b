// The real window under Weston. That runs on the tests' X server, whose mouse and screen it uses.
#include <csignal>

#include <GLFW/glfw3.h>

#include "tests/app/real_window.hpp"

namespace vs::test {
namespace {

class Wayland : public RealWindow {
protected:
    void SetUp() override {
        const bool has_glfw = std::strstr(glfwGetVersionString(), "Wayland") != nullptr || exists(other_glfw_);
        if (!is_installed("weston") || !has_glfw) GTEST_SKIP() << "needs Weston, and a GLFW for Wayland";
        screen = glm::ivec2(1000, 600) * scale;
        RealWindow::SetUp();
    }

    void TearDown() override {
        program.reset();
        weston_.reset();
    }

    /// The program's requests to the compositor, and the answers.
    [[nodiscard]] const std::string& trace() { return program->so_far().err; }

    [[nodiscard]] int pictures_given() {
        const std::string& text = trace();
        const std::size_t name = text.find("wl_surface", text.find(".get_xdg_surface("));
        if (name == std::string::npos) return 0;
        const std::string request = text.substr(name, text.find(')', name) - name) + ".attach(";
        int count = 0;
        for (std::size_t at = text.find(request); at != std::string::npos; at = text.find(request, at + 1)) ++count;
        return count;
    }

    /// The corner and the size of the box around all pixels of this colour.
    [[nodiscard]] glm::ivec4 bounds_of(std::uint32_t rgb) const {
        const std::vector<std::uint32_t> pixels = grab({0, 0, screen});
        glm::ivec2 low = screen, high(0);
        for (int index = 0; index < screen.x * screen.y; ++index) {
            if (pixels[index] != rgb) continue;
            const glm::ivec2 place(index % screen.x, index / screen.x);
            low = glm::min(low, place);
            high = glm::max(high, place + 1);
        }
        return {low, high - low};
    }

    static constexpr std::uint32_t bars = 0x14171D;
    int scale = 1;
    int sleep_after_s = 0;  ///< Never, if 0.
    Scratch session;

private:
    void prepare() override {
        let_the_ball_fly();
        const Path settings = folder.put("weston.ini", "[shell]\nlocking=false\nbackground-color=0xff004000\n");
        const std::string runtime = "XDG_RUNTIME_DIR=" + session.path().string();
        weston_.emplace(Words{"weston", "--backend=x11-backend.so", "--use-pixman", "--socket=screen", "--width=1000",
                              "--height=600", "--config=" + settings.string(), "--scale=" + std::to_string(scale),
                              "--idle-time=" + std::to_string(sleep_after_s)},
                        Launch{{display(), runtime}});
        ASSERT_TRUE(eventually([&] { return exists(session / "screen") || !weston_->is_running(); }));
        ASSERT_TRUE(weston_->is_running()) << weston_->so_far();
        // It finds the system's Vulkan there, but no voxelscope that may be installed.
        std::filesystem::create_directory_symlink("/usr/share/vulkan", session / "vulkan");
        environment = {runtime,
                       "WAYLAND_DISPLAY=screen",
                       "WAYLAND_DEBUG=client",
                       "DISPLAY",
                       "VOXELSCOPE_SCALE",
                       "XDG_DATA_HOME=" + (folder / "data").string(),
                       "XDG_DATA_DIRS=" + session.path().string(),
                       "LD_LIBRARY_PATH=" + other_glfw_.parent_path().string()};
    }
    [[nodiscard]] bool is_ready() const override { return true; }

    Path other_glfw_ = program_path().parent_path() / "glfw-wayland/libglfw.so.3";
    std::optional<Process> weston_;
};

struct WaylandAt200Percent : Wayland {
    WaylandAt200Percent() { scale = 2; }
};

TEST_F(WaylandAt200Percent, TheWindowFitsTheScreenAndIsSharpAndHasItsIcon) {
    // It takes nine tenths of the screen.
    ASSERT_TRUE(eventually([&] { return bounds_of(bars).z == 1800 && bounds_of(bars).w == 1080; })) << trace();
    EXPECT_TRUE(eventually([&] { return trace().find(", 0, 1800, 1080, ") != std::string::npos; }));
    // The top bar is 37 pixels high at 100 %.
    const glm::ivec4 window = bounds_of(bars);
    EXPECT_TRUE(eventually([&] { return std::ranges::count(grab({window.x + 1000, window.y, 1, 200}), bars) >= 72; }));
    EXPECT_LE(std::ranges::count(grab({window.x + 1000, window.y, 1, 200}), bars), 76);

    const Path entry = folder / "data/applications/voxelscope.desktop";
    EXPECT_TRUE(exists(entry));
#ifdef GLFW_WAYLAND_APP_ID
    EXPECT_TRUE(has_text(trace(), ".set_app_id(\"voxelscope\")"));
#endif
    program->send(SIGTERM);
    EXPECT_TRUE(ends(program->finish(), 0));
    EXPECT_FALSE(exists(entry));
    EXPECT_TRUE(has_text(folder.get("config/voxelscope/window.json"), "\"height\": 540,"));
}

struct WaylandThatSleeps : Wayland {
    WaylandThatSleeps() { sleep_after_s = 1; }
};

TEST_F(WaylandThatSleeps, AHiddenWindowPlaysOnAndObeysSigterm) {
    int x = 0;
    ASSERT_TRUE(eventually([&] {
        act({"mousemove", std::to_string(++x % 2), "599"});
        return bounds_of(bars).z == 900;
    })) << trace();
    ASSERT_TRUE(eventually([&] { return std::ranges::count(grab({0, 0, screen}), 0U) == screen.x * screen.y; }));

    // Without new moments, a window stops drawing after a dozen pictures.
    const int before = pictures_given();
    EXPECT_TRUE(eventually([&] { return pictures_given() > before + 40; }));
    program->send(SIGTERM);
    EXPECT_TRUE(ends(program->finish(), 0));
}

#ifdef GLFW_PLATFORM
using WaylandWithoutASeat = SmallScene;

TEST_F(WaylandWithoutASeat, IsNoDisplay) {
    if (!is_installed("weston")) GTEST_SKIP() << "needs Weston";
    const Scratch session;
    const std::string runtime = "XDG_RUNTIME_DIR=" + session.path().string();
    const Process weston({"weston", "--backend=headless-backend.so", "--no-config", "--socket=screen"}, {{runtime}});
    ASSERT_TRUE(eventually([&] { return exists(session / "screen"); }));
    EXPECT_TRUE(ends(run_voxelscope({scene}, {{runtime, "WAYLAND_DISPLAY=screen"}}), 1, {"no display", "no seat"}));
}
#endif

}  // namespace
}  // namespace vs::test
