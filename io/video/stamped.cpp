#include "io/video/stamped.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/source/clips.hpp"
#include "io/video/decoder.hpp"

namespace vs {
namespace {

/// The footage is opened at this rate, so that a frame's time tells its number exactly. No file plays at it, so the
/// gaps between chapters are left out.
constexpr double counting_rate = 4096;

class StampedSource final : public Source {
public:
    StampedSource(std::unique_ptr<Source> counted, Timeline timeline)
        : counted_(std::move(counted)), timeline_(std::move(timeline)), info_(counted_->info()) {
        info_.frame_rate *= timeline_.frame_rate / counting_rate;
        info_.duration_s = timeline_.times_s.back() + 1 / timeline_.frame_rate;
        info_.clips = clips_of(timeline_.times_s, timeline_.frame_rate);
        info_.clock = timeline_.clock;
        if (!timeline_.utc_zero_s) return;
        info_.utc_zero_s = timeline_.utc_zero_s;
        info_.utc_is_rough = false;
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        FramePtr original = counted_->next();
        if (!original) return nullptr;
        // Not from a pool, in which an idle frame would keep the decoder's picture.
        const auto frame = std::make_shared<Stamped>(Stamped{*original, original});
        frame->time_s = time_of(original->time_s * counting_rate);
        return frame;
    }

    void prepare() override { counted_->prepare(); }

    void seek(double time_s) override {
        counted_->seek(static_cast<double>(timeline_.index_at(time_s)) / counting_rate);
    }

private:
    struct Stamped : Frame {
        FramePtr original;
    };

    /// The later field of an interlaced frame has a number and a half.
    [[nodiscard]] double time_of(double number) const {
        const std::vector<double>& times_s = timeline_.times_s;
        const std::size_t index = std::min(static_cast<std::size_t>(number + 0.25), times_s.size() - 1);
        const double to_next_s = index + 1 < times_s.size() ? times_s[index + 1] - times_s[index] : INFINITY;
        return times_s[index] + (number - static_cast<double>(index)) * std::min(to_next_s, 1 / timeline_.frame_rate);
    }

    std::unique_ptr<Source> counted_;
    Timeline timeline_;
    SourceInfo info_;
};

}  // namespace

std::unique_ptr<Source> open_stamped(Sequence footage, const Timestamps& stamps, SourceOptions options) {
    const std::vector<Path>& files = footage.files;
    options.frame_rate = counting_rate;
    // Times in the names would put gaps into the count. The files are in their order already.
    if (std::exchange(footage.kind, Numbering::Kind::none) == Numbering::Kind::seconds) footage.is_listed = true;
    std::unique_ptr<Source> counted =
        is_stack(files[0]) ? open_stacks(files, options) : open_chapters(footage, options);
    check_count(stamps, static_cast<std::size_t>(std::llround(counted->info().duration_s * counting_rate)),
                files[0].string() + (files.size() > 1 ? " and the files after it" : ""));
    return std::make_unique<StampedSource>(std::move(counted), timeline_of(stamps));
}

std::optional<double> playing_rate(const Path& footage) {
    const double rate = is_stack(footage) ? 0 : Decoder(footage, 1, false).frame_rate();
    return rate > 0 ? std::optional(rate) : std::nullopt;
}

}  // namespace vs
