// The tables that `process` writes besides its tracks.
#include <gmock/gmock.h>

#include "core/settings.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/tools/summary_csv.hpp"
#include "io/points/observations_writer.hpp"
#include "io/video/mask.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

constexpr const char* rig = R"(format = 2  # rtsp://me:secret@camera
[site]
origin = [47, 8, 400]
[targets]
max_speed = 7
[[camera]]
name = "../a b"
source = "a.mp4"
timestamps = "a.pts"
position = [0, -20, 0]
look_at = [0, 0, 0]
resolution = [128, 96]
intrinsics = [100, 100, 63.5, 47.5]
[[camera]]
name = "...A,b"
source = "b.mp4"
time_offset = 2.5
position = [20, 0, 0]
look_at = [0, 0, 0]
fov = 50
)";

class Observations : public testing::Test {
protected:
    Observations() {
        moment.scene = std::make_shared<const Scene>(scene);
        moment.rig = RigState(2);
        moment.states.resize(2);
        moment.rig.clocks[1].offset_s = 2.5;
        for (Camera& camera : moment.rig.cameras) camera.lens.size = {64, 48};
    }
    /// `lags_s` has nothing for a camera without a frame.
    void show(ObservationsWriter& writer, double time_s, std::array<std::optional<double>, 2> lags_s,
              const std::vector<Observation>& spots = {}) {
        moment.time_s = time_s;
        for (std::size_t camera = 0; camera < 2; ++camera) {
            moment.states[camera].present = lags_s[camera].has_value();
            moment.states[camera].lag_s = lags_s[camera].value_or(0);
        }
        moment.observations = spots;
        writer.add(moment);
    }
    [[nodiscard]] Scene written() const { return read_scene(folder / "out/scene.toml"); }
    [[nodiscard]] std::vector<FramePtr> frames_of(std::size_t camera) const {
        const Scene replay = written();
        const std::unique_ptr<Source> source = open_source(replay, replay.cameras[camera], {});
        std::vector<FramePtr> frames;
        while (FramePtr frame = source->next()) frames.push_back(std::move(frame));
        return frames;
    }
    [[nodiscard]] std::vector<double> times_of(std::size_t camera) const {
        std::vector<double> times_s;
        for (const FramePtr& frame : frames_of(camera)) times_s.push_back(frame->time_s);
        return times_s;
    }
    static Observation only_point_of(const FramePtr& frame) {
        if (!frame->points || frame->points->size() != 1) throw std::logic_error("not one point");
        return frame->points->front();
    }

    Scratch folder;
    Scene scene = parse_scene(rig, folder / "scene.toml");
    Moment moment;
};

TEST_F(Observations, EachFrameComesBackOnceAtItsOwnTimeAndNoneFillsAnOutage) {
    ObservationsWriter writer(scene, folder / "out", {});
    show(writer, 0, {0, std::nullopt});
    show(writer, 3, {0, 0.02});
    show(writer, 3.04, {0, -0.02});
    moment.states[0].blindness = Blindness::switched;
    show(writer, 9, {0, 0.01});
    writer.commit();
    EXPECT_THAT(times_of(0), testing::ElementsAre(0, 3, 3.04));
    EXPECT_THAT(times_of(1), testing::ElementsAre(0.52, 6.51));
    EXPECT_EQ(written().cameras[1].time_offset_s, 2.5);
}

TEST_F(Observations, ASpotComesBackBitForBitAndInThePixelsOfTheFirstFrame) {
    Observation spot{0,   {12.345F, 1.0F / 3}, {1e-3F / 7, -1e-5F, 0.3F}, 2.1F, 1234.567F, -98.7F, {1.1F, -0.2F, 3.3F},
                     true};
    spot.camera = 1;
    ObservationsWriter writer(scene, folder / "out", {});
    show(writer, 3, {0, 0}, {spot});
    moment.rig.cameras[1].lens.size = {128, 96};
    show(writer, 4, {0, 0}, {{.pixel = {20.5, 40.5}, .covariance = {1, 0, 4}, .radius_px = 3, .camera = 1}});
    writer.commit();
    const auto values = [](const Observation& one) {
        return std::tuple(one.pixel, one.covariance, one.radius_px, one.contrast, one.shade, one.shape, one.is_part);
    };
    const std::vector<FramePtr> frames = frames_of(1);
    EXPECT_EQ(values(only_point_of(frames.at(0))), values(spot));
    EXPECT_EQ(values(only_point_of(frames.at(1))), values({0, {10, 20}, {0.25, 0, 1}, 1.5}));
}

