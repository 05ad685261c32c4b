#pragma once

#include <tuple>

#include "python/src/run.hpp"

namespace vs::python {

/// A store at one instant, in the form of the package's tables.
struct StoredTables {
    std::vector<TrackRow> rows;
    std::vector<TrackSummary> summaries;
    std::vector<std::tuple<int, std::string, std::string, std::string>> reviews;
    std::vector<std::tuple<double, int, std::string, std::string>> events;
    std::vector<std::tuple<int, std::string, double, double>> approaches;
    std::vector<std::tuple<double, double, int, int, bool>> watched;
    std::optional<double> utc_zero_s;
    std::string partial;  ///< Says so if only part of the footage was analysed.
};

StoredTables read_store(const Path& file, bool with_rejected);

}  // namespace vs::python
