#include "tests/app/small_scene.hpp"

#include <algorithm>

#include "io/export/png.hpp"

namespace vs::test {
namespace {

constexpr std::string_view scene_text = R"(# A ball that stands still.
[volume]
center = [0.0, 0.0, 0.0]
size = [24, 20, 16]
voxel = 0.5

[motion]
model = "none"
threshold = 20.0

[targets]
max_size = 3.0

[[camera]]
name = "south"
source = "south"
frame_rate = 10.0
position = [0.0, -20.0, 0.0]
rotation = [[1, 0, 0], [0, 0, -1], [0, 1, 0]]
resolution = [160, 120]
intrinsics = [200.0, 200.0, 80.0, 60.0]

[[camera]]
name = "east"
source = "east"
frame_rate = 10.0
position = [20.0, 0.0, 0.0]
rotation = [[0, 1, 0], [0, 0, -1], [-1, 0, 0]]
resolution = [160, 120]
intrinsics = [200.0, 200.0, 80.0, 60.0]
)";

void put_still(const Path& folder, int frame, double right_m, double down_m, double ahead_m, double radius_m) {
    Picture picture{{160, 120}};
    for (int y = 0; y < 120; ++y) {
        for (int x = 0; x < 160; ++x) {
            const double miss_m = std::hypot((x - 80) * ahead_m / 200 - right_m, (y - 60) * ahead_m / 200 - down_m);
            picture.pixels.push_back(miss_m < radius_m ? 0x646464 : 0);
        }
    }
    create_directory(folder);
    OutputFile file(folder / (std::to_string(frame) + ".png"));
    write_png(file, picture);
    file.commit();
}

void film(const Path& folder, int frame, glm::dvec3 ball, double radius_m) {
    put_still(folder / "south", frame, ball.x, -ball.z, 20 + ball.y, radius_m);
    put_still(folder / "east", frame, ball.y, -ball.z, 20 - ball.x, radius_m);
}

}  // namespace

SmallScene::SmallScene() {
    write_file(scene, scene_text);
    for (int frame = 0; frame < 6; ++frame) film(folder.path(), frame, {2.25, -1.25, 1.25}, 0.8);
}

glm::dvec3 SmallScene::flying_ball_at(double time_s) {
    // Across both pictures: what stands still in one from its first frame on is background there.
    return {5 * time_s - 5, 5 * time_s - 5, 1.25};
}

void SmallScene::let_the_ball_fly(int first_frame) {
    edit("max_size = 3.0", "max_size = 1.5");
    for (int frame = 0; frame < 20; ++frame)
        film(folder.path(), frame, flying_ball_at(frame / 10.0), frame < first_frame ? 0 : 0.5);
}

std::string SmallScene::edit(const std::string& from, const std::string& to) {
    std::string text = contents_of(scene);
    const std::size_t at = text.find(from);
    write_file(scene, text.replace(at, from.size(), to));
    text.resize(at);
    return "scene.toml:" + std::to_string(std::ranges::count(text, '\n') + 1);
}

std::string contents_of(const Path& file) {
    return read_file(file, std::size_t{1} << 28U);
}

testing::AssertionResult ends(const Outcome& outcome, int status, const Words& words) {
    if (outcome.status != status)
        return testing::AssertionFailure() << "expected status " << status << ", got " << outcome;
    for (const std::string& word : words) {
        if ((status == 0 ? outcome.out : outcome.err).find(word) == std::string::npos)
            return testing::AssertionFailure() << "expected \"" << word << "\", got " << outcome;
    }
    return testing::AssertionSuccess();
}

}  // namespace vs::test
