#include "io/live/connection/connection.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

extern "C" {
#include <libavdevice/version_major.h>
#include <libavutil/opt.h>
}

#include "core/base/clock.hpp"
#include "core/base/text.hpp"
#include "io/live/connection/jpeg_splitter.hpp"
#include "io/live/packet.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

constexpr double poll_pause_s = 0.002;

std::string scheme_of(const std::string& address) {
    return lower_case(address.substr(0, address.find("://")));
}

std::string content_type(AVIOContext& reply) {
    std::uint8_t* text = nullptr;
    av_opt_get(&reply, "mime_type", AV_OPT_SEARCH_CHILDREN, &text);
    const std::unique_ptr<std::uint8_t, void (*)(void*)> owner(text, av_free);
    return lower_case(text != nullptr ? reinterpret_cast<const char*>(text) : "");
}

/// libavdevice brings dozens of libraries with it, so it is loaded only for a scene that has a device.
const AVInputFormat* v4l2_format() {
    static const AVInputFormat* const format = [] {
        if (void* library = dlopen("libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR), RTLD_NOW)) {
            if (void* start = dlsym(library, "avdevice_register_all")) reinterpret_cast<void (*)()>(start)();
        }
        return av_find_input_format("v4l2");
    }();
    return format;
}

std::optional<double> wall_clock_s(const AVPacket& packet, const Clock& clock) {
    AVProducerReferenceTime reference{};
    std::size_t bytes = 0;
    const std::uint8_t* data = av_packet_get_side_data(&packet, AV_PKT_DATA_PRFT, &bytes);
    if (data == nullptr || bytes < sizeof reference) return std::nullopt;
    std::memcpy(&reference, data, sizeof reference);
    return static_cast<double>(reference.wallclock) / AV_TIME_BASE - clock.unix_zero_s();
}

/// A device has few buffers, and they go with it.
void copy_data(AVPacket& packet) {
    AVBufferRef* borrowed = std::exchange(packet.buf, nullptr);
    const int code = av_packet_make_refcounted(&packet);
    av_buffer_unref(&borrowed);
    if (code < 0) throw std::bad_alloc();
}

class FfmpegConnection final : public Connection {
public:
    FfmpegConnection(const LiveAddress& address, Clock& clock, const std::atomic<bool>& stop, double limit_s);
    ~FfmpegConnection() override;
    FfmpegConnection(const FfmpegConnection&) = delete;
    FfmpegConnection& operator=(const FfmpegConnection&) = delete;

    Received read(double limit_s) override;
    /// False where FFmpeg would make them up.
    [[nodiscard]] bool has_stamps() const override;

private:
    using Options = std::vector<std::pair<const char*, std::string>>;

    struct CloseReply {
        void operator()(AVIOContext* reply) const { avio_close(reply); }
    };

    AVIOInterruptCB interrupter();
    int open(const std::string& name, const AVInputFormat* kind, const Options& options);
    int open_device(const LiveAddress& address);
    int open_rtsp(const std::string& name);
    int open_web(const std::string& name);
    void allow(double limit_s);
    [[nodiscard]] bool is_interrupted() const;
    [[noreturn]] void fail(int code) const;
    void read_video(AVPacket& packet);
    void read_jpeg(AVPacket& packet);
    /// A file on a web server comes as fast as it is read.
    void keep_pace(const AVPacket& packet);

    Clock& clock_;
    const std::atomic<bool>& stop_;
    double limit_s_ = 0, deadline_s_ = 0;
    double period_s_;  ///< For a file without timestamps.
    bool is_device_ = false, is_open_ = false, is_closing_ = false;
    std::unique_ptr<AVIOContext, CloseReply> reply_;  ///< Of a web server.
    Owned<AVFormatContext> format_;                   ///< Null for MJPEG from there.
    JpegSplitter jpegs_;
    const AVStream* stream_ = nullptr;
    std::shared_ptr<const StreamHeader> header_;
    bool is_file_ = false;
    std::optional<double> pace_s_;
    double stamp_s_ = 0;
    std::optional<StreamClock::Reading> begun_;  ///< Of the frame whose first part ended the last one.
};

FfmpegConnection::FfmpegConnection(const LiveAddress& address, Clock& clock, const std::atomic<bool>& stop,
                                   double limit_s)
    : clock_(clock),
      stop_(stop),
      period_s_(1 / address.frame_rate.value_or(30)),
      is_device_(!is_address(address.source)) {
    silence_ffmpeg();
    allow(limit_s);
    int code = 0;
    if (is_device_) {
        code = open_device(address);
    } else {
        const std::string scheme = scheme_of(address.source);
        const std::string name = scheme + address.source.substr(scheme.size());
        code = scheme.starts_with("rtsp") ? open_rtsp(name) : open_web(name);
    }
    if (code < 0) fail(code);
    is_open_ = true;
}

FfmpegConnection::~FfmpegConnection() {
    // Long enough to say goodbye, as a camera serves only a few sessions.
    is_closing_ = true;
    allow(0.2);
    format_.reset();
    reply_.reset();
}

AVIOInterruptCB FfmpegConnection::interrupter() {
    return {[](void* self) { return static_cast<FfmpegConnection*>(self)->is_interrupted() ? 1 : 0; }, this};
}

int FfmpegConnection::open(const std::string& name, const AVInputFormat* kind, const Options& options) {
    AVFormatContext* format = avformat_alloc_context();
    if (format == nullptr) throw std::bad_alloc();
    format->interrupt_callback = interrupter();
    format->pb = reply_.get();
    if (is_device_) format->flags |= AVFMT_FLAG_NONBLOCK;  // V4L2 ignores the callback
    AVDictionary* dictionary = nullptr;
    for (const auto& [key, value] : options) av_dict_set(&dictionary, key, value.c_str(), 0);
    const int code = avformat_open_input(&format, name.c_str(), kind, &dictionary);
    av_dict_free(&dictionary);
    format_.reset(format);
    return code;
}

int FfmpegConnection::open_device(const LiveAddress& address) {
    Options plain;
    if (address.size) plain.emplace_back("video_size", fmt::format("{}x{}", address.size->x, address.size->y));
    if (address.frame_rate) plain.emplace_back("framerate", fmt::format("{}", *address.frame_rate));
    // Uncompressed, a webcam fills its USB bus at a low rate.
    Options compressed = plain;
    compressed.emplace_back("input_format", "mjpeg");
    return open(address.source, v4l2_format(), compressed) >= 0 ? 0 : open(address.source, v4l2_format(), plain);
}

/// TCP loses nothing, but the cheapest cameras refuse it, or answer as if UDP had been asked for.
int FfmpegConnection::open_rtsp(const std::string& name) {
    const auto over = [&](const char* transport, const char* protocols) {
        return open(name, nullptr,
                    {{"protocol_whitelist", protocols},
                     {"rtsp_transport", transport},
                     {"allowed_media_types", "video"},
                     {"buffer_size", "4194304"}});  // a keyframe comes in one burst
    };
    const int code = over("tcp", "rtsp,rtsps,tcp,tls");
    const bool is_refused = code == AVERROR(EPROTONOSUPPORT) || code == AVERROR_INVALIDDATA;
    return is_refused && name.starts_with("rtsp:") ? over("udp", "rtsp,tcp,rtp,udp") : code;
}

/// Without a proxy, which would see the password, and without playlists, which could name other places.
int FfmpegConnection::open_web(const std::string& name) {
    constexpr const char* protocols = "http,https,tcp,tls";
    AVDictionary* dictionary = nullptr;
    av_dict_set(&dictionary, "protocol_whitelist", protocols, 0);
    av_dict_set(&dictionary, "http_proxy", "", 0);
    const AVIOInterruptCB callback = interrupter();
    AVIOContext* reply = nullptr;
    const int code = avio_open2(&reply, name.c_str(), AVIO_FLAG_READ, &callback, &dictionary);
    av_dict_free(&dictionary);
    reply_.reset(reply);
    if (code < 0) return code;

    const std::string type = content_type(*reply);
    if (type.starts_with("multipart/")) return 0;  // whatever length it claims
    is_file_ = avio_size(reply) > 0;
    if (type.starts_with("image/") && is_file_) throw Error("it gives one picture; use the address of its stream");
    std::array<std::uint8_t, 2> first{};
    if (const int count = avio_read(reply, first.data(), first.size()); count < 2)
        return count < 0 ? count : AVERROR_EOF;
    const std::string start(first.begin(), first.end());
    if (start == "\xFF\xD8" || start == "--" || (start == "\r\n" && !type.starts_with("text/html"))) {
        jpegs_.add(first);
        return 0;
    }
    if (start == "#E") throw Error("it gives a playlist, such as HLS; use the address of an RTSP or MJPEG stream");
    if (type.starts_with("text/html")) throw Error("it gives a web page; use the address of the stream on that page");
    if (const std::int64_t at = avio_seek(reply, 0, SEEK_SET); at < 0) return static_cast<int>(at);
    return open(name, nullptr,
                {{"protocol_whitelist", protocols},
                 {"format_whitelist", "mpegts,flv,mov,matroska,asf,h264,hevc"},
                 {"formatprobesize", "32768"}});
}

void FfmpegConnection::allow(double limit_s) {
    limit_s_ = limit_s;
    deadline_s_ = clock_.now_s() + limit_s;
}

bool FfmpegConnection::is_interrupted() const {
    return (stop_ && !is_closing_) || clock_.now_s() > deadline_s_;
}

void FfmpegConnection::fail(int code) const {
    if (code == AVERROR_HTTP_UNAUTHORIZED || code == AVERROR_HTTP_FORBIDDEN)
        throw LoginRefused("it refuses the user or the password");
    if (is_interrupted()) throw Error("{} for {:.0f} s", is_open_ ? "no frame" : "no answer", limit_s_);
    if (code == AVERROR_HTTP_NOT_FOUND) throw Error("it has no stream at that path");
    if (code == AVERROR_EOF) throw Error("it ended the stream");
    if (is_device_ && code == AVERROR(ENOTTY)) throw Error("it is not a capture device");
    if (!is_device_ && !is_open_ && code == AVERROR(EIO)) throw Error("its host is unknown, or hung up");
    throw Error("{}", describe_ffmpeg_fault(code));
}

bool FfmpegConnection::has_stamps() const {
    if (!format_) return false;
    const std::string_view name = format_->iformat->name;
    return name != "h264" && name != "hevc";
}

/// The search for stream parameters is left out: it would hold frames back, and hide when they came.
void FfmpegConnection::read_video(AVPacket& packet) {
    for (;; av_packet_unref(&packet)) {
        const int code = is_interrupted() ? AVERROR_EXIT : av_read_frame(format_.get(), &packet);
        if (code == AVERROR(EAGAIN)) {
            clock_.sleep(poll_pause_s);
            continue;
        }
        // At a fault FFmpeg first hands out the part of a frame that it has.
        if (code < 0 || is_interrupted()) fail(code);
        const AVStream* stream = format_->streams[packet.stream_index];
        if (stream_ == nullptr && stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
            header_ = std::make_shared<const StreamHeader>(*stream);
            stream_ = stream;
        }
        if (stream == stream_ && packet.size > 0) return;
    }
}

void FfmpegConnection::read_jpeg(AVPacket& packet) {
    if (!header_) header_ = std::make_shared<const StreamHeader>(AV_CODEC_ID_MJPEG);
    std::span<const std::uint8_t> picture;
    for (std::array<std::uint8_t, 32768> part{}; (picture = jpegs_.next()).empty();) {
        const int count = is_interrupted() ? AVERROR_EXIT : avio_read_partial(reply_.get(), part.data(), part.size());
        if (count < 0) fail(count);
        jpegs_.add(std::span(part).first(static_cast<std::size_t>(count)));
    }
    if (av_new_packet(&packet, static_cast<int>(picture.size())) < 0) throw std::bad_alloc();
    std::ranges::copy(picture, packet.data);
    packet.flags |= AV_PKT_FLAG_KEY;
}

void FfmpegConnection::keep_pace(const AVPacket& packet) {
    const std::int64_t ticks = packet.dts != AV_NOPTS_VALUE ? packet.dts : packet.pts;
    if (has_stamps() && ticks == AV_NOPTS_VALUE) return;
    stamp_s_ = has_stamps() ? static_cast<double>(ticks) * av_q2d(stream_->time_base) : stamp_s_ + period_s_;
    if (!pace_s_) pace_s_ = clock_.now_s() - stamp_s_;
    while (clock_.now_s() < *pace_s_ + stamp_s_ && !is_interrupted()) clock_.sleep(poll_pause_s);
}

Connection::Received FfmpegConnection::read(double limit_s) {
    allow(limit_s);
    auto packet = std::make_shared<Packet>();
    if (!packet->data) throw std::bad_alloc();
    AVPacket& data = *packet->data;
    format_ ? read_video(data) : read_jpeg(data);
    if (is_device_) copy_data(data);
    if (is_file_) keep_pace(data);
    packet->header = header_;
    packet->arrival_s = clock_.now_s();

    StreamClock::Reading reading{packet->arrival_s, std::nullopt, wall_clock_s(data, clock_)};
    if (!format_) return {std::move(packet), reading};
    // A parser knows that a frame is complete when the next begins, and gives it that one's wall clock.
    const AVCodecParserContext* parser = av_stream_get_parser(stream_);
    if (parser != nullptr && (parser->flags & PARSER_FLAG_COMPLETE_FRAMES) == 0)
        reading = std::exchange(begun_, reading).value_or(StreamClock::Reading{reading.arrival_s});
    if (data.pts != AV_NOPTS_VALUE) reading.stamp_s = static_cast<double>(data.pts) * av_q2d(stream_->time_base);
    return {std::move(packet), reading};
}

}  // namespace

