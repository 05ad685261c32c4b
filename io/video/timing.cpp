#include "io/video/timing.hpp"

#include <algorithm>
#include <cmath>
#include <span>

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/timecode.h>
}

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "io/source/date.hpp"
#include "io/video/sources.hpp"

namespace vs {
namespace {

std::optional<DateTime> date_of(const Decoder& decoder, const char* key) {
    const char* tag = tag_of(decoder, key);
    return tag != nullptr ? date_time_in(tag) : std::nullopt;
}

/// How long after its start the tag `creation_time` dates a video. Android writes it as it closes the file.
double creation_delay_s(const Decoder& decoder) {
    if (tag_of(decoder, "com.android.version") == nullptr && tag_of(decoder, "com.android.model") == nullptr) return 0;
    return static_cast<double>(std::max<std::int64_t>(decoder.format().duration, 0)) / AV_TIME_BASE /
           slowdown_of(decoder);
}

/// Slow motion is made to play smoothly. A slower video with sound is from a phone that lowered its rate in dim light.
bool is_dimly_lit(const Decoder& decoder) {
    constexpr double least_smooth_rate = 23;
    const AVFormatContext& format = decoder.format();
    return decoder.frame_rate() < least_smooth_rate &&
           std::ranges::any_of(std::span(format.streams, format.nb_streams), [](const AVStream* stream) {
               return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
           });
}

std::optional<Beginning> creation_of(const Decoder& decoder) {
    const std::optional<DateTime> date = date_of(decoder, "creation_time");
    if (!date) return std::nullopt;
    return Beginning{date->seconds - creation_delay_s(decoder),
                     date->seconds == std::floor(date->seconds) ? 0.999 : 0.25};
}

std::optional<Beginning> timecode_of(const Decoder& decoder) {
    const char* tag = tag_of(decoder, "timecode");
    const double rate = decoder.frame_rate();
    AVTimecode timecode{};
    if (tag == nullptr || rate < 1 || rate > 1000 ||
        av_timecode_init_from_string(&timecode, av_d2q(rate, 100'000), tag, nullptr) < 0)
        return std::nullopt;
    // Above 30 frames a second, cameras differ in what the last number counts.
    return Beginning{timecode.start / rate, rate < 30.5 ? 0.5 / rate : 0.999};
}

}  // namespace

bool lacks_clock(const Path& path, const Decoder& decoder) {
    const AVInputFormat& kind = *decoder.format().iformat;
    const AVClass* options = kind.priv_class;
    const bool takes_rate = options != nullptr && av_opt_find(static_cast<void*>(&options), "framerate", nullptr, 0,
                                                              AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
    // An MPEG-1 or MPEG-2 stream has to state its rate, and what follows the picture in a still is a preview.
    if ((!takes_rate && (kind.flags & AVFMT_NOTIMESTAMPS) == 0) || std::string_view(kind.name) == "mpegvideo" ||
        is_picture(path))
        return false;
    Decoder reader(path, 1, true);
    const Owned<AVPacket> packet(av_packet_alloc());
    int packets = 0;
    while (packets < 2 && reader.read(*packet)) ++packets;
    return packets > 1;
}

bool is_bare_stream(const Path& path) {
    return lacks_clock(path, Decoder(path, 1, false));
}

double slowdown_of(const Decoder& decoder) {
    const char* tag = tag_of(decoder, "com.android.capture.fps");
    const double captured = tag != nullptr ? number_in(tag).value_or(0) : 0;
    if (captured < 1e-3 || captured > 1e6 || decoder.frame_rate() <= 0) return 1;
    // Video in real time has the tag too, with a nominal rate that the timestamps correct.
    const double slowdown = captured / decoder.frame_rate();
    return (slowdown > 1.5 && !is_dimly_lit(decoder)) || slowdown < 1 / 1.5 ? slowdown : 1;
}

std::optional<double> utc_start_of(const Decoder& decoder) {
    // A clock that was never set counts from 1904, 1970 or 2000.
    const auto is_true = [](const std::optional<DateTime>& date) {
        return date && date->has_zone && date->seconds > 1e9;
    };
    // An iPhone renews `creation_time` when it exports a video, but not its own tag.
    if (const auto date = date_of(decoder, "com.apple.quicktime.creationdate"); date && is_true(date))
        return date->seconds;
    const std::optional<DateTime> date = date_of(decoder, "creation_time");
    return date && is_true(date) ? std::optional(date->seconds - creation_delay_s(decoder)) : std::nullopt;
}

VideoSpan span_of(const Path& path, std::optional<double> frame_rate) {
    Decoder reader(path, 1, false);
    const AVStream& stream = reader.stream();
    const double tick_s = av_q2d(stream.time_base);
    const double period_s = reader.frame_rate() > 0 ? 1 / reader.frame_rate() : 0;
    const double slowdown = slowdown_of(reader);
    const std::int64_t first = stream.start_time != AV_NOPTS_VALUE ? stream.start_time : 0;
    VideoSpan span{.by_creation = creation_of(reader)};

    // Only the last seconds need reading, unless the frames have to be counted.
    constexpr double tail_s = 10;
    const double stated_s =
        stream.duration > 0 ? static_cast<double>(stream.duration) * tick_s
                            : static_cast<double>(std::max<std::int64_t>(reader.format().duration, 0)) / AV_TIME_BASE;
    const bool has_sought = !frame_rate && stated_s > tail_s && stated_s < 1e7 &&
                            reader.seek(first + static_cast<std::int64_t>((stated_s - tail_s) / tick_s));
    const Owned<AVPacket> packet(av_packet_alloc());
    double frames = 0;
    double last_s = 0;
    const auto read_on = [&](Decoder& from) {
        while (from.read(*packet)) {
            if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
            ++frames;
            // AVI has no times of showing, and FFmpeg's guesses at them start late.
            const bool has_pts =
                packet->pts != AV_NOPTS_VALUE && std::string_view(from.format().iformat->name) != "avi";
            const std::int64_t ticks = has_pts ? packet->pts : packet->dts;
            if (ticks != AV_NOPTS_VALUE)
                last_s = std::max(last_s, (static_cast<double>(ticks) - static_cast<double>(first)) * tick_s);
        }
    };
    read_on(reader);
    if (frames == 0 && has_sought) {  // it is cut off
        Decoder whole(path, 1, false);
        read_on(whole);
    }
    if (frames == 0) throw Error("cannot open {}: no picture in it can be decoded", path.string());

    // Matroska rounds its stamps to milliseconds, which would add up over many chapters.
    if (period_s > 0 && std::abs(std::remainder(last_s, period_s)) < tick_s) last_s -= std::remainder(last_s, period_s);
    span.length_s = frame_rate ? frames / *frame_rate : (last_s + period_s) / slowdown;
    // The file's clocks say nothing about a time that runs at another speed, except what came first.
    if (span.by_creation && frame_rate && std::abs(*frame_rate * period_s / slowdown - 1) > 0.01)
        span.by_creation->least_gap_s = INFINITY;
    if (slowdown != 1 || frame_rate) return span;
    span.by_stamps = {static_cast<double>(first) * tick_s, period_s / 2};
    span.by_timecode = timecode_of(reader);
    return span;
}

}  // namespace vs
