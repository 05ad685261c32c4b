#include "scene/scene.hpp"

#include <sys/stat.h>

#include <glm/geometric.hpp>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/load_scene.hpp"
#include "io/export/save_scene.hpp"
#include "scene/settings_table.hpp"
#include "tests/support/places.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using Words = std::vector<std::string>;

const std::string placed = "position = [1, 2, 3]\n";
const std::string aimed = placed + "heading = 0\n";
/// Four lines.
const std::string volume = "[volume]\ncenter = [0, 0, 0]\nsize = [8, 8, 8]\nvoxel = 1\n";
const std::string one_camera = "[[camera]]\n" + aimed;
const std::string east = "rotation = [[0, -1, 0], [0, 0, -1], [1, 0, 0]]\n";
const std::string east_pose = "pose = [[0, 0, 1, 1], [-1, 0, 0, 2], [0, -1, 0, 3]]\n";

const std::string everything = R"(# A site
format = 2

[volume]  # where to look
center = [1.0, -2.5, 110]
size = [160, 80, 96.0]
voxel = 1.25   # métres
decay = 2
blur = 0.5

[motion]
model = "difference"
threshold = 8
sigmas = 5.5

[projection]
mode = "rays"
min_cameras = 2
attenuation = 0.125

[targets]
max_size = 0.5
max_speed = 12

[view]
mode = "emission"
colours = "ice"
low = 0.5
high = "auto"
opacity = 0.25

# The tower
[[camera]]
name = "nörth"
source = "north.mp4"
frame_rate = 25
time_offset = -0.5
position = [0.0, 250.0, 4.0]  # surveyed
rotation = [
    [0, -1, 0],
    [0, 0, -1],
    [1, 0, 0],
]
resolution = [1920, 1080]
intrinsics = [1600.0, 1601.0, 959.5, 539.5]
skew = 0.25
distortion = [-0.1, 0.01, 0, 0, 0.002]

[[camera]]
source = ["a.png", 'b.png']
position = [5, 0, 0]
look_at = [5, 10, 0]
lens = "fisheye"
fov = 190
)";

Scene parse(const std::string& text, const Words& overrides = {}) {
    return parse_scene(text, "s.toml", overrides);
}

SceneCamera camera_of(const std::string& keys, const Words& overrides = {}) {
    return parse(volume + "[[camera]]\n" + keys, overrides).cameras[0];
}

void expect_axes(const Pose& pose, glm::dvec3 right, glm::dvec3 forward) {
    EXPECT_LT(glm::distance(pose.axis(0), right), 1e-9);
    EXPECT_LT(glm::distance(pose.axis(1), glm::cross(forward, right)), 1e-9);
    EXPECT_LT(glm::distance(pose.axis(2), forward), 1e-9);
}

bool same(const Scene& a, const Scene& b) {
    const auto is_same = [](SceneCamera x, const SceneCamera& y) {
        double off = 0;
        for (int axis = 0; axis < 3; ++axis) off += glm::distance(x.pose.axis(axis), y.pose.axis(axis));
        x.pose.camera_from_world = y.pose.camera_from_world;
        x.line = y.line;
        return off < 1e-8 && x == y;
    };
    return a.settings == b.settings &&
           std::equal(a.cameras.begin(), a.cameras.end(), b.cameras.begin(), b.cameras.end(), is_same);
}

TEST(SceneFile, EveryKeyIsRead) {
    const Scene scene = parse(everything);
    const Settings& settings = *scene.settings;
    EXPECT_TRUE(settings.grid == (Grid{{1, -2.5, 110}, {160, 80, 96}, 1.25}));
    EXPECT_EQ(settings.decay_s, 2);
    EXPECT_EQ(settings.blur, 0.5);
    EXPECT_TRUE(settings.motion == (MotionSettings{MotionModel::difference, 8, 5.5}));
    EXPECT_TRUE(settings.projection == (ProjectionSettings{ProjectionMode::rays, 2, 0.125}));
    EXPECT_TRUE(settings.targets == (TargetSettings{0.5, 12, 12, true}));
    EXPECT_TRUE(settings.view == (ViewSettings{MarchMode::emission, ColourMap::ice, 0.5, automatic, 0.25}));

    ASSERT_EQ(scene.cameras.size(), 2U);
    const SceneCamera& north = scene.cameras[0];
    EXPECT_EQ(scene.place(north), "s.toml:35: camera \"nörth\"");
    EXPECT_EQ(north.source, Words{"north.mp4"});
    EXPECT_EQ(north.frame_rate, 25);
    EXPECT_EQ(north.time_offset_s, -0.5);
    EXPECT_EQ(north.pose.position, glm::dvec3(0, 250, 4));
    const Intrinsics intrinsics{{1600, 1601}, {959.5, 539.5}};
    EXPECT_TRUE(
        north.calibration ==
        (Calibration{glm::ivec2(1920, 1080), intrinsics, {}, 0.25, LensKind::pinhole, {-0.1, 0.01, 0, 0, 0.002}}));
    EXPECT_EQ(scene.cameras[1].source, (Words{"a.png", "b.png"}));
    EXPECT_TRUE(scene.cameras[1].calibration == (Calibration{.fov_deg = 190, .kind = LensKind::fisheye}));
    EXPECT_EQ(scene.camera_named("cam2"), 1U);
    EXPECT_TRUE(has_text(error_of([&] { (void)scene.camera_named("x"); }), "the scene has nörth, cam2"));
}

