#include "io/export/video_writer.hpp"

#include <array>
#include <exception>

extern "C" {
#include <libavutil/opt.h>
}

#include "core/base/error.hpp"
#include "io/video/ffmpeg.hpp"

namespace vs {
namespace {

struct CustomIoFree {
    void operator()(AVIOContext* io) const {
        av_free(io->buffer);
        avio_context_free(&io);
    }
};

template <class T>
T* allocated(T* pointer) {
    if (pointer == nullptr) throw std::bad_alloc();
    return pointer;
}

// FFmpeg 7 made the bytes that it hands to a writer const.
using OutputBytes = std::conditional_t<(LIBAVFORMAT_VERSION_MAJOR < 61), std::uint8_t*, const std::uint8_t*>;

}  // namespace

class VideoWriter::Encoder {
public:
    Encoder(const Path& path, glm::ivec2 size, int frame_rate) : path_(path), file_(path) {
        open_codec(size, frame_rate);
        open_container();
    }

    void write(const Planes& planes) {
        if (planes.size != glm::ivec2(codec_->width, codec_->height) || planes.sample_bytes != 1 ||
            planes.chroma_shift != glm::ivec2(1)) {
            throw std::logic_error("the picture is not in the video's format");
        }
        // The frame owns no buffer, so the encoder copies the planes and never writes to them.
        frame_->format = codec_->pix_fmt;
        frame_->width = planes.size.x;
        frame_->height = planes.size.y;
        frame_->data[0] = const_cast<std::uint8_t*>(planes.luma);
        frame_->data[1] = const_cast<std::uint8_t*>(planes.cb);
        frame_->data[2] = const_cast<std::uint8_t*>(planes.cr);
        frame_->linesize[0] = planes.luma_pitch;
        frame_->linesize[1] = frame_->linesize[2] = planes.chroma_pitch;
        frame_->quality = codec_->global_quality;
        frame_->pts = frames_written_++;
        encode(frame_.get());
    }

    void write(const Picture& picture) {
        const glm::ivec2 size(codec_->width, codec_->height);
        if (picture.size != size) throw std::logic_error("the picture is not of the video's size");
        if (!scaler_) {
            scaler_.reset(allocated(sws_getContext(size.x, size.y, AV_PIX_FMT_RGBA, size.x, size.y, codec_->pix_fmt,
                                                   SWS_AREA, nullptr, nullptr, nullptr)));
            const int* bt709 = sws_getCoefficients(SWS_CS_ITU709);
            sws_setColorspaceDetails(scaler_.get(), bt709, 1, bt709, 0, 0, 1 << 16, 1 << 16);
            converted_.reset(allocated(av_frame_alloc()));
            converted_->format = codec_->pix_fmt;
            converted_->width = size.x;
            converted_->height = size.y;
            check(av_frame_get_buffer(converted_.get(), 0));
        }
        check(av_frame_make_writable(converted_.get()));
        const std::array<const std::uint8_t*, 4> rows{reinterpret_cast<const std::uint8_t*>(picture.pixels.data())};
        const std::array<int, 4> pitches{4 * size.x};
        check(sws_scale(scaler_.get(), rows.data(), pitches.data(), 0, size.y, converted_->data, converted_->linesize));
        converted_->quality = codec_->global_quality;
        converted_->pts = frames_written_++;
        encode(converted_.get());
    }

    void commit() {
        encode(nullptr);
        check(av_write_trailer(format_.get()));
        file_.commit();
    }

private:
    void open_codec(glm::ivec2 size, int frame_rate) {
        const AVCodec* x264 = avcodec_find_encoder_by_name("libx264");
        const AVCodec* chosen = x264 != nullptr ? x264 : avcodec_find_encoder(AV_CODEC_ID_MPEG4);
        if (chosen == nullptr) check(AVERROR_ENCODER_NOT_FOUND);
        codec_.reset(allocated(avcodec_alloc_context3(chosen)));
        codec_->width = size.x;
        codec_->height = size.y;
        codec_->time_base = {1, frame_rate};
        codec_->framerate = {frame_rate, 1};
        codec_->gop_size = 2 * frame_rate;
        codec_->pix_fmt = AV_PIX_FMT_YUV420P;
        codec_->color_range = AVCOL_RANGE_MPEG;
        codec_->colorspace = AVCOL_SPC_BT709;
        codec_->color_primaries = AVCOL_PRI_BT709;
        codec_->color_trc = AVCOL_TRC_BT709;
        codec_->thread_count = 0;
        codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        // Demotes the encoder's statistics, which it would print as information.
        codec_->log_level_offset = AV_LOG_VERBOSE - AV_LOG_INFO;
        if (x264 != nullptr) {
            check(av_opt_set(codec_->priv_data, "preset", "superfast", 0));
            check(av_opt_set(codec_->priv_data, "crf", "18", 0));
        } else {
            codec_->flags |= AV_CODEC_FLAG_QSCALE;
            codec_->global_quality = 2 * FF_QP2LAMBDA;
        }
        check(avcodec_open2(codec_.get(), chosen, nullptr));
    }

