#include <algorithm>
#include <numeric>

#include "engine/engine.hpp"
#include "engine/seek.hpp"
#include "engine/sources/rich_source.hpp"
#include "scene/diff.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/depth_room.hpp"
#include "tests/support/places.hpp"
#include "tests/support/rasters.hpp"
#include "tests/support/scenes/host_display.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

constexpr const char* room_volume = "[volume]\ncenter = [0, 2.5, 1]\nsize = [80, 72, 48]\nvoxel = 0.05\n";

class Sensing : public OnEachBackend {
protected:
    Engine open(const std::string& text) {
        return {parse_scene(text, folder / "s.toml"), backend(), {.warn = [this](const std::string& what) {
                    warnings += what;
                }}};
    }
    /// The centre and the value of each lit voxel.
    std::vector<std::pair<glm::dvec3, float>> lit(Engine& engine) {
        const Grid& grid = engine.scene().grid();
        std::vector<std::pair<glm::dvec3, float>> voxels;
        const Dense dense = read_volume(backend(), engine.volume());
        for_each_voxel(dense.size, [&](glm::ivec3 at) {
            if (dense.at(at) > 0) voxels.emplace_back(grid.to_world(glm::dvec3(at) + 0.5), dense.at(at));
        });
        return voxels;
    }
    void expect_tracks_the_ball(const DepthRoom& room, const std::string& more_keys = "") {
        Engine engine = open(room_volume + room.film(folder, 36) + more_keys);
        int tracked = 0;
        double worst_m = 0;
        while (engine.step()) {
            const glm::dvec3 ball = DepthRoom::ball_at(engine.aligner().time_s());
            for (const TrackState& track : engine.moment()->tracks) {
                if (track.point.id == 0) continue;
                EXPECT_EQ(track.point.id, 1);
                worst_m = std::max(worst_m, glm::distance(track.point.position, ball));
                ++tracked;
            }
        }
        RecordProperty("worst_mm", static_cast<int>(1000 * worst_m));
        EXPECT_LT(worst_m, engine.scene().grid().voxel);
        EXPECT_GE(tracked, 20);
        const auto voxels = lit(engine);
        const auto is_on_ball = [&](const auto& voxel) {
            return std::abs(glm::distance(voxel.first, DepthRoom::ball_at(35 / 30.0)) - DepthRoom::radius_m) < 0.06;
        };
        EXPECT_GT(std::ranges::count_if(voxels, is_on_ball), 20);
        EXPECT_LT(std::ssize(voxels) - std::ranges::count_if(voxels, is_on_ball), 4);
    }

    Scratch folder;
    std::string warnings;
};

TEST_P(Sensing, OneDepthCameraTracksABallToWithinAVoxel) {
    expect_tracks_the_ball({});
}

TEST_P(Sensing, SoDoesOneWithColourAFilterAndNothingBehindTheBall) {
    expect_tracks_the_ball({.has_wall = false}, "source = 'film/*.ppm'\n[depth]\nblend = 0.5\n");
}

TEST_P(Sensing, SoDoesOneThatMoves) {
    expect_tracks_the_ball({.camera_velocity = {0.4, 0.3, 0.1}});
}

TEST_P(Sensing, ADepthCamerasBallIsDroppedAndCountedByEachLimitThatItBreaks) {
    const std::string camera = DepthRoom{}.film(folder, 36);
    const auto run = [&](const std::string& limits) {
        Engine engine = open(room_volume + limits + camera);
        while (engine.step()) {
        }
        const Dropped& dropped = engine.moment()->dropped;
        return std::tuple(engine.waiting_rows().size() > 30, dropped.too_large, dropped.too_fast);
    };
    EXPECT_EQ(run("[targets]\nmax_size = 0.35\nmax_speed = 3\n"), std::tuple(true, 0, 0));
    EXPECT_EQ(run("[targets]\nmax_size = 0.15\n"), std::tuple(false, 1, 0));
    EXPECT_EQ(run("[targets]\nmax_speed = 1\n"), std::tuple(false, 0, 1));
}

