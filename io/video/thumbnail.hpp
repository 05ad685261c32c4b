// A small JPEG of a frame, for a thin link.
#pragma once

#include <string>
#include <string_view>

#include "core/pictures/frame.hpp"

namespace vs {

inline constexpr int longest_thumbnail_side = 640;

/// Of planes in the host's memory. It is as large and as good as fits into `most_bytes`, which must be 2000 or more.
std::string encode_thumbnail(const Planes& planes, std::size_t most_bytes);
/// Stretched to `size`. Throws an Error if it is no JPEG in colour, or is larger than a thumbnail.
FramePtr decode_thumbnail(std::string_view jpeg, glm::ivec2 size);

}  // namespace vs
