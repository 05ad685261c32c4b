// Two cameras film a bright square that drifts over noise, at 10 frames a second.
#include <random>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "demo/fliers.hpp"
#include "demo/site.hpp"
#include "engine/engine.hpp"
#include "engine/health/examiner.hpp"
#include "engine/load_scene.hpp"
#include "engine/player.hpp"
#include "engine/reopening.hpp"
#include "engine/seek.hpp"
#include "render/handover/handover.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/counting/allocations.hpp"
#include "tests/support/scenes/host_display.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

/// At the far edge the square starts again, unless it `sways` to and fro. Then the first frame lacks it, or it would
/// come back to where it is background.
std::string pixels_of(int number, int side, bool sways = false) {
    std::mt19937 random(number);
    std::string pixels(side * side, '\0');
    for (char& pixel : pixels) pixel = static_cast<char>(40 + random() % 3);
    if (sways && number == 0) return pixels;
    const int way = sways ? static_cast<int>(14.5 - 14 * std::cos(number * 0.15)) : number * 2 % (side * 3 / 4);
    const glm::ivec2 corner(side / 8 + way, side / 2 - 2);
    for (int row = 0; row < 4; ++row) pixels.replace((corner.y + row) * side + corner.x, 4, 4, '\xF0');
    return pixels;
}

class Site : public OnEachBackend {
protected:
    Scene film(int frames, const std::vector<std::string>& overrides = {}) {
        std::string video = "YUV4MPEG2 W48 H48 F10:1 Cmono\n";
        for (int number = 0; number < frames; ++number) video += "FRAME\n" + pixels_of(number, 48, sways);
        const std::string name = fmt::format("{}.y4m", frames);
        if (!exists(scratch / name)) scratch.put(name, video);  // an open scene may be reading it
        return parse_scene(fmt::format("[volume]\ncenter = [0, 0, 0]\nsize = [24, 24, 8]\nvoxel = 0.5\n"
                                       "[[camera]]\nsource = '{0}.y4m'\nposition = [0, -10, 0]\nheading = 0\n"
                                       "[[camera]]\nsource = '{0}.y4m'\nposition = [10, 0, 0]\nheading = 270\n",
                                       frames),
                           scratch / "s.toml", overrides);
    }
    /// Both cameras show stills of these sides. A side of 0 is a damaged still, which leaves a gap.
    Scene stills(const std::vector<int>& sides) {
        Scene scene = film(1);
        for (int number = 0; const int side : sides) {
            scratch.put(fmt::format("d/{}.pgm", number),
                        side == 0 ? "" : fmt::format("P5 {0} {0} 255\n", side) + pixels_of(number, side));
            ++number;
        }
        for (SceneCamera& camera : scene.cameras) {
            camera.source = {"d"};
            camera.frame_rate = 10;
        }
        return scene;
    }
    Engine open(Scene scene) { return {std::move(scene), backend(), {Task::watch}}; }

    /// Which must not be dark, or comparing it would prove nothing.
    std::vector<float> voxels(Engine& engine) {
        std::vector<float> all = read_volume(backend(), engine.volume()).values;
        EXPECT_GT(*std::max_element(all.begin(), all.end()), 0);
        return all;
    }
    std::vector<float> after(Engine& engine, int moments) {
        while (moments-- > 0) EXPECT_TRUE(engine.step());
        return voxels(engine);
    }

    Scratch scratch;
    bool sways = false;
};

const std::vector<std::string> bright_target{"targets.max_size=1.2", "motion.model=none", "motion.threshold=100"};

/// As `process` would write them. Plays on to the end.
std::vector<TrackPoint> rows_of(Engine& engine) {
    std::vector<TrackPoint> rows;
    while (const MomentPtr moment = engine.step()) rows.insert(rows.end(), moment->rows.begin(), moment->rows.end());
    std::ranges::copy(engine.waiting_rows(), std::back_inserter(rows));
    return rows;
}

std::vector<TrackPoint> rows_of(std::span<const TrackRecord> records) {
    std::vector<TrackPoint> rows;
    for (const TrackRecord& record : records) rows.insert(rows.end(), record.points().begin(), record.points().end());
    std::ranges::stable_sort(rows, {}, &TrackPoint::time_s);
    return rows;
}

