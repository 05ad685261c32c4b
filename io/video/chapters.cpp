#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/base/error.hpp"
#include "io/video/sources.hpp"
#include "io/video/timing.hpp"

namespace vs {
namespace {

struct Chapter {
    Path path;
    VideoSpan span;
    std::optional<Beginning> by_name;
    double start_s = 0;
};

/// When it began, by each of its clocks from the finest on.
std::array<std::optional<Beginning>, 4> clocks_of(const Chapter& chapter) {
    return {chapter.span.by_stamps, chapter.span.by_timecode, chapter.span.by_creation, chapter.by_name};
}

/// By the finest clock that shows one. A clock that starts again in each file, or stands still between them, does not.
double gap_between(std::span<const Chapter> earlier, const Chapter& after) {
    const double end_s = earlier.back().start_s + earlier.back().span.length_s;
    const std::array clocks = clocks_of(after);
    for (std::size_t clock = 0; clock < clocks.size(); ++clock) {
        const std::optional<Beginning> from = clocks_of(earlier.back())[clock];
        const std::optional<Beginning> to = clocks[clock];
        if (!from || !to || to->time_s <= from->time_s) continue;
        // Some cameras give all chapters of a recording the time of its first.
        const auto shares_time = [&](const Chapter& chapter) {
            const std::optional<Beginning> own = clocks_of(chapter)[clock];
            return own && own->time_s == from->time_s;
        };
        const Chapter& first = *std::find_if_not(earlier.rbegin(), earlier.rend(), shares_time).base();
        const double gap_s = to->time_s - from->time_s - (end_s - first.start_s);
        if (gap_s > std::min(from->least_gap_s, to->least_gap_s)) return gap_s;
    }
    return 0;
}

std::vector<Chapter> chapters_of(const Sequence& videos, const SourceOptions& options) {
    std::vector<Chapter> chapters;
    for (const Path& file : videos.files) {
        try {
            Chapter chapter{file, span_of(file, options.frame_rate)};
            if (videos.kind == Numbering::Kind::seconds) chapter.by_name = {videos.numbers[chapters.size()], 0.999};
            chapters.push_back(std::move(chapter));
        } catch (const Error& error) {
            // A camera that loses power leaves its last file unfinished. Without any other, the later times are
            // unknown.
            std::error_code ignored;
            if (chapters.empty() || &file != &videos.files.back() || !exists(file, ignored)) throw;
            if (options.warn) options.warn(fmt::format("{}; it is left out", error.what()));
        }
    }
    // A GoPro puts the chapter's number before the recording's, so its names are not in order of time.
    const auto is_dated = [](const Chapter& chapter) { return chapter.span.by_creation.has_value(); };
    if (!videos.is_listed && videos.kind != Numbering::Kind::seconds && std::ranges::all_of(chapters, is_dated)) {
        std::ranges::stable_sort(
            chapters, {}, [](const Chapter& chapter) { return chapter.span.by_creation.value_or(Beginning()).time_s; });
    }
    for (std::size_t index = 1; index < chapters.size(); ++index) {
        const Chapter& before = chapters[index - 1];
        chapters[index].start_s =
            before.start_s + before.span.length_s + gap_between(std::span(chapters).first(index), chapters[index]);
    }
    return chapters;
}

class ChaptersSource final : public Source {
public:
    ChaptersSource(const Sequence& videos, SourceOptions options)
        : options_(std::move(options)), chapters_(chapters_of(videos, options_)) {
        open(0);
        info_ = video_->info();
        info_.duration_s = chapters_.back().start_s + chapters_.back().span.length_s;
        std::vector<Clip> clips;
        clips.reserve(chapters_.size());
        for (const Chapter& one : chapters_)
            clips.push_back({one.start_s, one.start_s + one.span.length_s, one.path.filename().string()});
        info_.clips = std::make_shared<const std::vector<Clip>>(std::move(clips));
        if (chapters_.size() > 1) info_.format = fmt::format("{} videos, {}", chapters_.size(), info_.format);
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        for (;;) {
            FramePtr frame = video_->next();
            if (current_ + 1 == chapters_.size()) return frame;
            if (frame && frame->time_s < chapters_[current_ + 1].start_s) return frame;
            if (frame) {
                throw Error(
                    "{}: its timestamps start again, so the time of the next video is not known; set frame_rate",
                    chapters_[current_].path.string());
            }
            open(current_ + 1);
        }
    }

    void prepare() override { video_->prepare(); }

    void seek(double time_s) override {
        const auto after = std::ranges::upper_bound(chapters_, time_s, {}, &Chapter::start_s);
        const auto wanted = static_cast<std::size_t>(std::max<std::ptrdiff_t>(after - chapters_.begin() - 1, 0));
        if (wanted != current_) open(wanted);
        video_->seek(time_s);
    }

private:
    void open(std::size_t index) {
        options_.start_s = chapters_[index].start_s;
        video_ = open_video(chapters_[index].path, options_);
        current_ = index;
    }

    SourceOptions options_;
    std::vector<Chapter> chapters_;
    SourceInfo info_;
    std::unique_ptr<Source> video_;
    std::size_t current_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_chapters(const Sequence& videos, const SourceOptions& options) {
    return std::make_unique<ChaptersSource>(videos, options);
}

}  // namespace vs
