// The 11 coefficients of the direct linear transformation, one column a camera, as DLTdv, easyWand and Argus write
// them.
#include <algorithm>

#include <fmt/format.h>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/axes.hpp"
#include "io/calibration/reader.hpp"
#include "io/text.hpp"

namespace vs::calibration {
namespace {

using Table = std::vector<std::vector<double>>;
constexpr std::size_t coefficients = 11;

/// The rows of numbers, without headings above them or labels before them. `fault` gets the first flaw in them.
Table table_in(std::string_view text, std::string& fault) {
    constexpr std::size_t longest = 1 << 16;
    if (text.size() > longest) return {};
    // Beside these separators, a comma is the decimal mark.
    const auto has = [&](char letter) { return text.find(letter, text.size() / 2) != std::string_view::npos; };
    const bool commas_separate = !has(';') && (!has('\t') || has('.'));
    Table table;
    for (const std::string_view line : split(text, "\r\n")) {
        std::string cells(line);
        bool is_quoted = false;
        for (char& letter : cells) {
            is_quoted = is_quoted != (letter == '"');
            if (letter == ',') letter = commas_separate && !is_quoted ? ' ' : '.';
        }
        std::vector<std::string_view> words = split(cells, " \t;\"");
        if (words.empty() || words[0].starts_with('#')) continue;
        if (words[0].starts_with('L')) words.erase(words.begin());
        const auto is_number = [](std::string_view word) { return number_in(word).has_value(); };
        const bool is_heading = table.empty() && 2 * std::ranges::count_if(words, is_number) <= std::ssize(words);
        if (words.empty() || is_heading) continue;
        if (const auto bad = std::ranges::find_if_not(words, is_number); bad != words.end() && fault.empty())
            fault = fmt::format("row {} holds \"{:.40}\", which is not a finite number", table.size() + 1, *bad);
        std::vector<double>& row = table.emplace_back();
        for (const std::string_view word : words) row.push_back(number_in(word).value_or(NAN));
        if (row.size() != table[0].size() && fault.empty())
            fault = fmt::format("row {} has {} numbers, and the first {}", table.size(), row.size(), table[0].size());
    }
    return table;
}

/// The camera whose matrix has these rows, up to a factor of either sign. It is never mirrored, so it may face away
/// from what the coefficients were fitted to.
SceneCamera decomposed(std::array<glm::dvec4, 3> rows) {
    const glm::dmat3 columns{glm::dvec3(rows[0]), glm::dvec3(rows[1]), glm::dvec3(rows[2])};
    const double size = glm::length(columns[0]) * glm::length(columns[1]) * glm::length(columns[2]);
    if (!(std::abs(glm::determinant(columns)) > 1e-9 * size)) throw Error("these are not the coefficients of a camera");
    const glm::dmat3 m = columns * std::copysign(1 / glm::length(columns[2]), glm::determinant(columns));
    const glm::dvec2 centre(glm::dot(m[0], m[2]), glm::dot(m[1], m[2]));
    const glm::dvec3 down = glm::normalize(m[1] - centre.y * m[2]);
    const glm::dvec3 right = glm::cross(down, m[2]);
    const glm::dvec3 position = -glm::dvec3(rows[0].w, rows[1].w, rows[2].w) * glm::inverse(columns);
    return {.pose = {position, glm::transpose(glm::dmat3(right, down, m[2]))},
            .calibration = {.intrinsics = Intrinsics{{glm::dot(m[0], right), glm::dot(m[1], down)}, centre},
                            .skew = glm::dot(m[0], down)}};
}

/// A point that is in front of the real cameras: the origin, which is mostly on the calibration object, if it is near
/// every axis and on the same side of each; otherwise where the axes meet.
glm::dvec3 point_in_view(std::span<const Pose> poses) {
    const auto cosine = [](const Pose& pose) { return glm::normalize(pose.to_camera({0, 0, 0})).z; };
    const double side = std::copysign(1.0, cosine(poses[0]));
    if (std::ranges::all_of(poses, [&](const Pose& pose) { return side * cosine(pose) > 0.95; })) return {0, 0, 0};
    return where_axes_meet(poses).value_or(glm::dvec3(0));
}

}  // namespace

bool read_dlt(std::string_view text, Reading& reading) {
    std::string fault;
    Table table = table_in(text, fault);
    const auto is_one = [](double value) { return value == 1; };
    if (table.size() == coefficients + 1 && std::ranges::all_of(table.back(), is_one)) table.pop_back();
    const bool by_columns = table.size() == coefficients;
    if (!by_columns && (table.empty() || table[0].size() != coefficients)) {
        if (table.size() + 1 < coefficients || table.size() > coefficients + 1) return false;
        throw Error("DLT coefficients have 11 rows, and it has {}", table.size());
    }
    if (!fault.empty()) throw Error("{}", fault);

    const std::size_t count = by_columns ? table[0].size() : table.size();
    const auto name_of = [&](std::size_t camera) {
        return fmt::format("{} {}", by_columns ? "column" : "row", camera + 1);
    };
    const auto rows_of = [&](std::size_t camera) {
        std::array<glm::dvec4, 3> rows{glm::dvec4(1), glm::dvec4(1), glm::dvec4(1)};
        for (std::size_t at = 0; at < coefficients; ++at)
            rows[at / 4][static_cast<int>(at % 4)] = by_columns ? table[at][camera] : table[camera][at];
        return rows;
    };
    std::vector<Pose> poses;
    for (std::size_t camera = 0; camera < count; ++camera)
        poses.push_back(with_context(name_of(camera), [&] { return decomposed(rows_of(camera)).pose; }));

    const glm::dvec3 seen = point_in_view(poses);
    const ImportOptions& options = reading.options;
    std::vector<std::string> turned;
    for (std::size_t camera = 0; camera < count; ++camera) {
        std::array<glm::dvec4, 3> rows = rows_of(camera);
        if (options.v_runs_up.value_or(poses[camera].to_camera(seen).z < 0)) {
            if (!options.size)
                throw NeedsSize(
                    "its cameras are mirrored, as when v runs upward, and turning v over takes the size of the "
                    "pictures");
            rows[1] = (options.size->y - 1.0) * rows[2] - rows[1];
            turned.push_back(name_of(camera));
        }
        const SceneCamera found = decomposed(rows);
        reading.add(name_of(camera), found.pose, found.calibration);
    }
    reading.result.format = "DLT coefficients";
    if (options.size && !turned.empty() && !options.v_runs_up) {
        reading.note(fmt::format("{} came out mirrored, as when v runs upward, so v was turned over: it became {} - v.",
                                 turned.size() == count ? "Every camera" : fmt::format("{}", fmt::join(turned, ", ")),
                                 options.size->y - 1));
    }
    return true;
}

}  // namespace vs::calibration
