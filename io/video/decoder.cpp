#include "io/video/decoder.hpp"

#include <array>
#include <cctype>
#include <mutex>

#include "core/base/error.hpp"
#include "core/pictures/frame.hpp"
#include "io/video/display_matrix.hpp"
#include "io/video/framing.hpp"
#include "io/video/nvdec/choice.hpp"
#include "io/video/nvdec/lean_decoder.hpp"

namespace vs {
namespace {

/// FFmpeg renders text files as video.
bool is_text(AVCodecID codec) {
    return codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN;
}

}  // namespace

void silence_ffmpeg() {
    static std::once_flag quiet;
    std::call_once(quiet, av_log_set_level, AV_LOG_QUIET);
}

std::string describe_ffmpeg_fault(int code) {
    if (code == AVERROR_INVALIDDATA || code == AVERROR_EOF || code == AVERROR(EINVAL)) {
        return "it is not a video or picture that FFmpeg knows, or it is damaged";
    }
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(code, text.data(), text.size());
    text[0] = static_cast<char>(std::tolower(text[0]));
    return text.data();
}

double pixel_aspect(const AVStream& stream, const AVFrame* frame) {
    // FFmpeg changes neither.
    return av_q2d(av_guess_sample_aspect_ratio(nullptr, const_cast<AVStream*>(&stream), const_cast<AVFrame*>(frame)));
}

Owned<AVCodecContext> open_codec(const AVStream& stream, const CodecOptions& options) {
    const AVCodec* kind = avcodec_find_decoder(stream.codecpar->codec_id);
    if (kind == nullptr) throw Error("FFmpeg has no decoder for {}", avcodec_get_name(stream.codecpar->codec_id));
    Owned<AVCodecContext> codec(avcodec_alloc_context3(kind));
    if (!codec) throw std::bad_alloc();
    avcodec_parameters_to_context(codec.get(), stream.codecpar);
    codec->pkt_timebase = stream.time_base;
    codec->thread_count = options.threads;
    if (options.is_prompt) codec->thread_type = FF_THREAD_SLICE;
    codec->max_pixels = square<std::int64_t>(max_picture_side);
    if (options.inlet != nullptr) prefer_nvdec(*codec, *options.inlet);
    if (const int code = avcodec_open2(codec.get(), kind, nullptr); code < 0)
        throw Error("{}", describe_ffmpeg_fault(code));
    return codec;
}

Decoder::Decoder(const Path& path, int threads, bool is_still, const Inlet* inlet) : name_(path.string()) {
    silence_ffmpeg();
    const auto failure = [&](const std::string& cause) { return Error("cannot open {}: {}", path.string(), cause); };
    std::error_code error;
    const std::filesystem::file_status kind = status(path, error);
    if (error) throw failure(describe_errno(error.value()));
    if (!is_regular_file(kind)) throw failure("it is not a regular file");
    if (file_size(path, error) == 0) throw failure("it is empty");

    // The prefix keeps a colon in the name from naming a protocol, and the list keeps playlists off the network.
    AVDictionary* options = nullptr;
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "pattern_type", "none", 0);
    AVFormatContext* format = nullptr;
    const int code = avformat_open_input(&format, ("file:" + path.string()).c_str(), nullptr, &options);
    av_dict_free(&options);
    if (code < 0) throw failure(describe_ffmpeg_fault(code));
    format_.reset(format);
    if (!is_still) avformat_find_stream_info(format, nullptr);

    for (AVStream* stream : std::span(format->streams, format->nb_streams)) {
        const bool is_video = stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
                              !is_text(stream->codecpar->codec_id) &&
                              (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
        if (is_video && stream_ == nullptr) stream_ = stream;
        if (stream != stream_) stream->discard = AVDISCARD_ALL;
    }
    if (stream_ == nullptr) throw failure("it holds no video");
    read_rotation_tag(*stream_);
    if (!packet_) throw std::bad_alloc();
    // Only the host stretches pictures and parts their fields.
    if (is_anamorphic(pixel_aspect(*stream_)) || stream_->codecpar->field_order > AV_FIELD_PROGRESSIVE) inlet = nullptr;
    codec_ = with_context("cannot open " + path.string(), [&] { return open_codec(*stream_, {threads, inlet}); });
    lean_ = LeanDecoder::open(*stream_->codecpar, *codec_);
}

bool Decoder::turn_to_sound() {
    const AVCodec* kind = nullptr;
    const int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, &kind, 0);
    if (index < 0) return false;
    try {
        codec_ = open_codec(*format_->streams[index], {});
    } catch (const Error&) {
        return false;
    }
    lean_.reset();
    stream_->discard = AVDISCARD_ALL;
    stream_ = format_->streams[index];
    stream_->discard = AVDISCARD_DEFAULT;
    // What was read ahead to find the streams' parameters is kept, so nothing of the start is lost.
    return true;
}

double Decoder::frame_rate() const {
    const AVRational rate = av_guess_frame_rate(format_.get(), stream_, nullptr);
    return rate.num > 0 && rate.den > 0 ? av_q2d(rate) : 0;
}

bool Decoder::read(AVPacket& packet) {
    av_packet_unref(&packet);
    for (;;) {
        const int code = av_read_frame(format_.get(), &packet);
        if (code < 0) {
            damaged_ += code != AVERROR_EOF ? 1 : 0;
            return false;
        }
        if (packet.stream_index == stream_->index) return true;
        av_packet_unref(&packet);
    }
}

/// Where the lean decoder refuses a packet, the codec gets that and takes over.
bool Decoder::decode_lean(AVFrame& frame) {
    while (!lean_->has_ended()) {
        while (lean_->wants_packet()) lean_->send(read(*packet_) ? packet_.get() : nullptr);
        const bool has_picture = with_context(name_, [&] { return lean_->receive(frame); });
        damaged_ += lean_->take_faults();
        if (has_picture) return true;
    }
    if (!lean_->has_refused()) return false;
    lean_.reset();
    if (avcodec_send_packet(codec_.get(), packet_.get()) < 0) ++damaged_;
    return false;
}

bool Decoder::decode(AVFrame& frame) {
    if (lean_ && decode_lean(frame)) return true;
    if (lean_) return false;
    constexpr int most_faults = 64;  // without a new packet: a decoder holds fewer frames than this
    for (int faults = 0; faults < most_faults;) {
        const int code = avcodec_receive_frame(codec_.get(), &frame);
        if (code >= 0) {
            damaged_ += frame.decode_error_flags != 0 ? 1 : 0;
            return true;
        }
        if (code == AVERROR_EOF) return false;
        if (code == AVERROR(ENOMEM)) throw std::bad_alloc();
        if (code != AVERROR(EAGAIN)) ++damaged_;
        // After a fault the decoder may hold more frames, and would refuse a packet.
        if (draining_ || code != AVERROR(EAGAIN)) {
            ++faults;
            continue;
        }
        faults = 0;
        draining_ = !read(*packet_);
        if (avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get()) < 0) ++damaged_;
    }
    return false;
}

bool Decoder::seek(std::int64_t timestamp) {
    if (av_seek_frame(format_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) < 0) return false;
    avcodec_flush_buffers(codec_.get());
    if (lean_) lean_->flush();
    draining_ = false;
    return true;
}

const char* tag_of(const Decoder& decoder, const char* key) {
    const AVDictionaryEntry* tag = av_dict_get(decoder.stream().metadata, key, nullptr, 0);
    if (tag == nullptr) tag = av_dict_get(decoder.format().metadata, key, nullptr, 0);
    return tag != nullptr ? tag->value : nullptr;
}

}  // namespace vs
