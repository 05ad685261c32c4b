#include "app/commands/commands.hpp"
#include "app/inputs.hpp"
#include "app/terminal.hpp"
#include "core/error.hpp"
#include "io/cloud.hpp"
#include "pipeline/feed.hpp"
#include "pipeline/sensors.hpp"

namespace vs::commands {
namespace {

struct FuseOptions {
    std::string output;
    std::optional<std::int64_t> frames;
};

/// In the order of Sensors.
std::vector<std::unique_ptr<Feed>> open_feeds(const Scene& scene) {
    std::vector<std::unique_ptr<Feed>> feeds;
    for (const SceneCamera& camera : scene.cameras) {
        if (has_depth(camera)) feeds.push_back(std::make_unique<Feed>(open_rich_source(scene, camera, warn)));
    }
    for (const SceneCloud& cloud : scene.world.clouds)
        feeds.push_back(std::make_unique<Feed>(open_cloud_source(scene, cloud)));
    if (feeds.empty())
        throw Error("{}: there is nothing to fuse; add a [[cloud]], or a camera with depth", scene.title());
    return feeds;
}

CloudLayout layout_for(const Scene& scene, std::span<const PlacedCloud> clouds) {
    std::vector<const CloudLayout*> sources;
    for (const PlacedCloud& cloud : clouds) {
        if (cloud.layout != nullptr) sources.push_back(cloud.layout);
    }
    return with_context(scene.title() + ": fusion.fields", [&] {
        return fused_layout(scene.world.fusion.fields.value_or(usual_fields(sources)), sources);
    });
}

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
    refuse_to_overwrite(scene, options.output);
    CloudWriter writer(options.output);
    const std::vector<std::unique_ptr<Feed>> feeds = open_feeds(scene);
    const BackendChoice choice = choose_backend(common.backend);
    say(choice.explain());

    double longest = 1;
    for (const auto& feed : feeds) longest = std::max(longest, feed->info().duration_s * feed->info().frame_rate);
    const std::int64_t most = options.frames.value_or(std::numeric_limits<std::int64_t>::max());
    Sensors sensors(*choice.backend, scene);
    Fuser fuser(*choice.backend);
    CloudLayout layout;
    std::int64_t frames = 0;
    for (Progress progress; frames < most; ++frames) {
        throw_if_stopped();
        bool has_any = false;
        for (std::size_t sensor = 0; sensor < feeds.size(); ++sensor) {
            const FramePtr frame = feeds[sensor]->peek();
            if (frame) feeds[sensor]->pop();
            sensors.load(sensor, frame);
            has_any = has_any || frame;
        }
        if (!has_any && frames > 0) break;
        sensors.measure(scene, nullptr, true);
        if (frames == 0) layout = layout_for(scene, sensors.clouds());
        with_context(fmt::format("{}: frame {}", scene.title(), frames + 1), [&] {
            fuser.fuse(sensors.clouds(), layout, scene.world.fusion.crop.value_or(Box{}), glm::dvec3(0));
        });
        writer.add(fuser.download(layout));
        progress.show(static_cast<double>(frames) / std::min(longest, static_cast<double>(most)));
    }
    writer.commit();
    report(writer, frames);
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
