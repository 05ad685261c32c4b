// The columns of a table of points that say more than when and where each is. docs/points.md describes them.
#pragma once

#include <array>
#include <string_view>

#include "core/results/observation.hpp"

namespace vs {

inline constexpr auto measure_columns = std::to_array<std::string_view>(
    {"cov_uu", "cov_uv", "cov_vv", "radius_px", "contrast", "shade", "shape_uu", "shape_uv", "shape_vv"});

/// In the order of their columns.
inline std::array<float*, measure_columns.size()> measures_of(Observation& point) {
    return {&point.covariance.x, &point.covariance.y, &point.covariance.z, &point.radius_px, &point.contrast,
            &point.shade,        &point.shape.x,      &point.shape.y,      &point.shape.z};
}

/// The first line of the tables that the program writes, less the column `utc`.
inline constexpr std::string_view observations_columns =
    "time,u,v,cov_uu,cov_uv,cov_vv,radius_px,contrast,shade,shape_uu,shape_uv,shape_vv,is_part,every_frame";

}  // namespace vs
