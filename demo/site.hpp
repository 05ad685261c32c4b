// The demo's clock, volume and cameras. The scene file and the pictures are both made from these numbers.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "core/geometry/camera.hpp"
#include "core/geometry/volume.hpp"

namespace vs::demo {

inline constexpr int frame_rate = 30;
inline constexpr int frame_count = 360;
inline constexpr double loop_s = static_cast<double>(frame_count) / frame_rate;
inline constexpr glm::ivec2 picture_size{960, 540};
inline constexpr Grid grid{.center = {0, 0, 38}, .size = {160, 160, 96}, .voxel = 0.5};

struct Station {
    std::string_view name;
    glm::dvec3 position;
    Aim aim;
    double fov_deg;
    std::array<double, 4> distortion;

    [[nodiscard]] Camera camera() const;
    [[nodiscard]] std::string video_name() const;
};

std::span<const Station> stations();

enum class Footage : std::uint8_t { generated, videos };

std::string describe_scene(Footage footage);

}  // namespace vs::demo
