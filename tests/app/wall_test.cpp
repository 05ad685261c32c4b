// The wall of pictures, and the thresholds on their histograms.
#include <gmock/gmock.h>

#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/measure_wall.hpp"
#include "app/window/panels/wall/tile.hpp"
#include "app/window/preferences.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "bench/workload/workload.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "tests/app/offscreen_window.hpp"
#include "tests/app/real_window.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

using testing::HasSubstr;

Camera any_camera(glm::dvec3 target) {
    const glm::dvec3 position = target + any_between(10, 500) * glm::normalize(any_in_cube(1) + 1e-3);
    Aim aim = aim_of(rotation_towards(target - position));
    aim.roll = any_between(-180, 180);
    const bool is_fisheye = any_int(0, 1) == 1;
    const Calibration calibration{.fov_deg = any_between(3, is_fisheye ? 180 : 90),
                                  .kind = is_fisheye ? LensKind::fisheye : LensKind::pinhole,
                                  .distortion = {any_between(-0.02, 0.02), 0, 0, 0}};
    return {{position, rotation_of(aim)}, make_lens(calibration, {any_int(600, 1900), any_int(600, 1100)})};
}

TEST(WallGeometry, ASpotsLinePassesThroughItsTargetInAnyOtherCamera) {
    for_all([] {
        const glm::dvec3 middle = any_in_cube(100);
        const Camera from = any_camera(middle);
        const Camera in = any_camera(middle);
        const glm::dvec3 target = middle + any_in_cube(0.08);
        RC_PRE(glm::length(glm::cross(from.pose.axis(2), in.pose.axis(2))) > 0.05);
        const auto line = line_of_sight(from, from.project(target).value(), in);
        RC_ASSERT(distance_to(line, in.project(target).value()) < 0.5F);
    });
}

TEST(WallGeometry, AnUprightPictureHasTheSkyAtTheTopAndItsPaneStaysInItsTile) {
    for_all([] {
        const Camera camera = any_camera({0, 0, 0});
        RC_PRE(std::abs(camera.pose.axis(2).z) < 0.95);
        PicturePlace place{{any_int(0, 3000), any_int(0, 2000)},
                           {any_int(50, 900), any_int(50, 900)},
                           camera.lens.size,
                           upright_turns(camera.pose)};
        const glm::vec2 about = glm::vec2(place.room) * static_cast<float>(any_between(0, 1));
        place.zoom.zoom(static_cast<float>(any_between(1, 60)), about, turned_size(place.picture, place.turns),
                        place.room);
        const auto on_screen = [&](double z) { return place.map().to_pane(camera.project({0, 0, z}).value()); };
        const glm::vec2 up = on_screen(0.5) - on_screen(0);
        RC_ASSERT(-up.y > 0.99F * std::abs(up.x));

        const Pane pane = place.pane();
        RC_ASSERT(pane.corner == glm::clamp(pane.corner, place.corner, place.corner + place.room - pane.size));
        for (const glm::vec2 texel : {glm::vec2(0.5F), glm::vec2(pane.size) - 0.5F}) {
            const glm::vec2 at = pane.map.to_picture(texel.x, texel.y);
            RC_ASSERT(glm::distance(at, glm::clamp(at, glm::vec2(0), glm::vec2(place.picture))) < 0.05F);
            RC_ASSERT(glm::distance(place.map().to_pane(at), texel + glm::vec2(pane.corner)) < 0.05F);
        }
    });
}

TEST(WallGeometry, TheGridSuitsTheRoom) {
    const std::vector<glm::ivec2> pictures(16, {1920, 1080});
    EXPECT_TRUE(best_grid(pictures, {1600, 900}, {0, 0}) == glm::ivec2(4, 4));
    EXPECT_TRUE(best_grid(pictures, {3200, 450}, {0, 0}) == glm::ivec2(8, 2));
    EXPECT_TRUE(best_grid(std::span(pictures).first(2), {700, 600}, {6, 24}) == glm::ivec2(1, 2));
}

TEST(Words, AreBrokenBetweenNumbersAndShortenedWithAnEllipsis) {
    const theme::Context context = theme::make_context();
    ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
    ImGui::GetIO().DisplaySize = {100, 100};
    ImGui::NewFrame();
    const std::string sentence = "It is 12.25 m, or 1,500 ms, from \u00C5ngstr\u00F6m's 3.5 m/s.";
    for (int step = 0; step < 40; ++step) {
        const auto width = static_cast<float>(90 + 5 * step);
        std::string lines = ui::wrapped(sentence, width);
        EXPECT_LE(ImGui::CalcTextSize(lines.c_str()).x, width) << lines;
        EXPECT_THAT(lines, testing::AllOf(HasSubstr("12.25 m,"), HasSubstr("1,500 ms,"), HasSubstr("3.5 m/s")));
        std::ranges::replace(lines, '\n', ' ');
        EXPECT_EQ(lines, sentence);
        const std::string cut = ui::shortened(sentence, width - 60);
        EXPECT_LE(ImGui::CalcTextSize(cut.c_str()).x, width - 59);
        EXPECT_TRUE(cut.ends_with("\u2026") && sentence.starts_with(cut.substr(0, cut.size() - 3))) << cut;
    }
    EXPECT_EQ(ui::shortened(sentence, 1000), sentence);
    ImGui::EndFrame();
}

