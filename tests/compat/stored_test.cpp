// What users stored with an earlier release opens whole.
#include <glm/geometric.hpp>

#include "app/window/preferences.hpp"
#include "core/settings.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/export/save_scene.hpp"
#include "scene/diff.hpp"
#include "tests/support/places.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

Path stored(const char* name) {
    return source_folder() / "tests/compat/0.1.0" / name;
}

TEST(Stored, EverySettingOfASceneKeepsItsValue) {
    const Settings expected{.grid = {{0, 0, 5}, {24, 24, 12}, 0.5},
                            .decay_s = 0.5,
                            .blur = 1.5,
                            .motion = {MotionModel::difference, 12, 6},
                            .projection = {ProjectionMode::rays, 2, 0.25, 3},
                            .targets = {0.7, 45, 9, true},
                            .view = {MarchMode::emission, ColourMap::lagoon, 2, 300, 0.3}};
    const Scene scene = read_scene(stored("site/every-key.toml"));
    EXPECT_TRUE(*scene.settings == expected);
    EXPECT_EQ(scene.depth_filter, (DepthFilter{7, 0.02, 0.5}));
    EXPECT_EQ(scene.fusion, (FusionSettings{Box{{-1, -2, -3}, {4, 5, 6}}, std::vector<std::string>{"rgb", "intensity"},
                                            true, PointColours::source, 3}));
    EXPECT_EQ(scene.terrain.source, "dem.tif");
    EXPECT_EQ(scene.terrain.image, "photo.tif");
    EXPECT_EQ(scene.site, (GeoSite{{47.3769, 8.5417, 455}}));
}

TEST(Stored, EverySensorOfASceneKeepsItsPlaceLensAndSources) {
    const Scene scene = read_scene(stored("site/every-key.toml"));
    ASSERT_EQ(scene.cameras.size(), 3U);
    const std::array<glm::dvec3, 3> places{{{0, -20, 2}, {20, 0, 2}, {-20, 3, 2}}};
    for (std::size_t index = 0; index < places.size(); ++index) {
        const Pose& pose = scene.cameras[index].pose;
        EXPECT_LT(glm::distance(pose.position, places[index]), 1e-4) << index;
        EXPECT_LT(glm::distance(pose.axis(2), glm::normalize(glm::dvec3(0, 0, 5) - places[index])), 1e-7) << index;
    }
    const SceneCamera& south = scene.cameras[0];
    EXPECT_EQ(south.frame_rate, 25);
    EXPECT_EQ(south.calibration,
              (Calibration{.fov_deg = 150, .kind = LensKind::fisheye, .distortion = {0.01, 0, 0, 0}}));
    const SceneCamera& east = scene.cameras[1];
    EXPECT_EQ(east.calibration, (Calibration{.resolution = glm::ivec2(160, 120),
                                             .intrinsics = Intrinsics{{200, 200}, {79.5, 59.5}},
                                             .skew = 0.5,
                                             .distortion = {-0.1, 0.01, 0.001, 0.002, 0}}));
    EXPECT_EQ(east.mask, "east-mask.png");
    const SceneCamera& west = scene.cameras[2];
    EXPECT_TRUE(west.by_location);
    EXPECT_EQ(west.time_offset_s, 0.001);
    EXPECT_EQ(west.depth, (SceneDepth{{"depth/*.png"}, 0.0002, 0.01}));
    EXPECT_EQ(west.poses, "poses/*.txt");
    ASSERT_EQ(scene.clouds.size(), 1U);
    EXPECT_EQ(scene.clouds[0], (SceneCloud{"lidar", {"sweeps"}, {{1, 2, 3}}, 5000, 20, 0.25, scene.clouds[0].line}));
}

TEST(Stored, ASceneSavedAgainSaysTheSame) {
    const Scratch folder;
    for (const char* name :
         {"site/every-key.toml", "site/scene.toml", "site/refined.toml", "site/sparse.toml", "recording/scene.toml"}) {
        const Scene scene = read_scene(stored(name));
        save_scene(scene, folder / "again.toml");
        const Scene again = read_scene(folder / "again.toml");
        EXPECT_LE(diff(scene, again).cost, Cost::redraw) << name;
        EXPECT_TRUE(has_text(again.text, "format = 2\n")) << name;
        EXPECT_EQ(again.site, (GeoSite{{47.3769, 8.5417, 455}, Heights::ellipsoid})) << name;
    }
}

TEST(Stored, ASceneThatLeavesOutItsFormatAndLensesKeepsThemAndItsComments) {
    const Scratch folder;
    const Scene scene = read_scene(stored("site/sparse.toml"), std::vector<std::string>{"camera.cam2.tilt=10"});
    for (const PoseForm form : {PoseForm::as_written, PoseForm::matrix}) {
        save_scene(scene, folder / "again.toml", form);
        const Scene again = read_scene(folder / "again.toml");
        EXPECT_EQ(again.site, (GeoSite{{47.3769, 8.5417, 455}, Heights::ellipsoid}));
        // 0.0009 degrees are 100.07 m there, over which the ground falls by 0.8 mm.
        EXPECT_LT(glm::distance(again.cameras.at(0).pose.position, glm::dvec3(0, -100.07, 1.999)), 0.01);
        EXPECT_EQ(again.cameras[0].calibration, Calibration{.fov_deg = 60});
        EXPECT_EQ(again.cameras.at(1).calibration, (Calibration{.fov_deg = 60, .kind = LensKind::fisheye}));
        for (const char* comment : {"# No format", "# by the gate", "# On the mast", "# from a receiver"})
            EXPECT_TRUE(has_text(again.text, comment));
    }
}

TEST(Stored, LandmarksKeepTheirLabelsAndPlaces) {
    const std::vector<Landmark> landmarks = read_landmarks(stored("site/scene-landmarks.csv"));
    ASSERT_EQ(landmarks.size(), 8U);
    EXPECT_EQ(landmarks[0], (Landmark{"south", "gate, left", {31.914709609043094, 89.5}, {-4, -3, 2}}));
    EXPECT_EQ(landmarks[1].label, "=mast");
    EXPECT_EQ(landmarks[2].label, "Z\u00FCrich");
    EXPECT_EQ(landmarks[3].label, "");
}

TEST(Stored, TheWindowsPreferencesKeepTheirValues) {
    const Scratch folder;
    copy_file(stored("window.json"), folder / "window.json");
    Preferences expected{.window_size = {1400, 850},
                         .maximised = true,
                         .zoom = 1.25,
                         .left = 300,
                         .right = 400,
                         .tab = Tab::sensors,
                         .closed_sections = {"Motion"},
                         .brush = 30,
                         .plan_quantity = PlanQuantity::error,
                         .plan_dots = false,
                         .target_m = 0.25,
                         .sigma_px = 0.75,
                         .recent = {"/srv/night/scene.toml"}};
    expected.layers.axes = expected.layers.labels = false;
    EXPECT_TRUE(PreferenceFile(folder / "window.json").stored() == expected);
}

}  // namespace
}  // namespace vs::test
