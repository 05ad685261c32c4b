// Setting up a rig in the real window.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>

#include <glm/geometric.hpp>

#include "app/window/preferences.hpp"
#include "calibrate/landmarks.hpp"
#include "engine/load_scene.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/export/video_writer.hpp"
#include "render/view/scenery.hpp"
#include "scene/settings_table.hpp"
#include "tests/app/real_window.hpp"

namespace vs::test {
namespace {

constexpr std::uint32_t primary = 0x2F6BB3;

class RigWindow : public RealWindow {
protected:
    enum class Tab : std::uint16_t { plan = 696, cameras = 758, align = 823 };

    void open_tab(Tab tab) { click(static_cast<int>(tab), 57); }

    /// Its tile has a dot in its colour.
    [[nodiscard]] bool has_camera(std::size_t index) const { return shows(camera_rgb(index), thumbnails); }

    void start_new_scene() {
        act({"key", "ctrl+n"});
        ASSERT_TRUE(eventually([&] { return shows(primary, view) && !has_camera(0); }));
    }

    /// The middle of the first stretch of a colour in the view that is as wide as a handle.
    [[nodiscard]] std::optional<glm::ivec2> topmost_knob(std::uint32_t rgb) const {
        const std::vector<std::uint32_t> pixels = grab(view);
        const auto found = std::search_n(pixels.begin(), pixels.end(), 8, rgb);
        const auto at = static_cast<int>(found - pixels.begin());
        if (found == pixels.end()) return std::nullopt;
        return glm::ivec2(view.x + at % view.z + 4, view.y + at / view.z + 8);
    }
};

class RigWindowWithAFlight : public RigWindow {
    // A new scene has the background model, which takes whatever is in the first frame for background.
    void prepare() override { let_the_ball_fly(1); }
};

TEST_F(RigWindowWithAFlight, BuildsAWorkingSceneFromAnEmptyOne) {
    ASSERT_NO_FATAL_FAILURE(start_new_scene());
    open_tab(Tab::cameras);
    // Name, position, heading, tilt, roll and field of view.
    const std::array<std::string, 2> notes{"south\t0\t-20\t0\t0\t0\t0\t43.6", "east\t20\t0\t0\t270\t0\t0\t43.6"};
    for (std::size_t camera = 0; camera < notes.size(); ++camera) {
        act({"key", "a"});
        ASSERT_TRUE(eventually([&] { return has_camera(camera); }));
        fill(880, 113, notes[camera]);
    }
    scene = folder / "built.toml";
    act({"key", "ctrl+s"});
    enter(scene);
    ASSERT_TRUE(eventually([&] { return exists(scene) && !has_form(); }));

    // Each goes to the camera of its name.
    ASSERT_NO_FATAL_FAILURE(drop({folder / "east", folder / "south"}));
    // Stills have no clock, so the window asks for their rate. Each camera's can be changed later.
    ASSERT_TRUE(eventually([&] { return has_form(); }));
    enter("25");
    ASSERT_TRUE(eventually([&] { return !has_form() && shows(0x000000, thumbnails); }));
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[1].frame_rate == 25; }));
    for (const int tile_y : {120, 330}) {
        click(100, tile_y);
        fill(880, 236, "30/3");
    }
    open_tab(Tab::plan);
    act({"mousemove", "700", "500", "click", "--repeat", "9", "--delay", "1", "5"});
    click(960, 555);  // Fit
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.grid().extent().x < 40; }));
    quit();

    const Scene built = load_scene(scene);
    ASSERT_EQ(built.cameras.size(), 2U);
    EXPECT_EQ(built.cameras[1].source, Words{"east"});
    std::istringstream rows(run_voxelscope({"process", scene, "--backend", "cpu", "--tracks", "-"}).out);
    int found = 0;
    for (std::string row; std::getline(rows, row);) {
        double time_s = 0;
        glm::dvec3 at(0);
        if (std::sscanf(row.c_str(), "%lf,1,%lf,%lf,%lf", &time_s, &at.x, &at.y, &at.z) != 4) continue;
        EXPECT_LT(glm::distance(at, flying_ball_at(time_s)), 0.3) << row;
        ++found;
    }
    EXPECT_GE(found, 14);
}