/// There must be some.
bool are_same(std::span<const TrackPoint> first, std::span<const TrackPoint> second) {
    const auto fields = [](const TrackPoint& row) {
        return std::tie(row.time_s, row.id, row.position, row.velocity, row.cameras, row.error_m, row.span_m);
    };
    return !first.empty() && std::ranges::equal(first, second, {}, fields, fields);
}

using Playing = Site;

TEST_P(Playing, PreviewedMomentsLeaveTheSameAsCommittedOnes) {
    const Scene scene = film(30, {"volume.decay=0.5"});
    Engine committed = open(scene);
    Engine previewed = open(scene);
    int moments = 0;
    while (previewed.step(Pass::preview)) ++moments;
    EXPECT_EQ(moments, 30);
    EXPECT_TRUE(voxels(previewed) == after(committed, 30));
}

TEST_P(Playing, AChangeWhilePausedEqualsHavingMadeItBefore) {
    for (const char* change : {"motion.threshold=100", "volume.blur=1", "volume.size=20,20,5", "volume.decay=2",
                               "camera.cam2.heading=260", "camera.cam1.fov=70"}) {
        SCOPED_TRACE(change);
        const Scene scene = film(30, {"volume.decay=0.5"});
        const Scene changed = film(30, {"volume.decay=0.5", change});
        Engine early = open(scene);
        Engine late = open(scene);
        after(early, 20);
        early.apply(changed);
        early.step(Pass::preview);
        after(late, 20);
        late.step(Pass::preview);
        const std::vector<float> before = voxels(late);
        late.apply(changed);
        late.recompute();
        EXPECT_TRUE(voxels(late) != before);
        EXPECT_TRUE(voxels(late) == voxels(early));
        EXPECT_TRUE(after(late, 3) == after(early, 3));
    }
}

TEST_P(Playing, ACameraWithoutALensSitsOutOfAViewUntilItHasOneAndStopsTracking) {
    const Scene whole = film(30);
    Scene lacking = whole;
    lacking.cameras[1].calibration = {};
    EXPECT_TRUE(has_text(error_of([&] { Engine(lacking, backend()); }), "camera \"cam2\": its lens is unknown"));

    Engine engine = open(lacking);
    for (int moment = 0; moment < 12; ++moment) {
        EXPECT_TRUE(engine.step()->states[1].present);
        EXPECT_EQ(count_lit(read_volume(backend(), engine.volume())), 0U);
    }
    engine.apply(whole);
    after(engine, 6);
}

TEST_P(Playing, ALensThatCutsThePicturesOtherwiseNeedsTheSourceOpenedAgain) {
    Engine engine = open(film(3));
    EXPECT_FALSE(needs_reopening(engine, film(3, {"camera.cam1.resolution=96,96", "camera.cam1.fov=50"})));
    // 48 rows are 44 and their padding.
    const Scene padded = film(3, {"camera.cam1.resolution=48,44"});
    EXPECT_TRUE(needs_reopening(engine, padded));
    Engine cut = open(padded);
    EXPECT_EQ(cut.aligner().info(0).size, glm::ivec2(48, 44));
    EXPECT_TRUE(needs_reopening(cut, film(3)));
}

TEST_P(Playing, ARefusedChangeChangesNothing) {
    Engine engine = open(film(30));
    const std::vector<float> before = after(engine, 30);
    const Scene wrong = film(30, {"volume.blur=1", "camera.cam1.heading=5", "camera.cam2.resolution=160,90"});
    EXPECT_TRUE(has_text(error_of([&] { engine.apply(wrong); }), "s.toml:10: camera \"cam2\": the picture is 48 x 48"));
    engine.recompute();
    EXPECT_TRUE(voxels(engine) == before);
}

TEST_P(Playing, AVolumeTooLargeIsRefusedWithItsLine) {
    if (backend().free_bytes() > std::size_t{96} << 30U) GTEST_SKIP() << "the largest volume fits";
    Scene scene = film(1, {"volume.blur=1", "volume.decay=1"});
    scene.grid().size = glm::ivec3(max_grid_side);
    EXPECT_TRUE(has_text(error_of([&] { open(scene); }), "s.toml:3: a volume of 2048 x 2048 x 2048 voxels needs"));
}

