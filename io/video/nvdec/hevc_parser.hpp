#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "io/video/ffmpeg.hpp"
#include "io/video/nvdec/driver.hpp"

namespace vs {

/// Turns HEVC packets into NVDEC's work, with NVIDIA's parser. The parser takes a picture to be gone once it has named
/// it for showing, and uses its surface again. So the work is queued, and each decoding says which showings it follows.
class HevcParser {
public:
    struct Decoding {
        CUVIDPICPARAMS picture{};  ///< Its pointers are to these two.
        std::vector<std::uint8_t> bits;
        std::vector<unsigned> slices;
        std::uint64_t shown_before = 0;  ///< Until so many are done with, its surface is in use.
    };
    struct Showing {
        int surface = 0;
        std::int64_t pts = 0, duration = 0;
    };
    /// Whether pictures of a sequence can be decoded.
    using Accept = std::function<bool(const CUVIDEOFORMAT&)>;

    std::deque<Decoding> decodings;
    std::deque<Showing> showings;

    HevcParser(const CuvidFunctions& cuvid, const AVCodecParameters& stream, Accept accept);
    HevcParser(const HevcParser&) = delete;
    HevcParser& operator=(const HevcParser&) = delete;
    ~HevcParser();

    /// False if the packet has lost its picture.
    bool add(const AVPacket& packet);
    /// Queues the showing of the pictures that were held back for reordering.
    void end();

    [[nodiscard]] bool has_ended() const { return has_ended_; }
    /// It has ended before the last packet, which is of a kind that it does not take.
    [[nodiscard]] bool has_refused() const { return has_refused_; }

private:
    static constexpr int most_surfaces = 64;

    [[nodiscard]] bool may_start_with(const AVPacket& packet) const;
    void parse(std::span<const std::uint8_t> bytes, unsigned long flags);
    int on_sequence(const CUVIDEOFORMAT& format);
    int on_decoding(const CUVIDPICPARAMS& picture);
    int on_showing(const CUVIDPARSERDISPINFO* picture);

    const CuvidFunctions& cuvid_;
    Accept accept_;
    CUvideoparser parser_ = nullptr;
    bool is_reordered_;
    std::size_t length_bytes_ = 0;  ///< Before each unit, where the container has lengths in place of start codes.
    std::vector<std::uint8_t> header_, units_;
    const AVPacket* packet_ = nullptr;  ///< While it is parsed, and until its picture has come.
    std::optional<std::int64_t> first_pts_;
    std::array<std::optional<Showing>, most_surfaces> unshown_;
    std::array<std::uint64_t, most_surfaces> shown_before_{};
    std::uint64_t shown_ = 0;
    bool has_ended_ = false, has_refused_ = false;
};

}  // namespace vs
