// How a video is to be turned for showing, as a phone records it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

struct AVFrame;
struct AVStream;

namespace vs {

/// A stored point (p, q) is shown at (m0 p + m3 q, m1 p + m4 q).
using DisplayMatrix = std::array<std::int32_t, 9>;

/// The frame's own if it has one, and otherwise the stream's.
std::optional<DisplayMatrix> display_matrix(const AVStream& stream, const AVFrame* frame = nullptr);
void set_display_matrix(AVStream& stream, const DisplayMatrix& matrix);

/// FFmpeg 5 writes no rotation to Matroska. This puts the stream's in a tag.
void tag_rotation(AVStream& stream);
/// Gives a stream that has no display matrix the one in that tag.
void read_rotation_tag(AVStream& stream);

}  // namespace vs
