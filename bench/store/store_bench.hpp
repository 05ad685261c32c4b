// Times a store at the size of a season's survey, and follows the memory of a long run. These have no baseline.
#pragma once

#include <functional>

#include "core/backend/backend.hpp"
#include "core/base/files.hpp"

namespace vs::bench {

struct Figure {
    std::string name;
    double value = 0;
    const char* unit = "";
};
using TellFigure = std::function<void(const Figure&)>;

/// Makes a store of straight flights of 100 points each, which pass two zones, at one every 6 s.
void make_store(const Path& file, int tracks);
/// Opens, filters, reviews, reads and reports one that make_store() has made. Throws an Error if an answer is wrong.
void measure_store(const Path& file, int tracks, const TellFigure& tell);

/// Tracks and keeps generated observations of three cameras at 5 frames a second, with a flight each minute. One
/// camera fails for ten minutes of each hour, and all for one other. Throws an Error if the store then lacks
/// flights or outages.
void measure_long_run(Backend& backend, const Path& file, int hours, const TellFigure& tell);

/// What this process holds now.
double resident_mb();

}  // namespace vs::bench