using Wall = SmallScene;

TEST_F(Wall, ShowsTheBallWhereItIsAndSaysWhyItIsNoTrack) {
    OffscreenWindow window(scene);
    window.work.player.step(5);
    window.work.view.layout() = {.middle = Middle::pictures, .camera = "east"};
    window.work.view.layers().motion = false;
    window.work.view.wall().pictures[1].turns = 2;
    window.work.player.wait_idle();
    const Picture picture = window.picture(false);
    // The picture is 772 x 579 less the margins, and upside down. In it the ball is at (65.9, 45.9).
    const auto level_at = [&](int x, int y) { return row_of(picture.pixels.data(), picture.size.x, y)[x] & 0xFFU; };
    EXPECT_EQ(level_at(465, 355), 100U);
    EXPECT_EQ(level_at(335, 225), 0U);
    const Moment& now = window.work.latest.moment();
    const CameraSpots::Spot* spot = panels::spot_near(now, 1, {66, 46}, 2);
    ASSERT_NE(spot, nullptr);
    EXPECT_THAT(panels::describe_fate(now, *spot), HasSubstr("No track: its trail goes nowhere"));
}

TEST_F(Wall, ATableOfTracksIsRefusedAsWhatItIs) {
    let_the_ball_fly();
    const Path tracks = folder / "tracks.csv";
    ASSERT_TRUE(ends(run_voxelscope({"process", scene, "--backend", "cpu", "--tracks", tracks}), 0));
    OffscreenWindow window(scene);
    window.viewer.drop({tracks});
    EXPECT_THAT([&] { window.picture(); },
                testing::ThrowsMessage<Error>(HasSubstr("tracks.csv: this is a table of results")));
}

TEST(WallSpots, ASmallOneCanBePointedAtInsideALargeOne) {
    Inspection inspection;
    inspection.spots.push_back({{{{100, 100}, 40}, {{130, 100}, 1}}});
    Moment now;
    now.inspection = std::make_shared<Inspection>(inspection);
    const auto radius_at = [&](glm::vec2 pixel) {
        const CameraSpots::Spot* spot = panels::spot_near(now, 0, pixel, 3);
        return spot != nullptr ? spot->radius_px : 0;
    };
    EXPECT_EQ(radius_at({132, 101}), 1);
    EXPECT_EQ(radius_at({105, 100}), 40);
    EXPECT_EQ(radius_at({100, 181}), 40);
    EXPECT_EQ(radius_at({100, 150}), 0);
}

class RealWall : public RealWindow {
protected:
    RealWall() { screen = {1366, 768}; }

    void prepare() override {
        create_directories(folder / "config/voxelscope");
        folder.put("config/voxelscope/window.json",
                   R"({"format": 1, "width": 1366, "height": 768, "layout_middle": "pictures"})");
    }
    /// The histogram in Settings has its handle.
    [[nodiscard]] bool is_ready() const override { return shows(handle_rgb, {1040, 240, 306, 1}); }

    static constexpr std::uint32_t handle_rgb = 0x5AA2F5;
};

TEST_F(RealWall, AThresholdIsDraggedForOneCameraAndTheLayoutIsRemembered) {
    act({"key", "space", "2"});
    // The axis runs from 1 to 256, so its middle is 16.
    act({"mousemove", "1100", "250", "keydown", "shift", "mousedown", "1", "mousemove", "1193", "250"});
    ASSERT_TRUE(eventually([&] { return shows(0xDDE2EB, {1191, 245, 4, 1}); }));
    act({"mouseup", "1", "keyup", "shift"});
    ASSERT_TRUE(saves([](const Scene& saved) {
        return saved.cameras[1].threshold == 16 && !saved.cameras[0].threshold &&
               saved.settings->motion.threshold == 20;
    }));
    click(1326, 192);
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[0].is_enabled && !saved.cameras[1].is_enabled; }));
    act({"key", "q", "h"});
    quit();
    const WindowLayout layout = PreferenceFile(folder / "config/voxelscope/window.json").stored().layout;
    EXPECT_TRUE(layout == (WindowLayout{Middle::pictures, "%s%n##east", 0.5, Signal::background, false, false, false}));
}

TEST(WallBench, PassesItsOwnCheck) {
    const bench::Result result =
        measure_wall(choose_backend({"cpu"}), {.cameras = 4, .picture = {960, 540}, .grid = 32, .view_shrink = 4});
    EXPECT_EQ(result.skipped, "");
    EXPECT_GT(result.baseline_ms, 0);
}

}  // namespace
}  // namespace vs::test
