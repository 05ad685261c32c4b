#pragma once

// FFmpeg's header takes its CUDA types from this one, so that no build needs the CUDA Toolkit for them.
#include <ffnvcodec/dynlink_loader.h>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

namespace vs {

inline AVCUDADeviceContext& cuda_of(const AVBufferRef& device) {
    return *static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device.data)->hwctx);
}

/// Above this size a picture takes tens of megabytes, and each that a decoder keeps counts.
inline bool exceeds_4k(int width, int height) {
    constexpr int widest_4k = 4096;
    return width > widest_4k || height > widest_4k;
}

}  // namespace vs
