#include "scene/file/values.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "scene/file/decimal_comma.hpp"
#include "scene/settings_table.hpp"

namespace vs {
namespace {

/// The upper left 3 x 3 of `rows`.
glm::dmat3 rotation_in(const Fields& fields, std::string_view key, const std::vector<double>& rows,
                       std::size_t columns) {
    const auto row = [&](std::size_t at) {
        return glm::dvec3(rows[at * columns], rows[at * columns + 1], rows[at * columns + 2]);
    };
    try {
        return checked_rotation(glm::transpose(glm::dmat3(row(0), row(1), row(2))));
    } catch (const Error& error) {
        fields.fail(key, fmt::format("is {}", error.what()));
    }
}

}  // namespace

bool read_flag(const Fields& fields, std::string_view key) {
    if (fields.has(key) && !fields.node(key).is_boolean()) fields.fail(key, "must be true or false");
    return !fields.has(key) || fields.node(key).value_or(true);
}

double read_number(const Fields& fields, const Setting& setting) {
    if (!setting.may_be_automatic() || !fields.node(setting.key).is_string())
        return fields.number(setting.key, setting.min, setting.max, setting.is_whole());
    if (fields.text(setting.key) != "auto")
        fields.fail(setting.key,
                    "must be \"auto\", or a number without quotes" + decimal_comma_hint(fields.node(setting.key)));
    return automatic;
}

glm::dvec3 read_point(const Fields& fields, std::string_view key) {
    const std::vector<double> values = fields.numbers(key, 3, -farthest_m, farthest_m);
    return {values[0], values[1], values[2]};
}

glm::dmat3 read_rotation(const Fields& fields) {
    return rotation_in(fields, "rotation", fields.matrix("rotation", 3, 3), 3);
}

Pose read_pose_matrix(const Fields& fields) {
    const std::vector<double> rows = fields.matrix("pose", 3, 4);
    if (rows.size() == 16 &&
        std::abs(rows[12]) + std::abs(rows[13]) + std::abs(rows[14]) + std::abs(rows[15] - 1) > 1e-3) {
        fields.fail("pose", "must end in the row [0, 0, 0, 1]; is it transposed?");
    }
    return {{rows[3], rows[7], rows[11]}, glm::transpose(rotation_in(fields, "pose", rows, 4))};
}

std::vector<std::string> read_paths(const Fields& fields, std::string_view key) {
    const toml::array* list = fields.node(key).as_array();
    std::vector<std::string> paths;
    if (list == nullptr) {
        paths.push_back(fields.text(key));
    } else {
        for (const toml::node& path : *list) paths.push_back(path.value_or(std::string()));
    }
    const auto is_path = [](const std::string& path) { return !path.empty() && path.find('\0') == std::string::npos; };
    if (paths.empty() || !std::all_of(paths.begin(), paths.end(), is_path)) {
        fields.fail(key, "must be a path, or a list of paths");
    }
    return paths;
}

std::string read_path(const Fields& fields, std::string_view key) {
    std::string path = fields.text(key);
    if (path.empty() || path.find('\0') != std::string::npos) fields.fail(key, "must be a path");
    return path;
}

}  // namespace vs