TEST_P(Playing, SeekingShowsWhatPlayingThereWould) {
    const Scene scene = film(40, {"volume.decay=1"});
    Engine played = open(scene);
    Engine sought = open(scene);
    after(sought, 35);
    EXPECT_TRUE(seek(sought, 2.46));
    EXPECT_DOUBLE_EQ(sought.aligner().time_s(), 2.5);
    EXPECT_TRUE(voxels(sought) == after(played, 26));
    EXPECT_TRUE(after(sought, 2) == after(played, 2));
    EXPECT_FALSE(seek(sought, 3, [] { return true; }));
    seek(sought, -5);
    EXPECT_EQ(sought.aligner().time_s(), 0);
}

TEST_P(Playing, SeekingPastTheEndShowsTheLastMomentWithItsPast) {
    const Scene scene = film(150, {"volume.decay=0.2"});
    Engine engine = open(scene);
    seek(engine, 14.9);
    const std::vector<float> last = voxels(engine);
    for (const double goal_s : {16.0, 22.3, 30.0, 1e300}) {
        seek(engine, goal_s);
        EXPECT_DOUBLE_EQ(engine.aligner().time_s(), 14.9);
        EXPECT_TRUE(voxels(engine) == last) << goal_s;
    }
}

TEST_P(Playing, AfterARewindAllIsAsTheFirstTime) {
    Engine engine = open(film(30, {"volume.decay=1"}));
    const std::vector<float> first = after(engine, 30);
    EXPECT_FALSE(engine.step());
    rewind(engine);
    EXPECT_TRUE(after(engine, 30) == first);
}

TEST_P(Playing, TheLensFollowsAChangeOfSize) {
    Scene scene = stills({48, 96});
    scene.cameras[0].calibration.intrinsics = Intrinsics{{50, 50}, {23.5, 23.5}};
    Engine engine = open(scene);
    seek(engine, 0.1);
    EXPECT_EQ(engine.rig().cameras[0].lens.focal, glm::vec2(100));
    EXPECT_EQ(engine.rig().cameras[0].lens.centre, glm::vec2(47.5));
    seek(engine, 0);
    EXPECT_EQ(engine.rig().cameras[0].lens.focal, glm::vec2(50));
}

TEST_P(Playing, EachFrameHasItsOwnLag) {
    Engine engine = open(film(30, {"camera.cam2.time_offset=0.03"}));
    seek(engine, 1);
    EXPECT_NEAR(engine.aligner().lags_s()[0], 0, 1e-9);
    EXPECT_NEAR(engine.aligner().lags_s()[1], 0.03, 1e-9);
}

TEST_P(Playing, AMaskHidesMotionAndCanBeTakenAwayWhilePaused) {
    scratch.put("black.pgm", std::string("P5 1 1 255\n\0", 12));
    Engine engine = open(film(30, {"camera.cam1.mask=black.pgm"}));
    seek(engine, 1);
    EXPECT_EQ(engine.moment()->states[0].changed_share, 0);
    EXPECT_GT(engine.moment()->states[1].changed_share, 0);
    engine.apply(film(30));
    engine.recompute();
    EXPECT_GT(engine.moment()->states[0].changed_share, 0);
}

TEST_P(Playing, ASeekFindsTracksWhichOutlastLoopsAndChangesUntilTheyAreErased) {
    Engine engine = open(film(18, bright_target));
    const auto ids = [&] {
        std::vector<int> all;
        for (const TrackRecord& track : engine.ledger().records()) all.push_back(track.id());
        return all;
    };
    seek(engine, 1.6);
    EXPECT_EQ(ids(), std::vector{1});
    rewind(engine);
    after(engine, 18);
    Scene scene = engine.scene();
    scene.settings->motion.threshold = 110;
    engine.apply(scene);
    EXPECT_EQ(ids(), std::vector{1});
    engine.erase_tracks();
    EXPECT_TRUE(ids().empty());
    seek(engine, 1.6);
    EXPECT_EQ(ids(), std::vector{1});
}

TEST_P(Playing, RowsRecordsAndMomentsHaveTheSameIdsWhateverTheTask) {
    const Scene scene = film(54, bright_target);  // the square crosses three times
    Engine watched = open(scene);
    Engine unattended(scene, backend());
    std::vector<TrackPoint> rows;
    while (const MomentPtr moment = unattended.step()) {
        const auto id_of = [](const TrackState& track) { return track.point.id; };
        EXPECT_TRUE(std::ranges::equal(moment->tracks, watched.step(Pass::preview)->tracks, {}, id_of, id_of));
        rows.insert(rows.end(), moment->rows.begin(), moment->rows.end());
    }
    for (const TrackPoint& row : unattended.waiting_rows()) rows.push_back(row);
    EXPECT_TRUE(unattended.ledger().records().empty());
    EXPECT_FALSE(watched.step(Pass::preview));
    EXPECT_GE(watched.ledger().records().size(), 2U);
    EXPECT_TRUE(are_same(rows_of(watched.ledger().records()), rows));
}

