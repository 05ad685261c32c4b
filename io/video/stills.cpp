#include <algorithm>
#include <cctype>

#include "core/base/error.hpp"
#include "io/source/sequence.hpp"
#include "io/video/converter.hpp"
#include "io/video/sources.hpp"

namespace vs {
namespace {

constexpr double assumed_rate = 30;

bool is_picture(const Path& path) {
    constexpr auto extensions =
        std::to_array<std::string_view>({".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".pnm",
                                         ".webp", ".jp2", ".exr", ".tga", ".dpx"});
    return std::find(extensions.begin(), extensions.end(), extension_of(path)) != extensions.end();
}

class StillsSource final : public Source {
public:
    StillsSource(std::vector<Path> files, const SourceOptions& options)
        : files_(std::move(files)), warn_(options.warn) {
        for (const Path& file : files_) {
            std::error_code error;
            if (!exists(file, error))
                throw Error("cannot open {}: {}", file.string(), describe_errno(error ? error.value() : ENOENT));
        }
        info_.frame_rate = options.frame_rate.value_or(assumed_rate);
        info_.duration_s = static_cast<double>(files_.size()) / info_.frame_rate;
        info_.size = decode(0)->planes.size;
        if (!options.frame_rate && files_.size() > 1 && warn_) {
            warn_(
                fmt::format("stills have no timestamps and frame_rate is not set; assuming {} a second", assumed_rate));
        }
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        while (next_ < files_.size()) {
            try {
                return decode(next_++);
            } catch (const Error& error) {
                if (warn_) warn_(fmt::format("{}; that frame is left out", error.what()));
            }
        }
        return nullptr;
    }

    void seek(double time_s) override {
        next_ = static_cast<std::size_t>(
            std::clamp(time_s * info_.frame_rate, 0.0, static_cast<double>(files_.size() - 1)));
    }

private:
    FramePtr decode(std::size_t index) {
        const std::string name = files_[index].string();
        Decoder decoder(files_[index], 1, true);
        if (!decoder.decode(*decoded_)) throw Error("cannot open {}: it is not a picture, or it is damaged", name);
        if (info_.format.empty())
            info_.format =
                fmt::format("{} stills, {}", files_.size(), Converter::describe(*decoded_, decoder.stream()));
        return with_context(name, [&] {
            return converter_.convert(*decoded_, decoder.stream(), static_cast<double>(index) / info_.frame_rate);
        });
    }

    std::vector<Path> files_;
    Warn warn_;
    SourceInfo info_;
    Converter converter_;
    Owned<AVFrame> decoded_{av_frame_alloc()};
    std::size_t next_ = 0;
};

/// Removes and returns the digits at the start of `text`, without leading zeros.
std::string_view take_number(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

}  // namespace

bool naturally_before(std::string_view a, std::string_view b) {
    const bool tie = a < b;
    while (!a.empty() && !b.empty()) {
        const auto x = static_cast<unsigned char>(a[0]);
        const auto y = static_cast<unsigned char>(b[0]);
        if (std::isdigit(x) != 0 && std::isdigit(y) != 0) {
            const std::string_view m = take_number(a);
            const std::string_view n = take_number(b);
            if (m != n) return std::pair(m.size(), m) < std::pair(n.size(), n);
            continue;
        }
        if (std::tolower(x) != std::tolower(y)) return std::tolower(x) < std::tolower(y);
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    return a.empty() && b.empty() ? tie : a.empty();
}

std::vector<Path> list_stills(const Path& folder_or_pattern) {
    return list_files(folder_or_pattern, is_picture, "picture");
}

std::unique_ptr<Source> open_stills(std::vector<Path> files, const SourceOptions& options) {
    return std::make_unique<StillsSource>(std::move(files), options);
}

}  // namespace vs