TEST(SceneFile, EveryWayToAimACameraAgrees) {
    for (const std::string& keys :
         {placed + east, placed + "heading = 90", placed + "heading = -270", placed + "look_at = [9, 2, 3]", east_pose,
          std::string("pose = [[0, 0, 1, 1], [-1, 0, 0, 2], [0, -1, 0, 3], [0, 0, 0, 1]]"),
          placed + "rotation = [[0, -1.0009, 0], [0, 0, -0.9991], [1, 0, 0]]"}) {
        SCOPED_TRACE(keys);
        EXPECT_EQ(camera_of(keys).pose.position, glm::dvec3(1, 2, 3));
        expect_axes(camera_of(keys).pose, {0, -1, 0}, {1, 0, 0});
    }
    expect_axes(camera_of(placed + "tilt = 30").pose, {1, 0, 0}, {0, std::sqrt(0.75), 0.5});
    expect_axes(camera_of(aimed + "roll = 90").pose, {0, 0, -1}, {0, 1, 0});
    expect_axes(camera_of(placed + "look_at = [1, 9, 3]\nroll = 90").pose, {0, 0, -1}, {0, 1, 0});
    expect_axes(camera_of(placed + "look_at = [1, 2, 9]").pose, {1, 0, 0}, {0, 0, 1});
}

TEST(SceneFile, CamerasAloneGetAVolumeWhereTheyLookAndDefaultSettings) {
    const std::string cameras =
        "[[camera]]\nposition = [100, 0, 0]\nlook_at = [0, 0, 40]\n"
        "[[camera]]\nposition = [0, 100, 0]\nlook_at = [0, 0, 40]\n";
    const auto holds_target = [](const Grid& grid) {
        return sum_abs(glm::floor(grid.to_grid({0, 0, 40}) / glm::dvec3(grid.size))) == 0;
    };
    const Scene scene = parse(cameras);
    const Grid grid = scene.grid();
    EXPECT_TRUE(holds_target(grid));
    EXPECT_TRUE(scene.settings == Settings{grid});
    EXPECT_EQ(scene.cameras[0].name, "cam1");
    EXPECT_FALSE(scene.cameras[0].frame_rate);

    const Grid coarse = parse("volume.voxel = 4\n" + cameras).settings->grid;
    EXPECT_EQ(coarse.voxel, 4);
    EXPECT_LE(sum_abs(coarse.extent() - grid.extent()), 6);
    const Grid small = parse("volume.size = [10, 10, 10]\n" + cameras).settings->grid;
    EXPECT_DOUBLE_EQ(10 * small.voxel, std::max({grid.extent().x, grid.extent().y, grid.extent().z}));

    const std::string far =
        "[[camera]]\nposition = [1e8, 0, 0]\nheading = 90\n[[camera]]\nposition = [-1e8, 0, 0]\nheading = 90\n";
    const Grid vast = parse("volume.size = [1, 1, 1]\n" + far).settings->grid;
    EXPECT_EQ(vast.voxel, 1e6);
    EXPECT_LE(vast.center.x, 1e8);
}

TEST(SceneFile, ACameraNeedsOnlyASourceAndSavingInventsNothingForIt) {
    const Scene scene = parse_scene(
        "format = 2\n[[camera]]\nsource = 'a.mp4'\n[[camera]]\nposition = [1, 2, 3]\n[[camera]]\nheading = 9\n",
        "s.toml");
    for (const PoseForm form : {PoseForm::as_written, PoseForm::matrix}) {
        const std::vector<SceneCamera> cameras = parse_scene(with_text(scene, form).text, "s.toml").cameras;
        for (std::size_t index = 0; index < 3; ++index) {
            EXPECT_EQ(cameras[index].has_position, index == 1);
            EXPECT_EQ(cameras[index].has_aim, index == 2);
        }
    }
}

