// From videos to corrected scenes.
#include "engine/refine/refine.hpp"
#include "engine/load_scene.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

constexpr SkyPlan small{.cameras = 4, .seconds = 3, .noise_px = 0, .speed = 1.3, .shrink = 2};

SkyPlan correct() {
    SkyPlan plan = small;
    plan.aim_error_deg = plan.clock_error_s = 0;
    return plan;
}

class Refine : public OnEachBackend {
protected:
    Scratch folder;
};
VS_ON_EACH_BACKEND(Refine);

TEST_P(Refine, WritesASceneWithTheTrueAimsAndClocks) {
    const Sky sky(small, 1);
    const Path scene = sky.write(folder.path());
    const Path output = folder.put("other place/out.toml", "");
    const Outcome outcome = run_voxelscope({"refine", scene, "-o", output, "--backend", GetParam()});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(has_text(outcome.out, "cam3: turned "));
    EXPECT_TRUE(has_text(folder.get(output), "rotation = "));
    const Sky::Errors errors = sky.errors_of(load_scene(output));
    EXPECT_LT(errors.aim_deg, 0.05);
    EXPECT_LT(errors.clock_ms, 2);

    const Outcome before = run_voxelscope({"check", scene, "--backend", GetParam()});
    EXPECT_TRUE(has_text(before.err, "camera \"cam1\": its aim is off by")) << before;
    const Outcome after = run_voxelscope({"check", output, "--backend", GetParam()});
    EXPECT_TRUE(has_text(after.out, "the cameras agree")) << after;
}

TEST(Refining, FindsAnUnknownLensInFootage) {
    const Scratch folder;
    SkyPlan plan = correct();
    plan.zooms = {1.6};
    const Sky sky(plan, 1);
    const Scene scene = load_scene(sky.write(folder.path()));
    ASSERT_FALSE(scene.cameras[0].calibration.is_known());
    const Refinement result = refine_scene(scene, {}, {});
    EXPECT_TRUE(result.changed && result.cameras[0].found_fov_deg);
    EXPECT_LT(sky.errors_of(result.scene).focal, 0.003);
}

TEST(Refining, LeavesACorrectSceneAndCamerasWithoutASourceAsTheyAre) {
    const Scratch folder;
    Scene scene = load_scene(Sky(correct(), 1).write(folder.path()));
    scene.cameras.insert(scene.cameras.begin(), SceneCamera{"planned"});
    double last_share = 0;
    const Refinement result = refine_scene(scene, {}, {}, [&](double share, const std::string&) {
        EXPECT_TRUE(share >= last_share && share <= 1) << share;
        last_share = share;
        return true;
    });
    EXPECT_GT(last_share, 0.9);
    EXPECT_FALSE(result.changed);
    EXPECT_TRUE(result.scene.cameras == scene.cameras);
    EXPECT_FALSE(result.cameras[0].used);
    EXPECT_GT(result.cameras[4].sightings, 100);
    EXPECT_THROW(refine_scene(scene, {}, {}, [](double share, const std::string&) { return share < 0.1; }), Cancelled);
}

TEST(Refining, WritesNothingWhenTheFootageLeavesTheAnswerOpen) {
    const Scratch folder;
    const Path scene = Sky(small, 1).write(folder.path());
    const Outcome brief = run_voxelscope({"refine", scene, "-o", folder / "out.toml", "--duration", "0.3"});
    EXPECT_EQ(brief.status, 1);
    EXPECT_TRUE(has_text(brief.err, "from 0.0 to 0.3 s, of 3 s, does not determine the rig"));
    EXPECT_FALSE(exists(folder / "out.toml"));
    EXPECT_TRUE(
        has_text(run_voxelscope({"refine", scene, "-o", folder / "out.toml", "--from", "60"}).err, "has no frames"));
    EXPECT_TRUE(has_text(run_voxelscope({"refine", scene, "-o", folder / "cam0.y4m"}).err, "it is a source of camera"));
    EXPECT_EQ(
        run_voxelscope({"refine", scene, "-o", folder / "out.toml", "--landmarks", "a.csv", "--from", "1"}).status, 2);
}

}  // namespace
}  // namespace vs::test