std::unique_ptr<Connection> open_connection(const LiveAddress& address, Clock& clock, const std::atomic<bool>& stop,
                                            double limit_s) {
    return std::make_unique<FfmpegConnection>(address, clock, stop, limit_s);
}

void check_live_source(const std::string& source) {
    if (!is_address(source)) {
        if (v4l2_format() == nullptr) throw Error("reading {} needs FFmpeg's libavdevice, which is missing", source);
        return;
    }
    const std::string scheme = scheme_of(source);
    if (scheme != "rtsp" && scheme != "rtsps" && scheme != "http" && scheme != "https")
        throw Error("its source is an address that does not start with rtsp://, rtsps://, http:// or https://");
    const std::string_view rest = std::string_view(source).substr(scheme.size() + 3);
    const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
    const std::string_view host = authority.substr(authority.rfind('@') + 1);
    const std::size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
    const std::string_view port = colon == std::string_view::npos ? "" : host.substr(colon + 1);
    if (host.empty() || colon == 0 || port.size() > 5 || port.find_first_not_of("0123456789") != std::string_view::npos)
        throw Error("its address has no valid host and port; in a password, write / as %2F, ? as %3F and # as %23");
    if (std::ranges::any_of(source, [](unsigned char letter) { return letter < ' '; }))
        throw Error("its address holds a control character");
}

}  // namespace vs
