#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vs {

/// Cuts an MJPEG stream into pictures by their own markers. What lies between them is passed over unread: cameras get
/// the boundaries and headers of multipart wrong in ways that browsers forgive and FFmpeg does not.
class JpegSplitter {
public:
    static constexpr std::size_t most_bytes = std::size_t{64} << 20U;

    /// Throws an Error if a picture grows beyond `most_bytes`.
    void add(std::span<const std::uint8_t> bytes);
    /// The next picture, as soon as its last byte has come; otherwise empty. It holds until the next call of either.
    std::span<const std::uint8_t> next();

private:
    std::vector<std::uint8_t> bytes_;
    std::size_t start_ = 0;  ///< Of the picture.
    std::size_t at_ = 0;     ///< Where to look for a marker. It may lie beyond what has come.
    bool is_in_picture_ = false;
};

}  // namespace vs
