#include "io/live/recording/replay.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "io/live/recording/segment.hpp"

namespace vs {
namespace {

struct Segment {
    SegmentName name;
    Path path;
    bool is_damaged = false;
};

std::vector<Segment> list_segments(const Path& folder, std::error_code& error) {
    std::vector<Segment> segments;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        if (const auto name = SegmentName::parse(entry.path().filename().string()))
            segments.push_back({*name, entry.path()});
    }
    std::ranges::sort(segments, {}, [](const Segment& segment) { return segment.name.time_s; });
    return segments;
}

struct Extent {
    double last_s = 0;
    int frames = 0;
};

/// From its packets, as a file that was never closed states no length. Nothing if it does not open.
Extent extent_of(const Path& file) {
    Extent extent;
    try {
        Decoder reader(file, 1, true);
        for (const Owned<AVPacket> packet(av_packet_alloc()); reader.read(*packet); ++extent.frames)
            extent.last_s =
                std::max(extent.last_s, static_cast<double>(packet->pts) * av_q2d(reader.stream().time_base));
    } catch (const Error&) {
        return {};  // playing reports it
    }
    return extent;
}

/// When its last frame comes. A file that was closed says so in its head. Nothing if it has no frame.
std::optional<double> last_time_in(const Path& file) {
    try {
        const std::int64_t stated = Decoder(file, 1, true).format().duration;
        if (stated > 0) return static_cast<double>(stated) / AV_TIME_BASE;
    } catch (const Error&) {
        return std::nullopt;  // playing reports it
    }
    const Extent extent = extent_of(file);
    return extent.frames > 0 ? std::optional(extent.last_s) : std::nullopt;
}

class Replay final : public Source {
public:
    Replay(const Path& folder, SourceOptions options) : options_(std::move(options)) {
        std::error_code error;
        segments_ = list_segments(folder, error);
        if (error) throw Error("cannot open {}: {}", folder.string(), describe_errno(error.value()));
        options_.frame_rate.reset();
        options_.calibration.reset();  // it has to give the pictures that the live camera gave
        if (!open_from(0)) {
            if (options_.warn) options_.warn(fmt::format("{} holds no frames", folder.string()));
            info_.format = "an empty recording";
            info_.start_s = INFINITY;
            return;
        }
        const SegmentName& first = segments_[current_].name;
        info_ = video_->info();
        info_.start_s = first.time_s;
        info_.is_recording = true;
        info_.utc_zero_s = first.utc_s - first.time_s;
        info_.utc_is_rough = false;
        measure();
        list_clips();
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        while (video_) {
            FramePtr frame = video_->next();
            if (!frame) {
                open_from(current_ + 1);
            } else if (frame->time_s > last_s_) {  // segments overlap where a camera's clock was put back
                last_s_ = frame->time_s;
                return frame;
            }
        }
        return nullptr;
    }

    void prepare() override {
        if (video_) video_->prepare();
    }

    void seek(double time_s) override {
        const auto after =
            std::ranges::upper_bound(segments_, time_s, {}, [](const Segment& one) { return one.name.time_s; });
        const auto wanted = static_cast<std::size_t>(std::max<std::ptrdiff_t>(after - segments_.begin() - 1, 0));
        last_s_ = -INFINITY;
        if ((video_ && wanted == current_) || open_from(wanted)) video_->seek(time_s);
    }

private:
    /// The first that opens. False if none does.
    bool open_from(std::size_t index) {
        video_.reset();
        for (current_ = index; current_ < segments_.size(); ++current_) {
            Segment& segment = segments_[current_];
            try {
                options_.start_s = segment.name.time_s;
                if (!segment.is_damaged) video_ = open_video(segment.path, options_);
                if (video_) return true;
            } catch (const Error& error) {
                segment.is_damaged = true;
                if (options_.warn) options_.warn(fmt::format("{}; it is left out", error.what()));
            }
        }
        return false;
    }

    /// The rate and the end. Times of arrival are uneven, so the rate that FFmpeg guesses can be far off.
    void measure() {
        if (const Extent first = extent_of(segments_[current_].path); first.last_s > 0 && first.frames > 1)
            info_.frame_rate = (first.frames - 1) / first.last_s;
        for (auto segment = segments_.rbegin(); segment != segments_.rend(); ++segment) {
            const Extent last = extent_of(segment->path);
            info_.duration_s = segment->name.time_s + last.last_s + 1 / info_.frame_rate;
            if (last.frames > 0) return;
        }
    }

    void list_clips() {
        std::vector<Clip> clips;
        for (const Segment& segment : segments_) {
            const double start_s = segment.name.time_s;
            if (!clips.empty()) clips.back().end_s = std::min(clips.back().end_s, start_s);
            if (const std::optional<double> last_s = last_time_in(segment.path)) {
                clips.push_back({start_s, std::min(start_s + *last_s + 1 / info_.frame_rate, info_.duration_s),
                                 segment.path.filename().string()});
            }
        }
        info_.clips = std::make_shared<const std::vector<Clip>>(std::move(clips));
    }

    SourceOptions options_;
    std::vector<Segment> segments_;
    SourceInfo info_;
    std::size_t current_ = 0;
    std::unique_ptr<Source> video_;
    double last_s_ = -INFINITY;
};

}  // namespace

bool is_recording(const Path& folder) {
    std::error_code ignored;
    return is_directory(folder, ignored) &&
           (folder.extension() == segments_extension || !list_segments(folder, ignored).empty());
}

std::unique_ptr<Source> open_recording(const Path& folder, const SourceOptions& options) {
    return std::make_unique<Replay>(folder, options);
}

}  // namespace vs