TEST_F(Observations, TheSceneKeepsTheRigAndNamesOnlyFilesInItsFolder) {
    scene.cameras[0].mask = "elsewhere/mask.png";
    scene.cameras[0].mask_picture = std::make_shared<const MaskPicture>(MaskPicture{{2, 1}, {0, 255}});
    for (int run = 0; run < 2; ++run) {
        ObservationsWriter writer(scene, folder / "out", {});
        show(writer, 3 + run, {0, 0});
        writer.commit();
    }
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "out"))
        names.push_back(entry.path().filename());
    std::ranges::sort(names);
    EXPECT_THAT(names, testing::ElementsAre("___A_b_.csv", "___a_b-mask.png", "___a_b.csv", "scene.toml"));
    const Scene replay = written();
    EXPECT_EQ(replay.text.find("secret"), std::string::npos);
    EXPECT_EQ(replay.site, scene.site);
    EXPECT_EQ(replay.settings->targets, scene.settings->targets);
    EXPECT_EQ(replay.cameras[0].name, "../a b");
    EXPECT_EQ(replay.cameras[0].calibration.intrinsics, (Intrinsics{{50, 50}, {31.5, 23.5}}));
    EXPECT_EQ(replay.cameras[1].calibration.resolution, glm::ivec2(64, 48));
    EXPECT_EQ(replay.cameras[1].pose.position, glm::dvec3(20, 0, 0));
    EXPECT_THAT(open_mask(replay, replay.cameras[0], std::nullopt)->pixels, testing::ElementsAre(0, 255));
}

TEST_F(Observations, ALiveRunLeavesAFolderThatOpensAfterEachFlushAndKeepsTheLastRun) {
    folder.put("out/___a_b.csv", "the night before");
    ObservationsWriter writer(scene, folder / "out", {.is_live = true, .has_utc = true});
    writer.make_room();
    writer.flush();
    EXPECT_TRUE(frames_of(1).empty());
    moment.utc_zero_s = 1.7e9;
    show(writer, 3, {0, 0});
    writer.flush();
    EXPECT_THAT(times_of(1), testing::ElementsAre(0.5));
    const Scene replay = written();
    EXPECT_EQ(open_source(replay, replay.cameras[1], {})->info().utc_zero_s, 1.7e9 + 2.5);
    EXPECT_EQ(folder.get("out/___a_b.1.csv"), "the night before");
}

TEST_F(Observations, ARunThatFailsLeavesNothing) {
    { const ObservationsWriter writer(scene, folder / "out", {}); }
    EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(Observations, WhatHasNoneIsRefused) {
    const auto fault = [&] { return error_of([&] { ObservationsWriter::files_for(scene, "out"); }); };
    scene.cameras[1].depth.source = {"depth"};
    EXPECT_TRUE(has_text(fault(), "\"...A,b\": cannot write observations, as a depth camera has none"));
    scene.settings->projection.mode = ProjectionMode::faint;
    EXPECT_TRUE(has_text(fault(), "faint mode has none"));
}

TEST(LiveSummary, ARowIsWrittenOnceItsTrackHasEndedEvenIfNoMomentComes) {
    const Scratch folder;
    SummaryCsv summary(folder / "s.csv", {.has_utc = true, .is_live = true});
    summary.set_utc_zero(60);
    const auto rows_at = [&](double now_s) {
        summary.flush(now_s);
        const std::string text = folder.get("s.csv");
        return text.substr(text.find('\n') + 1);
    };
    summary.add({1, 1, {0, 0, 2}, {3, 0, 0}, CameraSet(3), 0, 0.5, 1.25, 0});
    summary.add({9, 2});
    summary.reach(11, 0.04);
    EXPECT_EQ(rows_at(100), "");
    summary.reach(12, 0.04);
    const std::string first = "1,1.000000,1.000000,0.0000,3.0000,2.0000,2.0000,1.25,,0.5,1,1970-01-01T00:01:01.000Z\n";
    EXPECT_EQ(rows_at(101), first);
    EXPECT_EQ(rows_at(110), first);
    EXPECT_TRUE(rows_at(120).starts_with(first + "2,9.000000,"));
}

}  // namespace
}  // namespace vs::test
