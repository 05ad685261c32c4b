#include "scene/diff.hpp"

#include <gtest/gtest.h>

#include "core/settings.hpp"
#include "scene/scene.hpp"
#include "scene/settings_table.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

class Diff : public testing::Test {
protected:
    [[nodiscard]] Scene with(const std::vector<std::string>& overrides) const {
        return parse_scene(
            "[volume]\ncenter = [0, 0, 0]\nsize = [8, 8, 8]\nvoxel = 1\n"
            "[[camera]]\nsource = 'a.mp4'\nposition = [0, -10, 0]\nheading = 0\n"
            "[[camera]]\nsource = 'rtsp://127.0.0.1/b'\nposition = [10, 0, 0]\nheading = 270\n"
            "[[cloud]]\nsource = 'scan.pcd'\n",
            folder / "s.toml", overrides);
    }

    Scratch folder;
};

TEST_F(Diff, EachChangeCostsWhatItTakesToShow) {
    const std::vector<std::pair<std::string, Cost>> changes{{"motion.sigmas=4", Cost::none},
                                                            {"view.opacity=0.1", Cost::redraw},
                                                            {"fusion.point_size=5", Cost::redraw},
                                                            {"volume.decay=2", Cost::recompute},
                                                            {"fusion.accumulate=true", Cost::recompute},
                                                            {"motion.sigmas=5", Cost::relearn},
                                                            {"volume.center=0,0,1", Cost::relearn},
                                                            {"depth.blend=0.5", Cost::relearn},
                                                            {"terrain.source=dem.tif", Cost::relearn},
                                                            {"camera.cam1.heading=1", Cost::relearn},
                                                            {"camera.cam1.threshold=auto", Cost::relearn},
                                                            {"camera.cam1.sigmas=4", Cost::relearn},
                                                            {"camera.cam1.enabled=false", Cost::reopen},
                                                            {"camera.cam1.resolution=640,480", Cost::relearn},
                                                            {"camera.cam2.resolution=640,480", Cost::reopen},
                                                            {"camera.cam1.source=other.mp4", Cost::reopen},
                                                            {"camera.cam1.depth=depth", Cost::reopen},
                                                            {"camera.cam1.timestamps=t.csv", Cost::reopen},
                                                            {"camera.cam1.name=north", Cost::reopen},
                                                            {"site.origin=47,8,400", Cost::reopen},
                                                            {"volume.source=v.npy", Cost::reopen}};
    for (const auto& [change, cost] : changes) {
        EXPECT_EQ(diff(with({}), with({change})).cost, cost) << change;
        EXPECT_EQ(diff(with({change}), with({})).cost, cost) << "undoing " << change;
        EXPECT_FALSE(diff(with({}), with({change})).moves_clocks) << change;
    }
}

TEST_F(Diff, TheDearestOfSeveralChangesCounts) {
    const SceneDiff change = diff(with({}), with({"view.low=3", "camera.cam1.time_offset=1", "volume.decay=1"}));
    EXPECT_EQ(change.cost, Cost::relearn);
    EXPECT_TRUE(change.moves_clocks);
}

TEST_F(Diff, NoSettingChangesUnnoticed) {
    const Scene before = with({});
    for (const Setting& setting : all_settings()) {
        for (int index = 0; index < setting.count; ++index) {
            Scene after = before;
            setting.set(*after.settings, index,
                        setting.get(*before.settings, index) == setting.max ? setting.min : setting.max);
            EXPECT_NE(diff(before, after).cost, Cost::none) << setting.key;
        }
    }
}

TEST_F(Diff, SavingInAnotherFolderReopensNothing) {
    folder.put("elsewhere/keep", "");
    const Scene timed = with({"camera.cam1.timestamps=t.csv"});
    const Scene moved = moved_scene(timed, folder / "elsewhere/s.toml");
    ASSERT_EQ(moved.cameras[0].timestamps, "../t.csv");
    ASSERT_EQ(moved.cameras[0].source[0], "../a.mp4");
    EXPECT_EQ(diff(timed, moved).cost, Cost::redraw);
}

}  // namespace
}  // namespace vs::test
