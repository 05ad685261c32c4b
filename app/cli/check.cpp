#include <algorithm>
#include <future>
#include <mutex>
#include <set>

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/cli/support/unattended.hpp"
#include "core/base/error.hpp"
#include "core/geometry/coverage.hpp"
#include "engine/fit_volume.hpp"
#include "engine/health/examiner.hpp"
#include "engine/layers/stored_volume.hpp"
#include "engine/layers/terrain.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/rich_source.hpp"
#include "io/cloud/source.hpp"
#include "io/video/mask.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"

namespace vs::commands {
namespace {

using Sources = std::vector<std::optional<SourceInfo>>;

class Faults {
public:
    void add(const std::string& text) {
        ++count_;
        say("error: " + text);
    }
    /// Counts an Error that `work` throws.
    void attempt(const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            add(error.what());
        }
    }
    [[nodiscard]] int count() const { return count_; }

private:
    int count_ = 0;
};

/// A rig that has not filmed yet. Once it has, a camera without a source is an oversight that stops `process`.
bool is_plan(const Scene& scene) {
    return scene.clouds.empty() && std::ranges::none_of(scene.cameras, has_source);
}

bool is_of_geometry(const Finding& finding) {
    return finding.kind == Finding::Kind::geometry || finding.kind == Finding::Kind::unanchored;
}

/// Opens the sources side by side, as each live one may take seconds, and then the masks.
Sources open_all(Scene& scene, Faults& faults, const Warn& warn) {
    std::vector<std::future<SourceInfo>> opening(scene.cameras.size());
    for (std::size_t index = 0; index < opening.size(); ++index) {
        if (!has_source(scene.cameras[index]) || !scene.cameras[index].is_enabled) continue;
        opening[index] = std::async(std::launch::async, [&scene, &warn, index] {
            return open_source(scene, scene.cameras[index], warn)->info();
        });
    }
    Sources sources(opening.size());
    for (std::size_t index = 0; index < opening.size(); ++index) {
        if (opening[index].valid()) faults.attempt([&] { sources[index] = opening[index].get(); });
    }
    for (std::size_t index = 0; index < opening.size(); ++index) {
        throw_if_stopped();
        SceneCamera& camera = scene.cameras[index];
        const std::optional<SourceInfo>& info = sources[index];
        if (!has_source(camera) && camera.is_enabled && !is_plan(scene))
            faults.add(scene.place(camera) + ": source is missing");
        faults.attempt(
            [&] { camera.mask_picture = open_mask(scene, camera, info ? std::optional(info->size) : std::nullopt); });
    }
    return sources;
}

std::string describe(const SourceInfo& info) {
    return fmt::format("{} x {}, {:.5g} frames a second, {} ({})", info.size.x, info.size.y, info.frame_rate,
                       info.is_live ? "live" : fmt::format("{:.2f} s", info.duration_s), info.format);
}

void print_report(const Scene& scene, std::span<const Camera> cameras, const Sources& sources) {
    const Grid& grid = scene.grid();
    std::vector<Camera> enabled;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (scene.cameras[index].is_enabled) enabled.push_back(cameras[index]);
    }
    const Coverage coverage = measure_coverage(enabled, grid);
    auto seen = coverage.by_camera.begin();
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const std::optional<SourceInfo>& info = sources[index];
        if (!camera.is_enabled) {
            fmt::print("{}: not enabled\n", camera.name);
            continue;
        }
        const double share = *seen++;
        fmt::print("{}: {}; {}\n", camera.name,
                   info ? describe(*info) : (has_source(camera) ? "does not open" : "no source"),
                   is_calibrated(camera) ? fmt::format("sees {:.0f} % of the volume", 100 * share)
                                         : (is_placed(camera) ? "its lens is unknown" : "it is not placed"));
    }
    fmt::print("volume: {} x {} x {} voxels of {:g} m around ({:g}, {:g}, {:g}), {}\n", grid.size.x, grid.size.y,
               grid.size.z, grid.voxel, grid.center.x, grid.center.y, grid.center.z,
               describe_bytes(VolumeStore::bytes_for(grid.size)));
    if (std::ranges::count_if(scene.cameras, takes_part) == std::ssize(enabled)) {
        fmt::print("coverage: {:.0f} % by two cameras or more, {:.0f} % by three or more\n", 100 * coverage.by_two,
                   100 * coverage.by_three);
    }
    std::fflush(stdout);
}

/// Opens the clouds, the terrain and the first depth frames and poses, and fits an open volume to them.
void check_sensors(Scene& scene, Backend& backend, Faults& faults, const Warn& warn) {
    for (const SceneCloud& cloud : scene.clouds) {
        faults.attempt([&] {
            const std::unique_ptr<Source> source = open_cloud_source(scene, cloud);
            const auto first = std::static_pointer_cast<const CloudFrame>(source->next());
            const SourceInfo& info = source->info();
            const std::size_t files = cloud_files(scene, cloud).size();
            fmt::print("{}: {} points{} ({})\n", cloud.name, first->cloud.count,
                       files > 1 ? fmt::format(" in the first of {} files", files) : "", info.format);
        });
    }
    if (!scene.volume_source.empty()) faults.attempt([&] { const StoredVolume trial(backend, scene, warn); });
    if (faults.count() > 0) return;
    faults.attempt([&] {
        for (SceneCamera& camera : scene.cameras) {
            if (!is_rich(camera) || !camera.is_enabled) continue;
            const auto first = std::static_pointer_cast<const RichFrame>(open_source(scene, camera, {})->next());
            if (first && first->pose) camera.pose = *first->pose;
        }
        Sensors sensors(backend, scene, warn);
        fit_volume(scene, backend, sensors);
        TerrainLayer layer(backend, warn);
        layer.configure(scene);
        if (const PlacedTerrain* terrain = layer.terrain()) {
            fmt::print("terrain: {} x {} points {:.3g} m apart, from z = {:.1f} to {:.1f} m\n", terrain->size.x,
                       terrain->size.y, terrain->cell_m, terrain->low.z, terrain->high.z);
        }
    });
}

