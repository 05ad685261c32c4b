#pragma once

#include "core/base/files.hpp"
#include "core/pictures/frame.hpp"
#include "core/pictures/picture.hpp"

namespace vs {

/// Writes an MP4 file: H.264, or MPEG-4 Part 2 where FFmpeg lacks libx264. Until commit(), what was there stays.
class VideoWriter {
public:
    /// Throws an Error that names the file if it cannot be written.
    VideoWriter(const Path& path, glm::ivec2 size, int frame_rate);
    ~VideoWriter();

    /// `planes` must be 8-bit limited-range BT.709 4:2:0, of the video's size.
    void write(const Planes& planes);
    /// Of the video's size, whose sides must be even.
    void write(const Picture& picture);
    void commit();

private:
    class Encoder;
    std::unique_ptr<Encoder> encoder_;
};

}  // namespace vs
