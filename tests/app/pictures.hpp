// Compares pictures as an eye would.
#pragma once

#include <gtest/gtest.h>
#include <glm/vec4.hpp>

#include "core/base/files.hpp"
#include "core/pictures/picture.hpp"

namespace vs::test {

Picture read_png(const Path& file);
void save_png(const Path& file, const Picture& picture);
/// Blackens a rectangle, given by its corner and size.
void mask(Picture& picture, glm::ivec4 rect);

/// For each pixel, whether the two differ visibly after a slight blur, which forgives how drivers round edges.
std::vector<bool> visible_differences(const Picture& a, const Picture& b);
/// Where a failed comparison of this name marks the differences in red.
Path difference_path(const std::string& name);
/// Passes if very few pixels differ visibly. Otherwise writes the difference, and `actual` beside it.
testing::AssertionResult look_alike(const Picture& actual, const Picture& expected, const std::string& name);

}  // namespace vs::test
