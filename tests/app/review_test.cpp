// Analysing, opening and reviewing a store in the window.
#include <gmock/gmock.h>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "app/window/reviewing/analyser.hpp"
#include "app/window/reviewing/overview.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/settings.hpp"
#include "engine/player.hpp"
#include "engine/tools/export_clip.hpp"
#include "io/video/sources.hpp"
#include "tests/app/offscreen_window.hpp"
#include "tests/app/real_window.hpp"
#include "tests/store/flights.hpp"

namespace vs::test {
namespace {

using testing::ElementsAre;

class Reviewing : public SmallScene {
protected:
    Reviewing() { let_the_ball_fly(); }

    void process(const Words& options = {}) {
        Words words{"process", scene, "--backend", "cpu", "--store", store};
        words.insert(words.end(), options.begin(), options.end());
        ASSERT_TRUE(ends(run_voxelscope(words), 0));
    }

    static void analyse(OffscreenWindow& window) {
        window.work.analyser.start();
        ASSERT_TRUE(window.comes_to([&] { return !window.work.analyser.is_running(); }));
        window.picture();
    }

    Path store = folder / "scene.db";
};

TEST_F(Reviewing, AnalyseAllGivesWhatProcessDoesAndAReviewOutlivesOtherSettings) {
    OffscreenWindow window(scene);
    Workspace& work = window.work;
    ASSERT_NO_FATAL_FAILURE(analyse(window));
    ASSERT_TRUE(work.list.is_stored());
    EXPECT_EQ(run_voxelscope({"export", store, "-o", "-"}).out,
              run_voxelscope({"process", scene, "--backend", "cpu", "--tracks", "-"}).out);
    work.reviewer.step(true);
    work.reviewer.label("ball");

    work.editor.scene().settings->motion.threshold = 30;
    ASSERT_TRUE(window.comes_to([&] { return work.list.is_stale(); }));
    EXPECT_FALSE(work.list.is_stored());
    ASSERT_NO_FATAL_FAILURE(analyse(window));
    EXPECT_FALSE(work.list.is_stale());
    ASSERT_EQ(work.list.ids().size(), 1U);
    EXPECT_EQ(work.list.row(work.list.ids()[0]).value().track.label, "ball");
}

TEST_F(Reviewing, AStoreOpensWithItsFootageIsNotWrittenByPlayingAndResumes) {
    ASSERT_NO_FATAL_FAILURE(process({"--frames", "16"}));
    const std::int64_t points = TrackStore(store).counts().points;
    OffscreenWindow window(store);
    TrackList& list = window.work.list;
    EXPECT_TRUE(list.has_footage() && list.is_stored() && list.facts().completeness.is_partial);
    EXPECT_TRUE(list.has_same_method());
    window.work.player.set_looping(false);
    window.work.player.set_playing(true);
    ASSERT_TRUE(window.comes_to([&] { return window.viewer.time_s() > 1.85; }));
    EXPECT_EQ(TrackStore(store).counts().points, points);

    ASSERT_NO_FATAL_FAILURE(analyse(window));
    EXPECT_FALSE(list.facts().completeness.is_partial);
    EXPECT_GT(list.facts().counts.points, points);
    EXPECT_FALSE(exists(folder / "scene.1.db"));
}

TEST_F(Reviewing, WithoutItsFootageAStoreShowsTheFilmAndTheDensityAndTakesZones) {
    ASSERT_NO_FATAL_FAILURE(process());
    rename(folder / "east", folder / "moved");
    OffscreenWindow window(store);
    Workspace& work = window.work;
    EXPECT_FALSE(work.list.has_footage());

    const auto glowing = [&] {
        return std::ranges::count_if(window.picture(false).pixels, [](std::uint32_t pixel) {
            return (pixel & 0xFFU) > 0xC8 && (pixel >> 8U & 0xFFU) < 0x60;
        });
    };
    const std::ptrdiff_t plain = glowing();
    work.overview.shows_density = true;
    ASSERT_TRUE(window.comes_to([&] { return work.overview.result() && work.overview.result()->density; }));
    EXPECT_GT(glowing(), plain + 200);

    work.reviewer.step(true);
    const Film& film = *work.selection.film();
    ASSERT_GT(film.frames(), 10U);
    export_clip(film, folder / "clip.mp4", {});
    const std::unique_ptr<Source> clip = open_video(folder / "clip.mp4", {});
    std::size_t frames = 0;
    for (; const FramePtr frame = clip->next(); ++frames) {
        // The ball is grey 100 on black, in the middle of each camera's square.
        const std::uint8_t* row = row_of(frame->planes.luma, frame->planes.luma_pitch, 136);
        EXPECT_TRUE(row[136] > 220 && row[400] > 220 && row[20] < 30) << frames;
    }
    EXPECT_EQ(frames, film.frames());

    work.zones.add_sphere();
    ASSERT_TRUE(work.zones.change({"gate", flying_ball_at(1), 1}));
    EXPECT_FALSE(work.zones.change({"gate", {}, 0, {{0, 0}, {1, 1}, {2, 2}}, 0, 1}));
    ASSERT_TRUE(window.comes_to([&] { return !work.selection.row().approaches.empty(); }));
    EXPECT_EQ(TrackStore(store).events(work.selection.id()).size(), 2U);
    EXPECT_FALSE(work.files.is_modified());

    create_directory(folder / "found");
    rename(folder / "moved", folder / "found/east");
    window.viewer.drop({folder / "found/east", folder / "south"});
    ASSERT_TRUE(window.comes_to([&] { return work.list.has_footage(); }));
    window.picture();
    EXPECT_TRUE(work.list.is_stored() && !work.list.is_stale());
}

TEST_F(Reviewing, OtherStillsInFoldersOfTheSameNamesAreOtherFootage) {
    ASSERT_NO_FATAL_FAILURE(process());
    for (const char* camera : {"south", "east"})
        copy_file(folder / camera / "9.png", folder / camera / "0.png",
                  std::filesystem::copy_options::overwrite_existing);
    EXPECT_TRUE(has_text(run_voxelscope({"process", scene, "--backend", "cpu", "--store", store}).err,
                         "it holds the results of other footage"));
}

TEST_F(Reviewing, AZoneThatWasDrawnInTheStoreOutlastsOpeningItsScene) {
    ASSERT_NO_FATAL_FAILURE(process());
    for (const Path& opened : {store, scene}) {
        OffscreenWindow window(opened);
        window.work.zones.add_sphere();
        ASSERT_TRUE(window.work.zones.change({opened.filename(), flying_ball_at(1), 1}));
        ASSERT_TRUE(window.comes_to([&] {
            return std::ranges::count(window.work.list.facts().zones, opened.filename().string(), &Zone::name) > 0;
        }));
    }
    EXPECT_EQ(TrackStore(store).events(1).size(), 4U);
}

TEST_F(WithStore, NextGoesOnFromATrackThatAReviewHasTakenOffTheList) {
    analyse({{1, 0, 20, 0}, {2, 10, 30, 5}, {3, 40, 60, 10}, {4, 70, 90, 15}});
    writer.reset();
    OffscreenWindow window(file);
    Workspace& work = window.work;
    work.list.query() = {.verdict = Judgement::none, .order = TrackQuery::Order::start, .is_descending = true};
    window.picture();
    work.reviewer.step(true);
    work.reviewer.step(true);
    work.reviewer.judge(Judgement::rejected);
    EXPECT_THAT(work.list.ids(), ElementsAre(4, 2, 1));
    work.reviewer.step(true);
    EXPECT_EQ(work.selection.id(), 2);

    work.selection.go_to(2.5);
    work.reviewer.split();
    EXPECT_EQ(work.selection.id(), 5);
    EXPECT_DOUBLE_EQ(store.track(5).value().summary.start_s, 2.5);
    EXPECT_TRUE(work.reviewer.is_latest());
    work.zones.add_sphere();
    window.picture();
    EXPECT_FALSE(work.reviewer.is_latest()) << "Ctrl+Z is for the zone now";
    work.reviewer.undo();
    work.reviewer.undo();
    EXPECT_THAT(work.list.ids(), ElementsAre(4, 3, 2, 1));
    EXPECT_EQ(work.selection.id(), 3);
    EXPECT_TRUE(work.reviewer.is_next());
    work.reviewer.redo();
    EXPECT_THAT(work.list.ids(), ElementsAre(4, 2, 1));
}

class RealWindowWithAStore : public RealWindow {
protected:
    void prepare() override {
        let_the_ball_fly();
        ASSERT_TRUE(ends(run_voxelscope({"process", scene, "--backend", "cpu", "--store", store}), 0));
    }