TEST(SceneFile, WhatRefineFindsComesBack) {
    Scene scene = parse_scene("[[camera]]\nposition = [1, 2, 3]\nheading = 9\n", "s.toml");
    scene.rig = {false, false, 0.012, false};
    SceneCamera& camera = scene.cameras[0];
    camera.clock_rate = 0.99975125;
    camera.readout_s = -0.021;
    camera.position_error_m = 0;
    camera.aim_error_deg = 0.75;
    const Scene read = parse_scene(with_text(scene, PoseForm::as_written).text, "s.toml");
    EXPECT_TRUE(read.rig == scene.rig);
    const auto found = [](const SceneCamera& one) {
        return std::tuple(one.clock_rate, one.readout_s, one.position_error_m, one.aim_error_deg);
    };
    EXPECT_EQ(found(read.cameras[0]), found(camera));
}

TEST(SceneFile, AFaultInACameraGivesTheLineAndTheCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {placed + "rotation = [[1, 0, 0], [0, 2, 0], [0, 0, 1]]", "7: rotation is not a rotation: its rows"},
        {placed + "rotation = [[1, 0, 0], [0, 1, 0], [0, 0, -1]]", "7: rotation is not a rotation but a mirror"},
        {placed + "rotation = [1, 0, 0, 0, 1, 0, 0, 0, 1]", "7: rotation must be 3 rows of 3"},
        {placed + "rotation = [[nan, 0, 0], [0, 1, 0], [0, 0, 1]]", "7: rotation is NaN"},
        {"pose = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [1, 2, 3, 1]]", "6: pose must end in the row"},
        {"position = [0, nan, 0]", "6: position is NaN"},
        {"position = [0, -inf, 0]", "6: position is infinite"},
        {"position = [0, 0]", "6: position must be a list of 3 numbers, not a list of 2"},
        {"position = [0, 0, '1']", "6: position needs a number, not the text \"1\""},
        {"look_at = [0, 0, 1]", "5: position is missing"},
        {placed + "roll = 3", "7: roll needs heading and tilt, or look_at"},
        {aimed + "clock_rate = 30", "8: clock_rate must be from 0.9 to 1.1"},
        {aimed + "readout = 25", "8: readout must be from -1 to 1"},
        {aimed + "position_error = -1", "8: position_error must be from 0 to"},
        {placed + "look_at = [1, 2, 3]", "7: look_at is the camera's own position"},
        {aimed + east, "7: heading and rotation are alternatives"},
        {placed + east_pose, "6: position and pose are alternatives"},
        {aimed + "fov = 50\nintrinsics = [9, 9, 1, 1]", "8: fov and intrinsics are alternatives"},
        {aimed + "fov = 180", "8: fov must be from 0.01 to 179, not 180"},
        {aimed + "intrinsics = [0, 0, 1, 1]", "8: intrinsics must start with two focal lengths"},
        {aimed + "resolution = [640.5, 480]", "8: resolution needs a whole number"},
        {aimed + "distortion = [1, 2, 3]", "8: distortion must have 4 to 14 values, not 3"},
        {aimed + "lens = 'fisheye'\ndistortion = [0, 0, 0, 0, 0]", "9: distortion must have 4 values, not 5"},
        {aimed + "lens = 'fish-eye'", R"(8: lens cannot be "fish-eye"; did you mean "fisheye"?)"},
        {aimed + "frame_rate = 0", "8: frame_rate must be from"},
        {aimed + "source = ''", "8: source is empty"},
        {aimed + "source = []", "8: source must be a path"},
        {aimed + "source = ['a.png', '']", "8: source must be a path"},
        {aimed + "source = \"a\\u0000b\"", "8: source must be a path"},
        {aimed + "framerate = 30", R"(8: unknown key "framerate"; did you mean "frame_rate"?)"},
        {aimed + "Source = 'a'", R"(8: unknown key "Source"; did you mean "source"?)"},
        {aimed + "zzzz = 1", "8: unknown key \"zzzz\"; the choices are name, source"},
    };
    for (const auto& one : cases) {
        EXPECT_TRUE(has_text(error_of([&] { camera_of(one.first); }),
                             fmt::format("s.toml:{}: camera \"cam1\"{}", one.second[0], one.second.substr(1))));
    }
}

