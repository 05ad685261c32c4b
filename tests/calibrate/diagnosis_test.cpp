#include "calibrate/plan/diagnosis.hpp"

#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/geometry/coverage.hpp"
#include "core/settings.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using Change = std::function<void(Pose&)>;

class Diagnosing : public testing::Test {
protected:
    Diagnosing() { set_up(); }

    /// Four cameras on the ground, each aimed a few degrees off the middle of a volume in the air.
    void set_up() {
        scene.grid() = {{10, -20, 110}, {160, 160, 96}, 1.25};
        scene.cameras.clear();
        for (const glm::dvec3 at : {glm::dvec3(130, 220, 4), {260, -90, 2}, {-80, -270, 6}, {-230, 110, 3}})
            scene.cameras.push_back(
                {.pose = {at, rotation_towards(glm::dvec3(20, -10, 100) - at)}, .calibration = {.fov_deg = 60}});
    }

    /// One to a line, each after its camera's number or a dash, and with a ! if it is a fault.
    [[nodiscard]] std::string findings() const {
        std::string text;
        for (const Finding& finding : diagnose(scene)) {
            text += fmt::format("{}{} {}\n", finding.camera ? std::to_string(*finding.camera) : "-",
                                finding.severity == Finding::Severity::fault ? "!" : ":", finding.text);
        }
        return text;
    }

    Scene scene;
};

Change of_aim(Aim (*change)(Aim)) {
    return [=](Pose& pose) { pose.camera_from_world = rotation_of(change(aim_of(pose.camera_from_world))); };
}

const std::vector<std::pair<Change, std::string>> mistakes{
    {[](Pose& pose) { pose.camera_from_world = glm::transpose(pose.camera_from_world); }, "rotation is inverted"},
    {[](Pose& pose) {
         pose = {pose.to_camera({0, 0, 0}), glm::transpose(pose.camera_from_world)};
     },
     "pose is inverted"},
    {[](Pose& pose) {
         pose.position = pose.to_camera({0, 0, 0});
     },
     "the position is the t"},
    {[](Pose& pose) { pose.camera_from_world = glm::dmat3(1, 0, 0, 0, -1, 0, 0, 0, -1) * pose.camera_from_world; },
     "OpenGL"},
    {[](Pose& pose) { pose.position *= 1000; }, "millimetres"},
    {of_aim([](Aim aim) {
         return Aim{aim.heading / 57.2958, aim.tilt / 57.2958};
     }),
     "radians"},
    {of_aim([](Aim aim) {
         return Aim{aim.heading, -aim.tilt};
     }),
     "tilt is inverted"},
    {of_aim([](Aim aim) {
         return Aim{-aim.heading, aim.tilt};
     }),
     "heading is mirrored"},
};

TEST_F(Diagnosing, AMistakeWithOneCameraIsNamedAndBlamedOnItAlone) {
    for (const auto& [change, cause] : mistakes) {
        set_up();
        change(scene.cameras[1].pose);
        EXPECT_TRUE(has_text(findings(), cause));
        for (const Finding& finding : diagnose(scene)) EXPECT_EQ(finding.camera, 1U) << findings();
    }
}

TEST_F(Diagnosing, AMistakeWithEveryCameraIsNamedOnce) {
    for (const auto& [change, cause] : mistakes) {
        set_up();
        for (SceneCamera& camera : scene.cameras) change(camera.pose);
        const std::string text = findings();
        EXPECT_TRUE(text.starts_with("-: for every camera") && has_text(text.substr(0, text.find('\n')), cause))
            << text;
        EXPECT_EQ(text.find("looks as if"), text.rfind("looks as if"));
    }
}

TEST_F(Diagnosing, SoItIsInAVolumeThatWasDerivedFromTheWrongPoses) {
    for (const auto& [change, cause] : mistakes) {
        set_up();
        std::vector<Camera> cameras;
        for (SceneCamera& camera : scene.cameras) {
            change(camera.pose);
            cameras.push_back({camera.pose, make_lens({}, {1920, 1080})});
        }
        scene.grid() = grid_for(cameras);
        scene.volume_is_open.fill(true);
        // Cameras that all look down, as from masts, are a sound rig.
        if (cause != "tilt is inverted") {
            EXPECT_TRUE(has_text(findings(), cause));
        }
    }
}

TEST_F(Diagnosing, CamerasInARowThatAreAimedAlikeShareNoMistake) {
    for_all([&] {
        scene.cameras.clear();
        std::vector<Camera> cameras;
        for (const double x : {-20.0, 0.0, 20.0}) {
            const Pose pose{{x, any_between(-4, -2), any_between(10, 12)},
                            rotation_of({any_between(-1, 1), any_between(18, 21), any_between(-2, 2)})};
            scene.cameras.push_back({.pose = pose, .calibration = {.fov_deg = 60}});
            cameras.push_back({pose, make_lens({.fov_deg = 60}, {1920, 1080})});
        }
        scene.grid() = grid_for(cameras);
        scene.volume_is_open.fill(true);
        RC_ASSERT(findings().find("looks as if") == std::string::npos);
    });
}