void watch_files(Engine& engine, double duration_s) {
    Aligner& aligner = engine.aligner();
    Progress progress;
    for (const double half : {0.0, 0.5}) {
        const double from_s = aligner.next_time().value_or(0);
        while (aligner.next_time().value_or(INFINITY) < from_s + duration_s) {
            throw_if_stopped();
            progress.show(half + (engine.step()->time_s - from_s) / (2 * duration_s));
        }
        const double last_from_s = aligner.end_s() + aligner.period_s() - duration_s;
        if (half > 0 || last_from_s < aligner.time_s()) return;
        engine.jump(last_from_s);
        engine.forget();
    }
}

/// Plays the start of the footage and its end. Returns all that is found by then.
std::shared_ptr<const Findings> watch(Scene scene, Backend& backend, double duration_s, const Warn& warn) {
    // A camera that the run had corrected would seem right.
    scene.rig.is_followed = false;
    Engine engine(scene, backend, {.warn = warn});
    Examiner& examiner = engine.examiner();
    examiner.be_thorough();
    if (engine.aligner().is_live()) {
        const LiveRun run(engine.aligner().timebase(), duration_s);
        while (run.step(engine, [] {})) throw_if_stopped();
    } else {
        watch_files(engine, duration_s);
    }
    std::shared_ptr<const Findings> findings = examiner.conclude(stop_requested);
    throw_if_stopped();
    if (std::ranges::all_of(*findings, is_of_geometry))
        fmt::print("aims and clocks: {}\n",
                   examiner.are_all_right() ? "the cameras agree" : "too little flew by to tell");
    return findings;
}

void run(const Common& common, std::optional<double> duration_s) {
    Scene scene = load_scene(common.scene, common.overrides, IfEmpty::allow);
    const BackendChoice choice = choose_backend(common.backend);
    // The sources are opened twice, on several threads, and would say the same each time.
    std::mutex mutex;
    std::set<std::string> said;
    const Warn warn_once = [&](const std::string& line) {
        const std::lock_guard lock(mutex);
        if (said.insert(line).second) warn(line);
    };
    Faults faults;
    const Sources sources = open_all(scene, faults, warn_once);
    check_sensors(scene, *choice.backend, faults, warn_once);
    RigState rig(sources.size());
    std::vector<SourceInfo> infos;
    for (const std::optional<SourceInfo>& info : sources) {
        const SceneCamera& camera = scene.cameras[infos.size()];
        const glm::ivec2 size = info ? info->size : nominal_size(camera.calibration);
        rig.place(infos.size(), {camera.pose, make_lens(camera.calibration, size)});
        rig.clocks[infos.size()].offset_s = camera.time_offset_s;
        infos.push_back(info.value_or(SourceInfo()));
    }
    faults.attempt([&] {
        with_context(scene.place(scene.volume_line),
                     [&] { const Processor trial(*choice.backend, sources.size(), *scene.settings); });
    });

    print_report(scene, rig.cameras, sources);
    auto findings = std::make_shared<const Findings>(examine_scene(scene, rig, infos));
    for (const Finding& finding : *findings) {
        const std::string text = describe(scene, finding);
        finding.severity == Finding::Severity::fault ? faults.add(text) : warn_once(text);
    }
    if (faults.count() > 0)
        throw Error("{} has {} {}", scene.title(), faults.count(), faults.count() == 1 ? "fault" : "faults");
    if (is_plan(scene)) {
        warn(scene.title() + ": no camera has a source yet, so only the geometry was checked");
        return fmt::print("no faults\n");
    }
    constexpr double usual_duration_s = 5;
    const double watched_s = duration_s.value_or(is_live(scene) ? 0 : usual_duration_s);
    if (watched_s > 0 && !scene.cameras.empty()) {
        findings = watch(scene, *choice.backend, watched_s, warn_once);
        for (const Finding& finding : *findings) warn_once(describe(scene, finding));
    } else if (!duration_s && is_live(scene)) {
        fmt::print("aims and clocks: not checked; --duration watches live cameras\n");
    }
    say(choice.explain());
    const auto count = std::ranges::count_if(*findings, std::not_fn(is_of_geometry));
    if (count == 0) return fmt::print("no faults\n");
    fmt::print("{} {} will spoil the tracks\n", count, count == 1 ? "problem" : "problems");
}

}  // namespace

Action check(Arguments& arguments, Common& common) {
    add_scene(arguments, common, true);
    auto duration_s = std::make_shared<std::optional<double>>();
    arguments.number("--duration", *duration_s, 0, 3600, "S",
                     "How much footage to watch; the default is 5, or 0 for live sources");
    return [=, &common] { run(common, *duration_s); };
}

}  // namespace vs::commands
