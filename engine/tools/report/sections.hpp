// The parts that are filled into assets/report.html, as HTML. Each is in the file of its name.
#pragma once

#include <fmt/format.h>

#include "engine/tools/report/positions.hpp"

namespace vs::report {

inline constexpr const char* no_tracks = "<p>There are no tracks.</p>\n";

std::string overview_section(const Survey& survey);
std::string effort_section(const Survey& survey);
std::string counts_section(const Survey& survey);
std::string flights_section(const Survey& survey, const Positions& positions);
std::string map_section(const Survey& survey, const Positions& positions);
std::string zones_section(TrackStore& store, const Survey& survey);
std::string tracks_section(TrackStore& store, const Survey& survey, const Positions& positions,
                           const Meanwhile& meanwhile);

/// A small copy of the map with one track alone. The page must have the map too.
std::string locator(const Positions& positions, int id);
/// A figure with the tracks' median. `unit` is such as "m/s".
std::string histogram(const std::string& title, const std::string& quantity, const std::string& unit,
                      std::vector<double> values, const std::string& remark = {}, bool starts_at_zero = false);

}  // namespace vs::report
