// Live cameras in the window.
#include "app/window/controls/forms.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/settings.hpp"
#include "tests/app/offscreen_window.hpp"
#include "tests/live/served_site.hpp"

namespace vs::test {
namespace {

using LiveWindow = ServedSite;

TEST_F(LiveWindow, AnEarlierRunsTrackIsReviewedWhileTrackingGoesOnAndQuittingAsks) {
    film(h264, 1);
    const auto server = serve(port, {0, 1, 2});
    const Path scene = write_scene(port);
    {
        Process earlier(voxelscope({"process", scene, "--tracks", "-"}));
        ASSERT_TRUE(has_rows(earlier)) << earlier.so_far();
        stop(earlier);
    }
    const int earlier_id = TrackStore(scratch / "scene.db").find({}).back();
    OffscreenWindow window(scene);
    Workspace& work = window.work;
    window.viewer.play();
    const auto newest_id = [&] { return work.list.ids().empty() ? 0 : work.list.ids().back(); };
    ASSERT_TRUE(window.comes_to([&] { return newest_id() > earlier_id; }));

    work.view.select_track(earlier_id);
    EXPECT_GT(work.selection.film()->frames(), 0U);
    EXPECT_LT(work.view.track()->end_s(), 0) << "it ended before this run's first frame";
    work.reviewer.judge(Judgement::kept);

    work.player.set_playing(false);
    work.editor.scene().cameras[0].name = "renamed";
    work.editor.scene().settings->motion.threshold = 25;
    const int known_id = newest_id();
    ASSERT_TRUE(window.comes_to([&] { return newest_id() > known_id; }));
    EXPECT_EQ(work.selection.id(), earlier_id);
    EXPECT_EQ(work.list.facts().counts.kept, 1);
    EXPECT_TRUE(work.list.row(known_id));

    work.editor.undo();
    window.picture();
    window.viewer.quit();
    EXPECT_TRUE(work.forms.is_open());
    EXPECT_FALSE(window.viewer.is_done());
}

}  // namespace
}  // namespace vs::test