TEST_F(RigWindow, ACompassReadingIsTurnedToTrueNorth) {
    open_tab(Tab::cameras);
    click(760, 475);  // Heading from a compass
    ASSERT_TRUE(eventually([&] { return has_form(); }));
    enter("350\t14.5");
    click(360, 382);  // Turn
    ASSERT_TRUE(eventually([&] { return !has_form(); }));
    EXPECT_TRUE(
        saves([](const Scene& saved) { return std::abs(saved.aim_of(saved.cameras[0]).heading - 4.5) < 1e-6; }));
    quit();
}

TEST_F(RigWindow, AHandleMovesACameraAndChangesAreUndoneAndRedone) {
    ASSERT_NO_FATAL_FAILURE(pause());
    open_tab(Tab::plan);
    std::optional<glm::ivec2> lift;
    ASSERT_TRUE(eventually([&] { return (lift = topmost_knob(camera_rgb(0))).has_value(); }));
    const std::string x = std::to_string(lift->x);
    act({"mousemove", x, std::to_string(lift->y), "mousedown", "1", "mousemove", x, std::to_string(lift->y - 40),
         "mouseup", "1"});
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[0].pose.position.z > 1; }));
    EXPECT_TRUE(glm::dvec2(load_scene(scene).cameras[0].pose.position) == glm::dvec2(0, -20));

    click(974, 87);  // Remove
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras.size() == 1; }));
    act({"key", "ctrl+z", "ctrl+z"});
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[0].pose.position == glm::dvec3(0, -20, 0); }));
    EXPECT_TRUE(has_text(contents_of(scene), "# A ball"));
    act({"key", "ctrl+y", "ctrl+q"});
    ASSERT_TRUE(eventually([&] { return has_form(); }));
    act({"key", "Return"});  // Save
    EXPECT_TRUE(ends(program->finish(), 0));
    EXPECT_GT(load_scene(scene).cameras.at(0).pose.position.z, 1);

    EXPECT_EQ(PreferenceFile(folder / "config/voxelscope/window.json").stored().recent, std::vector{canonical(scene)});
    ASSERT_NO_FATAL_FAILURE(start());
    EXPECT_TRUE(eventually([&] { return topmost_knob(camera_rgb(0)).has_value(); })) << "the tab was not kept";
    quit();
}

TEST_F(RigWindow, DroppedFilesCorrectTheLensAndThePose) {
    ASSERT_NO_FATAL_FAILURE(pause());
    ASSERT_NO_FATAL_FAILURE(drop({folder.put("my lens \u00E9.yaml", R"(image_width: 160
image_height: 120
camera_name: front
camera_matrix: {rows: 3, cols: 3, data: [250, 0, 80, 0, 250, 60, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}
)")}));
    ASSERT_TRUE(eventually([&] { return has_form(); }));
    act({"key", "Return"});
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[0].calibration.intrinsics->focal.x == 250; }));

    // As seen from (1, -25, 2).
    std::string rows = "camera,u,v,x,y,z\n";
    for (const glm::dvec3 at : {glm::dvec3(-4, 0, -2), {5, 3, 6}, {4, -8, 0}, {-3, -5, 5}, {0, 9, -3}}) {
        rows += fmt::format("south,{},{},{},{},{}\n", 80 + 250 * (at.x - 1) / (at.y + 25),
                            60 - 250 * (at.z - 2) / (at.y + 25), at.x, at.y, at.z);
    }
    ASSERT_NO_FATAL_FAILURE(drop({folder.put("marks.csv", rows)}));
    ASSERT_TRUE(eventually([&] { return shows(primary, inspector); }));
    for (const int y : {92, 123}) click(700, y);  // closes the sections above Landmarks
    click(710, 372);                              // Solve
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[0].pose.position.y < -21; }));
    EXPECT_LT(glm::distance(load_scene(scene).cameras[0].pose.position, glm::dvec3(1, -25, 2)), 0.01);

    // The picture is 420 wide, with its corner at (240, 127.5).
    click(895, 216);  // Mark
    click(345, 180);
    enter("post\t1\t2\t3");
    act({"key", "Return"});
    const auto marks = [&] { return read_landmarks(folder / "scene-landmarks.csv"); };
    ASSERT_TRUE(
        saves([&](const Scene& /*saved*/) { return exists(folder / "scene-landmarks.csv") && marks().size() == 6; }));
    EXPECT_TRUE((marks().back() == Landmark{"south", "post", {39.5, 19.5}, {1, 2, 3}}));
    quit();
}

