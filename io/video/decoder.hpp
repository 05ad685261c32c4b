#pragma once

#include "core/base/files.hpp"
#include "io/video/ffmpeg.hpp"

namespace vs {

class Inlet;
class LeanDecoder;

/// Its log would quote addresses, with their passwords.
void silence_ffmpeg();
/// An FFmpeg error code in words, starting in lower case.
std::string describe_ffmpeg_fault(int code);

/// How many times as wide as high a pixel is. The container's word counts before the picture's. 0 if neither says.
double pixel_aspect(const AVStream& stream, const AVFrame* frame = nullptr);

struct CodecOptions {
    int threads = 1;
    const Inlet* inlet = nullptr;  ///< With one, which must outlive the codec, pictures may come in the GPU's memory.
    bool is_prompt = false;        ///< Threads share one picture. Each taking its own is faster, but delays them all.
};

/// A decoder for the stream's packets. Throws an Error that gives the cause.
Owned<AVCodecContext> open_codec(const AVStream& stream, const CodecOptions& options);

/// The pictures in one file, as FFmpeg gives them.
class Decoder {
public:
    /// Throws an Error that names the file. A still skips the search for stream parameters, which decodes it twice.
    /// With an inlet, which must outlive it, pictures may come in the GPU's memory, unless they are interlaced or their
    /// pixels are not square.
    Decoder(const Path& path, int threads, bool is_still, const Inlet* inlet = nullptr);

    /// Before anything is read: makes it give the file's sound instead. False if it has none that can be decoded.
    bool turn_to_sound();
    /// False at the end. Damaged packets are passed over and counted. A picture in the GPU's memory must be let go
    /// before a seek, and before the next is decoded into another frame.
    bool decode(AVFrame& frame);
    /// The stream's next packet, without decoding it. False at the end.
    bool read(AVPacket& packet);
    /// To the keyframe at or before `timestamp`. False if the container cannot.
    bool seek(std::int64_t timestamp);

    [[nodiscard]] const AVFormatContext& format() const { return *format_; }
    [[nodiscard]] const AVStream& stream() const { return *stream_; }
    /// 0 if the file does not say.
    [[nodiscard]] double frame_rate() const;
    [[nodiscard]] int damaged() const { return damaged_; }
    /// Its pictures are large, and it works ahead without copies of them.
    [[nodiscard]] bool is_lean() const { return lean_ != nullptr; }

private:
    bool decode_lean(AVFrame& frame);

    std::string name_;
    Owned<AVFormatContext> format_;
    Owned<AVCodecContext> codec_;
    std::shared_ptr<LeanDecoder> lean_;  ///< Takes the place of the codec for as long as it can.
    Owned<AVPacket> packet_{av_packet_alloc()};
    AVStream* stream_ = nullptr;
    bool draining_ = false;
    int damaged_ = 0;
};

/// The stream's, or else the file's. Null if neither has it.
const char* tag_of(const Decoder& decoder, const char* key);

}  // namespace vs
