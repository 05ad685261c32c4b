#include "io/export/outputs.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

#include <fmt/ranges.h>

#include "core/base/error.hpp"
#include "io/export/csv.hpp"
#include "io/export/maps/map.hpp"
#include "io/export/png.hpp"
#include "io/points/columns.hpp"
#include "io/volume/volume_file.hpp"

namespace vs {
namespace {

std::vector<std::string_view> extensions_of(Output kind) {
    switch (kind) {
        case Output::tracks:
            return {".csv", ".kml", ".geojson"};
        case Output::summary:
        case Output::detections:
        case Output::observations:
            return {".csv"};
        case Output::volume:
            return {".npy", ".nrrd"};
        case Output::ray_volume:
            return {".bin", ".npy", ".nrrd"};
        case Output::screenshot:
            return {".png"};
        case Output::video:
            return {".mp4", ".m4v"};
        case Output::heights:
            return {".tif", ".tiff"};
        case Output::scene:
            return {".toml"};
        case Output::store:
            return {".db", ".sqlite", ".sqlite3"};
        case Output::report:
            return {".html", ".htm"};
        case Output::other:
            break;
    }
    return {};
}

/// Such as the names that scripts give their temporary files, and those that end in a number. Few formats have an
/// extension nearly as long as mktemp's.
bool names_no_format(const std::string& extension, Output kind) {
    constexpr std::size_t longest = 8;
    constexpr auto long_formats =
        std::to_array<std::string_view>({".geojsonl", ".geojsons", ".geojsonseq", ".topojson", ".geoparquet",
                                         ".geopackage", ".flatgeobuf", ".safetensors"});
    constexpr auto plain = std::to_array<std::string_view>({".tmp", ".temp", ".part", ".new", ".out", ".dat"});
    if (extension.size() > longest) return std::ranges::count(long_formats, extension) == 0;
    const bool is_text =
        kind == Output::tracks || kind == Output::summary || kind == Output::detections || kind == Output::scene;
    return extension.find_first_not_of(".0123456789-_") == std::string::npos ||
           std::ranges::count(plain, extension) > 0 || (is_text && extension == ".txt");
}

bool holds_something(const Path& file) {
    std::error_code error;
    return file != "-" && file != "/dev/stdout" && is_regular_file(file, error) && file_size(file, error) > 0;
}

/// A table that a person has given another column, or has saved from a spreadsheet, is theirs.
bool is_own_table(std::string_view start, std::string_view columns) {
    constexpr auto endings = std::to_array<std::string_view>(
        {"\n", ",utc\n", ",latitude,longitude,height\n", ",latitude,longitude,height,utc\n"});
    return start.starts_with(columns) && std::ranges::any_of(endings, [&](std::string_view ending) {
               return start.substr(columns.size()).starts_with(ending);
           });
}

/// Other programs' volumes, such as scans and stacks of pictures, are mostly of another type or compressed.
bool is_own_volume(const Path& file, std::string_view start) {
    const auto has = [&](std::string_view words) { return start.find(words) != std::string_view::npos; };
    if (start.starts_with("\x93NUMPY") && !has("'descr': '<f4', 'fortran_order': False")) return false;
    if (start.starts_with("NRRD") && !(start.starts_with("NRRD0004\ntype: float\n") && has("\nencoding: raw\n")))
        return false;
    try {
        read_volume_grid(file);
        return true;
    } catch (const Error&) {
        return false;
    }
}

bool is_own_kind(const Path& file, Output kind) {
    std::string start(2048, '\0');
    std::ifstream stream(file, std::ios::binary);
    stream.read(start.data(), std::ssize(start));
    start.resize(static_cast<std::size_t>(stream.gcount()));
    if (kind == Output::tracks)
        return is_own_table(start, tracks_columns) || is_kml_of_tracks(start) || is_geojson_of_tracks(start);
    if (kind == Output::detections) return is_own_table(start, detections_columns);
    if (kind == Output::summary) return is_own_table(start, summary_columns);
    if (kind == Output::observations) return is_own_table(start, observations_columns);
    if (kind == Output::report)
        return start.find(R"(name="generator" content="voxelscope report")") != std::string::npos;
    if (kind == Output::screenshot) return is_screenshot(start);
    return (kind == Output::volume || kind == Output::ray_volume) && is_own_volume(file, start);
}

bool are_equal(const Path& a, const Path& b) {
    std::ifstream first(a, std::ios::binary);
    std::ifstream second(b, std::ios::binary);
    using Bytes = std::istreambuf_iterator<char>;
    return first && second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

enum class Keeping : std::uint8_t { also_in_place, only_beside };

/// Gives the file a second name, so that there is no instant at which it has none.
Path keep_beside(const Path& real, Keeping keeping) {
    for (int number = 1;; ++number) {
        Path kept =
            real.parent_path() / fmt::format("{}.{}{}", real.stem().string(), number, real.extension().string());
        std::error_code error;
        create_hard_link(real, kept, error);
        // Memory cards have no links. A copy needs room, and lacks what another run goes on writing.
        if (error && error != std::errc::file_exists) {
            if (keeping == Keeping::only_beside && !exists(symlink_status(kept, error))) {
                rename(real, kept, error);
            } else {
                copy_file(real, kept, error);
            }
        }
        if (!error) return kept;
        if (error != std::errc::file_exists)
            throw Error("cannot write {}: the file that is there cannot be kept: {}", real.string(),
                        describe_errno(error.value()));
    }
}

Path behind_links(const Path& file) {
    std::error_code ignored;
    return is_symlink(file, ignored) ? canonical(file, ignored) : file;
}

void tell_of(const Path& file, const Path& kept, const Warn& tell) {
    if (tell) tell(fmt::format("the earlier {} is kept as {}", file.string(), kept.string()));
}

}  // namespace

void check_output_name(const Path& file, Output kind) {
    const std::vector<std::string_view> known = extensions_of(kind);
    const std::string extension = extension_of(file);
    if (known.empty() || std::ranges::count(known, extension) > 0 || names_no_format(extension, kind)) return;
    throw Error("cannot write {}: it would not be a {} file; name it {}", file.string(), extension,
                fmt::join(known, " or "));
}

void replace_output(const Path& file, Output kind, const std::function<void()>& write, const Warn& tell) {
    if (!holds_something(file) || is_own_kind(file, kind)) return write();
    const Path kept = keep_beside(behind_links(file), Keeping::also_in_place);
    const auto settle = [&] {
        std::error_code ignored;
        if (are_equal(file, kept)) return static_cast<void>(remove(kept, ignored));
        // A scene is made private for its passwords, and the earlier one is likely to hold them too.
        permissions(kept, status(kept, ignored).permissions() & status(file, ignored).permissions(), ignored);
        tell_of(file, kept, tell);
    };
    try {
        write();
    } catch (...) {
        settle();
        throw;
    }
    settle();
}

void set_aside(const Path& file, const Warn& tell) {
    if (!holds_something(file)) return;
    const Path real = behind_links(file);
    const Path kept = keep_beside(real, Keeping::only_beside);
    std::error_code ignored;  // the new file takes its place in any case
    remove(real, ignored);
    tell_of(file, kept, tell);
}

}  // namespace vs
