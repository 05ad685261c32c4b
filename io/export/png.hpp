#pragma once

#include "core/base/files.hpp"
#include "core/pictures/picture.hpp"

namespace vs {

/// Without the alpha channel.
void write_png(OutputFile& file, const Picture& picture);
void write_png(OutputFile& file, const MaskPicture& mask);

}  // namespace vs
