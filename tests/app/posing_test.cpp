// Posing by hand, named views and the keys, with a pointer and a keyboard that the tests work.
#include <gmock/gmock.h>
#include <algorithm>
#include <set>

#include <imgui.h>
#include <glm/matrix.hpp>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/shortcuts.hpp"
#include "app/window/viewing/named_views.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/geometry/turns.hpp"
#include "core/pictures/comparison.hpp"
#include "core/settings.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/shown_scene.hpp"
#include "render/view/camera_knobs.hpp"
#include "tests/app/offscreen_window.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/support/depth_room.hpp"

namespace vs::test {
namespace {

TEST(Keys, NoneIsBoundTwice) {
    std::set<int> seen;
    for (const int chord : panels::bound_chords())
        EXPECT_TRUE(seen.insert(chord).second) << "ImGuiKey " << (chord & ~ImGuiMod_Mask_);
    EXPECT_TRUE(seen.contains(ImGuiKey_O) && seen.contains(ImGuiMod_Shift | ImGuiKey_9));
}

TEST(Upright, ADepthCameraThatCountsFromItsFirstPictureHasThatPicturesTopAtTheTop) {
    const Scratch folder;
    const std::string camera = DepthRoom{}.film(folder, 2);
    OffscreenWindow window(folder.put("scene.toml", camera));
    Moment moment = window.work.latest.moment();
    const auto up_in_view = [&](const glm::dmat3& camera_from_world, glm::dvec3 direction) {
        moment.rig.cameras[0].pose.camera_from_world = camera_from_world;
        const Orbit orbit = Navigation(shown_scene(moment, *moment.scene)).orbit();
        EXPECT_NEAR(glm::determinant(orbit.rotation()), 1, 1e-9) << "it is mirrored";
        return (orbit.level_from_world * direction).z;
    };
    EXPECT_NEAR(up_in_view(rotation_by({0, 0.7, 0}), {0, -1, 0}), 1, 1e-9);
    EXPECT_NEAR(up_in_view(rotation_by({0, 0, 3.1}), {0, 1, 0}), 1, 1e-9);
    const glm::dmat3 first = rotation_of({10, -30, 0});
    EXPECT_NEAR(up_in_view(rotation_of({55, -15, 0}) * glm::transpose(first), first[2]), 1, 1e-9) << "it looked down";
    EXPECT_NEAR(up_in_view(rotation_of({40, -30, 0}), {0, 0, 1}), 1, 1e-9);
    EXPECT_NEAR(up_in_view(rotation_of({0, -90, 0}), {0, 0, 1}), 1, 1e-9) << "it hangs from a ceiling";
}

/// The view alone, and small, as a drag takes several frames.
class Posed : public SmallScene {
protected:
    static constexpr glm::ivec2 size{400, 300};

    Posed() {
        work.view.posing().is_on = true;
        work.view.layers().volume = work.view.layers().ground = work.view.layers().labels = false;
        settle();
    }

    Picture settle() { return window.viewer.still(size, false); }
    [[nodiscard]] Camera viewpoint() const { return work.view.navigation().viewpoint(work.latest.moment(), size); }
    [[nodiscard]] Pose& pose() const { return work.editor.scene().cameras[0].pose; }

    void drag(glm::vec2 from, glm::vec2 way, ImGuiKey modifier = ImGuiKey_None) {
        ImGuiIO& io = ImGui::GetIO();
        const auto frame = [&] { window.viewer.frame(1, nullptr); };
        from = glm::round(from);
        if (modifier != ImGuiKey_None) io.AddKeyEvent(modifier, true);
        io.AddMousePosEvent(from.x, from.y);
        frame();
        io.DeltaTime = 1;  // or two drags would be a double-click
        io.AddMouseButtonEvent(ImGuiMouseButton_Left, true);
        frame();
        io.AddMousePosEvent(from.x + way.x, from.y + way.y);
        frame();
        io.AddMouseButtonEvent(ImGuiMouseButton_Left, false);
        frame();
        if (modifier != ImGuiKey_None) io.AddKeyEvent(modifier, false);
        io.AddMousePosEvent(-FLT_MAX, -FLT_MAX);
        work.player.wait_idle();
        frame();
    }

    /// Of the first camera's position and aim, when its knob is dragged. The camera is then put back.
    std::array<double, 5> change_by(Knob knob, glm::vec2 way) {
        const Pose before = pose();
        drag(knobs_of(viewpoint(), before).grip(knob).value(), way, ImGuiMod_Alt);
        const Pose after = std::exchange(pose(), before);
        const Aim was = aim_of(before.camera_from_world);
        const Aim now = aim_of(after.camera_from_world);
        const glm::dvec3 moved = after.position - before.position;
        return {glm::length(glm::dvec2(moved)), moved.z, std::remainder(now.heading - was.heading, 360.0),
                now.tilt - was.tilt, now.roll - was.roll};
    }

