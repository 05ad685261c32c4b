#include <utility>

#include "core/error.hpp"
#include "io/video/clock.hpp"
#include "io/video/converter.hpp"
#include "io/video/sources.hpp"

namespace vs {
namespace {

class VideoSource final : public Source {
public:
    VideoSource(Path path, SourceOptions options)
        : path_(std::move(path)), options_(std::move(options)), decoder_(path_, options_.threads, false) {
        const double own_rate = decoder_.frame_rate() > 0 ? decoder_.frame_rate() : 30;
        const AVStream& stream = decoder_.stream();
        info_.frame_rate = options_.frame_rate.value_or(own_rate);
        double duration_s = static_cast<double>(decoder_.format().duration) / AV_TIME_BASE;
        if (stream.duration > 0) duration_s = *seconds(stream.duration);
        const double frames = stream.nb_frames > 0 ? static_cast<double>(stream.nb_frames) : duration_s * own_rate;
        info_.duration_s = std::max(options_.frame_rate ? frames / info_.frame_rate : duration_s, 0.0);

        clock_ = fresh_clock();
        if (!decoder_.decode(*decoded_)) throw Error("cannot open {}: no picture in it can be decoded", path_.string());
        info_.format = Converter::describe(*decoded_, stream);
        first_stamp_ = decoded_->best_effort_timestamp;
        ahead_ = finish();
        info_.size = ahead_->planes.size;
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        if (ahead_) return std::exchange(ahead_, nullptr);
        if (decoder_.decode(*decoded_)) return finish();
        const bool is_exact = decoder_.format().duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
        const double end_s = last_s_ + 1 / info_.frame_rate;
        if (is_exact && !may_jump() && end_s < info_.duration_s - std::max(3 / info_.frame_rate, 0.1)) {
            warn_once(fmt::format("ends after {:.2f} s of the {:.2f} s it should have; it may be cut off", end_s,
                                  info_.duration_s));
        } else if (decoder_.damaged() > 0) {
            warn_once(fmt::format("is damaged in {} places; the rest was used", decoder_.damaged()));
        }
        return nullptr;
    }

    void seek(double time_s) override {
        ahead_.reset();
        if (time_s > 0 && !options_.frame_rate && !may_jump() && first_stamp_ != AV_NOPTS_VALUE) {
            const auto ticks = static_cast<std::int64_t>(time_s / av_q2d(decoder_.stream().time_base));
            if (decoder_.seek(first_stamp_ + ticks)) {
                clock_.expect_seek();
                ahead_ = next();
                if (ahead_ && ahead_->time_s <= time_s + 1e-6) return;
                ahead_.reset();
            }
        }
        count_up_to(time_s);
    }

private:
    [[nodiscard]] bool may_jump() const { return (decoder_.format().iformat->flags & AVFMT_TS_DISCONT) != 0; }
    [[nodiscard]] FrameClock fresh_clock() const {
        return {1 / info_.frame_rate, may_jump() ? std::max(10.0, 3 / info_.frame_rate) : INFINITY};
    }
    [[nodiscard]] std::optional<double> seconds(std::int64_t ticks) const {
        if (ticks == AV_NOPTS_VALUE) return std::nullopt;
        return static_cast<double>(ticks) * av_q2d(decoder_.stream().time_base);
    }
    [[nodiscard]] std::optional<double> stamp(std::int64_t ticks) const {
        return options_.frame_rate ? std::nullopt : seconds(ticks);
    }

    FramePtr finish() {
        last_s_ = clock_.time_of(stamp(decoded_->best_effort_timestamp));
        try {
            return converter_.convert(*decoded_, decoder_.stream(), last_s_);
        } catch (const Error& error) {
            throw Error("{}: {}", path_.string(), error.what());
        }
    }

    /// Where timestamps are no guide, reads packets from the start without decoding them, and keeps the last group.
    void count_up_to(double time_s) {
        decoder_ = Decoder(path_, options_.threads, false);
        clock_ = fresh_clock();
        FrameClock packet_clock = fresh_clock();
        std::deque<Owned<AVPacket>> group;
        double group_s = 0;
        for (double at_s = 0; at_s < time_s;) {
            Owned<AVPacket> packet(av_packet_alloc());
            if (!decoder_.read(*packet)) break;
            if ((packet->flags & AV_PKT_FLAG_DISCARD) == 0) at_s = packet_clock.time_of(stamp(packet->dts));
            // Keyframes just before the goal are passed over, as pictures stored after one may be shown before it.
            if ((packet->flags & AV_PKT_FLAG_KEY) != 0 && at_s > 0 && at_s < time_s - 8 / info_.frame_rate) {
                group.clear();
                group_s = at_s;
            } else if (group_s > 0 && packet->pts != AV_NOPTS_VALUE && packet->pts < group.front()->pts) {
                group_s += 1 / info_.frame_rate;
                continue;
            }
            group.push_back(std::move(packet));
        }
        decoder_.put_back(std::move(group));
        clock_.restart_at(group_s);
    }

    void warn_once(const std::string& what) {
        if (options_.warn && !std::exchange(warned_, true)) options_.warn(fmt::format("{} {}", path_.string(), what));
    }

    Path path_;
    SourceOptions options_;
    Decoder decoder_;
    Converter converter_;
    FrameClock clock_{1, 1};
    SourceInfo info_;
    Owned<AVFrame> decoded_{av_frame_alloc()};
    FramePtr ahead_;
    std::int64_t first_stamp_ = 0;
    double last_s_ = 0;
    bool warned_ = false;
};

}  // namespace

std::unique_ptr<Source> open_video(const Path& path, const SourceOptions& options) {
    return std::make_unique<VideoSource>(path, options);
}

}  // namespace vs
