// A recording is a folder for each camera, of Matroska files that each start with a keyframe.
#pragma once

#include <optional>

#include <glm/vec2.hpp>

#include "io/live/packet.hpp"

namespace vs {

inline constexpr std::string_view segments_extension = ".segments";

/// A segment's name holds the time of its first frame, so that any of them can be deleted:
/// 000061.250s_20300101T120000.125Z.mkv.
struct SegmentName {
    double time_s = 0;  ///< From the live cameras' zero.
    double utc_s = 0;   ///< Unix time.

    static std::optional<SegmentName> parse(std::string_view name);
    [[nodiscard]] std::string text() const;
};

struct CompleteHeader {
    std::shared_ptr<const StreamHeader> header;
    glm::ivec2 upright_size{0};
};

/// `keyframe`'s header, completed by what only the picture says. Null if that cannot be decoded.
CompleteHeader complete_header(const Packet& keyframe);

/// Writes packets as they are. Each call throws an Error that names the file if it fails.
class SegmentWriter {
public:
    /// `header` is a completed one, and `start_s` the time of the first packet.
    SegmentWriter(Path path, const StreamHeader& header, double start_s);

    void write(const Packet& packet);
    /// What has been written now survives the end of the process.
    void flush();
    /// Adds the length and the index. Without them the file still plays.
    void finish();

    [[nodiscard]] double start_s() const { return start_s_; }

private:
    struct Close {
        void operator()(AVFormatContext* format) const;
    };

    void check(int code) const;

    Path path_;
    double start_s_;
    std::unique_ptr<AVFormatContext, Close> format_;
    std::int64_t last_dts_ = 0;
};

}  // namespace vs