TEST_P(Playing, PreviewsUnderOtherSettingsLeaveNoMarkOnTheRows) {
    const Scene scene = film(110, bright_target);  // so long that rows become final on the way
    Scene blind = scene;
    blind.settings->motion.threshold = 255;
    Engine committed = open(scene);
    Engine previewed = open(scene);
    std::vector<TrackPoint> rows;
    while (const MomentPtr moment = previewed.step(Pass::preview)) {
        rows.insert(rows.end(), moment->rows.begin(), moment->rows.end());
        for (const Scene& other : {blind, scene}) {
            previewed.apply(other);
            previewed.recompute();
        }
    }
    EXPECT_FALSE(rows.empty());
    std::ranges::copy(previewed.waiting_rows(), std::back_inserter(rows));
    EXPECT_TRUE(are_same(rows, rows_of(committed)));
}

TEST_P(Playing, RowsComeInOrderOfTimeAndWaitOnlySoLong) {
    sways = true;
    Engine engine(film(200, bright_target), backend());
    double last_s = -0.1;
    while (const MomentPtr moment = engine.step()) {
        for (const TrackPoint& row : moment->rows) EXPECT_GT(row.time_s, std::exchange(last_s, row.time_s));
        EXPECT_LE(moment->time_s - (last_s + 0.1), longest_row_wait_s + same_moment_s);
    }
}

TEST_P(Playing, AChangedThresholdShowsInTheSpotsAndDetectionsOfAnyMoment) {
    const Scene scene = film(18, bright_target);
    Scene blind = scene;
    blind.settings->motion.threshold = 255;
    Engine untouched = open(scene);
    const std::vector<TrackPoint> rows = rows_of(untouched);
    for (const Pass pass : {Pass::preview, Pass::commit}) {
        Engine engine = open(scene);
        after(engine, 14);
        const Moment before = *engine.step(pass);
        ASSERT_EQ(before.detections.size(), 1U);
        engine.apply(blind);
        engine.recompute();
        EXPECT_TRUE(engine.moment()->observations.empty());
        EXPECT_TRUE(engine.moment()->detections.empty());
        engine.apply(scene);
        engine.recompute();
        EXPECT_EQ(engine.moment()->observations.size(), 2U);
        ASSERT_EQ(engine.moment()->detections.size(), 1U);
        EXPECT_NEAR(engine.moment()->detections[0].position.x, before.detections[0].position.x, 0.01);
        EXPECT_TRUE(are_same(rows_of(engine), rows));
    }
}

TEST_P(Playing, TheDemosTracksGoOnThroughTheSeamOfItsLoop) {
    Engine engine = open(load_scene({}));
    seek(engine, demo::loop_s - 0.5);
    while (engine.step()) {
    }
    const auto reported = [&] {
        std::vector<std::uint64_t> serials;
        for (const TrackState& track : engine.moment()->tracks) {
            if (track.is_reported()) serials.push_back(track.serial);
        }
        return serials;
    };
    const std::vector<std::uint64_t> before = reported();
    EXPECT_EQ(std::ssize(before), demo::flier_count);
    rewind(engine);
    for (int moment = 0; moment < 10; ++moment) {
        engine.step();
        EXPECT_EQ(reported(), before) << moment;
    }
    const std::vector<TrackPoint> rows = engine.waiting_rows();
    ASSERT_EQ(rows.size(), 10 * before.size());
    EXPECT_EQ(rows.front().time_s, 0);
}

TEST_P(Playing, ASeekJustPastTheEndGivesEachRowOnce) {
    Engine engine = open(film(18, bright_target));
    seek(engine, 2.2);
    std::vector<TrackPoint> rows = engine.moment()->rows;
    std::ranges::copy(engine.waiting_rows(), std::back_inserter(rows));
    EXPECT_TRUE(std::ranges::equal(rows, engine.ledger().records().front().points(), {}, &TrackPoint::time_s,
                                   &TrackPoint::time_s));
}

