#pragma once

#include "core/base/files.hpp"
#include "core/pictures/picture.hpp"

namespace vs::test {

void save_png(const Path& file, const Picture& picture);

}  // namespace vs::test
