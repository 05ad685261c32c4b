// Saving a scene whose cameras or site have changed.
#include <algorithm>

#include <glm/geometric.hpp>

#include "core/base/error.hpp"
#include "engine/load_scene.hpp"
#include "io/export/save_scene.hpp"
#include "scene/scene.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

const std::string head = "# The field\nformat = 2\n[volume]\ncenter = [0, 0, 0]\nsize = [8, 8, 8]\nvoxel = 1\n";
const std::string site = "\n[site]  # by the gate\norigin = [47, 8, 500]\n";
const std::string mast =
    "# On the mast\n[[camera]]\nname = 'mast'\nlocation = [47.001, 8, 510]  # GNSS\nheading = 180\n";
const std::string roof = "# On the roof\n[[camera]]\nposition = [9, 0, 0]\nlook_at = [0, 0, 5]  # the tree\n# windy\n";
const std::string shed =
    "[[camera]]\nname = 'shed'\npose = [\n  [0, 0, 1, 1],  # x\n  [-1, 0, 0, 2],\n  [0, -1, 0, 3]]\n";
const std::string field = head + site + "\n" + mast + "\n" + roof + "\n" + shed;

bool is_near(const SceneCamera& a, const SceneCamera& b) {
    double off = glm::distance(a.pose.position, b.pose.position) / 1e4;
    for (int axis = 0; axis < 3; ++axis) off += glm::distance(a.pose.axis(axis), b.pose.axis(axis));
    return off < 1e-8 && a.name == b.name && a.source == b.source && a.time_offset_s == b.time_offset_s;
}

class SceneEditing : public testing::Test {
protected:
    std::string saved(PoseForm form = PoseForm::as_written) {
        save_scene(scene, file, form);
        const Scene opened = load_scene(file, {}, IfEmpty::allow);
        EXPECT_TRUE(std::ranges::equal(opened.cameras, scene.cameras, is_near)) << opened.text;
        EXPECT_TRUE(opened.site == scene.site && opened.settings == scene.settings) << opened.text;
        return opened.text;
    }

    Scratch scratch;
    Path file = scratch / "s.toml";
    Scene scene = parse_scene(field, file);
};

TEST_F(SceneEditing, ReorderedCamerasTakeTheirCommentsAndNamesAlong) {
    EXPECT_EQ(saved(), field);
    std::rotate(scene.cameras.begin(), scene.cameras.begin() + 1, scene.cameras.end());
    std::string named = roof;
    named.insert(named.find("# windy"), "name = \"cam2\"\n");
    const std::string text = saved();
    EXPECT_TRUE(text.starts_with(head + site + "\n" + named + "\n[[camera]]\nname = \"shed\"")) << text;
    EXPECT_TRUE(has_text(text, "# On the mast\n[[camera]]\nname = \"mast\"\nlocation = [47.001, 8, 510]  # GNSS\n"));
}

TEST_F(SceneEditing, ACamerasOwnSettingsAreSavedAndTakenOutAgain) {
    const std::vector<SceneCamera> before = scene.cameras;
    scene.cameras[0].threshold = automatic;
    scene.cameras[1].threshold = 0.25;
    scene.cameras[1].sigmas = 4;
    scene.cameras[2].is_enabled = false;
    const auto own = [](const SceneCamera& one) { return std::tie(one.threshold, one.sigmas, one.is_enabled); };
    const Scene opened = parse_scene(saved(), file);
    EXPECT_TRUE(std::ranges::equal(opened.cameras, scene.cameras, {}, own, own)) << opened.text;
    scene.cameras = before;
    EXPECT_EQ(saved(), field);
    for (const char* line : {"threshold = 256", "threshold = '8'", "sigmas = 'auto'", "sigmas = 0", "enabled = 0"})
        EXPECT_THROW(parse_scene(field + line, file), Error) << line;
}

TEST_F(SceneEditing, ARemovedCameraTakesOnlyItsOwnComments) {
    scene.cameras.pop_back();
    EXPECT_EQ(saved(), head + site + "\n" + mast + "\n" + roof);
    scene.cameras.clear();
    EXPECT_EQ(saved(), head + site);
}

