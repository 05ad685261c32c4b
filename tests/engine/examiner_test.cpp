// What a run finds wrong with videos of a made-up sky.
#include "engine/health/examiner.hpp"

#include "engine/engine.hpp"
#include "engine/load_scene.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

class Examining : public OnEachBackend {
protected:
    static constexpr SkyPlan right{
        .cameras = 3, .seconds = 3, .aim_error_deg = 0, .clock_error_s = 0, .noise_px = 0, .speed = 1.3, .shrink = 2};

    Scene film(const SkyPlan& plan = right) { return load_scene(Sky(plan, 1).write(folder.path())); }
    /// The scene with that camera's video put through ffmpeg's filter.
    Scene filtered(Scene scene, std::size_t camera, const std::string& filter) {
        const std::string name = fmt::format("filtered{}.y4m", ++files);
        folder.ffmpeg(fmt::format("-i cam{}.y4m -vf {} -pix_fmt gray -strict -1 {}", camera, filter, name));
        scene.cameras[camera].source = {name};
        return scene;
    }
    static std::string kinds_of(const Findings& findings) {
        std::string kinds;
        for (const Finding& one : findings)
            kinds += fmt::format("{} {};", one.camera ? std::to_string(*one.camera) : "-", name_of(one.kind));
        return kinds;
    }
    /// Plays it to its end. Gives the camera and kind of each finding, and leaves the last in `text`.
    std::string found_in(const Scene& scene) {
        Engine engine(scene, backend());
        while (engine.step()) {
        }
        const Findings& findings = *engine.examiner().conclude();
        text = findings.empty() ? "" : findings.back().text;
        return kinds_of(findings);
    }

    Scratch folder;
    std::string text;
    int files = 0;
};
VS_ON_EACH_BACKEND(Examining);

TEST_P(Examining, FindsNothingWrongWithARightRigOrAnEmptySky) {
    EXPECT_EQ(found_in(film()), "");
    SkyPlan plan = right;
    plan.targets = 0;
    EXPECT_EQ(found_in(film(plan)), "");
}

TEST_P(Examining, GivesACureThatUndoesEachMixUp) {
    Scene scene = film();
    for (SceneCamera& camera : scene.cameras) camera.calibration.resolution.reset();
    const std::vector<std::pair<std::string, std::string>> cases{{"hflip", "mirrored"},
                                                                 {"vflip", "mirrored"},
                                                                 {"hflip,vflip", "turned"},
                                                                 {"transpose=clock", "turned"},
                                                                 {"transpose=cclock", "turned"},
                                                                 {"transpose=clock_flip", "mirrored"},
                                                                 {"transpose=cclock_flip", "mirrored"}};
    for (std::size_t turn = 0; const auto& [filter, kind] : cases) {
        const std::size_t camera = turn++ % 3;
        ASSERT_TRUE(has_text(found_in(filtered(scene, camera, filter)), fmt::format("{} {};", camera, kind))) << filter;
        const std::size_t start = text.find("-vf ") + 4;
        const std::string cure = text.substr(start, text.find(" OUT") - start);
        const Scene cured = filtered(scene, camera, fmt::format("{},{}", filter, cure));
        const auto frames_of = [&](const Scene& of) {
            const std::string video = folder.get(of.cameras[camera].source[0]);
            return video.substr(video.find("FRAME"));
        };
        EXPECT_TRUE(frames_of(cured) == frames_of(scene)) << filter << " is not undone by " << cure;
    }
}

TEST_P(Examining, NamesACameraThatShowsNothing) {
    const Scene scene = film();
    EXPECT_EQ(found_in(filtered(scene, 0, "lut=c0=0")), "0 blank;");
    EXPECT_EQ(found_in(filtered(scene, 1, "lut=c0=90,noise=c0s=2:c0f=t")), "1 motionless;");
    Scene masked = scene;
    masked.cameras[2].mask = folder.put("mask.pgm", "P5 16 9 255\n" + std::string(144, '\0'));
    EXPECT_EQ(found_in(masked), "2 masked;");
}

TEST_P(Examining, NamesTheCameraThatLosesTheOnlyFlight) {
    SkyPlan plan = right;
    plan.targets = 1;
    plan.seconds = 5;
    const Scene scene = film(plan);
    EXPECT_EQ(found_in(scene), "");
    EXPECT_EQ(found_in(filtered(scene, 1, "lut=c0=90,noise=c0s=2:c0f=t")), "1 motionless;");
    EXPECT_EQ(found_in(filtered(scene, 2, "vflip")), "2 mirrored;");
}

TEST_P(Examining, NamesACameraThatIsOutOfLineInSpaceOrTime) {
    Scene scene = film();
    scene.rig.is_followed = false;
    const auto turned = [&](double by_deg) {
        Scene changed = scene;
        Pose& pose = changed.cameras[1].pose;
        const Aim aim = aim_of(pose.camera_from_world);
        pose.camera_from_world = rotation_of({aim.heading, aim.tilt + by_deg / 10, aim.roll + by_deg});
        return changed;
    };
    EXPECT_EQ(found_in(turned(5)), "1 misaligned;");
    EXPECT_TRUE(has_text(text, "its aim is off by"));
    EXPECT_EQ(found_in(turned(45)), "1 unmatched;");

    Scene late = scene;
    late.cameras[0].time_offset_s = 0.25;
    EXPECT_EQ(found_in(late), "0 misaligned;");
    EXPECT_TRUE(has_text(text, "its clock is off by 2"));
    late.cameras[0].time_offset_s = 60;
    EXPECT_EQ(found_in(late), "0 no_frames;");
}

