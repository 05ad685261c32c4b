#include "app/window/viewing/camera_pictures.hpp"

#include "render/renderer.hpp"

namespace vs {

std::uint64_t CameraPictures::picture_texture(std::size_t camera) const {
    return renderer_.picture_texture(camera);
}

std::uint64_t CameraPictures::motion_texture(std::size_t camera) const {
    return renderer_.motion_texture(camera);
}

std::uint64_t CameraPictures::extra_texture(std::size_t index) const {
    return renderer_.extra_texture(index);
}

void CameraPictures::note_size(std::size_t camera, float side_px) {
    constexpr int most = 8 * least_picture_side;
    int& side = wanted_sides_[camera];
    while (static_cast<float>(side) < side_px && side < most) side *= 2;
}

const PictureSides& CameraPictures::settle_sides() {
    // New sizes mean new images, so a picture shrinks only when it is far larger than it is shown.
    for (std::size_t camera = 0; camera < sides_.size(); ++camera) {
        const int wanted = wanted_sides_[camera];
        if (wanted > sides_[camera] || 4 * wanted <= sides_[camera]) sides_[camera] = wanted;
    }
    wanted_sides_ = uniform_sides();
    return sides_;
}

}  // namespace vs
