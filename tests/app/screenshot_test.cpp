// The demo against the pictures in expected/, which scripts/update-screenshots renews, and CUDA against the CPU.
#include <algorithm>

#include "core/pictures/comparison.hpp"
#include "demo/fliers.hpp"
#include "demo/site.hpp"
#include "io/video/screenshot.hpp"
#include "tests/app/pictures.hpp"
#include "tests/app/small_scene.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/depth_room.hpp"
#include "tests/support/rasters.hpp"

namespace vs::test {
namespace {

Outcome run_screenshot(Words arguments, const std::string& backend = "cpu") {
    const bool panels = std::ranges::count(arguments, "--panels") > 0;
    arguments.insert(arguments.begin(),
                     {"screenshot", "--backend", backend, "--size", panels ? "1120x700" : "640x360"});
    return run_voxelscope(arguments, {{"VOXELSCOPE_UPLOAD", "VOXELSCOPE_PLAIN_FONT=1"}});
}

Words with(Words arguments, const Words& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
}

Picture screenshot(const Words& arguments) {
    const Scratch folder;
    EXPECT_TRUE(ends(run_screenshot(with(arguments, {"-o", folder / "shot.png"})), 0, {"upload"}));
    return read_screenshot(folder / "shot.png");
}

Path expected_path(const std::string& name) {
    return source_folder() / "tests/app/expected" / (name + ".png");
}

/// As docs/screenshots.md tells users to. The picture and its difference stay in the build folder.
testing::AssertionResult is_like(const Path& reference, const std::string& name, const Words& arguments,
                                 const std::string& backend = "cpu") {
    const Path folder = program_path().parent_path() / "screenshots";
    create_directories(folder);
    const Words files{
        "--compare", reference, "-o", folder / (name + ".png"), "--diff", folder / (name + "-difference.png")};
    return ends(run_screenshot(with(arguments, files), backend), 0, {backend == "cuda" ? "zero-copy" : "upload"});
}

void expect_as_before(const std::string& name, const Words& arguments) {
    if (std::getenv("VOXELSCOPE_UPDATE_SCREENSHOTS") != nullptr) {
        // The lowest bits are noise, which is well within the tolerance and would swell the file.
        Picture rounded = screenshot(arguments);
        for (std::uint32_t& pixel : rounded.pixels) pixel = (pixel & 0xFCFCFCU) | 0x020202U;
        return save_png(expected_path(name), rounded);
    }
    EXPECT_TRUE(is_like(expected_path(name), name, arguments));
}

void expect_cuda_as_cpu(const std::string& name, const Words& arguments) {
    const Scratch folder;
    save_png(folder / "cpu.png", screenshot(arguments));
    EXPECT_TRUE(is_like(folder / "cpu.png", name + "-cuda", arguments, "cuda"));
}

TEST(ExpectedScreenshot, Orbit) {
    expect_as_before("orbit", {});
}

TEST(ExpectedScreenshot, Emission) {
    // With long trails, so that the volume covers enough pixels to count.
    expect_as_before("emission", {"--time", "3", "--set", "view.mode=emission", "--set", "volume.decay=4"});
}

TEST(ExpectedScreenshot, Surface) {
    expect_as_before("surface",
                     {"--time", "3", "--set", "view.mode=surface", "--set", "volume.decay=4", "--view", "front"});
}

TEST(ExpectedScreenshot, Rays) {
    expect_as_before("rays", {"--set", "projection.mode=rays", "--set", "view.colour_by=camera", "--view", "top"});
}

TEST(ExpectedScreenshot, LookThrough) {
    expect_as_before("look-through", {"--view", "north"});
}

TEST(ExpectedScreenshot, Panels) {
    expect_as_before("panels", {"--panels"});
}

/// A depth camera with colour, and a cloud of a pillar beside it.
Path put_room(const Scratch& folder) {
    std::string pillar = "FIELDS x y z intensity\nPOINTS 4000\nDATA ascii\n";
    for (int at = 0; at < 4000; ++at)
        pillar += fmt::format("{:.3f} {:.3f} {} {}\n", 0.2 * std::cos(at), 0.2 * std::sin(at), at / 2000.0, at % 800);
    folder.put("pillar.pcd", pillar);
    std::string camera = DepthRoom{}.film(folder, 24);
    camera.insert(camera.find("film/"), "../");
    // The toolbar names the scene's folder, and the scratch folder's name is random.
    return folder.put("room/scene.toml",
                      camera +
                          "source = '../film/*.ppm'\n[[cloud]]\nname = 'pillar'\nsource = '../pillar.pcd'\n"
                          "position = [1.5, 2, 0]\n[fusion]\ncrop = [[-2, 0, -0.1], [2.2, 4.2, 2.2]]\n"
                          "[[named_view]]\nname = 'corner'\nheading = 25\ntilt = -25\ntarget = [0.3, 2.4, 0.9]\n"
                          "distance = 7\nhide = ['axes', 'box']\n");
}

TEST(ExpectedScreenshot, Depth) {
    const Scratch folder;
    expect_as_before("depth", {put_room(folder), "--time", "0.7", "--panels"});
}

TEST(ExpectedScreenshot, Clouds) {
    const Scratch folder;
    expect_as_before("clouds",
                     {put_room(folder), "--time", "0.7", "--set", "fusion.colours=source", "--view", "corner"});
}

TEST(ExpectedScreenshot, Terrain) {
    const Scratch folder;
    const Path hills =
        folder.put("hills.asc", grid_text(81, 0, 0, 4, [](int x, int y) {
                       return 45 * std::exp(-(square(x - 34) + square(y - 46)) / 60.0) - 3 + 2 * std::sin(x / 4.0);
                   }));
    expect_as_before("terrain", {"--set", "terrain.source=" + hills.string()});
}

TEST(Screenshot, CudaDrawsPointsAndDepthAsTheCpuDoes) {
    if (!backend_named("cuda")) return;
    const Scratch folder;
    expect_cuda_as_cpu("depth", {put_room(folder), "--time", "0.7", "--panels"});
}

TEST(Screenshot, AMovedCameraFailsTheComparisonAndLeavesADifferenceImage) {
    const Scratch folder;
    EXPECT_TRUE(ends(run_screenshot({"--set", "camera.southwest.position=[-43, -68, 2]", "--compare",
                                     expected_path("orbit"), "--diff", folder / "diff.png"}),
                     1, {"differs from", "orbit.png", "diff.png"}));
    EXPECT_GT(std::ranges::count(read_screenshot(folder / "diff.png").pixels, 0xFF0000FFU), 100);
}

TEST(Screenshot, ThePanelsRepeatByteForByte) {
    const Scratch folder;
    for (const char* name : {"a.png", "b.png"})
        ASSERT_TRUE(ends(run_screenshot({"--panels", "--time", "0.3", "-o", folder / name}), 0));
    EXPECT_TRUE(contents_of(folder / "a.png") == contents_of(folder / "b.png"));
}

TEST(Screenshot, AThresholdThatLosesBatsFailsTheComparison) {
    const std::optional<Path> scene = recorded_data("footage/bats/scene.toml");
    if (!scene) GTEST_SKIP() << "needs the footage in VOXELSCOPE_DATA";
    const Scratch folder;
    ASSERT_TRUE(ends(run_screenshot({*scene, "-o", folder / "bats.png"}), 0));
    EXPECT_TRUE(ends(run_screenshot({*scene, "--compare", folder / "bats.png", "--set", "motion.threshold=60"}), 1,
                     {"one picture shows something that the other does not"}));
}

using OwnScene = SmallScene;

TEST_F(OwnScene, OneSmallTargetThatGoesMissingFailsTheComparison) {
    // From afar and with no ring, the ball is a few pixels of a quarter of a million.
    write_file(scene, contents_of(scene) +
                          "[[named_view]]\nname = 'far'\ntarget = [0, 0, 0]\ndistance = 250\n"
                          "hide = ['tracks', 'detections', 'cameras', 'labels']\n");
    const Words view{scene, "--view", "far", "--time", "0.1"};
    ASSERT_TRUE(ends(run_screenshot(with(view, {"-o", folder / "ref.png"})), 0));
    EXPECT_TRUE(ends(run_screenshot(with(view, {"--compare", folder / "ref.png"})), 0, {"like"}));
    EXPECT_TRUE(ends(run_screenshot(with(view, {"--compare", folder / "ref.png", "--set", "motion.threshold=200"})), 1,
                     {": 0.0", "one picture shows something that the other does not"}));
}

TEST_F(OwnScene, AComparisonThatCannotBeMadeIsRefusedAndKeepsTheReference) {
    const Path reference = folder / "ref.png";
    save_png(reference, {{20, 20}, std::vector<std::uint32_t>(400)});
    const std::string bytes = contents_of(reference);
    const auto compare = [&](const Path& file, const Words& more = {}) {
        return run_screenshot(with({scene, "--compare", file}, more));
    };
    EXPECT_TRUE(ends(compare(reference), 1, {"ref.png is 20 x 20"}));
    EXPECT_TRUE(ends(compare(reference, {"-o", folder / "." / "ref.png"}), 2, {"would replace"}));
    EXPECT_TRUE(ends(compare(reference, {"--diff", reference}), 2, {"would replace"}));
    EXPECT_TRUE(ends(compare(folder / "none.png"), 1, {"none.png"}));
    EXPECT_TRUE(ends(compare(scene), 1, {"not a PNG"}));
    EXPECT_TRUE(ends(compare(folder.put("cut.png", bytes.substr(0, 70))), 1, {"cut.png", "damaged"}));
    EXPECT_TRUE(ends(compare("", {"-o", folder / "a.png"}), 2, {"empty"}));
    EXPECT_TRUE(ends(run_screenshot({scene}), 2, {"--compare"}));
    EXPECT_TRUE(contents_of(reference) == bytes);
}

TEST_F(OwnScene, AMovieHasItsSizeAndAFrameForEachMoment) {
    let_the_ball_fly();
    const Words movie{"movie", scene, "--backend", "cpu", "-o", folder / "a.mp4"};
    ASSERT_TRUE(ends(run_voxelscope(with(movie, {"--size", "202x66", "--from", "0.5", "--to", "1.2", "--turn", "40"})),
                     0, {"202 x 66 from 0.500 to 1.200 s"}));
    const Path film = folder.put(
        "film.toml", "[[camera]]\nsource = 'a.mp4'\nfov = 60\nposition = [0, 0, 0]\nheading = 0\ntilt = 0\n");
    const std::string checked = run_voxelscope({"check", film}).out;
    EXPECT_NE(checked.find("202 x 66, 10 frames a second"), std::string::npos) << checked;
    EXPECT_TRUE(ends(run_voxelscope(with(movie, {"--size", "201x66"})), 2, {"even"}));
    EXPECT_TRUE(ends(run_voxelscope(with(movie, {"--from", "9"})), 1, {"only from 0 to 1.9 s"}));
}

TEST(Screenshot, TheVolumeLiesOnTheFliersInACamerasPicture) {
    const Picture lit = screenshot({"--view", "north", "--set", "volume.decay=0"});
    const Picture dark = screenshot({"--view", "north", "--set", "volume.decay=0", "--set", "view.low=50000"});
    const std::vector<bool> drawn = Comparison(lit, dark).visible;
    const Camera north = demo::stations()[0].camera();
    int hits = 0;
    for (int flier = 0; flier < demo::flier_count; ++flier) {
        const glm::dvec3 at = demo::flier_position(flier, 1);
        if (!north.sees(at)) continue;
        const glm::ivec2 pixel = (*north.project(at) + 0.5F) * (640.0F / demo::picture_size.x);
        hits += drawn[pixel.y * 640 + pixel.x] ? 1 : 0;
    }
    EXPECT_GE(hits, demo::flier_count - 2);
    EXPECT_LT(std::count(drawn.begin(), drawn.end(), true), 640 * 360 / 50);
}

class ZeroCopyScreenshot : public testing::TestWithParam<std::string> {};

TEST_P(ZeroCopyScreenshot, MatchesTheCpu) {
    if (!backend_named("cuda")) return;
    Words arguments;
    if (GetParam() != "demo") {
        const std::optional<Path> scene = recorded_data("footage/" + GetParam() + "/scene.toml");
        if (!scene) GTEST_SKIP() << "needs the footage in VOXELSCOPE_DATA";
        arguments.push_back(*scene);
    }
    expect_cuda_as_cpu(GetParam(), arguments);
    expect_cuda_as_cpu(GetParam() + "-panels", with(arguments, {"--panels"}));
}

INSTANTIATE_TEST_SUITE_P(Scene, ZeroCopyScreenshot, testing::Values("demo", "bats", "shuttle", "balance"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace vs::test
