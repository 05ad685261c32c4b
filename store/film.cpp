#include "store/film.hpp"

#include <algorithm>
#include <set>

#include "core/geometry/camera.hpp"

namespace vs {

Film::Film(std::vector<Crop> crops) : crops_(std::move(crops)) {
    std::erase_if(crops_, [](const Crop& crop) { return crop.camera < 0 || crop.camera >= max_cameras; });
    std::set<int> cameras;
    for (std::size_t index = 0; index < crops_.size(); ++index) {
        if (starts_.empty() || crops_[index].time_s > time_s(frames() - 1) + same_moment_s) starts_.push_back(index);
        cameras.insert(crops_[index].camera);
    }
    cameras_.assign(cameras.begin(), cameras.end());
}

const Crop* Film::at(std::size_t frame, int camera) const {
    const std::size_t end = frame + 1 < frames() ? starts_[frame + 1] : crops_.size();
    for (std::size_t index = starts_[frame]; index < end; ++index) {
        if (crops_[index].camera == camera) return &crops_[index];
    }
    return nullptr;
}

}  // namespace vs
