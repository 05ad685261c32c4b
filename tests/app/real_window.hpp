// Drives the real window with xdotool, on a display of its own.
#pragma once

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include <glm/vec4.hpp>

#include "engine/load_scene.hpp"
#include "scene/scene.hpp"
#include "tests/app/small_scene.hpp"

namespace vs::test {

// Corners and sizes on a screen of 1000 x 600, which the window fills.
inline constexpr glm::ivec4 view{260, 100, 390, 380};
inline constexpr glm::ivec4 play_button_middle{328, 553, 6, 1};
inline constexpr glm::ivec4 notices{260, 440, 390, 50};
inline constexpr glm::ivec4 inspector{664, 70, 336, 500};
inline constexpr glm::ivec4 thumbnails{0, 70, 236, 500};

inline bool is_installed(const std::string& program) {
    return Process({"sh", "-c", "command -v " + program}).finish().status == 0;
}

class RealWindow : public SmallScene {
protected:
    void SetUp() override {
        if (!is_installed("Xvfb") || !is_installed("xdotool")) GTEST_SKIP() << "needs Xvfb and xdotool";
        server_.emplace(Words{"Xvfb", "-displayfd", "1", "-screen", "0", fmt::format("{}x{}x24", screen.x, screen.y),
                              "-nolisten", "tcp", "-noreset", "-fbdir", folder.path()});
        ASSERT_TRUE(eventually([&] { return server_->so_far().out.ends_with('\n'); })) << server_->so_far();
        display_ = "DISPLAY=:" + std::to_string(std::stoi(server_->so_far().out));
        edit("name = \"east\"", "name = \"%s%n##east\"");
        prepare();
        start();
    }

    [[nodiscard]] const std::string& display() const { return display_; }

    [[nodiscard]] Launch launch() const {
        // With no PATH there is no zenity, so paths are asked for in the window.
        Words all{display_, "VOXELSCOPE_SCALE=1", "PATH=/nonexistent",
                  "XDG_CONFIG_HOME=" + (folder / "config").string()};
        all.insert(all.end(), environment.begin(), environment.end());
        return {all};
    }

    void start() {
        Words arguments = videos.empty() ? Words{scene} : videos;
        arguments.insert(arguments.end(), {"--backend", "cpu"});
        program.emplace(voxelscope(arguments), launch());
        ASSERT_TRUE(eventually([&] { return is_ready() || !program->is_running(); }));
        ASSERT_TRUE(program->is_running()) << program->so_far();
        act({"mousemove", "450", "70"});
    }

    virtual void prepare() {}
    [[nodiscard]] virtual bool is_ready() const { return ball_pixels() > 20; }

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

    void click(int x, int y) { act({"mousemove", std::to_string(x), std::to_string(y), "click", "1"}); }

    void enter(const std::string& text) {
        act({"type", "--", text});
        act({"key", "Return"});
    }

    /// Clicks a field, and types over it and those that a tab leads on to.
    void fill(int x, int y, const std::string& text) {
        click(x, y);
        enter(text);
    }

    void drop(Words paths) {
        paths.insert(paths.begin(), program_path().parent_path() / "drop_files");
        ASSERT_TRUE(ends(Process(paths, {{display_}}).finish(), 0));
    }

    /// A form dims all else.
    [[nodiscard]] bool has_form() const { return !shows(0x14171D, {500, 4, 1, 1}); }

    /// Saves until the file passes the test, as a change may take some frames to reach the scene.
    [[nodiscard]] bool saves(const std::function<bool(const Scene&)>& passes) {
        const auto is_saved = [&] { return passes(load_scene(scene, {}, IfEmpty::allow)); };
        return eventually([&] {
            act({"key", "ctrl+s"});
            return eventually(is_saved, 3);
        });
    }

    void quit() {
        act({"key", "ctrl+q"});
        EXPECT_TRUE(ends(program->finish(), 0));
    }

private:
    std::optional<Process> server_;
    std::string display_;

protected:
    glm::ivec2 screen{1000, 600};
    Words videos;                    ///< To open in place of the scene.
    Words environment;               ///< Further variables for the program.
    std::optional<Process> program;  ///< After the server, so that it ends first.
};

}  // namespace vs::test
