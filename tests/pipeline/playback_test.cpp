// Two cameras film a bright square that drifts over noise, at 10 frames a second.
#include <random>

#include "core/error.hpp"
#include "pipeline/player.hpp"
#include "tests/backends/allocations.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

std::string pixels_of(int number, int side) {
    std::mt19937 random(number);
    std::string pixels(side * side, '\0');
    for (char& pixel : pixels) pixel = static_cast<char>(40 + random() % 3);
    const glm::ivec2 corner(side / 8 + number * 2 % (side * 3 / 4), side / 2 - 2);
    for (int row = 0; row < 4; ++row) pixels.replace((corner.y + row) * side + corner.x, 4, 4, '\xF0');
    return pixels;
}

class Site : public OnEachBackend {
protected:
    Scene film(int frames, const std::vector<std::string>& overrides = {}) {
        std::string video = "YUV4MPEG2 W48 H48 F10:1 Cmono\n";
        for (int number = 0; number < frames; ++number) video += "FRAME\n" + pixels_of(number, 48);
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
    Playback open(Scene scene) { return {std::move(scene), backend(), {}}; }

    /// Which must not be dark, or comparing it would prove nothing.
    std::vector<float> voxels(Playback& playback) {
        std::vector<float> all;
        read_slices(backend(), playback.processor().volume(),
                    [&](std::span<const float> slice) { all.insert(all.end(), slice.begin(), slice.end()); });
        EXPECT_GT(*std::max_element(all.begin(), all.end()), 0);
        return all;
    }
    std::vector<float> after(Playback& playback, int moments) {
        while (moments-- > 0) EXPECT_TRUE(playback.step());
        return voxels(playback);
    }

    Scratch scratch;
};

using Playing = Site;

TEST_P(Playing, PreviewedMomentsLeaveTheSameAsCommittedOnes) {
    const Scene scene = film(30, {"volume.decay=0.5"});
    Playback committed = open(scene);
    Playback previewed = open(scene);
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
        Playback early = open(scene);
        Playback late = open(scene);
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

TEST_P(Playing, ARefusedChangeChangesNothing) {
    Playback playback = open(film(30));
    const std::vector<float> before = after(playback, 30);
    const Scene wrong = film(30, {"volume.blur=1", "camera.cam1.heading=5", "camera.cam2.resolution=160,90"});
    EXPECT_TRUE(
        has_text(error_of([&] { playback.apply(wrong); }), "s.toml:10: camera \"cam2\": the picture is 48 x 48"));
    playback.recompute();
    EXPECT_TRUE(voxels(playback) == before);
}

TEST_P(Playing, AVolumeTooLargeIsRefusedWithItsLine) {
    if (backend().free_bytes() > std::size_t{96} << 30U) GTEST_SKIP() << "the largest volume fits";
    Scene scene = film(1, {"volume.blur=1", "volume.decay=1"});
    scene.settings.grid.size = glm::ivec3(max_grid_side);
    EXPECT_TRUE(has_text(error_of([&] { open(scene); }), "s.toml:3: a volume of 2048 x 2048 x 2048 voxels needs"));
}

TEST_P(Playing, SeekingShowsWhatPlayingThereWould) {
    const Scene scene = film(40, {"volume.decay=1"});
    Playback played = open(scene);
    Playback sought = open(scene);
    after(sought, 35);
    EXPECT_TRUE(sought.seek(2.46));
    EXPECT_DOUBLE_EQ(sought.aligner().time_s(), 2.5);
    EXPECT_TRUE(voxels(sought) == after(played, 26));
    EXPECT_TRUE(after(sought, 2) == after(played, 2));
    EXPECT_FALSE(sought.seek(3, [] { return true; }));
    sought.seek(-5);
    EXPECT_EQ(sought.aligner().time_s(), 0);
}

TEST_P(Playing, SeekingPastTheEndShowsTheLastMomentWithItsPast) {
    const Scene scene = film(150, {"volume.decay=0.2"});
    Playback playback = open(scene);
    playback.seek(14.9);
    const std::vector<float> last = voxels(playback);
    for (const double goal_s : {16.0, 22.3, 30.0, 1e300}) {
        playback.seek(goal_s);
        EXPECT_DOUBLE_EQ(playback.aligner().time_s(), 14.9);
        EXPECT_TRUE(voxels(playback) == last) << goal_s;
    }
}

TEST_P(Playing, AfterARewindAllIsAsTheFirstTime) {
    Playback playback = open(film(30, {"volume.decay=1"}));
    const std::vector<float> first = after(playback, 30);
    EXPECT_FALSE(playback.step());
    playback.rewind();
    EXPECT_TRUE(after(playback, 30) == first);
}

TEST_P(Playing, TheLensFollowsAChangeOfSize) {
    Scene scene = stills({48, 96});
    scene.cameras[0].calibration.intrinsics = Intrinsics{{50, 50}, {23.5, 23.5}};
    Playback playback = open(scene);
    playback.seek(0.1);
    EXPECT_EQ(playback.cameras()[0].lens.focal, glm::vec2(100));
    EXPECT_EQ(playback.cameras()[0].lens.centre, glm::vec2(47.5));
    playback.seek(0);
    EXPECT_EQ(playback.cameras()[0].lens.focal, glm::vec2(50));
}

TEST_P(Playing, EachFrameHasItsOwnLag) {
    Playback playback = open(film(30, {"camera.cam2.time_offset=0.03"}));
    playback.seek(1);
    EXPECT_NEAR(playback.aligner().lags_s()[0], 0, 1e-9);
    EXPECT_NEAR(playback.aligner().lags_s()[1], 0.03, 1e-9);
}

TEST_P(Playing, AMaskHidesMotionAndCanBeTakenAwayWhilePaused) {
    scratch.put("black.pgm", std::string("P5 1 1 255\n\0", 12));
    Playback playback = open(film(30, {"camera.cam1.mask=black.pgm"}));
    playback.seek(1);
    EXPECT_EQ(playback.processor().changed_pixels()[0], 0U);
    EXPECT_GT(playback.processor().changed_pixels()[1], 0U);
    playback.apply(film(30));
    playback.recompute();
    EXPECT_GT(playback.processor().changed_pixels()[0], 0U);
}

TEST_P(Playing, ASeekFindsTracksWhichOutlastLoopsButNotChanges) {
    Playback playback = open(film(18, {"targets.max_size=1.2", "motion.model=none", "motion.threshold=100"}));
    playback.keep_tracks();
    const auto ids = [&] {
        Snapshot snapshot;
        playback.describe(snapshot);
        std::vector<int> all;
        for (const TrackRecord& track : snapshot.tracks) all.push_back(track.id());
        return all;
    };
    playback.seek(1.6);
    EXPECT_EQ(ids(), std::vector{1});
    playback.rewind();
    after(playback, 18);
    Scene scene = playback.scene();
    scene.settings.decay_s = 1;
    playback.apply(scene);
    EXPECT_EQ(ids(), std::vector{1});
    scene.settings.motion.threshold = 110;
    playback.apply(scene);
    EXPECT_TRUE(ids().empty());
    playback.seek(1.6);
    EXPECT_EQ(ids(), std::vector{1});
}

TEST_P(Playing, NothingIsAllocatedForAFrame) {
    Playback playback = open(film(200, {"volume.decay=1", "volume.blur=1"}));
    Snapshot snapshot;
    const auto play = [&](int moments) {
        for (; moments > 0 && playback.step(); --moments) playback.describe(snapshot);
    };
    play(100);
    const std::size_t before = count_of_news();
    play(100);
    // A pool of frames grows, up to a few, whenever its decoder gets further ahead than it has been.
    EXPECT_LT(count_of_news() - before, 30U);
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
    const Snapshot& settled() {
        player->wait_idle();
        return handover->take()->snapshot;
    }
    const Snapshot& stopped() {
        while (player->status().playing) std::this_thread::yield();
        return settled();
    }
    void play_until(const std::function<bool(const Snapshot&)>& arrived) {
        player->set_speed(8);
        player->set_playing(true);
        while (!arrived(handover->take()->snapshot)) std::this_thread::yield();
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
    EXPECT_EQ(settled().opening, 1U);
    player->open(film(3, {"camera.cam2.source=no.mp4"}), 0.2);
    EXPECT_EQ(settled().opening, 1U);
    EXPECT_TRUE(has_text(errors(), "camera \"cam2\": cannot open"));
    player->step(1);
    EXPECT_DOUBLE_EQ(settled().time_s, 1.1);
    player->open(film(3));
    EXPECT_EQ(settled().opening, 2U);
    EXPECT_EQ(settled().time_s, 0);
}

TEST_P(PlayerThread, AChangeShowsWhilePausedUnlessItIsRefusedOrForAnotherScene) {
    player->open(film(30), 2.0);
    EXPECT_GT(settled().states[0].changed_share, 0);
    player->change(film(30, {"motion.threshold=255", "volume.size=9,9,9"}), 1);
    EXPECT_EQ(settled().states[0].changed_share, 0);
    EXPECT_EQ(handover->take()->images->layout().volume, glm::ivec3(9));

    player->change(film(30, {"camera.cam1.resolution=160,90"}), 1);
    EXPECT_EQ(settled().refusals, 1U);
    EXPECT_TRUE(has_text(errors(), "aspect ratio"));
    player->change(film(30), 0);
    EXPECT_EQ(settled().scene->settings.motion.threshold, 255);

    player->change(film(30, {"camera.cam2.time_offset=5"}), 1);
    EXPECT_FALSE(settled().states[1].present);
    EXPECT_DOUBLE_EQ(settled().time_s, 2);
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
    play_until([&](const Snapshot& shown) { return shown.time_s < std::exchange(last_s, shown.time_s); });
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

TEST_P(PlayerThread, WithoutLoopingASeekToTheEndDoesNotStartAgain) {
    player->set_looping(false);
    player->open(film(100));
    settled();
    play_until([](const Snapshot& shown) { return shown.time_s > 0.3; });
    player->seek(99);
    while (player->status().playing) ASSERT_GT(handover->take()->snapshot.time_s, 0.3);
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
