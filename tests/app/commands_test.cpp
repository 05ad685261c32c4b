// What each command prints and writes, and how it exits.
#include <algorithm>
#include <csignal>
#include <cstring>
#include <sstream>

#include <nlohmann/json.hpp>

#include "demo/demo.hpp"
#include "tests/app/small_scene.hpp"

namespace vs::test {
namespace {

using Commands = SmallScene;

bool holds(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

/// The first `count` columns of each row after the heading.
std::vector<std::vector<double>> rows_of(std::string csv, std::size_t count) {
    std::ranges::replace(csv, ',', ' ');
    std::istringstream lines(csv.substr(csv.find('\n') + 1));
    std::vector<std::vector<double>> rows;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream cells(line);
        for (double& cell : rows.emplace_back(count)) cells >> cell;
    }
    return rows;
}

std::ptrdiff_t files_in(const Path& folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_F(Commands, HelpListsEveryCommandAndVersionGivesOne) {
    EXPECT_TRUE(
        ends(run_voxelscope({"--help"}), 0, {"demo", "process", "screenshot", "project", "check", "devices", "bench"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", "--help"}), 0, {"--detections", "--volume", "--frames", "--set"}));
    EXPECT_TRUE(ends(run_voxelscope({"--version"}), 0, {"voxelscope ", "."}));
}

TEST_F(Commands, TracksRunFromTheFirstDetectionToTheLastFrame) {
    let_the_ball_fly();
    const Outcome outcome = run_voxelscope({"process", scene, "--tracks", "-"});
    ASSERT_TRUE(ends(outcome, 0, {"time,id,x,y,z,vx,vy,vz,cameras,score,error\n"}));
    EXPECT_TRUE(has_text(outcome.err, ", 1 track\n"));
    const auto rows = rows_of(outcome.out, 11);
    ASSERT_EQ(rows.size(), 20U);
    for (int frame = 0; const std::vector<double>& row : rows) {
        EXPECT_NEAR(row[0], frame++ / 10.0, 1e-6);
        EXPECT_EQ(row[1], 1);
        EXPECT_LT(glm::distance({row[2], row[3], row[4]}, flying_ball_at(row[0])), 0.15);
        EXPECT_NEAR(row[5], 5, 1.5);
        EXPECT_EQ(row[8], 2);
    }
}

TEST_F(Commands, ARepeatedFrameCountsAtTheTimeItWasTaken) {
    let_the_ball_fly();
    for (const std::string camera : {"south/", "east/"}) {
        for (int frame = 1; frame < 20; frame += 2) {
            folder.put(camera + std::to_string(frame) + ".png",
                       folder.get(camera + std::to_string(frame - 1) + ".png"));
        }
    }
    const auto rows = rows_of(run_voxelscope({"process", scene, "--tracks", "-"}).out, 3);
    ASSERT_EQ(rows.size(), 20U);
    // The first two frames are one picture, which gives no velocity.
    for (const auto& row : std::span(rows).subspan(2)) EXPECT_NEAR(row[2], 5 * row[0] - 5, 0.2) << row[0];
}

TEST_F(Commands, AMaskIsCheckedAppliedAndNeverOverwritten) {
    const std::string place = edit("source = \"east\"", "mask = \"m.pgm\"\nsource = \"east\"");
    EXPECT_TRUE(ends(run_voxelscope({"check", scene}), 1, {place, "m.pgm"}));
    folder.put("m.pgm", "P5 4 3 255\n" + std::string(12, '\0'));
    EXPECT_TRUE(ends(run_voxelscope({"check", scene}), 0));
    EXPECT_TRUE(has_text(run_voxelscope({"process", scene, "--detections", "-"}).err, " 0 detections"));
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--tracks", folder / "m.pgm"}), 1, {"it is the mask"}));
}

TEST_F(Commands, AScreenshotSelectsOnlyATrackThatIsThere) {
    let_the_ball_fly();
    const auto shoot = [&](const char* track) {
        return run_voxelscope({"screenshot", scene, "-o", folder / "a.png", "--size", "900x600", "--panels", "--time",
                               "1.8", "--track", track});
    };
    EXPECT_TRUE(ends(shoot("1"), 0));
    EXPECT_TRUE(ends(shoot("2"), 1, {"no track 2", "are: 1"}));
}

TEST_F(Commands, BadUsageExitsWithTwoAndNamesTheOption) {
    const std::string png = folder / "a.png";
    const std::vector<std::pair<Words, std::string>> cases{
        {{"--nonsense"}, "--nonsense"},
        {{"process"}, "scene"},
        {{"proces", scene}, "\"proces\" is neither a command"},
        {{"process", scene, "--frames", "0"}, "--frames"},
        {{"process", scene, "--frames", "1.5"}, "--frames"},
        {{"process", scene, "--backend", "metal"}, "--backend"},
        {{"process", scene, "--set", "threshold"}, "KEY=VALUE"},
        {{"screenshot"}, "--output"},
        {{"screenshot", "-o", png, "--size", "640"}, "--size"},
        {{"screenshot", "-o", png, "--time", "nan"}, "--time"},
        {{"project", scene, "--camera", "south", "--point", "1,2"}, "--point"},
        {{"bench", "--only", "nothing"}, "--only"}};
    for (const auto& [arguments, named] : cases) {
        const Outcome outcome = run_voxelscope(arguments);
        EXPECT_TRUE(ends(outcome, 2, {named}));
        EXPECT_EQ(outcome.out, "");
    }
}

TEST_F(Commands, BadInputNamesTheFileTheLineAndTheCause) {
    write_file(folder / "noise.mp4", "This is no video.");
    const std::string sound = contents_of(scene);
    const std::vector<std::array<std::string, 3>> faults{
        {"source = \"east\"", "source = \"absent.mp4\"", "absent.mp4: no such file"},
        {"source = \"east\"", "source = \"noise.mp4\"", "cannot open"},
        {"voxel = 0.5", "voxel = = 0.5", "bad TOML"},
        {"threshold =", "treshold =", "unknown key"},
        {"[[1, 0, 0]", "[[2, 0, 0]", "not a rotation"},
        {"[20.0, 0.0, 0.0]", "[nan, 0.0, 0.0]", "NaN"},
        {"[24, 20, 16]", "[90000, 90000, 90000]", "size"}};
    for (const auto& [from, to, cause] : faults) {
        write_file(scene, sound);
        const std::string place = edit(from, to) + ":";
        EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--backend", "cpu"}), 1, {place, cause}));
        EXPECT_TRUE(ends(run_voxelscope({"check", scene, "--backend", "cpu"}), 1, {place, cause}));
    }
    EXPECT_TRUE(ends(run_voxelscope({"process", folder / "absent.toml"}), 1, {"absent.toml", "no such file"}));
}

TEST_F(Commands, AVolumeBeyondTheMemoryIsRefused) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer cannot start under a limit of addresses";
#endif
    edit("[24, 20, 16]", "[2048, 2048, 2048]");
    // The limit makes it too large on any machine.
    Words command{"sh", "-c", "ulimit -v 8000000; exec \"$@\"", "sh"};
    std::ranges::copy(voxelscope({"process", scene, "--backend", "cpu"}), std::back_inserter(command));
    EXPECT_TRUE(ends(Process(command).finish(), 1, {"scene.toml:", "memory"}));
}

TEST_F(Commands, ProcessWritesDetectionsInTimeOrder) {
    ASSERT_TRUE(ends(run_voxelscope({"process", scene, "--detections", folder / "found.csv"}), 0));
    const std::string csv = contents_of(folder / "found.csv");
    EXPECT_TRUE(csv.starts_with("time,x,y,z,cameras,score\n"));
    const auto rows = rows_of(csv, 4);
    ASSERT_GE(rows.size(), 6U);
    EXPECT_TRUE(std::ranges::is_sorted(rows, {}, [](const auto& row) { return row[0]; }));
    EXPECT_NEAR(rows.back()[0], 0.5, 1e-6);
    EXPECT_LT(std::hypot(rows[0][1] - 2.25, rows[0][2] + 1.25, rows[0][3] - 1.25), 0.8);
}

TEST_F(Commands, FramesAndDurationStopProcessEarly) {
    for (const auto& [option, value, last_s] : {std::tuple{"--frames", "3", 0.2}, {"--duration", "0.4", 0.3}}) {
        const Outcome outcome = run_voxelscope({"process", scene, "--detections", "-", option, value});
        ASSERT_TRUE(ends(outcome, 0, {"\n0."}));
        EXPECT_NEAR(rows_of(outcome.out, 1).back()[0], last_s, 1e-6);
    }
}

TEST_F(Commands, SetOverridesTheScene) {
    EXPECT_EQ(run_voxelscope({"process", scene, "--detections", "-", "--set", "motion.threshold=200"}).out,
              "time,x,y,z,cameras,score\n");
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--set", "motion.treshold=8"}), 1, {"--set", "threshold"}));
}

TEST_F(Commands, TheVolumeIsIndexedByXThenYThenZ) {
    ASSERT_TRUE(ends(run_voxelscope({"process", scene, "--volume", folder / "volume.npy"}), 0));
    const std::string npy = contents_of(folder / "volume.npy");
    EXPECT_TRUE(holds(npy, "'descr': '<f4', 'fortran_order': False, 'shape': (24, 20, 16)"));
    std::array<std::array<std::array<float, 16>, 20>, 24> voxels{};
    ASSERT_EQ(npy.size(), 128 + sizeof voxels);
    std::memcpy(&voxels, &npy[128], sizeof voxels);
    double total = 0;
    std::array<double, 3> moments{};
    for (int index = 0; index < 24 * 20 * 16; ++index) {
        const std::array at{index / 320, index / 16 % 20, index % 16};
        const double value = voxels[at[0]][at[1]][at[2]];
        total += value;
        for (int axis = 0; axis < 3; ++axis) moments[axis] += value * at[axis];
    }
    EXPECT_NEAR(moments[0] / total, 16, 0.5);
    EXPECT_NEAR(moments[1] / total, 7, 0.5);
    EXPECT_NEAR(moments[2] / total, 10, 0.5);
}

TEST_F(Commands, NoOutputReplacesAnInputOrAnotherOutput) {
    const std::string before = contents_of(scene);
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--detections", scene}), 1, {"scene file"}));
    EXPECT_TRUE(ends(run_voxelscope({"screenshot", scene, "-o", scene}), 1, {"scene file"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--detections", folder / "a", "--volume", folder / "a"}), 1,
                     {"two results"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--volume", folder / "absent/a.npy"}), 1, {"absent/a.npy"}));
    EXPECT_EQ(contents_of(scene), before);
}

TEST_F(Commands, NoOutputReplacesAStillOfAFolderOrAPattern) {
    edit("source = \"east\"", "source = \"east/*.png\"");
    for (const char* still : {"south/3.png", "east/../east/0.png"}) {
        const std::string before = folder.get(still);
        EXPECT_TRUE(ends(run_voxelscope({"screenshot", scene, "-o", folder / still}), 1, {"a source of camera"}));
        EXPECT_EQ(folder.get(still), before);
    }
    folder.put("south/tracks.csv", "old");
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--tracks", folder / "south/tracks.csv"}), 0));
    EXPECT_TRUE(
        ends(run_voxelscope({"process", scene, "--tracks", "-", "--volume", "/dev/stdout"}), 1, {"two results"}));
}

TEST_F(Commands, TheDemoDoesNotReplaceAnotherScene) {
    const std::string before = contents_of(scene);
    EXPECT_TRUE(ends(run_voxelscope({"demo", folder.path()}), 1, {"another scene"}));
    EXPECT_EQ(contents_of(scene), before);
}

TEST_F(Commands, NoMessageQuotesAnAddress) {
    const std::string sound = contents_of(scene);
    for (const char* keys : {R"(source = ["east/0.png", "rtsp://user:secret@127.0.0.1:1/x"])",
                             "source = 'east'\nmask = 'http://user:secret@127.0.0.1:1/x.png'"}) {
        write_file(scene, sound);
        edit("source = \"east\"", keys);
        const Outcome outcome = run_voxelscope({"check", scene});
        EXPECT_TRUE(ends(outcome, 1, {"is an address"}));
        EXPECT_FALSE(holds(outcome.err + outcome.out, "secret")) << outcome;
    }
}

TEST_F(Commands, AVolumeThatNoTwoCamerasSeeIsReported) {
    EXPECT_FALSE(holds(run_voxelscope({"process", scene}).err, "warning"));
    edit("center = [0.0, 0.0, 0.0]", "center = [0.0, -60.0, 0.0]");
    EXPECT_TRUE(has_text(run_voxelscope({"process", scene}).err, "none of the volume"));
    EXPECT_TRUE(ends(run_voxelscope({"check", scene, "--set", "projection.mode=faint"}), 1, {"two cameras"}));
}

TEST_F(Commands, ASignalThatArrivesTwiceIsOneRequestToStop) {
    // The blur makes a frame take long enough for both signals to fall within it.
    write_file(scene, demo::scene_text());
    const std::ptrdiff_t files = files_in(folder.path());
    Process process(voxelscope({"process", scene, "--backend", "cpu", "--set", "projection.mode=rays", "--set",
                                "volume.blur=8", "--tracks", folder / "tracks.csv"}));
    ASSERT_TRUE(eventually([&] { return holds(process.so_far().err, "CPU"); }));
    // Of two kinds, or the second could merge with the first while that is pending.
    process.send(SIGTERM);
    process.send(SIGINT);
    EXPECT_TRUE(ends(process.finish(), 1, {"interrupted; unfinished"}));
    EXPECT_EQ(files_in(folder.path()), files);
}

TEST_F(Commands, AnInterruptLeavesOldOutputsAlone) {
    write_file(scene, demo::scene_text());
    write_file(folder / "found.csv", "old");
    write_file(folder / "volume.npy", "old");
    const std::ptrdiff_t files = files_in(folder.path());
    // The blur makes it take minutes.
    Process process(
        voxelscope({"process", scene, "--backend", "cpu", "--set", "projection.mode=rays", "--set", "volume.blur=8",
                    "--detections", folder / "found.csv", "--volume", folder / "volume.npy"}));
    ASSERT_TRUE(eventually([&] { return holds(process.so_far().err, "CPU"); }));
    process.send(SIGINT);
    EXPECT_TRUE(ends(process.finish(), 1, {"interrupted"}));
    EXPECT_EQ(contents_of(folder / "found.csv"), "old");
    EXPECT_EQ(contents_of(folder / "volume.npy"), "old");
    EXPECT_EQ(files_in(folder.path()), files);
}

TEST_F(Commands, ProgressShowsOnlyOnATerminal) {
    const Outcome shown = run_voxelscope({"process", scene}, {.on_terminal = true});
    EXPECT_TRUE(holds(shown.err, "....]") && holds(shown.err, "%") && holds(shown.err, "6 frames")) << shown;
    const Outcome plain = run_voxelscope({"process", scene});
    EXPECT_TRUE(holds(plain.err, "6 frames")) << plain;
    EXPECT_EQ(plain.err.find_first_of("\r\033%"), std::string::npos) << plain;
}

TEST_F(Commands, WithoutAGpuTheDefaultIsTheCpuAndAskingForCudaFails) {
    const Launch hidden{{"CUDA_VISIBLE_DEVICES=-1"}};
    EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--backend", "cuda"}, hidden), 1, {"CUDA"}));
    const Outcome outcome = run_voxelscope({"process", scene}, hidden);
    EXPECT_TRUE(outcome.status == 0 && holds(outcome.err, "CPU") && holds(outcome.err, ", as ")) << outcome;
    EXPECT_TRUE(ends(run_voxelscope({"devices"}, hidden), 0, {"CUDA\n  none", ", Vulkan 1.", "upload"}));
}

TEST_F(Commands, WithoutADisplayItNamesTheCommandsThatNeedNone) {
    EXPECT_TRUE(ends(run_voxelscope({scene}), 1, {"no display", "screenshot", "process"}));
}

TEST_F(Commands, ProjectPrintsThePixelAndOpensNoSource) {
    remove_all(folder / "south");
    EXPECT_EQ(run_voxelscope({"project", scene, "--camera", "south", "--point", "-2,0,1"}).out, "60.0000 50.0000\n");
    EXPECT_TRUE(ends(run_voxelscope({"project", scene, "--camera", "south", "--point", "0,-30,0"}), 1, {"behind"}));
    EXPECT_TRUE(
        ends(run_voxelscope({"project", scene, "--camera", "west", "--point", "0,0,0"}), 1, {"west", "south", "east"}));
}

TEST_F(Commands, ProjectTakesTheSizeOfAFieldOfViewFromTheSource) {
    edit("resolution = [160, 120]\nintrinsics = [200.0, 200.0, 80.0, 60.0]", "fov = 90.0");
    EXPECT_EQ(run_voxelscope({"project", scene, "--camera", "south", "--point", "5,0,0"}).out, "99.5000 59.5000\n");
}

TEST_F(Commands, CheckReportsSourcesAndCoverage) {
    EXPECT_TRUE(
        ends(run_voxelscope({"check", scene}), 0, {"south: 160 x 120, 10 frames", "24 x 20 x 16", "no faults"}));
    edit("center = [0.0, 0.0, 0.0]", "center = [0.0, -60.0, 0.0]");
    EXPECT_TRUE(ends(run_voxelscope({"check", scene}), 1, {"behind it", "two cameras"}));
}

TEST_F(Commands, ScreenshotSaysWhatItWroteAndByWhichPath) {
    const std::string png = folder / "a.png";
    EXPECT_TRUE(ends(run_voxelscope({"screenshot", scene, "-o", png, "--view", "west"}), 1, {"west"}));
    EXPECT_FALSE(exists(Path(png)));
    EXPECT_TRUE(ends(run_voxelscope({"screenshot", scene, "-o", png, "--size", "33x17", "--time", "0.2", "--panels",
                                     "--backend", "cpu"}),
                     0, {"33 x 17 at 0.200 s", "upload"}));
    EXPECT_TRUE(contents_of(png).starts_with("\x89PNG"));
}

TEST_F(Commands, AnUnfinishedDemoLeavesNoScene) {
    EXPECT_TRUE(ends(run_voxelscope({"demo", scene / "demo"}), 1, {"cannot create"}));
    Process process(voxelscope({"demo", folder / "demo"}));
    ASSERT_TRUE(eventually([&] { return exists(folder / "demo"); }));
    process.send(SIGTERM);
    EXPECT_TRUE(ends(process.finish(), 1, {"interrupted"}));
    EXPECT_FALSE(exists(folder / "demo/scene.toml"));
}

TEST_F(Commands, BenchPrintsJsonForTheCasesAskedFor) {
    const Outcome outcome = run_voxelscope({"bench", "--json", "--only", "sky", "--grid", "32", "--cameras", "2"});
    ASSERT_TRUE(ends(outcome, 0));
    const auto report = nlohmann::json::parse(outcome.out);
    EXPECT_TRUE(report.at("device").is_string());
    ASSERT_EQ(report.at("cases").size(), 1U);
    const auto& sky = report.at("cases").at(0);
    EXPECT_TRUE(sky.at("name") == "sky" && sky.at("ms").is_number() && sky.at("baseline_ms").is_number()) << outcome;
}

}  // namespace
}  // namespace vs::test
