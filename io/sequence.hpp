// Numbered files in a folder.
#pragma once

#include <vector>

#include "io/files.hpp"

namespace vs {

/// Whether it names several files, and not one.
bool is_folder_or_pattern(const Path& path);
/// The files in a folder, or those whose names match the last part of a pattern, in natural order. Throws an Error if
/// none is wanted; `kind` is what that calls one, such as "picture".
std::vector<Path> list_files(const Path& folder_or_pattern, bool (*is_wanted)(const Path&), const char* kind);

}  // namespace vs
