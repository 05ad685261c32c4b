// What a scene file says of depth, clouds, terrain and a stored volume. Paths are as written.
#pragma once

#include "core/camera.hpp"
#include "core/world/settings.hpp"

namespace vs {

struct SceneDepth {
    std::vector<std::string> source;  ///< Empty for a plain camera.
    double scale = 0.001, offset_m = 0;
    bool operator==(const SceneDepth&) const = default;
};

struct SceneCloud {
    std::string name;
    std::vector<std::string> source;  ///< A file, or a sequence: a folder, a pattern or a list.
    Pose pose;
    std::optional<std::uint32_t> points;
    double frame_rate = 10;
    double time_offset_s = 0;
    unsigned line = 0;
    bool operator==(const SceneCloud&) const = default;
};

struct SceneTerrain {
    std::string source;  ///< Empty for none.
    std::string image;   ///< To drape it with; empty for none.
    unsigned line = 0;
    bool operator==(const SceneTerrain&) const = default;
};

/// A volume from a file, which is shown but not searched.
struct SceneVolume {
    std::string source;  ///< Empty for none.
    bool operator==(const SceneVolume&) const = default;
};

struct SceneWorld {
    DepthFilter depth;
    std::vector<SceneCloud> clouds;
    FusionSettings fusion;
    SceneTerrain terrain;
    SceneVolume volume;
    bool operator==(const SceneWorld&) const = default;
};

}  // namespace vs
