#pragma once

struct AVCodecContext;

namespace vs {

class Inlet;

/// Before the codec is opened. Its pictures then come in the inlet's GPU memory whenever NVDEC takes the stream, and
/// otherwise from software. The inlet must outlive the codec. VOXELSCOPE_NVDEC=0 turns this off.
void prefer_nvdec(AVCodecContext& codec, const Inlet& inlet);

}  // namespace vs
