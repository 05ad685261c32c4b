#include <sstream>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "app/window/measure_wall.hpp"
#include "app/window/measure_window.hpp"
#include "bench/bench.hpp"
#include "bench/store/store_bench.hpp"
#include "core/base/error.hpp"
#include "core/settings_fwd.hpp"

namespace vs::commands {
namespace {

void run(const Common& common, vs::bench::Options options, bool as_json) {
    const BackendChoice choice = choose_backend(common.backend);
    say(choice.explain());
    if (choice.backend->uuid()) options.cuda_device = common.backend.device.value_or(0);
    options.wall = [&](const vs::bench::Scale& scale) { return measure_wall(choice, scale); };
    if (!as_json) fmt::print("{:<14}{:>12}{:>14}{:>10}\n", "case", "ms", "baseline ms", "ratio");

    nlohmann::ordered_json cases = nlohmann::ordered_json::array();
    vs::bench::run(*choice.backend, options, [&](const vs::bench::Result& result) {
        if (result.skipped.empty()) {
            cases.push_back({{"name", result.name}, {"ms", result.ms}, {"baseline_ms", result.baseline_ms}});
            if (result.gpu_bytes) cases.back()["gpu_bytes"] = *result.gpu_bytes;
            if (!result.remark.empty()) cases.back()["remark"] = result.remark;
            if (!as_json)
                fmt::print("{:<14}{:>12.3f}{:>14.3f}{:>10.1f}{}\n", result.name, result.ms, result.baseline_ms,
                           result.baseline_ms / result.ms,
                           result.gpu_bytes
                               ? fmt::format("   in {:.2f} GB", static_cast<double>(*result.gpu_bytes) / 1e9)
                               : (result.remark.empty() ? "" : "   " + result.remark));
        } else {
            cases.push_back({{"name", result.name}, {"skipped", result.skipped}});
            if (!as_json) fmt::print("{:<14}skipped: {}\n", result.name, result.skipped);
        }
        std::fflush(stdout);
        throw_if_stopped();
    });
    if (as_json)
        fmt::print("{}\n", nlohmann::ordered_json{{"device", choice.backend->description()}, {"cases", cases}}.dump(2));
}

/// The files stay in the folder, where the large store can be tried in the window.
void run_store(const Common& common, const Path& folder, int tracks, int hours, bool as_json) {
    std::error_code ignored;
    create_directories(folder, ignored);
    const Path large = folder / "large.db";
    const Path week = folder / "long-run.db";
    for (const Path& file : {large, week}) {
        if (exists(file, ignored)) throw Error("cannot write {}: it is there already", file.string());
    }
    nlohmann::ordered_json figures = nlohmann::ordered_json::array();
    const auto tell = [&](const vs::bench::Figure& figure) {
        figures.push_back({{"name", figure.name}, {"value", figure.value}, {"unit", figure.unit}});
        if (!as_json) fmt::print("{:<14}{:>12.1f} {}\n", figure.name, figure.value, figure.unit);
        std::fflush(stdout);
        throw_if_stopped();
    };
    if (hours > 0) vs::bench::measure_long_run(*choose_backend(common.backend).backend, week, hours, tell);
    if (tracks > 0) {
        vs::bench::make_store(large, tracks);
        vs::bench::measure_store(large, tracks, tell);
        measure_window(choose_backend(common.backend), large, tracks, tell);
    }
    if (as_json) fmt::print("{}\n", nlohmann::ordered_json{{"figures", figures}}.dump(2));
}

}  // namespace

Action bench(Arguments& arguments, Common& common) {
    auto options = std::make_shared<vs::bench::Options>();
    auto as_json = std::make_shared<bool>(false);
    add_backend(arguments, common);
    const std::vector<std::string> names = vs::bench::case_names();
    const std::string listed = fmt::format("{}", fmt::join(names, ", "));
    arguments.option("--only", "NAME,...", "The cases to run: " + listed, Arguments::Count::any,
                     [=](const std::string& text) {
                         std::istringstream words(text);
                         for (std::string name; std::getline(words, name, ',');) {
                             if (name.empty()) continue;
                             if (std::find(names.begin(), names.end(), name) == names.end())
                                 throw UsageError(fmt::format("{} is none of {}", name, listed));
                             options->only.push_back(name);
                         }
                     });
    arguments.number("--cameras", options->cameras, 2, max_cameras, "N", "Cameras in the workload");
    arguments.number("--targets", options->targets, 1, 10'000, "N", "Targets in the centre case");
    arguments.number("--width", options->width, 160, 7680, "N", "Pixels across each picture, which is 16 by 9");
    arguments.number("--grid", options->grid, 8, max_grid_side, "N", "Voxels along each side");
    arguments.text("--video", options->video, "FILE", "The clip that every camera of the decode case reads");
    arguments.flag("--json", *as_json, "Print JSON");
    struct StoreOptions {
        std::optional<std::string> folder;
        int tracks = 100'000, hours = 7 * 24;
    };
    auto store = std::make_shared<StoreOptions>();
    arguments.text("--stores", store->folder, "DIR",
                   "In place of the stages, time stores that are made in this folder");
    arguments.number("--tracks", store->tracks, 0, 1e7, "N", "Tracks in the large store");
    arguments.number("--hours", store->hours, 0, 1e4, "N", "Hours of observations in the long run");
    return [=, &common] {
        store->folder ? run_store(common, *store->folder, store->tracks, store->hours, *as_json)
                      : run(common, *options, *as_json);
    };
}

}  // namespace vs::commands
