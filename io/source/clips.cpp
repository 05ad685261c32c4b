#include "io/source/clips.hpp"

#include <algorithm>

namespace vs {

std::shared_ptr<const std::vector<Clip>> clips_of(std::span<const double> times_s, double frame_rate,
                                                  std::span<const Path> files) {
    const double period_s = 1 / frame_rate;
    const double least_gap_s = std::max(0.5, 2.5 * period_s);
    std::vector<Clip> clips;
    for (std::size_t index = 0; index < times_s.size(); ++index) {
        if (clips.empty() || times_s[index] > clips.back().end_s + least_gap_s)
            clips.push_back({times_s[index], 0, index < files.size() ? files[index].filename().string() : ""});
        clips.back().end_s = times_s[index] + period_s;
    }
    return std::make_shared<const std::vector<Clip>>(std::move(clips));
}

}  // namespace vs
