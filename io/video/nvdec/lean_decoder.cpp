#include "io/video/nvdec/lean_decoder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/error.hpp"
#include "io/video/nvdec/hevc_parser.hpp"

namespace vs {
namespace {

struct Driver {
    CudaFunctions* cuda = nullptr;
    CuvidFunctions* cuvid = nullptr;
};

/// Null if it cannot add surfaces to a running decoder, which came with CUDA 12.8. It is never unloaded.
const Driver* load_driver() {
    static const std::optional<Driver> loaded = []() -> std::optional<Driver> {
        Driver driver;
        if (cuda_load_functions(&driver.cuda, nullptr) < 0 || cuvid_load_functions(&driver.cuvid, nullptr) < 0)
            return std::nullopt;
        constexpr int least_version = 12080;
        int version = 0;
        reinterpret_cast<int (*)(int*)>(dlsym(driver.cuda->lib, "cuDriverGetVersion"))(&version);
        return version >= least_version ? std::optional(driver) : std::nullopt;
    }();
    return loaded ? &*loaded : nullptr;
}

/// What may not change while one decoder runs.
auto kind_of(const CUVIDEOFORMAT& format) {
    const auto& area = format.display_area;
    const auto& signal = format.video_signal_description;
    return std::tuple(format.coded_width, format.coded_height, area.left, area.top, area.right, area.bottom,
                      format.chroma_format, format.bit_depth_luma_minus8, format.bit_depth_chroma_minus8,
                      format.progressive_sequence, format.display_aspect_ratio.x, format.display_aspect_ratio.y,
                      int{signal.video_full_range_flag}, signal.matrix_coefficients);
}

/// The fields that creating a decoder and adding to it have in common.
template <class Parameters>
Parameters parameters_for(const CUVIDEOFORMAT& format, int surfaces) {
    const auto& area = format.display_area;
    Parameters parameters{};
    parameters.ulWidth = format.coded_width;
    parameters.ulHeight = format.coded_height;
    parameters.ulTargetWidth = static_cast<unsigned>(area.right - area.left);
    parameters.ulTargetHeight = static_cast<unsigned>(area.bottom - area.top);
    parameters.ulNumDecodeSurfaces = static_cast<unsigned>(surfaces);
    parameters.display_area = {static_cast<short>(area.left), static_cast<short>(area.top),
                               static_cast<short>(area.right), static_cast<short>(area.bottom)};
    return parameters;
}

class Nvdec final : public LeanDecoder, public std::enable_shared_from_this<Nvdec> {
public:
    Nvdec(const Driver& driver, const AVCodecParameters& stream, AVBufferRef& device)
        : driver_(driver), cuvid_(*driver.cuvid), cuda_(cuda_of(device)), layout_(av_hwframe_ctx_alloc(&device)) {
        if (!layout_ || !stream_ || avcodec_parameters_copy(stream_.get(), &stream) < 0) throw std::bad_alloc();
        flush();
    }
    Nvdec(const Nvdec&) = delete;
    Nvdec& operator=(const Nvdec&) = delete;
    ~Nvdec() override {
        const auto current = enter();
        if (decoder_ != nullptr) cuvid_.cuvidDestroyDecoder(decoder_);
    }

    [[nodiscard]] bool wants_packet() const override {
        const std::size_t waiting = std::max(parser_->showings.size(), parser_->decodings.size());
        return !parser_->has_ended() && (parser_->showings.empty() || waiting < pictures_ahead);
    }
    void send(const AVPacket* packet) override {
        const auto current = enter();
        if (packet == nullptr) return parser_->end();
        faults_ += parser_->add(*packet) ? 0 : 1;
        decode_ahead();
    }
    bool receive(AVFrame& frame) override;
    [[nodiscard]] bool has_ended() const override { return parser_->has_ended() && parser_->showings.empty(); }
    [[nodiscard]] bool has_refused() const override { return parser_->has_refused(); }
    void flush() override {
        parser_ = std::make_unique<HevcParser>(cuvid_, *stream_, [this](const CUVIDEOFORMAT& format) {
            return decoder_ != nullptr ? kind_of(format) == kind_of(format_) : create(format);
        });
        shown_ = 0;
    }
    int take_faults() override { return std::exchange(faults_, 0); }

private:
    static constexpr std::size_t pictures_ahead = 3;