TEST_P(Playing, TracksEndWhereALoweredOffsetTakesTimeBack) {
    Scene scene = film(36, bright_target);
    Engine engine(scene, backend());
    after(engine, 14);
    ASSERT_EQ(engine.moment()->tracks.size(), 1U);
    for (SceneCamera& camera : scene.cameras) camera.time_offset_s = -1;
    engine.apply(scene);
    const MomentPtr moment = engine.step();
    EXPECT_NEAR(moment->time_s, 0.4, 1e-9);
    EXPECT_TRUE(moment->tracks.empty());
    after(engine, 18);
    EXPECT_TRUE(
        std::ranges::any_of(engine.moment()->tracks, [](const TrackState& track) { return track.point.id == 2; }));
}

TEST_P(Playing, AMomentThatIsKeptNeverChanges) {
    Engine engine = open(film(30, bright_target));
    after(engine, 14);
    const MomentPtr kept = engine.step();
    const Moment copy = *kept;  // NOLINT(performance-unnecessary-copy-initialization): a reference would change with it
    ASSERT_FALSE(copy.tracks.empty());
    engine.apply(film(30, {"camera.cam1.heading=3"}));
    while (engine.step()) {
    }
    EXPECT_EQ(kept->time_s, copy.time_s);
    EXPECT_EQ(kept->tracks[0].point.position, copy.tracks[0].point.position);
    EXPECT_EQ(kept->rig.cameras[0].pose, copy.rig.cameras[0].pose);
    EXPECT_NE(engine.moment()->rig.cameras[0].pose, copy.rig.cameras[0].pose);
    EXPECT_GT(engine.moment()->rig.version, copy.rig.version);
}

TEST_P(Playing, EachCameraObservesTheSquareWhereAndWhenItWasFilmed) {
    std::vector<std::string> overrides = bright_target;
    overrides.emplace_back("camera.cam2.time_offset=0.03");
    overrides.emplace_back("targets.max_size=3");  // so that the window holds the whole square
    for (const Task task : {Task::track, Task::observe}) {
        Engine engine(film(18, overrides), backend(), {task});
        for (int frame = 0; frame < 9; ++frame) engine.step();
        const MomentPtr moment = engine.step();
        ASSERT_EQ(moment->observations.size(), 2U);
        for (const Observation& seen : moment->observations) {
            EXPECT_NEAR(seen.pixel.x, 6 + 2 * 9 + 1.5, 0.01);
            EXPECT_NEAR(seen.pixel.y, 22 + 1.5, 0.01);
            EXPECT_NEAR(seen.time_s, 0.9 + 0.03 * seen.camera, 1e-9);
            EXPECT_NEAR(seen.radius_px, std::sqrt(2.5), 0.01) << "that of a square of 4 pixels";
            EXPECT_GT(seen.covariance.x, 0);
        }
        EXPECT_NE(moment->observations[0].camera, moment->observations[1].camera);
    }
}

TEST_P(Playing, FlightsAlongTheLineBetweenTwoCamerasAreNoSignOfAMixUp) {
    // Turned a quarter, the two pictures would match better, as they are the same.
    Engine engine = open(film(200, {"targets.max_size=2"}));
    while (engine.step()) {
    }
    for (const Finding& finding : *engine.examiner().conclude()) ADD_FAILURE() << finding.text;
}

TEST_P(Playing, NothingIsAllocatedForAFrame) {
    sways = true;
    Engine engine = open(film(530, {"volume.decay=1", "volume.blur=1"}));
    HostDisplay display(backend());
    const auto play = [&](int moments) {
        for (; moments > 0 && engine.step(); --moments) display.paint(engine);
    };
    // An inquiry allocates. After these the examiner rests for 20 s, and then logs spots for the next.
    for (int round = 0; round < 2; ++round) {
        play(150);
        engine.examiner().conclude();
    }
    const std::size_t before = count_of_news();
    play(230);
    // A pool of frames grows, up to a few, whenever its decoder gets further ahead than it has been. Views share the
    // points of a record, so it gets a new block when it is revised, which is every 2 s, and another as it goes on.
    EXPECT_LT(count_of_news() - before, 30U + 12 * 4);
    EXPECT_EQ(engine.ledger().records().size(), 1U);
}

VS_ON_EACH_BACKEND(Playing);

