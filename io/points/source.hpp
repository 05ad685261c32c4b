#pragma once

#include "io/points/point_table.hpp"

namespace vs {

/// Frames that carry a table's points. It ends with the last row, as nothing says that the camera filmed any longer.
std::unique_ptr<Source> open_points(const Path& file, const PointOptions& options);

}  // namespace vs
