#include <algorithm>

#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/coverage.hpp"
#include "core/error.hpp"
#include "core/processor.hpp"
#include "io/mask.hpp"
#include "io/open_source.hpp"

namespace vs::commands {
namespace {

void run(const Common& common) {
    const Scene scene = load_scene(common.scene, common.overrides);
    const BackendChoice choice = choose_backend(common.backend);
    int faults = 0;
    const auto fault = [&](const std::string& text) {
        ++faults;
        say("error: " + text);
    };

    std::vector<Camera> cameras;
    std::vector<std::optional<SourceInfo>> sources;
    for (const SceneCamera& camera : scene.cameras) {
        throw_if_stopped();
        std::optional<SourceInfo>& info = sources.emplace_back();
        try {
            info = open_source(scene, camera, warn)->info();
        } catch (const Error& error) {
            fault(error.what());
        }
        try {
            open_mask(scene, camera, info ? std::optional(info->size) : std::nullopt);
        } catch (const Error& error) {
            fault(error.what());
        }
        cameras.push_back(
            {camera.pose, make_lens(camera.calibration, info ? info->size : nominal_size(camera.calibration))});
    }
    try {
        const Processor trial(*choice.backend, cameras.size(), scene.settings);
    } catch (const Error& error) {
        fault(fmt::format("{}: {}", scene.place(scene.volume_line), error.what()));
    }

    const Grid& grid = scene.settings.grid;
    const Coverage coverage = measure_coverage(cameras, grid);
    double latest_start_s = -INFINITY;
    double earliest_end_s = INFINITY;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const std::optional<SourceInfo>& info = sources[index];
        fmt::print("{}: {}; sees {:.0f} % of the volume\n", camera.name,
                   info ? fmt::format("{} x {}, {:.5g} frames a second, {:.2f} s ({})", info->size.x, info->size.y,
                                      info->frame_rate, info->duration_s, info->format)
                        : "does not open",
                   100 * coverage.by_camera[index]);
        if (!camera.calibration.intrinsics && camera.calibration.fov_deg == Calibration{}.fov_deg) {
            fmt::print("{}: its field of view is {} degrees, which is also the default\n", camera.name,
                       camera.calibration.fov_deg);
        }
        if (coverage.by_camera[index] == 0) {
            warn(fmt::format("{}: sees none of the volume, which is {}", scene.place(camera),
                             camera.pose.to_camera(grid.center).z > 0 ? "outside its picture"
                                                                      : "behind it; is the rotation inverted?"));
        }
        latest_start_s = std::max(latest_start_s, camera.time_offset_s);
        if (info && info->duration_s > 0)
            earliest_end_s = std::min(earliest_end_s, camera.time_offset_s + info->duration_s);
    }
    fmt::print("volume: {} x {} x {} voxels of {:g} m around ({:g}, {:g}, {:g}), {}\n", grid.size.x, grid.size.y,
               grid.size.z, grid.voxel, grid.center.x, grid.center.y, grid.center.z,
               describe_bytes(VolumeStore::bytes_for(grid.size)));
    fmt::print("coverage: {:.0f} % by two cameras or more, {:.0f} % by three or more\n", 100 * coverage.by_two,
               100 * coverage.by_three);
    std::fflush(stdout);

    if (latest_start_s >= earliest_end_s) warn("there is no time at which every camera has a frame; check time_offset");
    if (coverage.by_two == 0 && scene.settings.projection.mode != ProjectionMode::rays) {
        fault(fmt::format("{}: no part of the volume is seen by two cameras, so nothing can be found", scene.title()));
    }
    if (faults > 0) throw Error("{} has {} {}", scene.title(), faults, faults == 1 ? "fault" : "faults");
    say(choice.explain());
    fmt::print("no faults\n");
}

}  // namespace

Action check(Arguments& arguments, Common& common) {
    add_scene(arguments, common, true);
    return [&common] { run(common); };
}

}  // namespace vs::commands