class PlayerThread : public Site {
protected:
    void SetUp() override {
        Site::SetUp();
        if (IsSkipped() || HasFailure()) return;
        handover.emplace(gpu.emplace(instance, backend().uuid()), backend());
        // The callback asks for the status, as a window's may.
        running = &player.emplace(backend(), *handover, [this] { (void)running->status(); });
    }
    const Showing& showing() {
        player->wait_idle();
        return handover->take()->showing;
    }
    const Moment& settled() { return *showing().moment; }
    const Moment& stopped() {
        while (player->status().playing) std::this_thread::yield();
        return settled();
    }
    void play_until(const std::function<bool(const Moment&)>& arrived) {
        player->set_speed(8);
        player->set_playing(true);
        while (!arrived(*handover->take()->showing.moment)) std::this_thread::yield();
    }
    std::string errors() {
        std::string text;
        for (const Message& message : player->take_messages()) {
            if (message.kind == Message::Kind::error) text += message.text;
        }
        return text;
    }

    Instance instance;
    std::optional<Gpu> gpu;
    std::optional<Handover> handover;
    Player* running = nullptr;  ///< Valid while `player` is being destroyed, too.
    std::optional<Player> player;
};

TEST_P(PlayerThread, ASceneThatFailsToOpenLeavesTheOneInUse) {
    player->step(1);
    player->open(film(3, {"camera.cam2.source=no.mp4"}));
    player->wait_idle();
    EXPECT_EQ(handover->take(), nullptr);
    EXPECT_TRUE(has_text(errors(), "no.mp4"));

    player->open(film(30), 1.0);
    EXPECT_EQ(showing().opening, 1U);
    player->open(film(3, {"camera.cam2.source=no.mp4"}), 0.2);
    EXPECT_EQ(showing().opening, 1U);
    EXPECT_TRUE(has_text(errors(), "camera \"cam2\": cannot open"));
    player->step(1);
    EXPECT_DOUBLE_EQ(settled().time_s, 1.1);
    player->open(film(3));
    EXPECT_EQ(showing().opening, 2U);
    EXPECT_EQ(settled().time_s, 0);
}

TEST_P(PlayerThread, AChangeShowsWhilePausedUnlessItIsRefusedOrForAnotherScene) {
    player->open(film(30), 2.0);
    EXPECT_GT(settled().states[0].changed_share, 0);
    player->change(film(30, {"motion.threshold=255", "volume.size=9,9,9"}), 1);
    EXPECT_EQ(settled().states[0].changed_share, 0);
    EXPECT_EQ(handover->take()->images->layout().volume, glm::ivec3(9));

    player->change(film(30, {"camera.cam1.resolution=160,90"}), 1);
    EXPECT_EQ(showing().refusals, 1U);
    EXPECT_TRUE(has_text(errors(), "aspect ratio"));
    player->change(film(30), 0);
    EXPECT_EQ(settled().scene->settings->motion.threshold, 255);

    player->change(film(30, {"camera.cam2.time_offset=5"}), 1);
    EXPECT_FALSE(settled().states[1].present);
    EXPECT_DOUBLE_EQ(settled().time_s, 2);
}

TEST_P(PlayerThread, AChangeThatAltersTracksHasThemFoundAnewAndOthersLeaveThem) {
    Scene scene = film(18, bright_target);
    player->open(scene, 1.6);
    const std::uint64_t epoch = settled().records_epoch;
    ASSERT_EQ(settled().records.size(), 1U);
    scene.settings->decay_s = 1;
    player->change(scene, 1);
    EXPECT_EQ(settled().records_epoch, epoch);
    scene.settings->motion.threshold = 255;
    player->change(scene, 1);
    EXPECT_TRUE(settled().records.empty());
    scene.settings->motion.threshold = 110;
    player->change(scene, 1);
    ASSERT_EQ(settled().records.size(), 1U);
    EXPECT_EQ(settled().records[0].id(), 1);
    EXPECT_GT(settled().records_epoch, epoch);
}

TEST_P(PlayerThread, StepsMoveByMomentsAcrossAGapAndStopAtTheEnds) {
    player->open(stills({48, 48, 0, 0, 0, 0, 48, 48}));
    for (const auto& [moments, time_s] : {std::pair{2, 0.6}, {-1, 0.1}, {9, 0.7}, {-1, 0.6}, {-9, 0.0}, {-1, 0.0}}) {
        player->wait_idle();
        player->step(moments);
        EXPECT_DOUBLE_EQ(settled().time_s, time_s) << moments;
    }
    EXPECT_EQ(errors(), "");
}

