#include <algorithm>
#include <utility>

extern "C" {
#include <libavutil/parseutils.h>
}

#include "core/base/error.hpp"
#include "io/video/clock.hpp"
#include "io/video/converter.hpp"
#include "io/video/fields.hpp"
#include "io/video/sources.hpp"
#include "io/video/timing.hpp"

namespace vs {
namespace {

struct StatedLength {
    double seconds = 0;
    bool is_exact = false;  ///< Of this stream alone, and not a guess.
};

StatedLength length_of(const AVFormatContext& format, const AVStream& stream) {
    const bool is_stated = format.duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
    const double tick_s = av_q2d(stream.time_base);
    if (stream.duration > 0) return {static_cast<double>(stream.duration) * tick_s, is_stated};
    // Matroska states the time at which the longest stream ends, and each stream's own end in a tag.
    const AVDictionaryEntry* tag = av_dict_get(stream.metadata, "DURATION", nullptr, 0);
    std::int64_t tagged = 0;
    const bool has_tag = tag != nullptr && av_parse_time(&tagged, tag->value, 1) >= 0 && tagged > 0;
    const double end_s =
        static_cast<double>(has_tag ? std::min(tagged, format.duration) : format.duration) / AV_TIME_BASE;
    const double start_s = stream.start_time > 0 ? static_cast<double>(stream.start_time) * tick_s : 0;
    return {std::max(end_s > start_s ? end_s - start_s : end_s, 0.0), is_stated && (has_tag || format.nb_streams == 1)};
}

class VideoSource final : public Source {
public:
    VideoSource(Path path, SourceOptions options)
        : path_(std::move(path)),
          options_(std::move(options)),
          decoder_(path_, options_.threads, false, options_.inlet.get()),
          own_rate_(decoder_.frame_rate() > 0 ? decoder_.frame_rate() : 30),
          slowdown_(slowdown_of(decoder_)),
          rate_(options_.frame_rate.value_or(own_rate_ * slowdown_)),
          length_(length_of(decoder_.format(), decoder_.stream())) {
        if (!options_.frame_rate && lacks_clock(path_, decoder_))
            throw Error("{} is a bare stream, which has no times; set frame_rate or timestamps", path_.string());
        const AVStream& stream = decoder_.stream();
        const double frames =
            stream.nb_frames > 0 ? static_cast<double>(stream.nb_frames) : length_.seconds * own_rate_;
        info_.duration_s = options_.frame_rate ? frames / rate_ : length_.seconds / slowdown_;

        clock_ = fresh_clock();
        if (!decoder_.decode(*decoded_)) throw Error("cannot open {}: no picture in it can be decoded", path_.string());
        info_.format = Converter::describe(*decoded_, stream);
        first_stamp_ = decoded_->best_effort_timestamp;
        ahead_ = finish();
        info_.size = ahead_->planes.size;
        info_.stored = converter_.stored();
        if (const std::optional<double> utc_s = utc_start_of(decoder_)) info_.utc_zero_s = *utc_s - options_.start_s;
        info_.utc_is_rough = true;
        info_.is_lean = decoder_.is_lean();
        info_.frame_rate = later_field_ ? 2 * rate_ : rate_;
        if (later_field_) info_.format += ", interlaced";
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        if (ahead_) return std::exchange(ahead_, nullptr);
        if (later_field_) return std::exchange(later_field_, nullptr);
        while (std::exchange(is_prepared_, false) || decoder_.decode(*decoded_)) {
            // A frame with a stamp out of order can fall before the later field of the one before.
            const double given_s = given_s_;
            FramePtr frame = finish();
            if (frame->time_s > given_s) return frame;
            if (later_field_) return std::exchange(later_field_, nullptr);
        }
        // Some containers count the two frames by which reordering delays the first.
        if (length_.is_exact && !may_jump() && read_to_s_ < length_.seconds - 2.5 / own_rate_) {
            warn_once(fmt::format("ends after {:.2f} s of the {:.2f} s it should have; it may be cut off", read_to_s_,
                                  length_.seconds));
        } else if (decoder_.damaged() > 0) {
            warn_once(fmt::format("is damaged in {} places; the rest was used", decoder_.damaged()));
        }
        return nullptr;
    }

    void prepare() override {
        try {
            if (decoder_.is_lean() && !is_prepared_) is_prepared_ = decoder_.decode(*decoded_);
        } catch (const std::exception&) {
            // The same picture fails again in next().
        }
    }

    void seek(double time_s) override {
        is_prepared_ = false;
        ahead_ = later_field_ = nullptr;
        av_frame_unref(decoded_.get());
        time_s = std::min(time_s - options_.start_s, 1e9);  // so that it can be counted in ticks
        if (time_s > 0 && !options_.frame_rate && !may_jump() && first_stamp_ != AV_NOPTS_VALUE) {
            const auto ticks =
                static_cast<std::int64_t>(std::min(time_s * slowdown_, 1e9) / av_q2d(decoder_.stream().time_base));
            if (decoder_.seek(first_stamp_ + ticks) && decoder_.decode(*decoded_) &&
                decoded_->best_effort_timestamp != AV_NOPTS_VALUE) {
                clock_.expect_seek();
                ahead_ = finish();
                if (ahead_->time_s - options_.start_s <= time_s + 1e-6) return;
                ahead_ = later_field_ = nullptr;
            }
        }
        count_up_to(time_s);
    }

private:
    struct Keyframe {
        std::size_t packets_before = 0;
        std::int64_t pts = AV_NOPTS_VALUE;
        double time_s = 0;
    };