    void open_container() {
        constexpr int buffer_bytes = 1 << 16;
        auto* buffer = static_cast<std::uint8_t*>(allocated(av_malloc(buffer_bytes)));
        io_.reset(avio_alloc_context(buffer, buffer_bytes, 1, this, nullptr, on_write, on_seek));
        if (!io_) av_free(buffer);

        AVFormatContext* format = nullptr;
        check(avformat_alloc_output_context2(&format, nullptr, "mp4", nullptr));
        format_.reset(format);
        format_->pb = allocated(io_.get());
        stream_ = allocated(avformat_new_stream(format, nullptr));
        stream_->time_base = codec_->time_base;
        stream_->avg_frame_rate = codec_->framerate;
        check(avcodec_parameters_from_context(stream_->codecpar, codec_.get()));
        check(avformat_write_header(format, nullptr));
    }

    /// Null drains the encoder.
    void encode(const AVFrame* frame) {
        check(avcodec_send_frame(codec_.get(), frame));
        while (true) {
            const int status = avcodec_receive_packet(codec_.get(), packet_.get());
            if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
            check(status);
            packet_->duration = 1;
            av_packet_rescale_ts(packet_.get(), codec_->time_base, stream_->time_base);
            check(av_interleaved_write_frame(format_.get(), packet_.get()));
        }
    }

    void check(int status) const {
        if (failure_) std::rethrow_exception(failure_);
        if (status >= 0) return;
        std::array<char, AV_ERROR_MAX_STRING_SIZE> words{};
        av_strerror(status, words.data(), words.size());
        throw Error("cannot write {}: {}", path_.string(), words.data());
    }

    /// An exception must not unwind through FFmpeg, so it waits for the next check().
    template <class Work>
    static bool attempt(void* self, const Work& work) {
        auto& encoder = *static_cast<Encoder*>(self);
        try {
            work(encoder.file_);
        } catch (...) {
            encoder.failure_ = std::current_exception();
        }
        return !encoder.failure_;
    }

    static int on_write(void* self, OutputBytes bytes, int count) {
        const auto work = [&](OutputFile& file) { file.write(std::as_bytes(std::span(bytes, count))); };
        return attempt(self, work) ? count : AVERROR(EIO);
    }

    static std::int64_t on_seek(void* self, std::int64_t offset, int whence) {
        if (whence != SEEK_SET) return AVERROR(ENOSYS);
        return attempt(self, [&](OutputFile& file) { file.seek(offset); }) ? offset : AVERROR(EIO);
    }

    Path path_;
    OutputFile file_;
    std::exception_ptr failure_;
    Owned<AVCodecContext> codec_;
    std::unique_ptr<AVIOContext, CustomIoFree> io_;
    std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> format_{nullptr, avformat_free_context};
    Owned<AVFrame> frame_{allocated(av_frame_alloc())};
    Owned<AVPacket> packet_{allocated(av_packet_alloc())};
    Owned<SwsContext> scaler_;
    Owned<AVFrame> converted_;
    AVStream* stream_ = nullptr;
    std::int64_t frames_written_ = 0;
};

VideoWriter::VideoWriter(const Path& path, glm::ivec2 size, int frame_rate)
    : encoder_(std::make_unique<Encoder>(path, size, frame_rate)) {}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const Planes& planes) {
    encoder_->write(planes);
}

void VideoWriter::write(const Picture& picture) {
    encoder_->write(picture);
}

void VideoWriter::commit() {
    encoder_->commit();
}

}  // namespace vs
