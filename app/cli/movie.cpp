#include <algorithm>

#include "app/cli/support/studio.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/window/exporting/video_export.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "app/window/workspace.hpp"
#include "core/base/error.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/overwriting.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"

namespace vs::commands {
namespace {

struct MovieOptions {
    Path output;
    std::optional<double> from_s, to_s;
    double speed = 1;
    double turn_deg = 0;
    Shot shot;
};

void run(const Common& common, const MovieOptions& options) {
    const glm::ivec2 size = options.shot.size.value_or(Shot::usual_size);
    if (size.x % 2 != 0 || size.y % 2 != 0) throw UsageError("--size: a video's width and height must be even");
    if (options.from_s && options.to_s && *options.to_s < *options.from_s) throw UsageError("--to is before --from");
    const Scene scene = load_scene(common.scene, common.overrides);
    require_calibrated(scene);
    for (const SceneCamera& camera : scene.cameras) {
        if (is_live(camera)) throw Error("{} is live; `voxelscope record` makes footage of it", scene.place(camera));
    }
    check_output(scene, options.output, Output::video);

    Studio studio(common, scene, options.shot, options.from_s);
    const Workspace& work = studio.viewer().workspace();
    const Moment& first = work.latest.moment();
    if (!work.latest.has_sources()) throw Error("{} has no footage to film", scene.title());
    if (options.from_s > first.end_s || options.to_s.value_or(first.end_s) < first.start_s)
        throw Error("{} has footage only from {:g} to {:g} s", scene.title(), first.start_s, first.end_s);
    if (options.turn_deg != 0 && work.view.through()) throw UsageError("--turn: a camera's view cannot turn");
    const VideoExport::Request request{options.output, first.time_s,
                                       std::min(options.to_s.value_or(first.end_s), first.end_s), options.speed,
                                       options.turn_deg};
    VideoExport video(request, work.player, first);
    {
        Progress progress;
        studio.viewer().film(video, size, options.shot.panels, [&] {
            throw_if_stopped();
            progress.show(video.progress());
        });
    }
    commit_output(video, options.output, Output::video, say);
    studio.report(options.output, fmt::format("{} x {} from {:.3f} to {:.3f} s", size.x, size.y, request.from_s,
                                              studio.viewer().time_s()));
}

}  // namespace

Action movie(Arguments& arguments, Common& common) {
    auto options = std::make_shared<MovieOptions>();
    add_shot(arguments, common, options->shot);
    arguments.text("-o,--output", options->output, "F.mp4", "The video to write", Arguments::Count::required);
    arguments.number("--from", options->from_s, -1e9, 1e9, "S", "The scene time to start at (default the start)");
    arguments.number("--to", options->to_s, -1e9, 1e9, "S", "The scene time to stop at (default the end)");
    arguments.number("--speed", options->speed, Player::speeds.front(), Player::speeds.back(), "X",
                     "Below 1 is slow motion (default 1)");
    arguments.number("--turn", options->turn_deg, -3600, 3600, "DEGREES", "How far the view goes round meanwhile");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