    [[nodiscard]] bool may_jump() const { return (decoder_.format().iformat->flags & AVFMT_TS_DISCONT) != 0; }
    [[nodiscard]] FrameClock fresh_clock() const {
        return {1 / rate_, may_jump() ? std::max(10.0, 3 / rate_) : INFINITY};
    }
    [[nodiscard]] std::optional<double> seconds(std::int64_t ticks) const {
        if (ticks == AV_NOPTS_VALUE) return std::nullopt;
        return static_cast<double>(ticks) * av_q2d(decoder_.stream().time_base);
    }
    [[nodiscard]] std::optional<double> stamp(std::int64_t ticks) const {
        const std::optional<double> played_s = options_.frame_rate ? std::nullopt : seconds(ticks);
        return played_s ? std::optional(*played_s / slowdown_) : std::nullopt;
    }

    FramePtr finish() {
        const std::int64_t ticks = decoded_->best_effort_timestamp;
        if (ticks != AV_NOPTS_VALUE && first_stamp_ != AV_NOPTS_VALUE)
            read_to_s_ = *seconds(ticks) - *seconds(first_stamp_);
        read_to_s_ += std::max(seconds(duration_of(*decoded_)).value_or(0), 1 / own_rate_);
        const double time_s = options_.start_s + clock_.time_of(stamp(ticks));
        given_s_ = time_s;
        try {
            const AVStream& stream = decoder_.stream();
            if (!options_.calibration || !has_fields(*decoded_)) return converter_.convert(*decoded_, stream, time_s);
            FramePtr earlier = converter_.convert(*field_of(*decoded_, 0), stream, time_s);
            given_s_ += 0.5 / rate_;
            later_field_ = converter_.convert(*field_of(*decoded_, 1), stream, given_s_);
            return earlier;
        } catch (const Error& error) {
            throw Error("{}: {}", path_.string(), error.what());
        }
    }

    /// Finds the times that playing would give the keyframes, up to `until_s`, from the packets alone. The stamps
    /// from one keyframe to the next are sorted into the order of showing, and run through a clock.
    void list_keyframes(double until_s) {
        Decoder reader(path_, 1, false);
        FrameClock clock = fresh_clock();
        const Owned<AVPacket> packet(av_packet_alloc());
        std::vector<std::int64_t> stamps;
        Keyframe key;
        bool has_pts = false;
        bool started = false;  // packets before the first picture cannot be decoded, or are edited out
        keyframes_.assign(1, key);
        for (std::size_t count = 0; keyframes_.back().time_s <= until_s; ++count) {
            const bool ended = !reader.read(*packet);
            if (!stamps.empty() && (ended || (packet->flags & AV_PKT_FLAG_KEY) != 0)) {
                const std::int64_t first = stamps[0];
                std::sort(stamps.begin(), stamps.end());
                const auto own = std::lower_bound(stamps.begin(), stamps.end(), first);
                for (auto at = stamps.begin(); at != stamps.end(); ++at) {
                    started = started || !has_pts || *at >= first_stamp_;
                    const double time_s = started ? clock.time_of(stamp(*at)) : 0;
                    if (at == own) key.time_s = time_s;
                }
                if (key.time_s > 0 && has_pts == (key.pts != AV_NOPTS_VALUE)) keyframes_.push_back(key);
                stamps.clear();
            }
            listed_s_ = ended ? INFINITY : keyframes_.back().time_s;
            if (ended) break;
            has_pts = has_pts || packet->pts != AV_NOPTS_VALUE;
            if (stamps.empty()) key = {count, packet->pts};
            stamps.push_back(packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts);
        }
    }

    /// Where timestamps are no guide, opens the file again and passes over packets without decoding them.
    void count_up_to(double time_s) {
        if (time_s > listed_s_) list_keyframes(2 * time_s);  // further than needed, as the next seek may be
        const Keyframe key = *std::find_if(keyframes_.rbegin(), keyframes_.rend() - 1,
                                           [&](const Keyframe& one) { return one.time_s <= time_s; });
        decoder_ = Decoder(path_, options_.threads, false, options_.inlet.get());
        const Owned<AVPacket> packet(av_packet_alloc());
        for (std::size_t count = 0; count < key.packets_before; ++count) decoder_.read(*packet);
        clock_ = fresh_clock();
        clock_.restart_at(key.time_s);
        read_to_s_ = key.time_s * rate_ / own_rate_;
        // Pictures stored after a keyframe may be shown before it, and lack their references.
        while (!ahead_ && decoder_.decode(*decoded_)) {
            if (decoded_->pts == AV_NOPTS_VALUE || decoded_->pts >= key.pts) ahead_ = finish();
        }
    }

    void warn_once(const std::string& what) {
        if (options_.warn && !std::exchange(warned_, true)) options_.warn(fmt::format("{} {}", path_.string(), what));
    }

    Path path_;
    SourceOptions options_;
    Decoder decoder_;
    double own_rate_;  ///< At which the file plays.
    double slowdown_;
    double rate_;  ///< Of whole frames, in real time.
    StatedLength length_;
    Converter converter_{options_.inlet.get(), options_.calibration};
    FrameClock clock_{1, 1};
    SourceInfo info_;
    Owned<AVFrame> decoded_{av_frame_alloc()};
    bool is_prepared_ = false;  ///< That is the next picture.
    FramePtr ahead_, later_field_;
    std::int64_t first_stamp_ = 0;
    double read_to_s_ = 0;                         ///< The end of the last frame, by the file's own clock.
    std::vector<Keyframe> keyframes_{Keyframe()};  ///< The first stands for the start of the file.
    double listed_s_ = 0;
    double given_s_ = 0;  ///< The time of the last picture that was converted.
    bool warned_ = false;
};

}  // namespace

std::unique_ptr<Source> open_video(const Path& path, const SourceOptions& options) {
    return std::make_unique<VideoSource>(path, options);
}

}  // namespace vs
