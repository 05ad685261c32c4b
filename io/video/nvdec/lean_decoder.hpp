#pragma once

#include <memory>

struct AVCodecContext;
struct AVCodecParameters;
struct AVFrame;
struct AVPacket;

namespace vs {

/// Drives NVDEC without FFmpeg, with only as many surfaces as a stream turns out to refer to. At 8K that takes half the
/// memory. It decodes ahead into those surfaces, so its reader needs no long queue of pictures.
class LeanDecoder {
public:
    /// Null unless the stream is HEVC above 4K, and `codec` has been given a GPU whose driver can add surfaces.
    static std::shared_ptr<LeanDecoder> open(const AVCodecParameters& stream, const AVCodecContext& codec);
    virtual ~LeanDecoder() = default;

    [[nodiscard]] virtual bool wants_packet() const = 0;
    /// Null at the end.
    virtual void send(const AVPacket* packet) = 0;
    /// Once it wants no packet: the next picture, unless that is lost or there is none. Only one can be held at a time.
    virtual bool receive(AVFrame& frame) = 0;
    [[nodiscard]] virtual bool has_ended() const = 0;
    /// The end was not the stream's. Another decoder has to go on, from the last packet that was sent.
    [[nodiscard]] virtual bool has_refused() const = 0;
    /// Before a keyframe from elsewhere in the stream, while no picture is held.
    virtual void flush() = 0;
    /// How many pictures were lost or damaged since the last call.
    virtual int take_faults() = 0;
};

}  // namespace vs
