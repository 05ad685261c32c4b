#include <algorithm>
#include <array>
#include <numbers>

#include <glm/geometric.hpp>

#include "engine/tools/report/sections.hpp"

namespace vs::report {
namespace {

std::string chart_of(const std::string& title, const std::string& quantity, const std::string& unit, const Bins& bins,
                     const std::string& counted_as, const std::function<std::string(double)>& count_of) {
    const auto describe = [&](std::size_t index) {
        return fmt::format("{:g} to {:g} {}: {}", bins.edge(index), bins.edge(index + 1), unit,
                           count_of(bins.counts[index]));
    };
    return bar_chart(title, half_width, bins,
                     Axis::of_numbers(fmt::format("{} ({})", quantity, unit), bins.low, bins.high(), 8, bins.step),
                     counted_as, describe);
}

/// Of sorted values, all but a few that lie far from the rest, and would leave those a single bar.
std::span<const double> without_strays(std::span<const double> values) {
    constexpr std::size_t least_count = 20;
    if (values.size() < least_count) return values;
    const std::size_t few = 1 + values.size() / 100;
    const double low = values[few], high = values[values.size() - 1 - few];
    return {std::ranges::lower_bound(values, low - 2 * (high - low)),
            std::ranges::upper_bound(values, high + 2 * (high - low))};
}

std::string time_by_height(const Positions& positions) {
    Bins shares = positions.heights;
    for (double& count : shares.counts) count *= 100 / std::max(static_cast<double>(positions.count), 1.0);
    const std::string title = "Time at each height";
    return figure(title, fmt::format("From all {}.", counted(static_cast<double>(positions.count), "position")),
                  chart_of(title, "height", "m", shares, "% of positions",
                           [](double share) { return number_text(share) + " %"; }));
}

std::string directions(const Survey& survey) {
    constexpr std::size_t sectors = 16;
    std::array<double, sectors> counts{};
    double unclear = 0;
    for (const Flight& flight : survey.flights) {
        const glm::dvec2 way(flight.last - flight.first);
        // It has hovered, circled or climbed.
        if (!(glm::length(way) > std::max(3 * flight.summary.error_m, 0.2 * flight.summary.length_m))) {
            ++unclear;
            continue;
        }
        const double turns = 1 + std::atan2(way.x, way.y) / (2 * std::numbers::pi);
        ++counts.at(static_cast<std::size_t>(std::lround(turns * sectors)) % sectors);
    }
    std::string remark = "Where tracks went, from start to end.";
    if (unclear > 0) remark += fmt::format(" {} had none.", count_text(unclear));
    if (!survey.scene.rig.knows_north) remark += " North is not known.";
    static constexpr std::array compass{"N", "E", "S", "W"}, axes{"+y", "+x", "−y", "−x"};
    return figure("Directions", remark,
                  rose_chart("Directions", counts, survey.scene.rig.knows_north ? compass : axes));
}

std::string list_labels(const Survey& survey) {
    constexpr std::size_t most_labels = 100;
    struct Sum {
        double tracks = 0, height_m = 0, speed = 0;
    };
    std::map<std::string_view, Sum> sums;
    for (const Flight& flight : survey.flights) {
        Sum& sum = sums[flight.label];
        sum = {sum.tracks + 1, sum.height_m + flight.height_m, sum.speed + flight.summary.speed};
    }
    if (sums.size() == 1 && sums.contains("")) return {};
    std::vector<std::pair<std::string_view, Sum>> ranked(sums.begin(), sums.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.tracks; });
    Table table(ranked.size() > most_labels ? fmt::format("The {} commonest labels", most_labels) : "Labels",
                {"<Label", "Tracks", "Mean height (m)", "Mean speed (m/s)"});
    for (const auto& [label, sum] : std::span(ranked).first(std::min(ranked.size(), most_labels)))
        table.add({label.empty() ? "<i>No label</i>" : name_text(label), count_text(sum.tracks),
                   number_text(sum.height_m / sum.tracks), number_text(sum.speed / sum.tracks)});
    return table.html();
}

}  // namespace

std::string histogram(const std::string& title, const std::string& quantity, const std::string& unit,
                      std::vector<double> values, const std::string& remark, bool starts_at_zero) {
    if (values.empty()) return figure(title, remark, "");
    std::ranges::sort(values);
    const std::span<const double> usual = without_strays(values);
    Bins bins = Bins::over(starts_at_zero ? 0 : usual.front(), usual.back());
    double strays = 0;
    for (const double value : values) {
        const bool is_shown = value >= std::min(bins.low, usual.front()) && value <= bins.high();
        if (is_shown) bins.add(value);
        strays += is_shown ? 0 : 1;
    }
    const std::string beyond = strays > 0 ? fmt::format("The chart leaves out {}. ", counted(strays, "stray")) : "";
    const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    return figure(
        title,
        fmt::format("Median {} {}, from {} to {}. {}{}", number_text(median), unit, number_text(values.front()),
                    number_text(values.back()), beyond, remark),
        chart_of(title, quantity, unit, bins, "tracks", [](double count) { return counted(count, "track"); }));
}

std::string flights_section(const Survey& survey, const Positions& positions) {
    if (survey.flights.empty()) return no_tracks;
    std::vector<double> heights, speeds, spans, wingbeats;
    for (const Flight& flight : survey.flights) {
        heights.push_back(flight.height_m);
        speeds.push_back(flight.summary.speed);
        if (flight.summary.span_m > 0) spans.push_back(flight.summary.span_m);
        if (flight.summary.wingbeat_hz > 0) wingbeats.push_back(flight.summary.wingbeat_hz);
    }
    const auto unknown = [&](const std::vector<double>& known) -> std::string {
        if (known.empty()) return "The pictures do not tell for any track.";
        const auto missing = static_cast<double>(survey.flights.size() - known.size());
        return missing == 0 ? "" : fmt::format("Unknown for {}.", count_text(missing));
    };
    return "<div class=\"pair\">" + histogram("Heights", "mean height", "m", heights) + time_by_height(positions) +
           histogram("Speeds", "mean speed", "m/s", speeds) + directions(survey) +
           histogram("Sizes", "wingspan", "m", spans, unknown(spans)) +
           histogram("Wingbeats", "wingbeat", "Hz", wingbeats, unknown(wingbeats)) + "</div>\n" + list_labels(survey);
}

}  // namespace vs::report