TEST(SceneFile, AFaultElsewhereGivesTheLineAndTheCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"\n[volume\n", "s.toml:2: bad TOML"},
        {"[volume]\nvoxel = 1,5\n", "s.toml:2: bad TOML"},
        {"[volume]\nvoxel = 1\nvoxel = 2\n", "s.toml:3: bad TOML"},
        {"\n# caf\xE9\n", "s.toml:2: bad TOML: the text is not UTF-8"},
        {"[volume]\ncentre = [0, 0, 0]\n", R"(s.toml:2: unknown key "volume.centre"; did you mean "center"?)"},
        {"\n[[cameras]]\n", R"(s.toml:2: unknown key "cameras"; did you mean "camera"?)"},
        {"[volume]\nvoxel = nan\n", "s.toml:2: volume.voxel is NaN"},
        {"[volume]\nvoxel = 0\n", "s.toml:2: volume.voxel must be from"},
        {"[volume]\nsize = [100000, 1, 1]\n", "s.toml:2: volume.size must be from 1 to 2048"},
        {"[motion]\nthreshold = -1\n", "s.toml:2: motion.threshold must be from 0 to 255"},
        {"[motion]\nthreshold = '8'\n", "s.toml:2: motion.threshold must be \"auto\", or a number"},
        {"[motion]\nmodel = true\n", "s.toml:2: motion.model must be text"},
        {"volume = 3\n", "s.toml:1: volume must be a table"},
        {"[[camera]]\nname = 'cam2'\n" + aimed, "s.toml:5: camera 2: name \"cam2\" is taken"},
    };
    for (const auto& one : cases) EXPECT_TRUE(has_text(error_of([&] { parse(one.first + one_camera); }), one.second));
    EXPECT_TRUE(has_text(error_of([] { parse(""); }), "s.toml: the scene has no camera"));
    EXPECT_TRUE(has_text(error_of([] { parse("[camera]\n" + aimed); }), "s.toml:1: camera must be a list of tables"));
    EXPECT_TRUE(has_text(error_of([] { parse(std::string("\0\0\0 ftyp", 8)); }), "s.toml: not a scene file"));
}

