// The window's parts that need no window.
#include <glm/geometric.hpp>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/editing/address.hpp"
#include "app/window/editing/history.hpp"
#include "app/window/editing/mask_editor.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/preferences.hpp"
#include "calibrate/plan/planner.hpp"
#include "core/settings.hpp"
#include "engine/load_scene.hpp"
#include "io/export/save_scene.hpp"
#include "io/video/mask.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

using Undo = SmallScene;

TEST_F(Undo, GoesBackAndForthAndANewChangeDropsWhatWasUndone) {
    Document now{load_scene(scene)};
    UndoHistory history(now);
    history.note(now);
    EXPECT_EQ(history.undoable(), "");
    now.scene.cameras[1].pose.position.x = 30;
    history.note(now);
    now.scene.cameras.erase(now.scene.cameras.begin());
    history.note(now);
    EXPECT_EQ(history.undoable(), "removing south");
    EXPECT_EQ(history.undo().scene.cameras.at(1).pose.position.x, 30);
    EXPECT_EQ(history.undoable(), "moving east");
    EXPECT_EQ(history.undo().scene.cameras.at(1).pose.position.x, 20);
    EXPECT_EQ(history.undo().scene.cameras.at(1).pose.position.x, 20);
    now = history.redo();
    EXPECT_EQ(history.redoable(), "removing south");
    now.landmarks.push_back({"east"});
    history.note(now);
    EXPECT_EQ(history.redoable(), "");
    EXPECT_EQ(history.undoable(), "changing the landmarks");
}

TEST_F(Undo, ARefusedChangeLeavesNoStep) {
    const Document first{load_scene(scene)};
    UndoHistory history(first);
    Document huge = first;
    huge.scene.grid().size = glm::ivec3(2048);
    history.note(huge);
    history.amend(first);
    EXPECT_EQ(history.undoable() + history.redoable(), "");
}

TEST_F(Undo, KeepsTheLastTwoHundredSteps) {
    Document now{load_scene(scene)};
    UndoHistory history(now);
    for (int step = 1; step <= 250; ++step) {
        now.scene.settings->motion.threshold = step;
        history.note(now);
    }
    while (!history.undoable().empty()) now = history.undo();
    EXPECT_EQ(now.scene.settings->motion.threshold, 50);
}

TEST_F(Undo, AStateFromBeforeASaveElsewhereIsSavedWithItsSourcesMaskAndComments) {
    edit("name = \"east\"", "name = \"east\"  # on the shed");
    Document now{load_scene(scene)};
    const auto paint = [&](glm::vec2 at) { MaskEditor().stroke(now.scene.cameras[0], {160, 120}, {&at, 1}, 3); };
    paint({10, 10});
    now.scene = save_scene(now.scene, scene);
    UndoHistory history(now);
    paint({50, 50});
    now.scene.cameras.pop_back();
    history.note(now);
    const Path elsewhere = folder.put("other/rig.toml", "");
    history.note_saved(save_scene(now.scene, elsewhere));

    save_scene(history.undo().scene, elsewhere);
    const Scene back = load_scene(elsewhere);
    EXPECT_EQ(back.cameras.at(1).source, Words{"../east"});
    EXPECT_TRUE(has_text(back.text, "# on the shed"));
    const std::vector<std::uint8_t> mask = open_mask(back, back.cameras[0], std::nullopt)->pixels;
    EXPECT_EQ(mask.at(10 * 160 + 10), 0);
    EXPECT_EQ(mask.at(50 * 160 + 50), 255);
}

TEST(MaskEditor, AStrokeFollowsItsPathAndOneThatChangesNothingKeepsTheMask) {
    SceneCamera camera;
    const std::vector<glm::vec2> corner{{10, 10}, {50, 10}, {50, 50}};
    MaskEditor().stroke(camera, {64, 64}, corner, 2);
    const auto painted = camera.mask_picture;
    EXPECT_EQ(painted->pixels.at(10 * 64 + 30), 0);
    EXPECT_EQ(painted->pixels.at(30 * 64 + 50), 0);
    EXPECT_EQ(painted->pixels.at(30 * 64 + 30), 255);
    MaskEditor().stroke(camera, {64, 64}, corner, 2);
    EXPECT_EQ(camera.mask_picture, painted);
}