TEST_P(PlayerThread, TheLastOfManySeeksWins) {
    player->open(film(100));
    for (int seek = 0; seek <= 200; ++seek) {
        player->seek(seek * 37 % 97 / 10.0, seek % 3 == 0);
        std::this_thread::yield();
    }
    EXPECT_DOUBLE_EQ(settled().time_s, 2.8);
    EXPECT_FALSE(player->status().seeking_s);
}

TEST_P(PlayerThread, ItLoopsUntilPausedAndThenStays) {
    player->open(film(5));
    settled();
    double last_s = 0;
    play_until([&](const Moment& shown) { return shown.time_s < std::exchange(last_s, shown.time_s); });
    player->set_playing(false);
    const double paused_s = settled().time_s;
    player->change(film(5, {"volume.blur=1"}), 1);
    EXPECT_EQ(settled().time_s, paused_s);
    EXPECT_EQ(errors(), "");
}

TEST_P(PlayerThread, WithoutLoopingItStopsOnTheLastMomentAndPlayStartsAgain) {
    player->set_looping(false);
    player->set_speed(8);
    player->open(film(5));
    player->set_playing(true);
    EXPECT_DOUBLE_EQ(stopped().time_s, 0.4);
    player->set_speed(0.05);
    player->set_playing(true);
    EXPECT_LT(settled().time_s, 0.4);
    EXPECT_TRUE(player->status().playing);
}

TEST_P(PlayerThread, ItStopsAtTheEndOfARangeOrLoopsInIt) {
    player->set_looping(false);
    player->set_speed(8);
    player->set_range(0.2, 0.5);
    player->open(film(10));
    player->set_playing(true);
    EXPECT_DOUBLE_EQ(stopped().time_s, 0.5);
    player->set_looping(true);
    double last_s = 0.5;
    int loops = 0;
    play_until([&](const Moment& shown) {
        EXPECT_TRUE(shown.time_s > 0.19 && shown.time_s < 0.61) << shown.time_s;
        loops += shown.time_s < std::exchange(last_s, shown.time_s) ? 1 : 0;
        return loops == 3 || HasFailure();
    });
}

TEST_P(PlayerThread, AtTheEndItsRecordsAreTheRowsOfARunWithoutAView) {
    const Scene scene = film(36, bright_target);
    Engine unattended(scene, backend());
    const std::vector<TrackPoint> rows = rows_of(unattended);
    player->set_looping(false);
    player->set_speed(8);
    player->open(scene);
    player->set_playing(true);
    EXPECT_TRUE(are_same(rows_of(stopped().records), rows));
}

TEST_P(PlayerThread, WithoutLoopingASeekToTheEndDoesNotStartAgain) {
    player->set_looping(false);
    player->open(film(100));
    settled();
    play_until([](const Moment& shown) { return shown.time_s > 0.3; });
    player->seek(99);
    while (player->status().playing) ASSERT_GT(handover->take()->showing.moment->time_s, 0.3);
    EXPECT_DOUBLE_EQ(settled().time_s, 9.9);
}

TEST_P(PlayerThread, AFaultWhilePlayingPausesAndSeekingBackRecovers) {
    const Scene scene = stills({48, 48, 48, 48});
    scratch.put("d/2.pgm", "P5 16 8 255\n" + std::string(128, 'x'));
    player->set_speed(8);
    player->open(scene);
    player->set_playing(true);
    stopped();
    EXPECT_TRUE(has_text(errors(), "another aspect ratio"));
    player->seek(0.1);
    EXPECT_DOUBLE_EQ(settled().time_s, 0.1);
    EXPECT_EQ(errors(), "");
}

TEST_P(PlayerThread, ItEndsWhateverItIsDoingAndLeavesItsLastMoment) {
    const Scene scene = film(200);
    for (int stage = 0; stage < 12; ++stage) {
        Player doomed(backend(), *handover, {});
        doomed.open(scene, 15.0);
        if (stage % 4 == 0) continue;
        doomed.wait_idle();
        if (stage % 4 == 2) doomed.seek(19);
        if (stage % 4 == 3) doomed.set_playing(true);
    }
    EXPECT_NE(handover->take(), nullptr);
}

VS_ON_EACH_BACKEND(PlayerThread);

}  // namespace
}  // namespace vs::test
