#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "core/base/error.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "scene/calibrated.hpp"
#include "scene/scene.hpp"

namespace vs::commands {
namespace {

void run(const Common& common, const std::string& camera, glm::dvec3 point) {
    const Scene scene = load_scene(common.scene, common.overrides);
    const SceneCamera& found = scene.cameras[scene.camera_named(camera)];
    require_calibrated(scene, found);
    const Calibration& calibration = found.calibration;
    const bool needs_size = !calibration.resolution && !calibration.intrinsics;
    if (needs_size && !has_source(found))
        throw Error("{}: a field of view gives pixels only with a resolution or a source", scene.place(found));
    const glm::ivec2 size = needs_size ? open_source(scene, found, warn)->info().size : nominal_size(calibration);
    const Camera placed{found.pose, make_lens(calibration, size)};
    const std::optional<glm::vec2> pixel = placed.project(point);
    if (!pixel) {
        throw Error("camera \"{}\" cannot see that point: it is {}", camera,
                    placed.depth(point) > 0 ? "past the fold of its distortion" : "behind the camera");
    }
    fmt::print("{:.4f} {:.4f}\n", pixel->x, pixel->y);
    if ((needs_size || calibration.resolution) && !in_image(placed.lens, *pixel)) say("That is outside the picture.");
}

}  // namespace

Action project(Arguments& arguments, Common& common) {
    auto camera = std::make_shared<std::string>();
    auto point = std::make_shared<glm::dvec3>();
    add_scene(arguments, common, true);
    arguments.text("--camera", *camera, "NAME", "The camera's name", Arguments::Count::required);
    arguments.option("--point", "X,Y,Z", "In the world, in metres", Arguments::Count::required,
                     [=](const std::string& text) {
                         const std::vector<double> values = parse_numbers(text, 3, "three numbers: X,Y,Z");
                         *point = {values[0], values[1], values[2]};
                     });
    return [=, &common] { run(common, *camera, *point); };
}

}  // namespace vs::commands
