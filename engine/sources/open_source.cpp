#include "engine/sources/open_source.hpp"

#include <algorithm>
#include <thread>

#include "core/base/error.hpp"
#include "demo/demo.hpp"
#include "engine/nodes/remote_camera.hpp"
#include "engine/sources/rich_source.hpp"
#include "io/live/camera.hpp"
#include "io/live/recording/replay.hpp"
#include "io/points/source.hpp"
#include "io/source/admitted.hpp"
#include "io/source/exif.hpp"
#include "io/source/sequence.hpp"
#include "io/video/stamped.hpp"
#include "scene/address.hpp"
#include "scene/points.hpp"

namespace vs {
namespace {

/// A stream's size is its own affair, so another resolution in the scene needs no other connection.
LiveAddress address_of(const Scene& scene, const SceneCamera& camera) {
    const std::string& source = camera.source[0];
    if (!camera.timestamps.empty()) throw Error("timestamps go only with files, not with a live source");
    return {source, is_address(source) ? std::nullopt : camera.calibration.resolution, camera.frame_rate,
            camera.certificate.empty() ? Path() : absolute(scene.resolve(camera.certificate)),
            is_remote(camera) ? camera.name : ""};
}

std::shared_ptr<LiveCamera> open_live_camera(const Scene& scene, const SceneCamera& camera,
                                             std::shared_ptr<Timebase> timebase, const SourceOptions& options,
                                             bool decodes, Connector connector) {
    return is_remote(camera) ? open_remote_camera(address_of(scene, camera), std::move(timebase), options.warn)
                             : open_stream_camera(address_of(scene, camera), std::move(timebase), options, decodes,
                                                  std::move(connector));
}

Warn naming(const SceneCamera& camera, const Warn& warn) {
    return [warn, name = camera.name](const std::string& what) {
        if (warn) warn(fmt::format("camera \"{}\": {}", name, what));
    };
}

SourceOptions options_for(const Scene& scene, const SceneCamera& camera, const Warn& warn,
                          const std::shared_ptr<Inlet>& inlet) {
    const std::size_t share = std::thread::hardware_concurrency() / std::max<std::size_t>(scene.cameras.size(), 1);
    // A decoder's threads often wait for each other, so it takes more of them to use its share of the cores. But each
    // delays a live picture, and takes a GPU's memory.
    const std::size_t threads = share > 1 && !inlet && !is_live(camera) ? 2 * share : share;
    return {camera.frame_rate, std::clamp(static_cast<int>(threads), 1, 8), naming(camera, warn), inlet};
}

/// The files of a list, a folder or a pattern. Nothing for any other source.
std::optional<Sequence> sequence_of(const Scene& scene, const SceneCamera& camera) {
    if (camera.source.empty() || is_live(camera) || camera.source[0].starts_with(demo_source_prefix))
        return std::nullopt;
    if (std::ranges::any_of(camera.source, is_address)) throw Error("one of its files is an address");
    std::vector<Path> files;
    for (const std::string& path : camera.source) files.push_back(scene.resolve(path));
    if (files.size() > 1 && std::ranges::any_of(files, is_table))
        throw Error("points must come from one file, but its source lists several");
    if (files.size() == 1) {
        if (!is_folder_or_pattern(files[0]) || is_recording(files[0])) return std::nullopt;
        return Sequence::found(list_footage(files[0]));
    }
    const auto video = std::ranges::find_if(files, is_video);
    const auto picture = std::ranges::find_if(files, is_picture);
    if (video != files.end() && picture != files.end())
        throw Error("its source lists both a video, {}, and a picture, {}", video->string(), picture->string());
    return Sequence::listed(std::move(files));
}

bool are_stills(const Sequence& sequence) {
    return std::ranges::none_of(sequence.files, is_video) && !is_stack(sequence.files[0]);
}

/// What the user gives comes first, then the names, and EXIF last, as every file has to be read for it.
Timeline time_stills(const Scene& scene, const SceneCamera& camera, Sequence stills, const Timeline* leader) {
    if (!camera.frame_numbers.empty() && camera.timestamps.empty())
        return numbered_timeline(std::move(stills.files), camera.frame_numbers, camera.frame_rate);
    if (!camera.frame_rate && camera.timestamps.empty() && stills.lacks_clock())
        stills = timed_by_exif(std::move(stills));
    Timeline timeline =
        camera.timestamps.empty()
            ? timeline_of(std::move(stills), camera.frame_rate, leader)
            : timeline_of(read_timestamps(scene.resolve(camera.timestamps), camera.frame_rate), std::move(stills));
    if (timeline.utc_zero_s) return timeline;
    if (const std::optional<DateTime> first = exif_time_of(timeline.sequence.files[0]); first && first->has_zone)
        timeline.utc_zero_s = first->seconds;
    return timeline;
}

/// The videos or stacks of a camera that has `timestamps`.
Sequence stamped_footage(const Scene& scene, const SceneCamera& camera, std::optional<Sequence> sequence) {
    if (sequence) return std::move(*sequence);
    const Path path = scene.resolve(camera.source[0]);
    if (is_live(camera) || camera.source[0].starts_with(demo_source_prefix) || is_recording(path))
        throw Error("timestamps go only with videos, stacks and stills, and this source has its own times");
    return Sequence::listed({path});
}

Timestamps timestamps_of(const Scene& scene, const SceneCamera& camera, const Sequence& footage) {
    return read_timestamps(scene.resolve(camera.timestamps), camera.frame_rate || gives_points(camera)
                                                                 ? camera.frame_rate
                                                                 : playing_rate(footage.files[0]));
}

std::unique_ptr<Source> open_points_of(const Scene& scene, const SceneCamera& camera, const Warn& warn) {
    const Path file = scene.resolve(camera.source[0]);
    PointOptions options{camera.calibration, camera.frame_rate, std::nullopt, warn};
    if (!camera.timestamps.empty())
        options.timestamps = timeline_of(timestamps_of(scene, camera, Sequence::listed({file})));
    return open_points(file, options);
}

std::unique_ptr<Source> open_by_kind(const Scene& scene, const SceneCamera& camera, const SourceOptions& options,
                                     const Timeline* leader) {
    if (camera.source.empty()) throw Error("source is missing");
    if (is_live(camera)) {
        SourceOptions silent = options;
        silent.warn = {};  // faults are thrown
        const auto timebase = std::make_shared<Timebase>(std::make_shared<SystemClock>());
        return open_live(open_live_camera(scene, camera, timebase, silent, true, open_connection));
    }
    std::optional<Sequence> sequence = sequence_of(scene, camera);
    if (sequence && are_stills(*sequence))
        return open_stills(time_stills(scene, camera, std::move(*sequence), leader), options);
    // A camera with depth is opened as stored, and its numbers may be those of its other source.
    if (!camera.frame_numbers.empty() && options.calibration)
        throw Error("frame_numbers go only with several stills; give other footage timestamps");
    if (gives_points(camera)) return open_points_of(scene, camera, options.warn);
    if (!camera.timestamps.empty()) {
        const Sequence footage = stamped_footage(scene, camera, std::move(sequence));
        return open_stamped(footage, timestamps_of(scene, camera, footage), options);
    }
    if (sequence)
        return is_stack(sequence->files[0]) ? open_stacks(sequence->files, options) : open_chapters(*sequence, options);
    const std::string& written = camera.source[0];
    if (written.starts_with(demo_source_prefix)) return demo::open_source(written.substr(demo_source_prefix.size()));

    const Path path = scene.resolve(written);
    if (is_recording(path)) return open_recording(path, options);
    return is_stack(path) ? open_stacks({path}, options) : open_video(path, options);
}

std::unique_ptr<Source> open_checked(const Scene& scene, const SceneCamera& camera, const SourceOptions& options,
                                     const Timeline* leader) {
    return with_context(scene.place(camera), [&] {
        std::unique_ptr<Source> source = open_by_kind(scene, camera, options, leader);
        if (source->info().size.x > 0) intrinsics_for(camera.calibration, source->info().size);
        return admitted(std::move(source), options.inlet);
    });
}

}  // namespace

std::unique_ptr<Source> open_source(const Scene& scene, const SceneCamera& camera, const Warn& warn,
                                    const std::shared_ptr<Inlet>& inlet) {
    if (is_rich(camera)) return open_rich_source(scene, camera, warn);
    SourceOptions options = options_for(scene, camera, warn, inlet);
    options.calibration = camera.calibration;
    return open_checked(scene, camera, options, nullptr);
}

std::unique_ptr<Source> open_as_stored(const Scene& scene, const SceneCamera& camera, const Warn& warn,
                                       const Timeline* leader) {
    return open_checked(scene, camera, options_for(scene, camera, warn, nullptr), leader);
}

std::optional<Sequence> stills_of(const Scene& scene, const SceneCamera& camera) {
    std::optional<Sequence> sequence = with_context(scene.place(camera), [&] { return sequence_of(scene, camera); });
    if (sequence && !are_stills(*sequence)) sequence.reset();
    return sequence;
}

std::optional<Timeline> timeline_of(const Scene& scene, const SceneCamera& camera) {
    return with_context(scene.place(camera), [&]() -> std::optional<Timeline> {
        std::optional<Sequence> sequence = sequence_of(scene, camera);
        if (sequence && are_stills(*sequence)) return time_stills(scene, camera, std::move(*sequence), nullptr);
        if (camera.timestamps.empty() || camera.source.empty()) return std::nullopt;
        return timeline_of(timestamps_of(scene, camera, stamped_footage(scene, camera, std::move(sequence))));
    });
}

bool needs_frame_rate(const Scene& scene, const SceneCamera& camera) {
    const SceneCamera leader = filming(camera, has_depth(camera) ? camera.depth.source : camera.source);
    if (camera.frame_rate || !camera.timestamps.empty() || leader.source.empty() || is_live(leader)) return false;
    try {
        const std::optional<Sequence> sequence = sequence_of(scene, leader);
        if (sequence && are_stills(*sequence)) return sequence->lacks_clock() && timed_by_exif(*sequence).lacks_clock();
        const Path first = sequence ? sequence->files[0] : scene.resolve(leader.source[0]);
        if (gives_points(leader)) return point_timing_of(first) == PointTiming::by_frames;
        return is_stack(first) || is_bare_stream(first);
    } catch (const Error&) {
        return false;  // opening the source reports that
    }
}

SceneCamera with_any_clock(const Scene& scene, SceneCamera camera) {
    if (needs_frame_rate(scene, camera)) camera.frame_rate = 1;
    return camera;
}

std::shared_ptr<LiveCamera> connect(const Scene& scene, const SceneCamera& camera, const Warn& warn,
                                    std::shared_ptr<Timebase> timebase, const std::shared_ptr<Inlet>& inlet,
                                    bool decodes, Connector connector) {
    return with_context(scene.place(camera), [&] {
        return open_live_camera(scene, camera, std::move(timebase), options_for(scene, camera, warn, inlet), decodes,
                                std::move(connector));
    });
}

bool take_over(LiveCamera& connected, const Scene& scene, const SceneCamera& camera, const Warn& warn) {
    if (!is_live(camera) || !camera.timestamps.empty() || connected.address() != address_of(scene, camera))
        return false;
    connected.set_warn(naming(camera, warn));
    return true;
}

bool is_source_of(const Scene& scene, const SceneCamera& camera, const Path& file) {
    std::error_code ignored;
    if (!exists(file, ignored)) return false;
    const auto is_it = [&](const Path& path) { return equivalent(file, path, ignored); };
    return std::ranges::any_of(camera.source, [&](const std::string& written) {
        const Path path = scene.resolve(written);
        if (is_it(path)) return true;
        if (is_recording(path))
            return equivalent(absolute(file, ignored).parent_path(), path, ignored) && file.extension() == ".mkv";
        try {
            return is_folder_or_pattern(path) && std::ranges::any_of(list_footage(path), is_it);
        } catch (const Error&) {
            return false;  // opening the source reports that
        }
    });
}

}  // namespace vs
