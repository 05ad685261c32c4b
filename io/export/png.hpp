#pragma once

#include "core/base/files.hpp"
#include "core/pictures/picture.hpp"

namespace vs {

/// Without the alpha channel.
void write_png(OutputFile& file, const Picture& picture);
void write_png(OutputFile& file, const MaskPicture& mask);
/// Such as "data:image/png;base64,...", for a page that holds its own pictures.
std::string png_data_url(const MaskPicture& grey);
/// Whether a file that starts so holds a Picture that write_png() wrote.
bool is_screenshot(std::string_view start);

}  // namespace vs
