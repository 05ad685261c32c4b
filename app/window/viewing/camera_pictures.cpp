#include "app/window/viewing/camera_pictures.hpp"

#include <utility>

#include <imgui.h>

#include "render/renderer.hpp"
#include "render/text/drawing.hpp"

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

const std::shared_ptr<const InspectionRequest>& CameraPictures::settle_wishes() {
    InspectionRequest wishes = std::exchange(wishes_, {});
    // Each pane lies where it is on the screen, so that only another size of the window takes a new image.
    constexpr int step = 128;
    const glm::ivec2 screen = ui::in_pixels(ImGui::GetIO().DisplaySize) + 0.5F;
    if (!wishes.panes.empty()) wishes.canvas = {round_up(screen.x, step), round_up(screen.y, step)};
    if (wishes == InspectionRequest()) {
        settled_.reset();
    } else if (!settled_ || wishes != *settled_) {
        settled_ = std::make_shared<const InspectionRequest>(std::move(wishes));
    }
    return settled_;
}

}  // namespace vs
