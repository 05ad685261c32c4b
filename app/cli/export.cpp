#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/support/stored.hpp"
#include "app/cli/support/terminal.hpp"
#include "core/base/error.hpp"
#include "engine/tools/export_store.hpp"

namespace vs::commands {
namespace {

struct ExportOptions {
    std::string store;
    std::vector<std::string> tracks;
    std::optional<std::string> summary, events;
    bool with_rejected = false;
};

void run(const ExportOptions& options) {
    if (options.tracks.empty() && !options.summary && !options.events)
        throw UsageError("name what to write, with -o, --summary or --events");
    TrackStore store(options.store);
    const sql::Transaction instant = store.snapshot();
    std::vector<Path> taken;
    const auto check = [&](const Path& file, Output kind) {
        check_output_of(store, file, kind);
        std::error_code ignored;
        const Path path = weakly_canonical(absolute(file, ignored), ignored);
        if (std::ranges::count(taken, path) > 0) throw Error("cannot write two results to {}", file.string());
        taken.push_back(path);
    };
    for (const std::string& file : options.tracks) check(file, Output::tracks);
    if (options.summary) check(*options.summary, Output::summary);
    if (options.events) check(*options.events, Output::summary);

    const TrackQuery query{.with_rejected = options.with_rejected};
    for (const std::string& file : options.tracks) export_tracks(store, file, query, say, throw_if_stopped);
    if (options.summary) export_summary(store, *options.summary, query, say);
    if (options.events) export_events(store, *options.events, query, say);

    sum_up(store, store.counts(), options.with_rejected);
}

}  // namespace

Action export_store(Arguments& arguments, Common& /*common*/) {
    auto options = std::make_shared<ExportOptions>();
    arguments.text("store", options->store, "F.db", "The store", Arguments::Count::required);
    arguments.option("-o,--output", "F.csv|F.kml|F.geojson", "Write tracks; - is CSV on standard output",
                     Arguments::Count::any, [=](const std::string& file) { options->tracks.push_back(file); });
    arguments.text("--summary", options->summary, "F.csv", "Write a row for each track, with its review");
    arguments.text("--events", options->events, "F.csv", "Write when tracks entered and left zones");
    arguments.flag("--with-rejected", options->with_rejected, "Also write the tracks that were rejected");
    return [=] { run(*options); };
}

}  // namespace vs::commands
