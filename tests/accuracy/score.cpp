#include "tests/accuracy/score.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <sstream>
#include <tuple>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs::test {
namespace {

std::vector<std::string> cells_of(const std::string& line) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell.substr(0, cell.find('\r')));
    return cells;
}

std::map<long, Row> sample(const Paths& paths, double time_s) {
    constexpr double same_s = 2e-3;
    std::map<long, Row> points;
    for (const auto& [id, rows] : paths) {
        const auto after = std::partition_point(rows.begin(), rows.end(),
                                                [&](const Row& row) { return row.time_s < time_s - same_s; });
        if (after == rows.end()) continue;
        if (after->time_s < time_s + same_s) {
            points[id] = *after;
        } else if (after != rows.begin() && after->time_s - after[-1].time_s <= 0.2) {
            const double share = (time_s - after[-1].time_s) / (after->time_s - after[-1].time_s);
            points[id] = {time_s, glm::mix(after[-1].position, after->position, share), after->error_m};
        }
    }
    return points;
}

}  // namespace

Paths parse_paths(const std::string& csv) {
    std::istringstream stream(csv);
    std::string line;
    std::getline(stream, line);
    const std::vector<std::string> names = cells_of(line);
    Paths paths;
    for (long number = 0; std::getline(stream, line); ++number) {
        const std::vector<std::string> cells = cells_of(line);
        const auto value = [&](const char* name, double absent) {
            const auto column = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
            return column < names.size() ? std::stod(cells.at(column)) : absent;
        };
        paths[std::lround(value("id", static_cast<double>(number)))].push_back(
            {value("time", NAN),
             {value("x", NAN), value("y", NAN), value("z", NAN)},
             value("error", 0),
             value("gate", 0)});
    }
    return paths;
}

std::map<long, double> column_by_id(const std::string& csv, const std::string& name) {
    std::istringstream stream(csv);
    std::string line;
    std::getline(stream, line);
    const std::vector<std::string> names = cells_of(line);
    std::map<long, double> values;
    while (std::getline(stream, line)) {
        const std::vector<std::string> cells = cells_of(line);
        const auto cell = [&](const std::string& column) {
            return cells.at(static_cast<std::size_t>(std::ranges::find(names, column) - names.begin()));
        };
        values[std::stol(cell("id"))] = cell(name).empty() ? 0 : std::stod(cell(name));
    }
    return values;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.empty() ? NAN : values[values.size() / 2];
}

Score score(const Paths& reference, const Paths& found, double gate_m, double skip_s, double end_s) {
    std::set<double> times;
    for (const auto& path : reference) {
        for (const Row& row : path.second) {
            if (row.time_s >= skip_s && row.time_s < end_s) times.insert(row.time_s);
        }
    }
    double expected = 0;
    double reported = 0;
    int switches = 0;
    std::vector<double> errors, ratios;
    std::map<long, long> follower;
    for (const double time_s : times) {
        std::map<long, Row> truth = sample(reference, time_s);
        std::map<long, Row> claims = sample(found, time_s);
        expected +=
            static_cast<double>(std::ranges::count_if(truth, [](const auto& one) { return one.second.gate_m >= 0; }));
        reported += static_cast<double>(claims.size());
        std::set<std::tuple<double, long, long>> pairs;
        for (const auto& [target, real] : truth) {
            for (const auto& [track, claimed] : claims) {
                const double distance = glm::distance(real.position, claimed.position);
                if (distance < (real.gate_m != 0 ? std::abs(real.gate_m) : gate_m))
                    pairs.emplace(distance, target, track);
            }
        }
        for (const auto& [distance, target, track] : pairs) {
            if (!truth.contains(target) || !claims.contains(track)) continue;
            if (truth[target].gate_m < 0) {
                reported -= static_cast<double>(claims.erase(track));
                truth.erase(target);
                continue;
            }
            errors.push_back(distance);
            if (claims[track].error_m > 0) ratios.push_back(distance / claims[track].error_m);
            switches += follower.contains(target) && follower[target] != track ? 1 : 0;
            follower[target] = track;
            truth.erase(target);
            claims.erase(track);
        }
    }
    const auto paired = static_cast<double>(errors.size());
    return {paired / expected, paired / reported, median(errors),
            median(ratios),    switches,          std::accumulate(errors.begin(), errors.end(), 0.0) / paired};
}

Paths aligned(const Paths& reference, Paths found) {
    std::vector<std::array<glm::dvec3, 2>> pairs;
    std::array<glm::dvec3, 2> means{};
    for (const Row& row : reference.begin()->second) {
        const std::map<long, Row> there = sample(found, row.time_s);
        if (there.size() != 1 || row.gate_m < 0) continue;
        pairs.push_back({there.begin()->second.position, row.position});
        for (const std::size_t side : {0, 1})
            means[side] += (pairs.back()[side] - means[side]) / static_cast<double>(pairs.size());
    }
    glm::dmat3 moments(0);
    double squares = 0;
    for (const auto& [from, to] : pairs) {
        moments += glm::outerProduct(to - means[1], from - means[0]);
        squares += glm::dot(from - means[0], from - means[0]);
    }
    // The nearest rotation, by Newton's method.
    glm::dmat3 turn = moments;
    for (int step = 0; step < 60; ++step) turn = 0.5 * (turn + glm::transpose(glm::inverse(turn)));
    const double scale =
        (glm::dot(turn[0], moments[0]) + glm::dot(turn[1], moments[1]) + glm::dot(turn[2], moments[2])) / squares;
    for (auto& [id, rows] : found) {
        for (Row& row : rows) row.position = scale * (turn * (row.position - means[0])) + means[1];
    }
    return found;
}

std::ostream& operator<<(std::ostream& stream, const Score& score) {
    return stream << "recall " << score.recall << ", precision " << score.precision << ", median error "
                  << score.median_error_m << " m, error ratio " << score.error_ratio << ", " << score.switches
                  << " switches";
}

}  // namespace vs::test
