#include "core/base/error.hpp"
#include "io/source/clips.hpp"
#include "io/video/converter.hpp"
#include "io/video/sources.hpp"

namespace vs {
namespace {

class StillsSource final : public Source {
public:
    StillsSource(Timeline stills, const SourceOptions& options)
        : stills_(std::move(stills)), warn_(options.warn), converter_(nullptr, options.calibration) {
        for (const Path& file : files()) {
            std::error_code error;
            if (!exists(file, error))
                throw Error("cannot open {}: {}", file.string(), describe_errno(error ? error.value() : ENOENT));
        }
        info_.frame_rate = stills_.frame_rate;
        info_.duration_s = stills_.times_s.back() + 1 / info_.frame_rate;
        info_.clips = clips_of(stills_.times_s, info_.frame_rate, files());
        info_.size = decode(0)->planes.size;
        info_.stored = converter_.stored();
        info_.clock = stills_.clock;
        info_.utc_zero_s = stills_.utc_zero_s;
        if (stills_.overruled_rate && warn_) {
            warn_(fmt::format("the names of its stills are times, {:.5g} a second, but frame_rate makes that {:.5g}",
                              *stills_.overruled_rate, info_.frame_rate));
        }
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        while (next_ < files().size()) {
            try {
                return decode(next_++);
            } catch (const Error& error) {
                if (warn_) warn_(fmt::format("{}; that frame is left out", error.what()));
            }
        }
        return nullptr;
    }

    void seek(double time_s) override { next_ = stills_.index_at(time_s); }

private:
    [[nodiscard]] const std::vector<Path>& files() const { return stills_.sequence.files; }

    FramePtr decode(std::size_t index) {
        const std::string name = files()[index].string();
        Decoder decoder(files()[index], 1, true);
        if (!decoder.decode(*decoded_)) throw Error("cannot open {}: it is not a picture, or it is damaged", name);
        if (info_.format.empty())
            info_.format =
                fmt::format("{} stills, {}", files().size(), Converter::describe(*decoded_, decoder.stream()));
        return with_context(name,
                            [&] { return converter_.convert(*decoded_, decoder.stream(), stills_.times_s[index]); });
    }

    Timeline stills_;
    Warn warn_;
    SourceInfo info_;
    Converter converter_;
    Owned<AVFrame> decoded_{av_frame_alloc()};
    std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_stills(Timeline stills, const SourceOptions& options) {
    return std::make_unique<StillsSource>(std::move(stills), options);
}

FramePtr read_still(const Path& path) {
    return open_stills(timeline_of(Sequence::listed({path}), std::nullopt), {})->next();
}

}  // namespace vs