TEST(SceneFile, SizeAndNestingAreLimited) {
    const auto times = [](int count, const std::string& part) {
        std::string text;
        while (count-- > 0) text += part;
        return text;
    };
    EXPECT_EQ(parse(volume + times(128, one_camera)).cameras.size(), 128U);
    EXPECT_TRUE(has_text(error_of([&] { parse(times(129, one_camera)); }), "the limit is 128"));
    for (const std::string& text : {"a = " + times(200'000, "["), "a = " + times(200'000, "{b = "),
                                    times(200'000, "a.") + "a = 1", "[" + times(200'000, "'a' . ") + "a]"}) {
        EXPECT_TRUE(has_text(error_of([&] { parse(text); }), "s.toml:1: "));
    }
    const Scratch scratch;
    scratch.put("scene.toml", one_camera + std::string(max_scene_bytes, '\n'));
    EXPECT_TRUE(has_text(error_of([&] { load_scene(scratch.path()); }), "the limit is 33554432"));
    // What is too large to open is not saved either.
    Scene listed = parse(one_camera);
    listed.cameras[0].source.assign(9000, std::string(4000, 'a'));
    EXPECT_TRUE(has_text(error_of([&] { with_text(listed, PoseForm::as_written); }), "the limit is 33554432"));
    EXPECT_TRUE(has_text(error_of([&] { parse("a = [" + times(500'000, "1,") + "]"); }), "more than 500000 values"));
    EXPECT_TRUE(has_text(error_of([&] { parse(times(30'000, "[[a.b]]\n")); }), "more than 50000 keys"));
}

TEST(SceneFile, AFileThatCannotBeReadIsNamed) {
    const Scratch scratch;
    EXPECT_TRUE(has_text(error_of([&] { load_scene(scratch / "x.toml"); }), "x.toml: no such file"));
    EXPECT_TRUE(has_text(error_of([&] { load_scene(scratch.path()); }), "scene.toml: no such file"));
    ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
    EXPECT_TRUE(has_text(error_of([&] { load_scene(scratch / "pipe"); }), "pipe: it is not a regular file"));
}

TEST(SceneFile, ItReadsTheSameAsOtherSystemsSaveIt) {
    std::string crlf, cr, little = "\xFF\xFE", big = "\xFE\xFF";
    for (const char letter : everything) {
        crlf += letter == '\n' ? "\r\n" : std::string{letter};
        cr += letter == '\n' ? '\r' : letter;
        // The only letters beyond ASCII here are C3 xx in UTF-8, and 00 (xx + 40) in UTF-16.
        if (letter == '\xC3') continue;
        const auto low = static_cast<char>((letter & 0x80) != 0 ? letter + 0x40 : letter);
        little += {low, '\0'};
        big += {'\0', low};
    }
    const Scene plain = parse(everything);
    for (const std::string& text : {crlf, cr, "\xEF\xBB\xBF" + crlf, little, big}) {
        EXPECT_TRUE(parse(text).cameras == plain.cameras && parse(text).settings == plain.settings);
    }
}

TEST(SceneFile, BackslashesInPathsAreSeparators) {
    for (const char* path : {R"("new\top\users\a.mp4")", R"("new\\top\\users\\a.mp4")", R"('new\top\users\a.mp4')"}) {
        const Scene scene = parse_scene(volume + one_camera + "source = " + path, "site/s.toml");
        EXPECT_EQ(scene.resolve(scene.cameras[0].source[0]), "site/new/top/users/a.mp4");
    }
    EXPECT_EQ(camera_of(aimed + R"(source = ["\u00e9.png", "a\b.png"])").source, (Words{"é.png", "a/b.png"}));
    EXPECT_EQ(camera_of(aimed + "source = 'a'\nname = \"a\\tb\"").name, "a\tb");
}

TEST(SceneFile, MutatedTextIsReadOrRefusedByName) {
    const Words pieces{"",  "\n", "\"",   "'''",   "\\",  "[",      "]]",   "{",          "=",
                       ".", "#",  "-nan", "1e308", "-1e", "\xC3\n", "\xFF", "[[camera]]", "99999999999999999999"};
    for_all([&] {
        std::string text = everything;
        for (int edit = any_int(1, 3); edit > 0; --edit) {
            text.replace(any_int(0, static_cast<int>(text.size())), any_int(0, 6),
                         pieces[any_int(0, static_cast<int>(pieces.size()) - 1)]);
        }
        const std::string error = error_of([&] { parse(text); });
        RC_ASSERT(error == "no error" || error.starts_with("s.toml:"));
    });
}

TEST(Override, ReplacesOrAddsAValueWithOrWithoutQuotesAndBrackets) {
    const Scene scene = parse(everything, {"motion.threshold=auto", "motion.model=none", "volume.size=1,2,3",
                                           " volume.center = [4, 5, 6] ", "view.colours=\"grey\"", "volume.blur=1",
                                           "volume.blur=2", "camera.nörth.fov=45", "camera.nörth.distortion=[]"});
    EXPECT_TRUE(scene.settings->motion == (MotionSettings{MotionModel::none, automatic, 5.5}));
    EXPECT_TRUE(scene.grid() == (Grid{{4, 5, 6}, {1, 2, 3}, 1.25}));
    EXPECT_EQ(scene.settings->view.colours, ColourMap::grey);
    EXPECT_EQ(scene.settings->blur, 2);
    EXPECT_TRUE(scene.cameras[0].calibration == (Calibration{glm::ivec2(1920, 1080), {}, 45, 0.25}));
    EXPECT_EQ(parse(one_camera, {"targets.max_size=7"}).settings->targets.max_size, 7);
}

TEST(Override, NamesAndPathsStayTextWhateverTheyLookLike) {
    for (const std::string text : {"12", "2024-05-01", "true", "a=b, c.mp4", "[ab]*.png", "a#1.mp4", "1,2"}) {
        EXPECT_EQ(camera_of(aimed, {"camera.cam1.source=" + text}).source, Words{text});
        EXPECT_EQ(camera_of(aimed, {"camera.cam1.name=" + text}).name, text);
    }
    EXPECT_EQ(camera_of(aimed, {"camera.cam1.source=['a', 'b']"}).source, (Words{"a", "b"}));
    EXPECT_EQ(camera_of(aimed, {R"(camera.cam1.source="new\top.mp4")"}).source, Words{"new/top.mp4"});
}

TEST(Override, OnePartOfAPoseLeavesTheRestHoweverItWasWritten) {
    const double cosine = std::sqrt(0.75);
    for (const std::string& keys :
         {placed + east, placed + "heading = 90", placed + "look_at = [9, 2, 3]", east_pose}) {
        SCOPED_TRACE(keys);
        expect_axes(camera_of(keys, {"camera.cam1.tilt=30"}).pose, {0, -1, 0}, {cosine, 0, 0.5});
        expect_axes(camera_of(keys, {"camera.cam1.roll=90"}).pose, {0, 0, -1}, {1, 0, 0});
        expect_axes(camera_of(keys, {"camera.cam1.look_at=1,9,3"}).pose, {1, 0, 0}, {0, 1, 0});
        expect_axes(camera_of(keys, {"camera.cam1.position=0,2,3"}).pose, {0, -1, 0}, {1, 0, 0});
        EXPECT_EQ(camera_of(keys, {"camera.cam1." + east}).pose.position, glm::dvec3(1, 2, 3));
    }
    expect_axes(camera_of(placed + "rotation = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]", {"camera.cam1.heading=90"}).pose,
                {0, -1, 0}, {0, 0, 1});
}

TEST(Override, AFaultIsBlamedOnItAndNotOnALine) {
    const auto fault = [](const std::string& assignment) { return error_of([&] { parse(everything, {assignment}); }); };
    EXPECT_TRUE(has_text(fault("motion.threshold=999"), "s.toml with --set: motion.threshold must be from"));
    EXPECT_TRUE(has_text(fault("motion.threshold=8 # x\ny = 1"), "s.toml with --set: motion.threshold must be"));
    EXPECT_TRUE(has_text(fault("motion.treshold=1"), R"(--set: unknown key "motion.treshold"; did you mean)"));
    EXPECT_TRUE(has_text(fault("motoin.threshold=1"), R"(--set: unknown key "motoin"; did you mean "motion"?)"));
    EXPECT_TRUE(has_text(fault("camera.west.fov=1"), "--set camera.west.fov=1: the scene has no camera \"west\""));
    EXPECT_TRUE(has_text(fault("format.x=1"), "format is not a table"));
    for (const char* bad : {"", "threshold=1", "motion.threshold", "camera.fov=1", "a.b.c=1"}) {
        EXPECT_TRUE(has_text(fault(bad), "expected TABLE.KEY=VALUE"));
    }
}

class Saving : public testing::Test {
protected:
    Scene open(const std::string& text) { return load_scene(scratch.put("s.toml", text)); }
    std::string saved_text(const Scene& scene) {
        save_scene(scene, scene.file);
        EXPECT_TRUE(same(load_scene(scene.file), scene));
        return scratch.get("s.toml");
    }
    Scratch scratch;
};

TEST_F(Saving, ChangesOnlyTheValuesThatDiffer) {
    Scene scene = open(everything);
    EXPECT_EQ(saved_text(scene), everything);
    scene.grid().voxel = 2;
    scene.cameras[0].name = "sud \"é\"";
    scene.cameras[0].frame_rate.reset();
    scene.cameras[1].time_offset_s = 0.25;
    std::string expected = everything + "time_offset = 0.25\n";
    expected.replace(expected.find("1.25"), 4, "2.0");
    expected.replace(expected.find("nörth"), 6, R"(sud \"é\")");
    expected.erase(expected.find("frame_rate"), 16);
    EXPECT_EQ(saved_text(scene), expected);
}

TEST_F(Saving, MovingACameraLeavesItsRotationAsItWasWritten) {
    Scene scene = open(everything);
    scene.cameras[0].pose.position.z = 5;
    std::string expected = everything;
    expected.replace(expected.find("250.0, 4.0"), 10, "250.0, 5.0");
    EXPECT_EQ(saved_text(scene), expected);
}

TEST_F(Saving, AnyAimSurvivesWithTheCommentsAroundIt) {
    for (const double tilt : {0.0, 33.3, 90.0, -90.0, 89.9999999, 89.999, 180.0}) {
        for (const double turn : {0.0, 180.0, 359.999999999, 123.456}) {
            Scene scene = open(everything);
            for (SceneCamera& camera : scene.cameras) camera.pose.camera_from_world = rotation_of({turn, tilt, -turn});
            EXPECT_TRUE(has_text(saved_text(scene), "# surveyed")) << tilt << ", " << turn;
        }
    }
}

TEST_F(Saving, AnyChangeComesBack) {
    const Words texts{everything,
                      "format = 2\n" + volume + "[[camera]]\r\n" + east_pose + "[[camera]]\n" + placed + "tilt = 5"};
    const Words names{"plain", "a b", "qu\"o'te", "é#[x]=.", "tab\tnew\nline"};
    for_all([&] {
        Scene scene = parse_scene(texts[any_int(0, 1)], scratch / "s.toml");
        for (const Setting& setting : all_settings()) {
            if (any_int(0, 5) != 0) continue;
            const double value = any_int(1, 64) / (setting.kind == Setting::Kind::number ? 8.0 : 1.0);
            setting.set(*scene.settings, any_int(0, setting.count - 1), std::clamp(value, setting.min, setting.max));
        }
        SceneCamera& camera = scene.cameras[any_int(0, 1)];
        const auto sometimes = [] { return any_int(0, 2) == 0; };
        if (sometimes()) camera.name = names[any_int(0, 4)];
        if (sometimes()) camera.source = Words(any_int(0, 2), names[any_int(0, 4)]);
        if (sometimes()) camera.frame_rate = any_int(1, 999) / 10.0;
        if (sometimes()) camera.pose.position.x = any_int(-99999, 99999) / 1000.0;
        if (sometimes())
            camera.pose.camera_from_world =
                rotation_of({any_between(0, 360), any_between(-90, 90), any_between(-180, 180)});
        if (sometimes()) camera.calibration = {.fov_deg = any_int(1, 179) * 1.0};
        if (sometimes()) camera.calibration = {glm::ivec2(64, 48), Intrinsics{{50, 51}, {31.5, 23.5}}};
        const Scene saved = save_scene(scene, scene.file);
        RC_ASSERT(same(load_scene(scene.file), scene));
        RC_ASSERT(saved.text.starts_with(scene.text.substr(0, 8)));
    });
}

const std::string two_cameras =
    "[[camera]]\nposition = [0, -50, 2]\nlook_at = [0, 0, 20]\nfov = 60\n"
    "[[camera]]\nposition = [50, 0, 2]\nlook_at = [0, 0, 20]\nfov = 60\n";

TEST(Limits, AreOpenInEitherFormatUntilTheSceneSetsThem) {
    for (const std::string format : {"", "format = 1\n", "format = 2\n"}) {
        const Settings open = *parse(format + two_cameras).settings;
        EXPECT_TRUE(open.targets == (TargetSettings{automatic, automatic, 12, false}));
        EXPECT_EQ(open.projection.cameras_for_voxel(), 3);
        EXPECT_EQ(open.projection.cameras_for_track(), 2);
    }
    const std::string limited = "targets = {max_size = 2, max_speed = 9}\nprojection.min_cameras = 4\n" + two_cameras;
    EXPECT_EQ(parse(limited).settings->projection.cameras_for_track(), 4);
    EXPECT_TRUE(
        parse(limited, {"targets.max_size=auto", "targets.max_speed=auto", "projection.min_cameras=auto"}).settings ==
        parse(two_cameras).settings);
    for (const char* wrong : {"projection.min_cameras=2.5", "projection.min_cameras=-1", "targets.max_size=-1"})
        EXPECT_THROW(parse(two_cameras, {wrong}), Error) << wrong;
}

TEST(Limits, OnlyTheUsersOwnBoxIsOne) {
    const auto keeps = [](const Words& sets) { return parse(two_cameras, sets).settings->targets.keeps_to_volume; };
    EXPECT_FALSE(keeps({"volume.voxel=1", "volume.decay=1"}));
    EXPECT_TRUE(keeps({"volume.center=0,0,20"}));
    EXPECT_TRUE(keeps({"volume.size=8,8,8"}));
    EXPECT_FALSE(keeps({"volume.size=8,8,8", "volume.outside=tracked"}));
    EXPECT_TRUE(keeps({"volume.outside=dropped"}));
}

TEST_F(Saving, AFittedBoxDoesNotBecomeALimit) {
    for (const PoseForm form : {PoseForm::as_written, PoseForm::matrix}) {
        for (const bool is_afresh : {false, true}) {
            Scene scene = open("format = 2\n" + two_cameras);
            EXPECT_FALSE(has_text(saved_text(scene), "[volume]"));
            scene.cameras[0].pose.position.y = -80;
            if (is_afresh) scene.text.clear();  // as a recording's is
            const Scene again = load_scene(save_scene(scene, scene.file, form).file);
            EXPECT_TRUE(has_text(again.text, "size = "));
            EXPECT_TRUE(again.grid() == scene.grid());
            EXPECT_FALSE(again.settings->targets.keeps_to_volume);
        }
    }
}

TEST_F(Saving, LimitsCanBeSetAndLifted) {
    Scene scene = open("format = 2\n" + two_cameras);
    const Settings lifted = *scene.settings;
    scene.grid().center.z += 1;
    scene.settings->targets = {0.5, 20, 12, true};
    scene.settings->projection.min_cameras = 2;
    scene = load_scene(save_scene(scene, scene.file).file);
    EXPECT_TRUE(scene.settings->targets == (TargetSettings{0.5, 20, 12, true}));
    EXPECT_TRUE(has_text(scene.text, "min_cameras = 2\n"));
    EXPECT_FALSE(has_text(scene.text, "outside"));
    *scene.settings = lifted;
    EXPECT_TRUE(*load_scene(save_scene(scene, scene.file).file).settings == lifted);
}

TEST_F(Saving, KeepsWindowsLineEnds) {
    Scene scene = open("format = 2\r\n[[camera]]\r\nposition = [0, 0, 0]\r\ntilt = 5");
    scene.settings->motion.threshold = 3;
    scene.cameras[0].time_offset_s = 1;
    EXPECT_EQ(saved_text(scene),
              "format = 2\r\n[[camera]]\r\nposition = [0, 0, 0]\r\ntilt = 5\r\ntime_offset = "
              "1.0\r\n\r\n[motion]\r\nthreshold = 3.0\r\n");
}

TEST_F(Saving, InlineAndDottedTablesComeBack) {
    Scene scene = open("motion.sigmas = 5\nview = {mode = 'emission'}\ncamera = [{position = [0, 0, 0], tilt = 5}]\n");
    scene.settings->motion.threshold = 3;
    scene.settings->view.mode = MarchMode::maximum;
    scene.cameras[0].pose.camera_from_world = rotation_of({10, 20, 30});
    EXPECT_TRUE(has_text(saved_text(scene), "threshold = 3.0"));
}

TEST_F(Saving, PathsHoldFromAnotherFolder) {
    create_directories(scratch / "far/away");
    create_directory_symlink("far/away", scratch / "link");
    const Path video = scratch.put("site/clips/a.mp4", "x");
    std::string text;
    for (const std::string& source : Words{"clips/a.mp4", "clips/", "clips/*.png", video.string(), "demo:north"}) {
        text += fmt::format("{}source = '{}'\n", one_camera, source);
    }
    const Scene scene = load_scene(scratch.put("site/s.toml", volume + text));
    for (const char* file : {"t.toml", "far/t.toml", "link/t.toml", "site/clips/t.toml"}) {
        const Scene saved = save_scene(scene, scratch / file);
        const Scene opened = load_scene(scratch / file);
        EXPECT_TRUE(same(saved, opened));
        const auto path = [&](std::size_t camera) {
            return weakly_canonical(opened.resolve(opened.cameras[camera].source[0]));
        };
        EXPECT_EQ(path(0), video);
        EXPECT_TRUE(equivalent(path(1), video.parent_path()));
        EXPECT_EQ(path(2), video.parent_path() / "*.png");
        EXPECT_EQ(opened.cameras[3].source[0], video.string());
        EXPECT_EQ(opened.cameras[4].source[0], "demo:north");
    }
}

TEST_F(Saving, LaterMessagesGiveTheNewLines) {
    Scene scene = open(everything);
    scene.cameras[0].frame_rate.reset();
    EXPECT_EQ(save_scene(scene, scene.file).cameras[1].line, scene.cameras[1].line - 1);
}

TEST_F(Saving, ASceneThatWouldNotOpenLeavesTheFileAlone) {
    Scene scene = open(everything);
    scene.cameras[1].name = scene.cameras[0].name;
    EXPECT_TRUE(has_text(error_of([&] { save_scene(scene, scene.file); }), "not saved"));
    EXPECT_EQ(scratch.get("s.toml"), everything);
}

TEST(SceneManual, MentionsEverySettingAndChoiceAndItsExampleOpens) {
    const std::string manual = read_file(source_folder() / "docs/scene-file.md", max_scene_bytes);
    for (const Setting& setting : all_settings()) {
        EXPECT_TRUE(has_text(manual, fmt::format("| `{}.{}` |", setting.table, setting.key)));
        for (const char* choice : setting.choices) EXPECT_TRUE(has_text(manual, fmt::format("`\"{}\"`", choice)));
    }
    const std::size_t start = manual.find("```toml") + 7;
    EXPECT_EQ(parse(manual.substr(start, manual.find("```", start) - start)).cameras.size(), 2U);
}

}  // namespace
}  // namespace vs::test