    [[nodiscard]] bool holds(const std::function<bool(TrackStore&)>& test) const {
        TrackStore opened(store);
        return eventually([&] { return test(opened); });
    }

    Path store = folder / "night.db";
};

TEST_F(RealWindowWithAStore, ItIsDroppedReviewedByKeysAndReported) {
    drop({store});
    ASSERT_TRUE(eventually([&] { return is_paused(); })) << "a store does not start to play";
    act({"key", "n", "x"});
    ASSERT_TRUE(holds([](TrackStore& opened) { return opened.counts().rejected == 1; }));
    // What is typed at once after the key goes into its form, and is not taken for further keys.
    act({"key", "k", "g"});
    enter("sux %s##");
    act({"key", "c"});
    enter("a note");
    ASSERT_TRUE(holds([](TrackStore& opened) { return opened.track(1).value().note == "a note"; }));
    EXPECT_EQ(TrackStore(store).track(1).value().label, "sux %s##");
    EXPECT_EQ(TrackStore(store).counts().kept, 1);
    click(500, 554);  // the middle of the timeline
    act({"key", "s"});
    ASSERT_TRUE(holds([](TrackStore& opened) { return opened.counts().tracks == 2; }));
    act({"key", "j", "Return"});
    ASSERT_TRUE(holds([](TrackStore& opened) { return opened.counts().tracks == 1; }));
    for (const auto& [key, tracks] :
         {std::pair("ctrl+z", 2), {"ctrl+shift+z", 1}, {"u", 2}, {"shift+u", 1}, {"u", 2}}) {
        act({"key", key});
        ASSERT_TRUE(holds([count = tracks](TrackStore& opened) { return opened.counts().tracks == count; })) << key;
    }

    const glm::ivec4 below_table{680, 200, 200, 24};
    const std::vector<std::uint32_t> bare = grab(below_table);
    click(710, 113);  // Export
    ASSERT_TRUE(eventually([&] { return grab(below_table) != bare; }));
    click(700, 222);  // Write a report
    act({"key", "Return"});
    ASSERT_TRUE(eventually([&] { return exists(folder / "report.html"); }));
    EXPECT_THAT(folder.get("report.html"), testing::HasSubstr("sux %s##"));
    // The range is part of the filter, and here it has only the later part.
    click(560, 554);
    act({"key", "i", "ctrl+e", "Return"});
    ASSERT_TRUE(eventually([&] { return exists(folder / "tracks.csv"); }));
    EXPECT_EQ(std::ranges::count(folder.get("tracks.csv"), '\n'),
              1 + TrackStore(store).track(2).value().summary.points);
    // The store is no scene file, so saving asks for one.
    act({"key", "ctrl+s", "Return"});
    ASSERT_TRUE(eventually([&] { return exists(folder / "night-stored.toml"); }));
    EXPECT_EQ(TrackStore(store).counts().tracks, 2);
    quit();
}

TEST_F(RealWindow, ZonesAreDrawnAndDraggedInTheViewAndSaved) {
    ASSERT_NO_FATAL_FAILURE(pause());
    click(955, 57);   // Tracks
    click(940, 87);   // Zones
    click(800, 113);  // Outline
    act({"key", "t"});
    for (const glm::ivec2 corner : {glm::ivec2(400, 240), {500, 240}, {500, 340}, {400, 240}})
        click(corner.x, corner.y);
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.zones.size() == 1; }));
    const std::vector<glm::dvec2> drawn = load_scene(scene).zones[0].polygon;
    ASSERT_EQ(drawn.size(), 3U);
    // From the top, x is to the right and y is up.
    const double side_m = drawn[1].x - drawn[0].x;
    EXPECT_GT(side_m, 1);
    EXPECT_NEAR(drawn[1].y - drawn[2].y, side_m, 0.03 * side_m);

    act({"mousemove", "500", "340", "mousedown", "1", "mousemove", "480", "340", "mousemove", "450", "340", "mouseup",
         "1"});
    ASSERT_TRUE(saves([&](const Scene& saved) { return saved.zones[0].polygon != drawn; }));
    EXPECT_NEAR(load_scene(scene).zones[0].polygon[2].x, drawn[2].x - side_m / 2, 0.03 * side_m);
    act({"key", "ctrl+z"});
    EXPECT_TRUE(saves([&](const Scene& saved) { return saved.zones[0].polygon == drawn; }));
    quit();
}

}  // namespace
}  // namespace vs::test