    OffscreenWindow window{scene};
    Workspace& work = window.work;
};

TEST_F(Posed, InEveryViewTenPixelsOfAFineDragChangeOneFigureALittle) {
    std::vector<SavedView> views = axis_views();
    views.push_back({.name = "orbit", .heading_deg = 50, .tilt_deg = -30});
    for (SavedView view : views) {
        view.target = pose().position;
        view.distance_m = 48;  // a pixel is 0.1 m there
        look_as(work, view);
        settle();
        for (const Knob knob : {Knob::move, Knob::lift, Knob::heading, Knob::tilt, Knob::roll}) {
            const std::array across = change_by(knob, {10, 0});
            const std::array down = change_by(knob, {0, 10});
            for (std::size_t figure = 0; figure < across.size(); ++figure) {
                SCOPED_TRACE(view.name + ", knob " + std::to_string(static_cast<int>(knob)));
                const double change = std::hypot(across[figure], down[figure]);
                if (figure + 1 != static_cast<std::size_t>(knob)) {
                    EXPECT_LT(change, 1e-9) << figure;
                } else if (knob >= Knob::heading) {
                    EXPECT_NEAR(change, 0.1, 0.002);
                } else {
                    EXPECT_THAT(change, testing::AllOf(testing::Gt(0.009), testing::Lt(0.025)));
                }
            }
        }
    }
}

TEST_F(Posed, ADraggedPictureTakesItsSpotsToWhereThePointerGoes) {
    work.view.look_through(0);
    work.view.layers().box = false;
    settle();
    const Pose true_pose = pose();
    const glm::dvec3 ball(2.25, -1.25, 1.25);
    const glm::vec2 spot = viewpoint().project(ball).value();
    turn_by(pose(), {0.04, 0, -0.06});
    settle();
    const glm::vec2 way = glm::round(viewpoint().project(ball).value() - spot);
    ASSERT_GT(glm::length(way), 30);
    drag(spot, way);
    const glm::vec2 pixel = work.editor.cameras()[0].project(ball).value();
    EXPECT_LT(glm::distance(pixel, {80 + 200 * 2.25 / 18.75, 60 - 200 * 1.25 / 18.75}), 0.4);
    EXPECT_TRUE(pose().position == true_pose.position);

    // A quarter of a turn about the optical axis would be 157 pixels here.
    const Pose aimed = pose();
    drag(viewpoint().lens.centre + glm::vec2(100, 0), {0, 10}, ImGuiMod_Ctrl);
    EXPECT_LT(glm::distance(turn_between(aimed, pose()), 0.1 * aimed.axis(2)), 2e-3);
    work.editor.undo();
    EXPECT_TRUE(pose() == aimed);
}

TEST_F(Posed, ASideOfTheBoxMovesByWholeVoxelsAndTheOtherStays) {
    look_as(work,
            {.heading_deg = 0, .tilt_deg = -90, .target = glm::dvec3(0), .distance_m = 48, .is_orthographic = true});
    settle();
    drag(viewpoint().project({6, 0, 0}).value(), {21, 7});
    EXPECT_TRUE(work.editor.scene().grid() == (Grid{{1, 0, 0}, {28, 20, 16}, 0.5}));
    drag(viewpoint().project({1, 0, 0}).value(), {0, -30});
    EXPECT_LT(glm::distance(work.latest.moment().scene->grid().center, {1, 3, 0}), 0.01);
}

TEST_F(Posed, AViewThatIsKeptAndSavedIsDrawnAgainWithItsLayout) {
    work.view.posing().is_on = false;
    work.view.layers().volume = true;
    work.view.layout() = {.middle = Middle::both, .camera = "east", .share = 0.3, .signal = Signal::passed};
    work.view.navigation().orbit().turn({-71, -13});
    settle();
    const Picture kept = settle();
    work.editor.scene().views = {present_view(work, "mine")};
    // A picture can be dragged further than a view can say.
    work.view.look_through(0);
    work.view.navigation().picture_zoom().middle = {1.3F, -0.2F};
    work.editor.scene().views.push_back(present_view(work, "far"));
    const Scene saved = parse_scene(with_text(work.editor.scene(), PoseForm::as_written).text, scene, {});
    EXPECT_EQ(method_of(saved), method_of(parse_scene(contents_of(scene), scene)))
        << "the stored tracks are out of date";

    show_view(work, {});
    EXPECT_FALSE(Comparison(settle(), kept).is_alike());
    show_view(work, view_named(saved, "mine"));
    settle();
    EXPECT_TRUE(Comparison(settle(), kept).is_alike());
}

}  // namespace
}  // namespace vs::test
