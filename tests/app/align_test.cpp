// What the window's Align tab does, without a window.
#include "app/window/alignment/change_log.hpp"
#include "app/window/alignment/corrector.hpp"
#include "app/window/alignment/problems.hpp"
#include "app/window/editing/history.hpp"
#include "app/window/editing/rig.hpp"
#include "engine/load_scene.hpp"
#include "io/export/save_scene.hpp"
#include "scene/calibrated.hpp"
#include "tests/app/small_scene.hpp"

namespace vs::test {
namespace {

using Align = SmallScene;

TEST_F(Align, TheEnginesFindingsBecomeSentencesThatKeepTheirCamera) {
    Scene shown = load_scene(scene);
    const std::vector<Finding> findings{{Finding::Severity::warning, 1, "its picture is upside down"},
                                        {Finding::Severity::fault, {}, "was it bumped?"}};
    Moment now{.scene = std::make_shared<const Scene>(shown),
               .findings = std::make_shared<const std::vector<Finding>>(findings)};
    const std::vector<Problem> problems = problems_in(now);
    ASSERT_EQ(problems.size(), 2);
    EXPECT_EQ(problems[0].text, "east: its picture is upside down.");
    EXPECT_EQ(problems[0].camera, 1);
    EXPECT_TRUE(problems[1].is_fault && problems[1].text == "Was it bumped?");

    shown.cameras[0].source.clear();
    now.scene = std::make_shared<const Scene>(shown);
    EXPECT_TRUE(has_text(problems_in(now).back().text, "until two cameras have a source"));
}

TEST_F(Align, SelfCorrectionSaysWhyItChangedNothingAndIsSilentWhenCancelled) {
    Corrector corrector;
    corrector.backend.name = "cpu";
    std::optional<Correction> outcome;
    const auto ends = [&] {
        outcome = corrector.finish();
        return !corrector.is_running();
    };
    corrector.start(load_scene(scene));  // nothing flies
    ASSERT_TRUE(eventually(ends));
    EXPECT_FALSE(outcome.value().result);
    EXPECT_NE(outcome.value().failure, "");
    corrector.start(load_scene(scene));
    corrector.cancel();
    ASSERT_TRUE(eventually(ends));
    EXPECT_FALSE(outcome);
}

TEST_F(Align, ACorrectionIsUndoneWithoutLosingOtherEdits) {
    Scene now = load_scene(scene);
    Correction correction{.before = now, .result = Refinement{now, {{}, {.used = true}}}};
    correction.result->scene.cameras[1].time_offset_s = 0.25;
    now.cameras.erase(now.cameras.begin());
    now.cameras[0].frame_rate = 25;
    ASSERT_TRUE(correction.holds_in(now, false));
    correction.put_into(now, true);
    EXPECT_EQ(now.cameras[0].time_offset_s, 0.25);
    EXPECT_FALSE(correction.holds_in(now, false));
    correction.put_into(now, false);
    EXPECT_EQ(now.cameras[0].time_offset_s, 0);
    EXPECT_EQ(now.cameras[0].frame_rate, 25);
}

TEST_F(Align, ACorrectionCarriesAllThatRefiningChangesThereAndBack) {
    Scene now = load_scene(scene);
    forget_pose(now.cameras[1]);
    const Scene before = now;
    Scene found = load_scene(scene);
    found.cameras[0].pose.position.x = 3;  // not used, but scaled with the others
    SceneCamera& camera = found.cameras[1];
    std::tie(camera.clock_rate, camera.readout_s, camera.position_error_m, camera.aim_error_deg) =
        std::tuple(1.0001, 0.02, 0.5, 0.1);
    found.rig = {.knows_scale = false, .knows_north = false, .shape_error_deg = 0.01};
    found.site = GeoSite{{47, 8, 400}};
    found.grid().voxel *= 2;
    const Correction correction{.before = before, .result = Refinement{found, {{}, {.used = true}}}};
    ASSERT_TRUE(correction.holds_in(now, false));
    correction.put_into(now, true);
    EXPECT_EQ(describe_change({found}, {now}), "");
    now.cameras[1].readout_s = 0;
    EXPECT_FALSE(correction.holds_in(now, true));
    correction.put_into(now, false);
    EXPECT_EQ(describe_change({before}, {now}), "");
}

TEST_F(Align, OnlyAVolumeThatNobodyChoseIsFittedAnew) {
    Scene now = load_scene(scene);
    now.volume_is_open.fill(true);
    fit_volume_to_cameras(now);
    EXPECT_TRUE(ready_to_correct(now).volume_is_open[0]);
    now.grid().center.z += 5;
    EXPECT_FALSE(ready_to_correct(now).volume_is_open[0]);
    for (SceneCamera& camera : now.cameras) forget_pose(camera);
    EXPECT_TRUE(ready_to_correct(now).volume_is_open[0]);
}

TEST_F(Align, VideosBecomeCamerasWithNothingMadeUp) {
    const Scene made =
        scene_of_videos(Words{folder / "a/clip.mov", folder / "b/clip.mp4"}, Words{"camera.clip-2.fov=70"});
    EXPECT_TRUE(awaits_placing(made));
    const Scene saved = save_scene(made, folder / "new.toml");
    for (const char* key : {"position", "heading", "rotation", "[volume]"}) EXPECT_FALSE(has_text(saved.text, key));
    const Scene loaded = load_scene(saved.file);
    EXPECT_EQ(count_unplaced(loaded), 2);
    EXPECT_FALSE(loaded.cameras[0].calibration.is_known());
    EXPECT_EQ(loaded.cameras[1].calibration.fov_deg, 70);
    EXPECT_TRUE(ends(run_voxelscope({"a.mov", scene}), 2, {"is not a video"}));
}

TEST(ChangeLog, ListsTheLatestFirstAndWhatIsPlayedAgainOnce) {
    using Kind = RigChange::Kind;
    std::vector<RigChange> all{{1, 5, 0, Kind::knock}, {2, 9, 1, Kind::slip}};
    const auto shared = [&] { return std::make_shared<const std::vector<RigChange>>(all); };
    ChangeLog log;
    EXPECT_EQ(log.take(shared()).size(), 2);
    all.insert(all.end(), {{3, 5.1, 0, Kind::knock}, {4, 7, 1, Kind::knock}});
    const std::vector<RigChange> news = log.take(shared());
    ASSERT_EQ(news.size(), 1);
    EXPECT_EQ(news[0].serial, 4);
    ASSERT_EQ(log.listed().size(), 3);
    EXPECT_TRUE(log.listed()[0].time_s == 9 && log.listed()[2].time_s == 5);
    EXPECT_TRUE(log.take(nullptr).empty() && log.listed().empty());
}

}  // namespace
}  // namespace vs::test