TEST_P(Examining, ExaminesACameraThatJoinsAfterTheOthersHaveGivenTracks) {
    SkyPlan plan = right;
    plan.seconds = 5;
    Scene scene = film(plan);
    scene.cameras[0].time_offset_s = 1.7;
    EXPECT_EQ(found_in(scene), "0 misaligned;");
    EXPECT_TRUE(has_text(text, "add -1.70 to its time_offset"));
}

TEST_P(Examining, NamesAMirroredCameraBeforeTheEndAndForgetsItAfterAChange) {
    SkyPlan plan = right;
    plan.seconds = 7;
    const Scene scene = filtered(film(plan), 1, "hflip");
    Engine engine(scene, backend());
    // Frames go on coming while the inquiry takes its time.
    ASSERT_TRUE(eventually([&] {
        for (int count = 0; count < 30; ++count) {
            if (!engine.step()) engine.jump(6.9);
        }
        return !engine.examiner().findings()->empty();
    }));
    EXPECT_EQ(kinds_of(*engine.examiner().findings()), "1 mirrored;");
    Scene moved = engine.scene();
    moved.cameras[1].pose.position.x += 1;
    engine.apply(moved);
    EXPECT_EQ(kinds_of(*engine.examiner().findings()), "");
}

TEST_P(Examining, NoticesABumpThatEndsAllTracks) {
    SkyPlan plan = right;
    plan.seconds = 10;
    plan.bumped = 1;
    plan.shrink = 1;
    EXPECT_EQ(found_in(film(plan)), "1 misaligned;");
    EXPECT_TRUE(has_text(text, "not at the start; was it bumped?"));
}

TEST_P(Examining, CheckAndProcessSayTheSameOnce) {
    const Path scene = filtered(film(), 2, "hflip").file;
    const auto warnings_of = [&](const char* command) {
        const Outcome outcome =
            run_voxelscope({command, scene, "--set", "camera.cam2.source=filtered1.y4m", "--backend", GetParam()});
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_FALSE(has_text(outcome.out, "no faults"));
        const std::size_t start = outcome.err.find("warning: ");
        EXPECT_EQ(outcome.err.rfind("warning: "), start) << outcome;
        return outcome.err.substr(start, outcome.err.find('\n', start) - start);
    };
    const std::string warning = warnings_of("process");
    EXPECT_TRUE(has_text(warning, "camera \"cam2\": its picture is mirrored, left to right; turn off mirroring"));
    EXPECT_EQ(warnings_of("check"), warning);
}

TEST_P(Examining, CheckAlsoWatchesTheEndOfALongRecording) {
    SkyPlan plan = right;
    plan.cameras = 4;
    plan.seconds = 6;
    plan.bumped = 1;
    const Outcome outcome = run_voxelscope({"check", film(plan).file, "--duration", "2.5", "--backend", GetParam()});
    EXPECT_TRUE(has_text(outcome.err, "camera \"cam1\": by 4 s its aim is off by")) << outcome;
    EXPECT_TRUE(has_text(outcome.out, "1 problem")) << outcome;
}

TEST(Vitals, CountFramesThatAreNotUsed) {
    const auto ailment_of = [](const CameraState& state, bool is_over) {
        Vitals vitals;
        vitals.note(state, true);
        return vitals.ailment(is_over, true);
    };
    EXPECT_EQ(ailment_of({.used = 100, .skipped = 100}, true), std::nullopt);
    EXPECT_EQ(ailment_of({.used = 20, .skipped = 100}, false), Finding::Kind::unused_frames);
    EXPECT_EQ(ailment_of({.used = 20, .live = LiveStatus{.dropped = 100}}, false), Finding::Kind::unused_frames);
    Vitals paused;
    paused.note({.used = 20, .live = LiveStatus{.dropped = 100}}, false);
    EXPECT_EQ(paused.ailment(true, true), std::nullopt);
    EXPECT_EQ(ailment_of({}, false), std::nullopt);
    EXPECT_EQ(ailment_of({}, true), Finding::Kind::no_frames);
}

TEST(Warner, TellsAFindingAgainOnlyAfterItHasLongBeenAway) {
    int count = 0;
    Warner warner([&](const std::string&) { ++count; });
    const auto scene = std::make_shared<const Scene>();
    const auto count_at = [&](double time_s, Findings findings) {
        warner.tell({.scene = scene, .time_s = time_s, .findings = std::make_shared<Findings>(std::move(findings))});
        return count;
    };
    const Finding finding{.text = "a", .kind = Finding::Kind::unmatched};
    EXPECT_EQ(count_at(0, {finding}), 1);
    EXPECT_EQ(count_at(5000, {finding}), 1);
    EXPECT_EQ(count_at(6000, {}), 1);
    EXPECT_EQ(count_at(6100, {finding}), 1);
    EXPECT_EQ(count_at(6200, {}), 1);
    EXPECT_EQ(count_at(7000, {finding}), 2);
}

}  // namespace
}  // namespace vs::test
