#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "core/base/error.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/overwriting.hpp"
#include "engine/tools/scene_fuser.hpp"
#include "io/cloud/cloud.hpp"
#include "io/export/outputs.hpp"

namespace vs::commands {
namespace {

struct FuseOptions {
    std::string output;
    std::optional<std::int64_t> frames;
};

void report(const CloudWriter& writer, std::int64_t frames) {
    fmt::print("frames {}\npoints {}\n", frames, writer.count());
    if (writer.count() == 0) return warn("no point was kept: none is finite, or fusion.crop excludes them all");
    const auto print = [](const char* name, glm::dvec3 at) {
        fmt::print("{} {:.6f} {:.6f} {:.6f}\n", name, at.x, at.y, at.z);
    };
    print("min", writer.bounds().low);
    print("max", writer.bounds().high);
    print("mean", writer.mean());
}

void run(const Common& common, const FuseOptions& options) {
    const Scene scene = load_scene(common.scene, common.overrides);
    check_output(scene, options.output, Output::other);
    CloudWriter writer(options.output);
    const BackendChoice choice = choose_backend(common.backend);
    SceneFuser fuser(scene, *choice.backend, warn);
    say(choice.explain());

    const std::int64_t most = options.frames.value_or(std::numeric_limits<std::int64_t>::max());
    for (Progress progress; fuser.frames() < most;) {
        throw_if_stopped();
        const std::optional<Cloud> cloud = fuser.next();
        if (!cloud) break;
        writer.add(*cloud);
        progress.show(static_cast<double>(fuser.frames()) /
                      std::min(fuser.expected_frames(), static_cast<double>(most)));
    }
    commit_output(writer, options.output, Output::other, say);
    report(writer, fuser.frames());
}

}  // namespace

Action fuse(Arguments& arguments, Common& common) {
    auto options = std::make_shared<FuseOptions>();
    add_scene(arguments, common, true);
    arguments.text("-o,--output", options->output, "CLOUD", "The .ply or .pcd file to write",
                   Arguments::Count::required);
    arguments.number("--frames", options->frames, 1, 1e15, "N", "Take only the first N frames of each source");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
