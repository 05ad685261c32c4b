#include "io/video/nvdec/choice.hpp"

#include <cstdlib>
#include <string_view>

extern "C" {
#include <libavutil/pixdesc.h>
}

#include "core/backend/inlet.hpp"
#include "io/video/nvdec/driver.hpp"

namespace vs {
namespace {

/// Before version 6, FFmpeg has NVDEC allocate each surface twice, and adds three for pictures that its caller might
/// hold. Ours go back at once, and above 4K those three take 300 MB or more.
void spare_surfaces(AVCodecContext& codec) {
    AVBufferRef* frames = nullptr;
    if (LIBAVCODEC_VERSION_MAJOR >= 60 || !exceeds_4k(codec.coded_width, codec.coded_height) ||
        avcodec_get_hw_frames_parameters(&codec, codec.hw_device_ctx, AV_PIX_FMT_CUDA, &frames) < 0)
        return;
    // The surfaces are the decoder's own, so the pool needs no memory.
    auto& context = *reinterpret_cast<AVHWFramesContext*>(frames->data);
    context.pool = av_buffer_pool_init(1, av_buffer_alloc);
    context.free = [](AVHWFramesContext* own) { av_buffer_pool_uninit(&own->pool); };
    if (context.pool == nullptr || av_hwframe_ctx_init(frames) < 0) av_buffer_unref(&frames);
    codec.hw_frames_ctx = frames;
}

/// Pictures with an odd side come out of NVDEC and FFmpeg altered, so those are decoded in software.
AVPixelFormat choose_format(AVCodecContext* codec, const AVPixelFormat* formats) {
    if (codec->coded_width % 2 != 0 || codec->coded_height % 2 != 0) {
        while (*formats != AV_PIX_FMT_NONE && (av_pix_fmt_desc_get(*formats)->flags & AV_PIX_FMT_FLAG_HWACCEL) != 0)
            ++formats;
        return *formats;
    }
    const AVPixelFormat format = avcodec_default_get_format(codec, formats);
    if (format == AV_PIX_FMT_CUDA) spare_surfaces(*codec);
    return format;
}

}  // namespace

void prefer_nvdec(AVCodecContext& codec, const Inlet& inlet) {
    // These standards fix every bit of the picture, so that tracks do not depend on the decoder.
    const AVCodecID id = codec.codec_id;
    const bool is_exact =
        id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9;
    const char* wish = std::getenv("VOXELSCOPE_NVDEC");
    const Inlet::Handles handles = inlet.handles();
    if (!is_exact || handles.context == nullptr || (wish != nullptr && std::string_view(wish) == "0")) return;

    // Left to open the context itself, FFmpeg would insist on flags that slow every wait for the GPU.
    AVBufferRef* device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    if (device == nullptr) return;
    cuda_of(*device).cuda_ctx = static_cast<CUcontext>(handles.context);
    cuda_of(*device).stream = static_cast<CUstream>(handles.stream);
    if (av_hwdevice_ctx_init(device) < 0) av_buffer_unref(&device);
    // With a device, FFmpeg's own choice of format tries it first, and again whenever the stream changes.
    codec.hw_device_ctx = device;
    codec.get_format = choose_format;
}

}  // namespace vs
