#include <nlohmann/json.hpp>

#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/error.hpp"

void vs::commands::bench(const Common& common, bench::Options options, bool as_json) {
    const BackendChoice choice = choose_backend(common.backend);
    say(choice.explain());
    if (choice.backend->uuid()) options.cuda_device = common.backend.device.value_or(0);
    if (!as_json) fmt::print("{:<12}{:>12}{:>14}{:>10}\n", "case", "ms", "baseline ms", "ratio");

    nlohmann::ordered_json cases = nlohmann::ordered_json::array();
    bench::run(*choice.backend, options, [&](const bench::Result& result) {
        if (result.skipped.empty()) {
            cases.push_back({{"name", result.name}, {"ms", result.ms}, {"baseline_ms", result.baseline_ms}});
            if (!as_json)
                fmt::print("{:<12}{:>12.3f}{:>14.3f}{:>10.1f}\n", result.name, result.ms, result.baseline_ms,
                           result.baseline_ms / result.ms);
        } else {
            cases.push_back({{"name", result.name}, {"skipped", result.skipped}});
            if (!as_json) fmt::print("{:<12}skipped: {}\n", result.name, result.skipped);
        }
        std::fflush(stdout);
        throw_if_stopped();
    });
    if (as_json)
        fmt::print("{}\n", nlohmann::ordered_json{{"device", choice.backend->description()}, {"cases", cases}}.dump(2));
}
