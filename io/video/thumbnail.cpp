#include "io/video/thumbnail.hpp"

#include <array>
#include <cstring>
#include <vector>

#include <stb_image_write.h>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include "core/base/error.hpp"
#include "core/geometry/volume.hpp"
#include "core/stages/paint.hpp"
#include "io/video/decoder.hpp"

namespace vs {
namespace {

struct Thumbnail : Frame {
    std::array<std::vector<std::uint8_t>, 3> samples;
};

Owned<AVFrame> decode_jpeg(std::string_view jpeg) {
    silence_ffmpeg();
    const AVCodec* mjpeg = avcodec_find_decoder(AV_CODEC_ID_MJPEG);
    const Owned<AVCodecContext> codec(avcodec_alloc_context3(mjpeg));
    const Owned<AVPacket> packet(av_packet_alloc());
    Owned<AVFrame> picture(av_frame_alloc());
    if (!codec || !packet || !picture || av_new_packet(packet.get(), static_cast<int>(jpeg.size())) < 0)
        throw std::bad_alloc();
    std::memcpy(packet->data, jpeg.data(), jpeg.size());
    codec->max_pixels = square(std::int64_t{longest_thumbnail_side});
    codec->err_recognition = AV_EF_EXPLODE;
    if (avcodec_open2(codec.get(), mjpeg, nullptr) < 0 || avcodec_send_packet(codec.get(), packet.get()) < 0 ||
        avcodec_receive_frame(codec.get(), picture.get()) < 0)
        throw Error("its picture is damaged or too large");
    const int format = picture->format;
    if (format != AV_PIX_FMT_YUVJ420P && format != AV_PIX_FMT_YUVJ422P && format != AV_PIX_FMT_YUVJ444P)
        throw Error("its picture is no JPEG in colour");
    return picture;
}

}  // namespace

std::string encode_thumbnail(const Planes& planes, std::size_t most_bytes) {
    const auto append = [](void* to, void* data, int count) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<std::size_t>(count));
    };
    for (int side = longest_thumbnail_side;; side /= 2) {
        const int shrink = divide_up(greater(planes.size.x, planes.size.y), side);
        const glm::ivec2 size(divide_up(planes.size.x, shrink), divide_up(planes.size.y, shrink));
        const Palette palette(planes, size);
        std::vector<std::uint32_t> rgba;
        for (int y = 0; y < size.y; ++y) {
            for (int x = 0; x < size.x; ++x) rgba.push_back(picture_texel(planes, palette, x, y));
        }
        for (const int quality : {75, 40}) {
            std::string jpeg;
            if (stbi_write_jpg_to_func(append, &jpeg, size.x, size.y, 4, rgba.data(), quality) == 0)
                throw std::bad_alloc();
            if (jpeg.size() <= most_bytes || side < 16) return jpeg;
        }
    }
}

FramePtr decode_thumbnail(std::string_view jpeg, glm::ivec2 size) {
    if (jpeg.empty()) throw Error("its picture is empty");
    const Owned<AVFrame> picture = decode_jpeg(jpeg);
    const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture->format));
    auto frame = std::make_shared<Thumbnail>();
    Planes& planes = frame->planes = {.size = size, .chroma_shift = {1, 1}};
    // The scaler writes whole vectors.
    planes.luma_pitch = planes.chroma_pitch = round_up(size.x, 64);
    for (std::size_t index = 0; index < frame->samples.size(); ++index) {
        const glm::ivec2 to = index == 0 ? size : planes.chroma_size();
        const int width = divide_up(picture->width, 1 << (index == 0 ? 0 : format.log2_chroma_w));
        const int height = divide_up(picture->height, 1 << (index == 0 ? 0 : format.log2_chroma_h));
        const Owned<SwsContext> scaler(sws_getContext(width, height, AV_PIX_FMT_GRAY8, to.x, to.y, AV_PIX_FMT_GRAY8,
                                                      SWS_BILINEAR, nullptr, nullptr, nullptr));
        if (!scaler) throw Error("its picture cannot be stretched to {} x {}", size.x, size.y);
        frame->samples[index].resize(count_of({planes.luma_pitch, to.y + 1, 1}));
        const std::array<const std::uint8_t*, 4> from{picture->data[index]};
        const std::array<std::uint8_t*, 4> into{frame->samples[index].data()};
        const std::array<int, 4> from_pitch{picture->linesize[index]}, pitch{planes.luma_pitch};
        sws_scale(scaler.get(), from.data(), from_pitch.data(), 0, height, into.data(), pitch.data());
    }
    planes.luma = frame->samples[0].data();
    planes.cb = frame->samples[1].data();
    planes.cr = frame->samples[2].data();
    return frame;
}

}  // namespace vs