TEST_F(Diagnosing, ASoundRigHasNoFindings) {
    for_all([&] {
        const double reach = any_between(2, 800);
        scene.grid() = {any_in_cube(1000), {100, 100, 60}, reach / 150};
        scene.cameras.resize(any_int(2, 6), {.calibration = {.fov_deg = 60}});
        for (int index = 0; SceneCamera & camera : scene.cameras) {
            const Aim aim{55.0 * index++ + any_between(0, 30), any_between(15, 25), any_between(-3, 3)};
            camera.pose = {scene.grid().center - glm::dvec3(0, 0, reach) * rotation_of(aim),
                           rotation_of({aim.heading + any_between(-8, 8), aim.tilt + any_between(-8, 8), aim.roll})};
        }
        scene.volume_is_open[0] = any_int(0, 1) == 0;
        RC_ASSERT(findings().empty());
    });
}

TEST_F(Diagnosing, AnUnknownLensIsAFault) {
    scene.cameras[2].calibration = {};
    EXPECT_TRUE(findings().starts_with("2! its lens is unknown")) << findings();
}

TEST_F(Diagnosing, ACameraThatIsMerelyTurnedAwayIsToldWhereToLook) {
    scene.cameras[0].pose = {{10, -220, 110}, rotation_of({115, 0, 0})};
    EXPECT_EQ(findings(), "0: sees none of the volume, whose middle is behind it; that lies at heading 0 and tilt 0\n");
}

TEST_F(Diagnosing, CamerasAlongARoadNeedNotSeeTheVolumeThatIsFittedToItsMiddle) {
    scene.cameras.clear();
    std::vector<Camera> cameras;
    for (int index = 0; index < 40; ++index) {
        const Pose pose{{25 * index, index % 2 == 0 ? -90 : 90, 2}, rotation_of({index % 2 == 0 ? 0.0 : 180.0, 23, 0})};
        scene.cameras.push_back({.pose = pose, .calibration = {.fov_deg = 60}});
        cameras.push_back({pose, make_lens(scene.cameras[0].calibration, nominal_size(scene.cameras[0].calibration))});
    }
    scene.grid() = grid_for(cameras);
    EXPECT_TRUE(has_text(findings(), "0: sees none of the volume"));
    scene.volume_is_open.fill(true);
    EXPECT_EQ(findings(), "");
    scene.cameras[0].pose.camera_from_world = rotation_of({0, -60, 0});
    EXPECT_TRUE(findings().starts_with("0: sees none of the volume")) << findings();
}

TEST_F(Diagnosing, TooFewCamerasTooLittleOverlapAndNoBaselineAreTold) {
    scene.grid().voxel = 12;
    EXPECT_TRUE(has_text(findings(), "-: the cameras overlap in only"));
    set_up();
    scene.cameras.assign(2, SceneCamera(scene.cameras[0]));
    EXPECT_TRUE(has_text(findings(), "-! the cameras stand in one place"));
    scene.cameras[1].pose.position.x += 0.5;
    EXPECT_TRUE(has_text(findings(), "-: the cameras are at most 0.5 m apart"));
    scene.cameras.pop_back();
    EXPECT_TRUE(has_text(findings(), "-! it takes two cameras"));
    scene.settings->projection.mode = ProjectionMode::rays;
    EXPECT_EQ(findings(), "");
    scene.cameras.clear();
    EXPECT_EQ(findings(), "-! the scene has no camera\n");
}

TEST_F(Diagnosing, ABlackMaskAnUpturnedCameraAndIntrinsicsForAnotherSizeAreTold) {
    scene.cameras[0].mask_picture = std::make_shared<MaskPicture>(MaskPicture{{1, 1}, {0}});
    of_aim([](Aim aim) { return Aim{aim.heading, aim.tilt, 180}; })(scene.cameras[1].pose);
    EXPECT_TRUE(has_text(findings(), "0: its mask hides"));
    EXPECT_TRUE(has_text(findings(), "1: is upside down"));

    set_up();
    scene.cameras[2].calibration.intrinsics = Intrinsics{{800, 800}, {480, 270}};
    std::vector<Camera> cameras;
    for (const SceneCamera& camera : scene.cameras)
        cameras.push_back({camera.pose, make_lens(camera.calibration, {1920, 1080})});
    ASSERT_EQ(diagnose(scene, cameras).size(), 1U);
    EXPECT_TRUE(has_text(diagnose(scene, cameras)[0].text, "(480, 270) of 1920 x 1080"));
}

}  // namespace
}  // namespace vs::test
