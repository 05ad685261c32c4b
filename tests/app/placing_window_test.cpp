// From videos to a rig, and keeping up with it, in the real window.
#include <glm/geometric.hpp>

#include "app/window/editing/rig.hpp"
#include "render/view/scenery.hpp"
#include "tests/app/real_window.hpp"
#include "tests/calibrate/sky.hpp"

namespace vs::test {
namespace {

constexpr std::uint32_t primary = 0x2F6BB3;
constexpr SkyPlan plan{
    .cameras = 4, .seconds = 8, .aim_error_deg = 0, .clock_error_s = 0, .noise_px = 0, .speed = 2, .shrink = 2};

/// Thin lines and text are blended with what lies behind them.
bool has_colour(const std::vector<std::uint32_t>& pixels, std::uint32_t rgb) {
    const auto channels = [](std::uint32_t pixel) { return glm::vec3(pixel >> 16U, pixel >> 8U & 255U, pixel & 255U); };
    return std::ranges::any_of(pixels, [&](auto pixel) { return glm::distance(channels(pixel), channels(rgb)) < 40; });
}

class WindowOfVideos : public RealWindow {
protected:
    void prepare() override {
        static_cast<void>(sky.write(folder.path()));
        for (const std::string& name : sky.names) videos.push_back(folder / (name + ".y4m"));
    }
    [[nodiscard]] bool is_ready() const override { return shows(primary, view); }

    [[nodiscard]] bool draws_camera(std::size_t index) const { return has_colour(grab(view), camera_rgb(index)); }

    void save_as_new() {
        scene = folder / "rig.toml";
        act({"key", "ctrl+s"});
        enter("rig");
        ASSERT_TRUE(eventually([&] { return exists(scene) && !has_form(); }));
    }

    Sky sky{plan, 1};
};

TEST_F(WindowOfVideos, OneButtonFindsTheCamerasAndOneDistanceScalesThem) {
    ASSERT_NO_FATAL_FAILURE(save_as_new());
    EXPECT_EQ(count_unplaced(load_scene(scene)), 4);
    EXPECT_FALSE(draws_camera(3));

    click(450, 254);  // Find the cameras
    ASSERT_TRUE(eventually([&] { return shows(primary, inspector); }, 300));
    EXPECT_TRUE(eventually([&] { return draws_camera(3); }));
    ASSERT_TRUE(saves([](const Scene& saved) { return count_unplaced(saved) == 0; }));
    EXPECT_FALSE(load_scene(scene).rig.knows_scale);

    const auto true_m = [&](std::size_t other) {
        return glm::distance(sky.truth[0].camera.pose.position, sky.truth[other].camera.pose.position);
    };
    act({"mousemove", "700", "300", "click", "--repeat", "9", "--delay", "1", "4"});
    for (const int y : {92, 123}) click(700, y);  // closes the sections above Scale and north
    fill(880, 226, fmt::format("{:.2f}", true_m(1)));
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.rig.knows_scale; }));
    const Scene found = load_scene(scene);
    EXPECT_FALSE(found.rig.knows_north);
    EXPECT_NEAR(glm::distance(found.cameras[0].pose.position, found.cameras[2].pose.position) / true_m(2), 1, 0.01);

    act({"key", "ctrl+z", "ctrl+z"});
    EXPECT_TRUE(saves([](const Scene& saved) { return count_unplaced(saved) == 4 && saved.rig == SceneRig(); }));
    quit();
}

TEST_F(WindowOfVideos, APoseThatIsGivenByHandPlacesACamera) {
    ASSERT_NO_FATAL_FAILURE(save_as_new());
    click(880, 371);  // Give it, beside Position
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[0].has_position; }));
    EXPECT_FALSE(load_scene(scene).cameras[0].has_aim);
    click(880, 397);  // and beside Aim
    ASSERT_TRUE(saves([](const Scene& saved) { return is_placed(saved.cameras[0]); }));
    click(915, 475);  // Forget
    EXPECT_TRUE(saves([](const Scene& saved) { return count_unplaced(saved) == 4; }));
    quit();
}

class WindowOfABumpedRig : public RealWindow {
    void prepare() override {
        SkyPlan bumped = plan;
        bumped.seconds = 14;
        bumped.bumped = 1;
        scene = Sky(bumped, 1).write(folder.path());
    }
    [[nodiscard]] bool is_ready() const override { return shows(camera_rgb(0), thumbnails); }
};

TEST_F(WindowOfABumpedRig, ListsTheKnockAndKeepsTheRigAsItWasFollowed) {
    const Scene given = load_scene(scene);
    act({"key", "l"});
    click(823, 57);                                    // Align
    for (const int y : {92, 123, 154}) click(700, y);  // closes the sections above Changes of the rig
    ASSERT_TRUE(eventually([&] { return has_colour(grab(inspector), camera_rgb(1)) && is_paused(); }, 300));
    click(740, 237);  // Keep in the scene
    ASSERT_TRUE(saves([&](const Scene& saved) { return saved.cameras[1].pose != given.cameras[1].pose; }));
    // The bump is of 0.0175 about an axis across the view.
    EXPECT_NEAR(glm::distance(load_scene(scene).cameras[1].pose.axis(2), given.cameras[1].pose.axis(2)), 0.0175, 0.003);
    quit();
}

}  // namespace
}  // namespace vs::test