TEST_F(RigWindow, DroppedPointsGoToTheCameraOfTheirNameOrToANewOne) {
    ASSERT_NO_FATAL_FAILURE(pause());
    const std::string rows = "time,u,v\n0,80,60\n0.1,90,60\n";
    ASSERT_NO_FATAL_FAILURE(drop({folder.put("up.csv", rows), folder.put("south.csv", rows)}));
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras.back().source == Words{"up.csv"}; }));
    EXPECT_EQ(load_scene(scene).cameras[0].source, Words{"south.csv"});
    quit();
}

TEST_F(RigWindow, SavingAsksBeforeItReplacesWhatAnotherProgramWrote) {
    ASSERT_NO_FATAL_FAILURE(pause());
    edit("# A ball", "# An edited ball");
    for (const char* answer : {"Escape", "Return"}) {
        act({"key", "ctrl+s"});
        ASSERT_TRUE(eventually([&] { return has_form(); }));
        EXPECT_TRUE(has_text(contents_of(scene), "edited"));
        act({"key", answer});
        ASSERT_TRUE(eventually([&] { return !has_form(); }));
    }
    EXPECT_FALSE(has_text(contents_of(scene), "edited"));
    quit();
}

TEST_F(RigWindow, ASceneWhoseVideosHaveMovedOpensAndAFolderOfThemMendsIt) {
    create_directory(folder / "card");
    for (const char* name : {"South.MP4", "East.MP4"}) {
        VideoWriter video(folder / "card" / name, {160, 120}, 10);
        for (int frame = 0; frame < 3; ++frame) video.write(Picture{{160, 120}, std::vector<std::uint32_t>(160 * 120)});
        video.commit();
    }
    std::string text;
    for (const char* name : {"south", "up", "east"})
        text += fmt::format("[[camera]]\nname = '{0}'\nsource = '{0}.mp4'\nposition = [0, 0, 0]\ntilt = 0\n", name);
    scene = folder.put("moved.toml", text);
    ASSERT_NO_FATAL_FAILURE(drop({scene}));
    ASSERT_TRUE(eventually([&] { return has_form(); }));
    act({"key", "Return"});
    ASSERT_TRUE(eventually([&] { return has_camera(2); }));
    ASSERT_NO_FATAL_FAILURE(drop({folder / "card"}));
    ASSERT_TRUE(saves([](const Scene& saved) { return saved.cameras[2].source == Words{"card/East.MP4"}; }));
    EXPECT_EQ(load_scene(scene).cameras[0].source, Words{"card/South.MP4"});
    quit();
}

TEST_F(RigWindow, ALiveCamerasPasswordIsKeptInTheSceneFileAlone) {
    // A port of this test's own, on which nothing answers.
    const int port = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(port, reinterpret_cast<sockaddr*>(&address), size), 0);
    ASSERT_EQ(getsockname(port, reinterpret_cast<sockaddr*>(&address), &size), 0);
    const std::string place = fmt::format("127.0.0.1:{}/x", ntohs(address.sin_port));

    ASSERT_NO_FATAL_FAILURE(start_new_scene());
    click(450, 302);  // Connect a live camera
    enter("rtsp://" + place + "\tme\tsecret@1");
    ASSERT_TRUE(eventually([&] { return has_camera(0); }));
    scene = folder / "live.toml";
    act({"key", "ctrl+s"});
    enter(scene);
    ASSERT_TRUE(eventually([&] { return exists(scene); }));
    quit();
    close(port);
    EXPECT_EQ(load_scene(scene).cameras.at(0).source, Words{"rtsp://me:secret%401@" + place});
    const Outcome& said = program->so_far();
    EXPECT_FALSE(has_text(said.out + said.err + folder.get("config/voxelscope/window.json"), "secret"));
}

}  // namespace
}  // namespace vs::test
