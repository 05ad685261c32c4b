// The settings of depth cameras and of cloud fusion.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/hd.hpp"

namespace vs {

inline constexpr int max_depth_patch = 15;
inline constexpr int max_point_size = 8;

struct DepthFilter {
    int patch = 5;  ///< Odd, up to max_depth_patch.
    double threshold_m = 0.05;
    double blend = 0;  ///< 0 is off.
    bool operator==(const DepthFilter&) const = default;
};

/// Its faces belong to it.
struct Box {
    glm::dvec3 low{-1e30}, high{1e30};

    /// False for NaN and infinity too.
    [[nodiscard]] VS_HD bool contains(glm::dvec3 at) const {
        return at.x >= low.x && at.y >= low.y && at.z >= low.z && at.x <= high.x && at.y <= high.y && at.z <= high.z;
    }
    bool operator==(const Box&) const = default;
};

/// A cloud without the chosen field is coloured by height.
enum class PointColours : std::uint8_t { rgb, height, intensity, source };

struct FusionSettings {
    std::optional<Box> crop;
    std::optional<std::vector<std::string>> fields;  ///< To write; by default, colour and intensity.
    bool accumulate = false;                         ///< Each point adds 1 to its voxel.
    PointColours colours = PointColours::rgb;
    int point_size = 2;  ///< Pixels.
    bool operator==(const FusionSettings&) const = default;
};

}  // namespace vs
