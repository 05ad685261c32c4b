// Cameras and pictures for the tests of both consensus and rays.
#pragma once

#include "tests/support/scenes/scenes.hpp"

namespace vs::test::projection {

inline constexpr glm::ivec2 picture(161, 119);

inline Dense project_images(Backend& backend, Processor& processor, std::span<const Image> images) {
    load_images(processor, images);
    processor.find_motion(Pass::commit);
    processor.project();
    return read_volume(backend, processor.volume());
}

inline std::vector<Calibration> assorted_lenses() {
    return {{.fov_deg = 50},
            {.fov_deg = 110, .skew = 3},
            {.fov_deg = 70, .distortion = {-0.3, 0.02, 0.004, -0.003}},  // folds inside the picture's corners
            {.fov_deg = 60, .distortion = {0.25, 0.1, 0, 0, 0.01, 0.05, 0.01, 0, 0.004, 0, -0.003, 0, 0.03, -0.02}},
            {.fov_deg = 170, .kind = LensKind::fisheye, .distortion = {0.02, -0.01, 0, 0}}};
}

/// Some stand inside the volume.
inline std::vector<Camera> random_cameras(int count, Random& random) {
    const std::vector<Calibration> lenses = assorted_lenses();
    std::vector<Camera> cameras;
    for (int index = 0; index < count; ++index) {
        const glm::dvec3 position = random.in_cube(index % 3 == 0 ? 12 : 60);
        const glm::dvec3 target = random.in_cube(15);
        cameras.push_back(camera_at(position, target, picture, lenses[static_cast<std::size_t>(random.below(5))]));
    }
    return cameras;
}

inline std::vector<Image> speckled_images(int cameras, int speckles, Random& random) {
    std::vector<Image> images;
    images.reserve(static_cast<std::size_t>(cameras));
    for (int camera = 0; camera < cameras; ++camera) images.push_back(speckled_image(picture, speckles, random));
    return images;
}

}  // namespace vs::test::projection
