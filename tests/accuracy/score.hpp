// Scores the program's CSV against a reference, with none of the program's own code.
#pragma once

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

namespace vs::test {

struct Row {
    double time_s = 0;
    glm::dvec3 position{0};
    double error_m = 0;
    double gate_m = 0;  ///< A reference's own, unless 0. A negative one marks a point that is neither wanted nor wrong.
};

/// By id. Without an id column, each row is a path of its own.
using Paths = std::map<long, std::vector<Row>>;

Paths parse_paths(const std::string& csv);
/// The last value of a column for each id; 0 where the cell is empty.
std::map<long, double> column_by_id(const std::string& csv, const std::string& name);

struct Score {
    double recall = 0, precision = 0;
    double median_error_m = 0;
    double error_ratio = 0;  ///< The median of the true error over the stated one.
    int switches = 0;
    double mean_error_m = 0;
};

std::ostream& operator<<(std::ostream& stream, const Score& score);

/// At each reference time from `skip_s` to `end_s`, pairs points within `gate_m` one to one, nearest first.
/// Paths are interpolated across gaps of up to 0.2 s.
Score score(const Paths& reference, const Paths& found, double gate_m, double skip_s, double end_s = 1e9);
/// Moves, turns and scales `found` as a whole onto a reference that has one target at a time.
Paths aligned(const Paths& reference, Paths found);
double median(std::vector<double> values);

}  // namespace vs::test