    /// Makes the GPU's context this thread's, until the result is dropped.
    [[nodiscard]] std::unique_ptr<CudaFunctions, void (*)(CudaFunctions*)> enter() const {
        driver_.cuda->cuCtxPushCurrent(cuda_.cuda_ctx);
        return {driver_.cuda, [](CudaFunctions* cuda) { cuda->cuCtxPopCurrent(nullptr); }};
    }
    bool create(const CUVIDEOFORMAT& format);
    CUresult decode_ahead();
    void describe(AVFrame& frame, CUdeviceptr pixels, unsigned pitch, const HevcParser::Showing& showing) const;
    void let_go(CUdeviceptr pixels);

    const Driver& driver_;
    const CuvidFunctions& cuvid_;
    AVCUDADeviceContext cuda_;
    Owned<AVBufferRef> layout_;  ///< Tells a picture's reader its format.
    Owned<AVCodecParameters> stream_{avcodec_parameters_alloc()};
    std::unique_ptr<HevcParser> parser_;
    CUVIDEOFORMAT format_{};
    CUvideodecoder decoder_ = nullptr;
    int surfaces_ = 1;
    std::uint64_t shown_ = 0;
    bool is_mapped_ = false;
    int faults_ = 0;
};

bool Nvdec::create(const CUVIDEOFORMAT& format) {
    const int bits = 8 + format.bit_depth_luma_minus8;
    if (format.chroma_format != cudaVideoChromaFormat_420 || (bits != 8 && bits != 10) ||
        format.bit_depth_chroma_minus8 != format.bit_depth_luma_minus8 || format.progressive_sequence == 0)
        return false;
    auto parameters = parameters_for<CUVIDDECODECREATEINFO>(format, surfaces_);
    parameters.CodecType = format.codec;
    parameters.ChromaFormat = format.chroma_format;
    parameters.ulCreationFlags = cudaVideoCreate_PreferCUVID;
    parameters.bitDepthMinus8 = format.bit_depth_luma_minus8;
    parameters.ulMaxWidth = format.coded_width;
    parameters.ulMaxHeight = format.coded_height;
    parameters.OutputFormat = bits == 8 ? cudaVideoSurfaceFormat_NV12 : cudaVideoSurfaceFormat_P016;
    parameters.DeinterlaceMode = cudaVideoDeinterlaceMode_Weave;
    parameters.ulNumOutputSurfaces = 1;
    CUvideodecoder decoder = nullptr;
    if (cuvid_.cuvidCreateDecoder(&decoder, &parameters) != CUDA_SUCCESS) return false;
    decoder_ = decoder;
    format_ = format;
    reinterpret_cast<AVHWFramesContext*>(layout_->data)->sw_format = bits == 8 ? AV_PIX_FMT_NV12 : AV_PIX_FMT_P010;
    return true;
}

/// Starts on every picture whose surface is free. It fails if it cannot add a surface.
CUresult Nvdec::decode_ahead() {
    for (auto& queue = parser_->decodings; !queue.empty() && queue.front().shown_before <= shown_; queue.pop_front()) {
        CUVIDPICPARAMS& picture = queue.front().picture;
        if (picture.CurrPicIdx >= surfaces_) {
            if (is_mapped_) break;  // nothing says that a mapping outlives this
            auto parameters = parameters_for<CUVIDRECONFIGUREDECODERINFO>(format_, picture.CurrPicIdx + 1);
            if (const CUresult code = cuvid_.cuvidReconfigureDecoder(decoder_, &parameters)) return code;
            surfaces_ = picture.CurrPicIdx + 1;
        }
        faults_ += cuvid_.cuvidDecodePicture(decoder_, &picture) != CUDA_SUCCESS ? 1 : 0;
    }
    return CUDA_SUCCESS;
}

void Nvdec::describe(AVFrame& frame, CUdeviceptr pixels, unsigned pitch, const HevcParser::Showing& showing) const {
    const auto& signal = format_.video_signal_description;
    frame.format = AV_PIX_FMT_CUDA;
    frame.width = format_.display_area.right - format_.display_area.left;
    frame.height = format_.display_area.bottom - format_.display_area.top;
    frame.linesize[0] = frame.linesize[1] = static_cast<int>(pitch);
    frame.data[0] = std::bit_cast<std::uint8_t*>(pixels);
    frame.data[1] = frame.data[0] + std::ptrdiff_t{frame.linesize[0]} * frame.height;
    frame.color_range = signal.video_full_range_flag != 0 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    frame.colorspace = static_cast<AVColorSpace>(signal.matrix_coefficients);
    frame.pts = frame.best_effort_timestamp = showing.pts;
    duration_of(frame) = showing.duration;
}

bool Nvdec::receive(AVFrame& frame) {
    av_frame_unref(&frame);
    const auto current = enter();
    if (const CUresult code = decode_ahead()) {
        const char* cause = nullptr;
        if (driver_.cuda->cuGetErrorString(code, &cause) != CUDA_SUCCESS) cause = "unknown error";
        throw Error("NVDEC cannot make room for its pictures ({}); set VOXELSCOPE_NVDEC=0 to read it", cause);
    }
    if (parser_->showings.empty()) return false;
    const HevcParser::Showing showing = parser_->showings.front();
    parser_->showings.pop_front();
    CUVIDPROCPARAMS how{.progressive_frame = 1, .output_stream = cuda_.stream};
    CUdeviceptr pixels = 0;
    unsigned pitch = 0;
    is_mapped_ = cuvid_.cuvidMapVideoFrame(decoder_, showing.surface, &pixels, &pitch, &how) == CUDA_SUCCESS;
    CUVIDGETDECODESTATUS status{};
    cuvid_.cuvidGetDecodeStatus(decoder_, showing.surface, &status);
    faults_ += !is_mapped_ || status.decodeStatus >= cuvidDecodeStatus_Error ? 1 : 0;
    // Mapping copies the picture out of its surface, which is then free.
    driver_.cuda->cuStreamSynchronize(cuda_.stream);
    ++shown_;
    decode_ahead();
    if (!is_mapped_) return false;

    describe(frame, pixels, pitch, showing);
    using Hold = std::shared_ptr<Nvdec>;
    const auto release = [](void* hold, std::uint8_t* data) {
        const std::unique_ptr<Hold> owner(static_cast<Hold*>(hold));
        (*owner)->let_go(std::bit_cast<CUdeviceptr>(data));
    };
    frame.buf[0] = av_buffer_create(frame.data[0], 0, release, new Hold(shared_from_this()), AV_BUFFER_FLAG_READONLY);
    frame.hw_frames_ctx = av_buffer_ref(layout_.get());
    if (frame.buf[0] == nullptr || frame.hw_frames_ctx == nullptr) throw std::bad_alloc();
    return true;
}

void Nvdec::let_go(CUdeviceptr pixels) {
    const auto current = enter();
    cuvid_.cuvidUnmapVideoFrame(decoder_, pixels);
    is_mapped_ = false;
}

}  // namespace

std::shared_ptr<LeanDecoder> LeanDecoder::open(const AVCodecParameters& stream, const AVCodecContext& codec) {
    if (stream.codec_id != AV_CODEC_ID_HEVC || !exceeds_4k(stream.width, stream.height) ||
        codec.hw_device_ctx == nullptr)
        return nullptr;
    const Driver* driver = load_driver();
    return driver != nullptr ? std::make_shared<Nvdec>(*driver, stream, *codec.hw_device_ctx) : nullptr;
}

}  // namespace vs
