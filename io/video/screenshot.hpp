#pragma once

#include "core/base/files.hpp"
#include "core/pictures/picture.hpp"

namespace vs {

inline constexpr int max_screenshot_side = 8192;

/// A PNG file's colours exactly as they are stored. Throws an Error that names the file and the cause.
Picture read_screenshot(const Path& file);

}  // namespace vs
