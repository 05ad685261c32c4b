// What one pass through all points gives, in memory that does not grow with their number.
#pragma once

#include <map>

#include "engine/tools/report/charts.hpp"
#include "engine/tools/report/survey.hpp"

namespace vs::report {

/// Is given the share of a step that is done.
using Meanwhile = std::function<void(double)>;

/// The site from above or from the side.
struct View {
    /// The side of a cell, in the plot's units.
    static constexpr double cell = 5;

    glm::ivec2 axes{0, 1};  ///< Those of the world that run across and up.
    Plot plot;
    glm::ivec2 cells{0};
    std::vector<std::int64_t> counts;  ///< Of the points in each cell, in rows from the top. Empty if lines are drawn.
    std::int64_t beyond = 0;           ///< The points that lie outside.

    [[nodiscard]] glm::dvec2 at(glm::dvec3 place) const { return plot.at({place[axes.x], place[axes.y]}); }
};

struct Positions {
    /// More lines would hide each other, so the views then show how dense the points are.
    static constexpr std::size_t most_lines = 600;

    Positions(TrackStore& store, const Survey& survey, const Meanwhile& meanwhile);

    std::int64_t count = 0;
    Bins heights;
    View above, side;
    /// By id, some of the points of each track that is drawn or filmed, with its first and its last.
    std::map<int, std::vector<glm::dvec3>> lines;
};

}  // namespace vs::report
