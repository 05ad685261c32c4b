// Numbered files in a folder.
#pragma once

#include <vector>

#include "core/base/files.hpp"

namespace vs {

struct Scene;

/// Whether it names several files, and not one.
bool is_folder_or_pattern(const Path& path);
/// The files in a folder, or those whose names match the last part of a pattern, in natural order. Throws an Error if
/// none is wanted; `kind` is what that calls one, such as "picture".
std::vector<Path> list_files(const Path& folder_or_pattern, bool (*is_wanted)(const Path&), const char* kind);

/// The files that a scene names: a list as it is; else a folder's or a pattern's in natural order, or the one file.
std::vector<Path> files_of(const Scene& scene, const std::vector<std::string>& written, bool (*is_wanted)(const Path&),
                           const char* kind);

}  // namespace vs