TEST(Rig, ANewCameraTakesAFreeNameFromItsVideoAndNeverFromAnAddress) {
    Scene scene = blank_scene();
    scene.file = std::filesystem::current_path() / "rig.toml";
    for (const char* source : {"", "a/roof.mp4", "/b/roof.mkv", "rtsp://me:secret@camera.example/x", "stills/"})
        append_camera(scene, source);
    Words names;
    for (const SceneCamera& camera : scene.cameras) names.push_back(camera.name);
    EXPECT_EQ(names, (Words{"cam1", "roof", "roof-2", "cam4", "stills"}));
    EXPECT_EQ(scene.cameras[1].source, Words{"a/roof.mp4"});
    EXPECT_EQ(scene.cameras[2].source, Words{"/b/roof.mkv"});
    while (scene.cameras.size() < max_cameras) append_camera(scene);
    EXPECT_TRUE(has_text(error_of([&] { append_camera(scene); }), "at most 128"));
}

TEST(Rig, ANewCamerasLensIsUnknownUnlessItIsPlannedLikeTheLast) {
    Scene scene = blank_scene();
    append_camera(scene);
    EXPECT_FALSE(scene.cameras[0].calibration.is_known());
    scene.cameras[0].calibration.fov_deg = 45;
    append_camera(scene);
    append_camera(scene, "roof.mp4");
    EXPECT_EQ(scene.cameras[1].calibration.fov_deg, 45);
    EXPECT_FALSE(scene.cameras[2].calibration.is_known());
}

TEST(Rig, LandmarksKeepTheirBearingFromTheirCameraWhenTheSiteMoves) {
    Scene scene = blank_scene();
    scene.site = GeoSite{{47, 8, 400}};
    for (int count = 0; count < 2; ++count) append_camera(scene);
    scene.cameras[0].by_location = true;
    std::vector<Landmark> marks{{"cam1", "", {}, {5, 6, 7}}, {"cam2", "", {}, {5, 6, 7}}};
    const auto seen = [&](std::size_t index) { return scene.cameras[index].pose.to_camera(marks[index].position); };
    const std::array before{seen(0), seen(1)};
    move_site(scene, marks, {{47.01, 8.01, 380}});
    EXPECT_LT(marks[0].position.y, -1000);
    for (const std::size_t index : {0U, 1U}) EXPECT_LT(glm::distance(seen(index), before[index]), 1e-6);
}

TEST(FileDialog, ANameGetsTheExtensionUnlessItHasOne) {
    for (const std::string bare : {"rig", "a.b/rig", "flight 2.5", "2031.05.04", "St. Mary"})
        EXPECT_EQ(with_extension(bare, ".kml"), bare + ".kml");
    EXPECT_EQ(with_extension("rig.csv", ".kml"), "rig.csv");
}

TEST(Address, AnyUserAndPasswordSurviveTheSceneFilesForm) {
    EXPECT_EQ((Address{"rtsp://host:554/a@b", "me", "p@ss:/ 1"}.written()), "rtsp://me:p%40ss%3A%2F%201@host:554/a@b");
    EXPECT_EQ(Address::parse(" rtsp://me:p@ss@host/x ").password, "p@ss");
    for_all([] {
        const Address given{"rtsp://host/a@b", *rc::gen::string<std::string>(), *rc::gen::string<std::string>()};
        const Address read = Address::parse(given.written());
        RC_ASSERT(std::tie(read.place, read.user, read.password) == std::tie(given.place, given.user, given.password));
    });
}

TEST(Address, KeepsVariablesApartFromPasswordsThatLookLikeThem) {
    EXPECT_EQ((Address{"rtsp://host", "${ME}", "a$${PW_1}${"}.written()), "rtsp://${ME}:a%24${PW_1}%24%7B@host");
    for (const char* written : {"rtsp://me:${PW}@host", "rtsp://me:%24{PW}@host"})
        EXPECT_EQ(Address::parse(written).written(), written);
}

TEST(Address, IsHiddenFromThePasswordsFirstLetter) {
    for (const char* plain : {"rtsp://host", "rtsp://host:554/", "http://[::1]:80/", "/dev/video0"})
        EXPECT_FALSE(Address::may_hold_secret(plain)) << plain;
    for (const char* secret :
         {"rtsp://me:s", "rtsp://me:12@host", "http://host/video?pwd=s", "rtsp://host:554/a:b", "http://[::1]:80/x"})
        EXPECT_TRUE(Address::may_hold_secret(secret)) << secret;
}

