#include "io/calibration/pose_file.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "io/cloud/formats.hpp"
#include "io/source/sequence.hpp"

namespace vs {
namespace {

Pose parse_pose(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == ',' || letter == ';' || letter == '[' || letter == ']'; }, ' ');
    text = without_comments(text);
    clouds::Scanner scanner(text);
    std::vector<double> v;
    for (double value = 0; scanner.read(Scalar::f64, reinterpret_cast<std::uint8_t*>(&value));) v.push_back(value);
    if (v.size() != 12 && v.size() != 16) throw Error("it has {} numbers, and a pose is 3 or 4 rows of 4", v.size());
    if (!std::ranges::all_of(v, [](double value) { return std::abs(value) <= 1e8; }))
        throw Error("it has a number that is not finite, or beyond 1e8");
    if (v.size() == 16 && std::abs(v[12]) + std::abs(v[13]) + std::abs(v[14]) + std::abs(v[15] - 1) > 1e-3)
        throw Error("it must end in the row 0 0 0 1; is it transposed?");
    const glm::dmat3 world_from_camera(v[0], v[4], v[8], v[1], v[5], v[9], v[2], v[6], v[10]);
    return {{v[3], v[7], v[11]}, glm::transpose(checked_rotation(world_from_camera))};
}

}  // namespace

std::vector<Path> pose_files(const Scene& scene, const SceneCamera& camera) {
    std::error_code ignored;
    const auto is_text = [](const Path& file) { return extension_of(file) == ".txt"; };
    const auto is_any = [](const Path& /*file*/) { return true; };
    return files_of(scene, {camera.poses}, is_directory(scene.resolve(camera.poses), ignored) ? +is_text : +is_any,
                    "pose");
}

Pose read_pose_file(const Path& file) {
    constexpr std::size_t most_bytes = 1U << 16U;
    std::string text = read_file(file, most_bytes);
    return with_context("cannot read " + file.string(), [&] { return parse_pose(to_utf8(std::move(text))); });
}

}  // namespace vs
