#include "engine/tools/report.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/support/stored.hpp"
#include "app/cli/support/terminal.hpp"
#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "io/source/date.hpp"

namespace vs::commands {
namespace {

constexpr double hour_s = 3600;

struct Given {
    std::string store, output;
    std::optional<std::string> from, to;
    std::optional<double> last_h;
    ReportOptions options;
};

double store_time_s(TrackStore& store, double unix_s) {
    const std::optional<double> zero_s = store.utc_zero_s();
    if (!zero_s && store.completeness().is_live)
        throw Error("{}: no camera has sent a frame yet", store.file().string());
    if (!zero_s)
        throw Error("{}: it has no times of day; give --from and --to in seconds of the scene", store.file().string());
    return unix_s - *zero_s;
}

/// A person leaves out the seconds, or the whole time of day.
std::string with_seconds(std::string text) {
    constexpr std::size_t date_end = 10, minutes_end = 16;
    if (text.size() == date_end) text += "T00:00";
    return text.size() >= minutes_end && text.rfind(':', minutes_end) == minutes_end - 3
               ? text.insert(minutes_end, ":00")
               : text;
}

double store_time_s(TrackStore& store, const std::string& text, double utc_offset_h) {
    if (const std::optional<double> seconds = number_in(text)) return *seconds;
    const std::optional<DateTime> date = date_time_in(with_seconds(text));
    if (!date) throw UsageError("expected seconds, or a time such as 2030-01-01T18:00, not " + text);
    return store_time_s(store, date->seconds - (date->has_zone ? 0 : utc_offset_h * hour_s));
}

void run(const Given& given) {
    if (given.last_h && (given.from || given.to)) throw UsageError("--last takes the place of --from and --to");
    TrackStore store(given.store);
    const sql::Transaction instant = store.snapshot();
    check_output_of(store, given.output, Output::report);
    ReportOptions options = given.options;
    if (given.from) options.from_s = store_time_s(store, *given.from, options.utc_offset_h);
    if (given.to) options.to_s = store_time_s(store, *given.to, options.utc_offset_h);
    if (given.last_h) {
        const double now_s = store_time_s(store, SystemClock().unix_s());
        options.from_s = now_s - *given.last_h * hour_s;
        options.to_s = now_s;
    }
    Progress progress;
    const TrackStore::Counts counts = write_report(store, given.output, options, say, [&](double share) {
        throw_if_stopped();
        progress.show(share);
    });
    sum_up(store, counts, false);
}

}  // namespace

Action report(Arguments& arguments, Common& /*common*/) {
    auto given = std::make_shared<Given>();
    arguments.text("store", given->store, "F.db", "The store", Arguments::Count::required);
    arguments.text("-o,--output", given->output, "F.html", "The report; - is standard output",
                   Arguments::Count::required);
    arguments.text("--title", given->options.title, "TEXT", "Its title; the default is the store's name");
    arguments.text("--from", given->from, "TIME", "Start here: seconds, or such as 2030-01-01T18:00");
    arguments.text("--to", given->to, "TIME", "End here");
    arguments.number("--last", given->last_h, 1e-3, 1e5, "H", "Report this many hours up to now");
    arguments.number("--utc-offset", given->options.utc_offset_h, -12, 14, "H",
                     "Give times of day this many hours ahead of UTC");
    arguments.number("--pictures", given->options.most_filmed, 0, 2000, "N",
                     "Show this many tracks with their pictures; the default is 200");
    return [=] { run(*given); };
}

}  // namespace vs::commands