TEST_P(Sensing, DepthColourAndPosesArePairedByNumberWhereFilesAreLost) {
    const std::string text = DepthRoom{.camera_velocity = {30, 0, 0}}.film(folder, 8) + "source = 'film/*.ppm'\n";
    for (int frame = 0; frame < 8; ++frame)
        folder.put(fmt::format("film/{}.ppm", frame), "P6 4 3 255\n" + std::string(36, static_cast<char>(frame)));
    for (const char* lost : {"0.pgm", "3.pgm", "3.ppm", "5.txt"}) remove(folder / "film" / lost);
    const Scene scene = parse_scene(text, folder / "s.toml");
    const auto source = open_rich_source(scene, scene.cameras[0], {});
    for (const int number : {1, 2, 4, 6, 7}) {
        const auto frame = std::static_pointer_cast<const RichFrame>(source->next());
        ASSERT_TRUE(frame && frame->pose);
        EXPECT_NEAR(frame->time_s, (number - 1) / 30.0, 1e-9);
        EXPECT_NEAR(frame->pose->position.x, number, 1e-6);
        EXPECT_EQ(frame->rgb.sample(0, 0, 0), number);
    }
    EXPECT_EQ(source->next(), nullptr);
}

TEST_P(Sensing, TwoDepthCamerasSeeOneBallAndASeekArrivesWherePlayingDoes) {
    std::string second = DepthRoom{}.film(folder, 20);
    std::string text = room_volume + second;
    text += second.replace(second.find("depth"), 5, "other");
    Engine played = open(text);
    while (played.step()) {
    }
    ASSERT_EQ(played.moment()->detections.size(), 1U);
    EXPECT_EQ(played.moment()->detections[0].cameras, CameraSet(3));
    Engine sought = open(text);
    seek(sought, 19 / 30.0);
    EXPECT_EQ(lit(sought), lit(played));
}

TEST_P(Sensing, AStillRoomFilmedByARealMovingCameraHasNextToNoMotion) {
    const std::optional<Path> data = recorded_data("rgbd/kitchen");
    if (!data) GTEST_SKIP() << "VOXELSCOPE_DATA is not set";
    Engine engine = open(fmt::format(
        "[[camera]]\ndepth = '{0}/*.depth.png'\nposes = '{0}/*.pose.txt'\nintrinsics = [585, 585, 320, 240]\n"
        "frame_rate = 30\n",
        absolute(*data).string()));
    while (engine.step()) {
        float pixels = 0;
        for (const Detection& detection : engine.moment()->detections) pixels += detection.score;
        EXPECT_LT(pixels, 0.005 * 640 * 480) << engine.aligner().time_s();
    }
}

TEST_P(Sensing, CloudsPlayAreEditedLiveAndAccumulate) {
    const auto cloud = [](int count, double z) {
        std::string text = fmt::format("FIELDS x y z\nPOINTS {}\nDATA ascii\n", count);
        for (int at = 0; at < count; ++at) text += fmt::format("{} 1 {}\n", 100 + at, z);
        return text;
    };
    for (const int number : {1, 2, 10}) folder.put(fmt::format("sweeps/{}.pcd", number), cloud(number, 2));
    folder.put("map.pcd", cloud(20, 0));
    Engine engine = open("[fusion]\naccumulate = true\n[[cloud]]\nsource = 'map.pcd'\n[[cloud]]\nsource = 'sweeps'\n");
    const auto total = [&] {
        const auto voxels = lit(engine);
        return std::accumulate(voxels.begin(), voxels.end(), 0.0F,
                               [](float sum, const auto& voxel) { return sum + voxel.second; });
    };
    for (const int count : {21, 22, 30}) {
        ASSERT_TRUE(engine.step(Pass::preview));
        EXPECT_EQ(total(), count) << "the volume is fitted to the points";
    }
    EXPECT_FALSE(engine.step());
    EXPECT_NEAR(engine.aligner().time_s(), 0.9, 1e-9) << "the sweep numbered 10";

    Scene scene = engine.scene();
    scene.clouds[0].pose.position.x = 5;
    scene.fusion.crop = Box{{0, 0, -1}, {108.5, 2, 3}};
    EXPECT_EQ(diff(engine.scene(), scene).cost, Cost::recompute);
    engine.apply(scene);
    engine.recompute();
    HostDisplay display(backend());
    const Moment& shown = display.paint(engine);
    EXPECT_EQ(shown.points.sensors.at(0).end, 4U);
    EXPECT_EQ(shown.points.sensors.at(1).end, 13U);
    EXPECT_EQ(total(), 13);
    scene.clouds.pop_back();
    EXPECT_EQ(diff(engine.scene(), scene).cost, Cost::reopen);
}

