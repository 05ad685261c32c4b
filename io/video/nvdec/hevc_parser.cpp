#include "io/video/nvdec/hevc_parser.hpp"

#include <algorithm>
#include <utility>

extern "C" {
#include <libavcodec/bsf.h>
}

namespace vs {
namespace {

/// The stream's parameter sets, with start codes. Empty if they cannot be read.
std::vector<std::uint8_t> header_of(const AVCodecParameters& stream) {
    AVBSFContext* filter = nullptr;
    if (av_bsf_alloc(av_bsf_get_by_name("hevc_mp4toannexb"), &filter) < 0) throw std::bad_alloc();
    std::vector<std::uint8_t> header;
    if (avcodec_parameters_copy(filter->par_in, &stream) >= 0 && av_bsf_init(filter) >= 0)
        header.assign(filter->par_out->extradata, filter->par_out->extradata + filter->par_out->extradata_size);
    av_bsf_free(&filter);
    return header;
}

/// FFmpeg's filter would also put the stream's first parameter sets before each keyframe, over those that it brings.
void add_with_start_codes(std::span<const std::uint8_t> rest, std::size_t length_bytes, std::vector<std::uint8_t>& to) {
    while (rest.size() > length_bytes) {
        std::size_t length = 0;
        for (const std::uint8_t byte : rest.first(length_bytes)) length = length << 8U | byte;
        const auto unit = rest.subspan(length_bytes, std::min(length, rest.size() - length_bytes));
        to.insert(to.end(), {0, 0, 1});
        to.insert(to.end(), unit.begin(), unit.end());
        rest = rest.subspan(length_bytes + unit.size());
    }
}

/// Whether an SEI unit begins with a display orientation.
bool tells_orientation(std::span<const std::uint8_t> units) {
    constexpr std::array<std::uint8_t, 6> start{0, 0, 1, 39U << 1U, 1, 47};
    return std::search(units.begin(), units.end(), start.begin(), start.end()) != units.end();
}

}  // namespace

HevcParser::HevcParser(const CuvidFunctions& cuvid, const AVCodecParameters& stream, Accept accept)
    : cuvid_(cuvid), accept_(std::move(accept)), is_reordered_(stream.video_delay > 0), header_(header_of(stream)) {
    // The decoder configuration record of ISO/IEC 14496-15 starts with its version, 1.
    constexpr int length_size_at = 21;
    if (stream.extradata_size > length_size_at && stream.extradata[0] == 1)
        length_bytes_ = (stream.extradata[length_size_at] & 3U) + 1;

    CUVIDPARSERPARAMS parameters{.CodecType = cudaVideoCodec_HEVC, .ulMaxNumDecodeSurfaces = 1};
    // It then takes the lowest free surface, and not each in turn. Older headers lack the flag's name.
#if NVDECAPI_MAJOR_VERSION >= 13
    parameters.bMemoryOptimize = 1;
#else
    parameters.uReserved = 1;
#endif
    parameters.pUserData = this;
    parameters.pfnSequenceCallback = [](void* own, CUVIDEOFORMAT* format) noexcept {
        return static_cast<HevcParser*>(own)->on_sequence(*format);
    };
    parameters.pfnDecodePicture = [](void* own, CUVIDPICPARAMS* picture) noexcept {
        return static_cast<HevcParser*>(own)->on_decoding(*picture);
    };
    parameters.pfnDisplayPicture = [](void* own, CUVIDPARSERDISPINFO* picture) noexcept {
        return static_cast<HevcParser*>(own)->on_showing(picture);
    };
    if (cuvid_.cuvidCreateVideoParser(&parser_, &parameters) != CUDA_SUCCESS) parser_ = nullptr;
}

HevcParser::~HevcParser() {
    if (parser_ != nullptr) cuvid_.cuvidDestroyVideoParser(parser_);
}

/// FFmpeg has its own ways with a start between keyframes, with stamps that are missing or in the order of decoding,
/// and with a turn in the pictures themselves. Such streams are left to it, so that every backend reads them alike.
bool HevcParser::may_start_with(const AVPacket& packet) const {
    return parser_ != nullptr && (packet.flags & AV_PKT_FLAG_KEY) != 0 && packet.pts != AV_NOPTS_VALUE &&
           !(is_reordered_ && packet.pts == packet.dts) && !tells_orientation(units_);
}

bool HevcParser::add(const AVPacket& packet) {
    const std::span<const std::uint8_t> bytes(packet.data, static_cast<std::size_t>(packet.size));
    units_.assign(header_.begin(), header_.end());
    header_.clear();
    if (length_bytes_ > 0)
        add_with_start_codes(bytes, length_bytes_, units_);
    else
        units_.insert(units_.end(), bytes.begin(), bytes.end());

    const bool is_first = !first_pts_;
    has_refused_ = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
                   (is_first && !may_start_with(packet));
    packet_ = &packet;
    if (!has_refused_ && !units_.empty()) {
        if (is_first) first_pts_ = packet.pts;
        parse(units_, CUVID_PKT_ENDOFPICTURE);
    }
    const bool has_picture = std::exchange(packet_, nullptr) == nullptr;
    has_refused_ = has_refused_ || (is_first && !has_picture);
    if (has_refused_) end();
    // What is shown before the first keyframe lacks its references.
    return has_picture || has_refused_ || packet.pts < first_pts_;
}

void HevcParser::end() {
    if (first_pts_) parse({}, CUVID_PKT_ENDOFSTREAM);
    has_ended_ = true;
}

void HevcParser::parse(std::span<const std::uint8_t> bytes, unsigned long flags) {
    CUVIDSOURCEDATAPACKET data{.flags = flags, .payload_size = bytes.size(), .payload = bytes.data()};
    cuvid_.cuvidParseVideoData(parser_, &data);
}

/// Returns how many surfaces the parser may use.
int HevcParser::on_sequence(const CUVIDEOFORMAT& format) {
    has_refused_ = has_refused_ || !accept_(format);
    return std::min<int>(format.min_num_decode_surfaces, most_surfaces);
}

int HevcParser::on_decoding(const CUVIDPICPARAMS& picture) {
    const auto surface = static_cast<std::size_t>(picture.CurrPicIdx);
    if (has_refused_ || surface >= most_surfaces) return 1;
    Decoding& decoding = decodings.emplace_back(Decoding{
        picture,
        {picture.pBitstreamData, picture.pBitstreamData + picture.nBitstreamDataLen},
        {picture.pSliceDataOffsets, picture.pSliceDataOffsets + picture.nNumSlices},
        shown_before_[surface],
    });
    decoding.picture.pBitstreamData = decoding.bits.data();
    decoding.picture.pSliceDataOffsets = decoding.slices.data();

    const AVPacket* packet = std::exchange(packet_, nullptr);
    unshown_[surface].reset();
    // A second picture in a packet is of another layer, and an edit list cuts out what is to be discarded.
    if (packet != nullptr && (packet->flags & AV_PKT_FLAG_DISCARD) == 0)
        unshown_[surface] = {picture.CurrPicIdx, packet->pts, packet->duration};
    return 1;
}

int HevcParser::on_showing(const CUVIDPARSERDISPINFO* picture) {
    const auto surface = picture != nullptr ? static_cast<std::size_t>(picture->picture_index) : most_surfaces;
    if (surface >= most_surfaces) return 1;
    if (const std::optional<Showing> showing = std::exchange(unshown_[surface], std::nullopt)) {
        showings.push_back(*showing);
        shown_before_[surface] = ++shown_;
    }
    return 1;
}

}  // namespace vs
