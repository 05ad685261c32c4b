// Values that cameras and clouds have in common.
#pragma once

#include "scene/file/fields.hpp"

namespace vs {

struct Setting;

/// No coordinate is larger.
inline constexpr double farthest_m = 1e8;

/// True if it is absent.
bool read_flag(const Fields& fields, std::string_view key);
/// The key of a setting that is one number, or "auto" if it may be.
double read_number(const Fields& fields, const Setting& setting);
glm::dvec3 read_point(const Fields& fields, std::string_view key);
/// The key `rotation`.
glm::dmat3 read_rotation(const Fields& fields);
/// The key `pose`.
Pose read_pose_matrix(const Fields& fields);
/// One path, or a list of them.
std::vector<std::string> read_paths(const Fields& fields, std::string_view key);

std::string read_path(const Fields& fields, std::string_view key);

}  // namespace vs
