#include "engine/tools/report.hpp"

#include <map>

#include "engine/tools/report/sections.hpp"
#include "io/export/markup.hpp"
#include "io/export/outputs.hpp"

namespace vs {

namespace embedded {
std::span<const std::byte> report_template();
}  // namespace embedded

namespace {

/// In one pass, so that a {{name}} in a person's text stays as it is.
void fill_in(std::string_view page, const std::map<std::string_view, std::string>& parts, OutputFile& output) {
    for (std::size_t open = 0; (open = page.find("{{")) != std::string_view::npos;) {
        const std::size_t close = page.find("}}", open);
        output.write(page.substr(0, open));
        output.write(parts.at(page.substr(open + 2, close - open - 2)));
        page.remove_prefix(close + 2);
    }
    output.write(page);
}

}  // namespace

TrackStore::Counts write_report(TrackStore& store, const Path& file, const ReportOptions& options, const Warn& tell,
                                const std::function<void(double)>& meanwhile) {
    using namespace report;
    OutputFile output(file);
    const sql::Transaction instant = store.snapshot();
    const auto stage = [&](double from, double to) -> Meanwhile {
        return [&meanwhile, from, to](double share) {
            if (meanwhile) meanwhile(std::lerp(from, to, share));
        };
    };
    const Survey survey(store, options);
    const Positions positions(store, survey, stage(0, 0.9));
    const std::span<const std::byte> page = embedded::report_template();
    fill_in({reinterpret_cast<const char*>(page.data()), page.size()},
            {{"title", markup_text(options.title.empty() ? store.file().stem().string() : options.title)},
             {"store", markup_text(store.file().filename().string())},
             {"overview", overview_section(survey)},
             {"effort", effort_section(survey)},
             {"counts", counts_section(survey)},
             {"flights", flights_section(survey, positions)},
             {"map", map_section(survey, positions)},
             {"zones", zones_section(store, survey)},
             {"tracks", tracks_section(store, survey, positions, stage(0.9, 1))}},
            output);
    commit_output(output, file, Output::report, tell);
    return survey.counts;
}

}  // namespace vs
