#pragma once

#include "store/stored.hpp"

namespace vs {

/// A track's crops as frames: one for each moment at which any camera has one.
class Film {
public:
    /// It is shown at this rate, which is slow enough to follow a wingbeat.
    static constexpr int frame_rate = 10;

    /// They are in order of time.
    explicit Film(std::vector<Crop> crops = {});

    [[nodiscard]] std::size_t frames() const { return starts_.size(); }
    /// Those that have any crop, in order.
    [[nodiscard]] const std::vector<int>& cameras() const { return cameras_; }
    [[nodiscard]] double time_s(std::size_t frame) const { return crops_[starts_[frame]].time_s; }
    /// Null where that camera did not see the target.
    [[nodiscard]] const Crop* at(std::size_t frame, int camera) const;

private:
    std::vector<Crop> crops_;
    std::vector<std::size_t> starts_;  ///< Each frame's first crop.
    std::vector<int> cameras_;
};

}  // namespace vs