TEST_P(Sensing, TheVolumeFitsASmallThingAtMapCoordinates) {
    folder.put("a.pcd", "FIELDS x y z\nPOINTS 2\nDATA ascii\n359746.1 7651923.1 0\n359746.2 7651923.2 0.1\n");
    Engine engine = open("[fusion]\naccumulate = true\n[[cloud]]\nsource = 'a.pcd'\n");
    ASSERT_TRUE(engine.step());
    const auto voxels = lit(engine);
    ASSERT_EQ(voxels.size(), 2U);
    EXPECT_LT(glm::distance(voxels[1].first, glm::dvec3(359746.2, 7651923.2, 0.1)), 0.001);
}

TEST_P(Sensing, ACameraBehindAHillHasNoVoteAndOneBelowTheGroundIsReported) {
    // A ridge 30 m high along y = -50. The target is at (0, 0, 10), and the camera in the south sees nothing.
    folder.put("dem.asc", grid_text(61, 0, 0, 5, [](int, int y) { return std::max(30 - 10 * std::abs(y - 40), 0); }));
    std::string picture(std::size_t{64} * 64, '\0');
    folder.put("dark.pgm", "P5 64 64 255\n" + picture);
    for (const std::size_t row : {31, 32}) picture.replace(row * 64 + 31, 2, 2, '\xC8');
    folder.put("spot.pgm", "P5 64 64 255\n" + picture);
    const auto camera = [](const char* source, const char* position) {
        return fmt::format("[[camera]]\nsource = '{}'\nposition = {}\nlook_at = [0, 0, 10]\n", source, position);
    };
    const std::string text =
        "[volume]\ncenter = [0, 0, 10]\nsize = [21, 21, 13]\nvoxel = 2\n[motion]\nmodel = 'none'\n" +
        camera("spot.pgm", "[100, 0, 5]") + camera("spot.pgm", "[0, 100, 5]") + camera("dark.pgm", "[0, -100, 5]");
    Engine flat = open(text);
    flat.step();
    EXPECT_TRUE(lit(flat).empty());

    Engine hilly = open(text + "[terrain]\nsource = 'dem.asc'\n");
    hilly.step();
    EXPECT_FALSE(lit(hilly).empty());
    EXPECT_EQ(warnings, "");

    // From high enough it sees over the ridge, and from below the ground its map is not believed.
    for (const double height : {90.0, -3.0}) {
        Scene scene = hilly.scene();
        const glm::dvec3 eye(0, -100, height);
        scene.cameras[2].pose = {eye, rotation_towards(glm::dvec3(0, 0, 10) - eye)};
        hilly.apply(scene);
        hilly.recompute();
        EXPECT_TRUE(lit(hilly).empty()) << height;
    }
    EXPECT_TRUE(has_text(warnings, "\"cam3\" is 3.0 m below the terrain"));
}

VS_ON_EACH_BACKEND(Sensing);

}  // namespace
}  // namespace vs::test