TEST_F(SceneEditing, CamerasMaySwapNames) {
    std::swap(scene.cameras[0].name, scene.cameras[2].name);
    EXPECT_TRUE(has_text(saved(), "# On the mast\n[[camera]]\nname = \"shed\"\nlocation"));
}

TEST_F(SceneEditing, ANewSceneHoldsJustWhatWasSet) {
    scene = parse_scene("", {}, {}, IfEmpty::allow);
    EXPECT_EQ(saved(), "format = 2\n");
    scene.cameras.push_back({.name = "a", .pose = {{1, 2, 3}, rotation_of({10, 20, 0})}});
    EXPECT_TRUE(
        has_text(saved(), "format = 2\n\n[[camera]]\nname = \"a\"\nposition = [1.0, 2.0, 3.0]\nheading = 10.0\n"));
}

TEST_F(SceneEditing, ACameraByLocationStaysSo) {
    SceneCamera& camera = scene.cameras[0];
    camera.pose.position = scene.site->to_world({47.002, 8.001, 511});
    camera.pose.camera_from_world = scene.rotation_of(camera, {170, 0, 0});
    EXPECT_TRUE(has_text(saved(), "location = [47.002, 8.001, 511.0]  # GNSS\nheading = 170.0\n\n"));
}

TEST_F(SceneEditing, AMovedSiteLeavesLocationsAlone) {
    scene.set_site(GeoSite{{47.5, 8.25, 400}, Heights::sea});
    std::string expected = field;
    expected.replace(expected.find("[47, 8, 500]"), 12, "[47.5, 8.25, 400.0]");
    EXPECT_EQ(saved(), expected);
    scene.set_site(std::nullopt);
    EXPECT_EQ(saved().find("[site]"), std::string::npos);
}

TEST_F(SceneEditing, TheMatrixFormSpellsOutEveryCameraAndKeepsEveryComment) {
    const std::string text = saved(PoseForm::matrix);
    for (const std::string key : {"\nposition = ", "\nrotation = ", "\ntime_offset = "}) {
        int count = 0;
        for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) ++count;
        EXPECT_EQ(count, 3) << text;
    }
    for (const char* comment : {"# GNSS", "# the tree", "# windy", "# x"}) EXPECT_TRUE(has_text(text, comment));
}

TEST_F(SceneEditing, InlineTablesKeepTheirComments) {
    scene = parse_scene("# one\ncamera = [{name = '#', position = [0, 0, 0], tilt = 5}]  # two\n", file);
    scene.cameras.push_back({.name = "b"});
    EXPECT_TRUE(saved().starts_with("# one\n# two\nformat = 2\n"));
}

TEST_F(SceneEditing, AnyRunOfEditsComesBackInPlace) {
    for_all([&] {
        scene = parse_scene(field, file);
        for (int edit = any_int(1, 5); edit > 0 && !scene.cameras.empty(); --edit) {
            const auto camera = scene.cameras.begin() + any_int(0, static_cast<int>(scene.cameras.size()) - 1);
            switch (any_int(0, 7)) {
                case 0:
                    scene.cameras.erase(camera);
                    break;
                case 1:
                    scene.cameras.insert(camera, SceneCamera(*camera))->name = fmt::format("copy {}", edit);
                    break;
                case 2:
                    camera->name = fmt::format("name {}", edit);
                    break;
                case 3:
                    std::swap(*camera, scene.cameras[0]);
                    break;
                case 4:
                    camera->pose.position.x += any_between(-50, 50);
                    break;
                case 5:
                    camera->pose.camera_from_world = rotation_of({any_between(0, 360), 90.0 * any_int(0, 1)});
                    break;
                case 6:
                    camera->by_location = !camera->by_location;
                    break;
                default:
                    camera->source = {"a.mp4"};
            }
        }
        RC_ASSERT(saved(any_int(0, 3) == 0 ? PoseForm::matrix : PoseForm::as_written).starts_with(head + site));
    });
}

}  // namespace
}  // namespace vs::test