TEST(Planner, TheSliceHoldsEachVoxelsProspectAndFollowsACamera) {
    Scene scene = blank_scene();
    std::vector<Camera> cameras;
    for (int count = 0; count < 3; ++count) {
        append_camera(scene);
        cameras.push_back({scene.cameras.back().pose, make_lens({}, {1920, 1080})});
    }
    Planner planner;
    planner.update(scene, cameras, {}, false);
    ASSERT_TRUE(planner.shown().cells == glm::ivec2(160, 160));
    const glm::dvec3 voxel = planner.voxel_on({3.1, -7.9, 99}, {0, 0, -1}).value();
    EXPECT_TRUE(voxel == glm::dvec3(3.25, -7.75, 24.25));
    EXPECT_EQ(planner.shown().cell(86, 64).error_m, planner.plan().at(voxel).error_m);
    EXPECT_EQ(planner.shown().cell(86, 64).cameras, 3);
    EXPECT_FALSE(planner.voxel_on({41, 0, 99}, {0, 0, -1}));
    cameras[1].pose.camera_from_world = rotation_of({0, -90});
    planner.update(scene, cameras, {}, false);
    EXPECT_EQ(planner.shown().cell(86, 64).seen_by, CameraSet(0b101));
}

class Stored : public testing::Test {
protected:
    Scratch folder;
    Path path = folder / "voxelscope/window.json";
};

TEST_F(Stored, PreferencesComeBack) {
    Preferences kept{
        .window_size = {900, 700}, .zoom = 1.25F, .left = 300, .tab = Tab::align, .closed_sections = {"Lens"}};
    kept.layers.ground = false;
    kept.full_screen = true;
    kept.layout = {Middle::both, "n\u00F6rth", 0.3, Signal::noise, false, true, false, true, false, true};
    kept.plan_quantity = PlanQuantity::error;
    for (const char* name : {"a \u00E9.toml", "b.toml", "a \u00E9.toml"}) kept.note_recent(folder / name);
    PreferenceFile(path).store(kept);
    EXPECT_TRUE(PreferenceFile(path).stored() == kept);
    EXPECT_EQ(kept.recent, (std::vector{folder / "a \u00E9.toml", folder / "b.toml"}));
}

TEST_F(Stored, DamageCostsOnlyTheValuesThatItTouches) {
    folder.put(path, R"({"format": 1, "zoom": 1e30, "left_panel": "wide", "tab": 7, "brush": 9, "recent": [1, "/a"]})");
    EXPECT_TRUE((PreferenceFile(path).stored() == Preferences{.zoom = 3, .brush = 9, .recent = {"/a"}}));
    for (const std::string& text : {std::string(), std::string("{\"zoom\": 2,"), std::string("[2]"),
                                    std::string(100000, '['), std::string(50000, '[') + std::string(50000, ']')}) {
        folder.put(path, text);
        EXPECT_TRUE(PreferenceFile(path).stored() == Preferences{}) << text.substr(0, 20);
    }
}

TEST_F(Stored, AnEditorsCommentsAndEncodingDoNoHarm) {
    std::string wide = "\xFF\xFE";
    for (const char letter : std::string_view("{\"zoom\": 2  // for the projector\r\n}")) wide += {letter, '\0'};
    folder.put(path, wide);
    EXPECT_EQ(PreferenceFile(path).stored().zoom, 2);
}

TEST_F(Stored, ANewerFormatIsLeftAlone) {
    const std::string newer = R"({"format": 2, "zoom": 2})";
    folder.put(path, newer);
    PreferenceFile file(path);
    EXPECT_EQ(file.stored().zoom, 1);
    Preferences changed{.left = 200};
    file.store(changed);
    EXPECT_EQ(folder.get(path), newer);
}

TEST_F(Stored, TwoWindowsKeepEachOthersRecentFiles) {
    PreferenceFile first(path);
    PreferenceFile second(path);
    Preferences one{.recent = {"/a"}};
    Preferences other{.recent = {"/b"}};
    first.store(one);
    second.store(other);
    EXPECT_EQ(PreferenceFile(path).stored().recent.size(), 2U);
}

TEST_F(Stored, AnUnwritablePlaceIsReportedOnce) {
    PreferenceFile file(folder.put("file", "") / "window.json");
    Preferences changed{.left = 200};
    EXPECT_TRUE(has_text(error_of([&] { file.store(changed); }), "window.json"));
    changed.left = 210;
    EXPECT_EQ(error_of([&] { file.store(changed); }), "no error");
}

TEST(PreferencesPath, FollowsXdg) {
    const ScopedVariable home("HOME", "/home/a");
    const ScopedVariable relative("XDG_CONFIG_HOME", "ignored");
    EXPECT_EQ(preferences_path(), Path("/home/a/.config/voxelscope/window.json"));
    const ScopedVariable given("XDG_CONFIG_HOME", "/x");
    EXPECT_EQ(preferences_path(), Path("/x/voxelscope/window.json"));
}

}  // namespace
}  // namespace vs::test
