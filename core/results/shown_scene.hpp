// What a view needs of a scene, as plain values. engine/shown_scene.hpp makes them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/clouds/options.hpp"
#include "core/geometry/camera.hpp"
#include "core/geometry/volume.hpp"
#include "core/geometry/zone.hpp"
#include "core/pictures/picture.hpp"
#include "core/view_settings.hpp"

namespace vs {

struct ShownScene {
    struct Source {
        std::string name;
        bool has_picture = false;                 ///< A camera that is only planned has none.
        std::shared_ptr<const MaskPicture> mask;  ///< Null for none.
        bool has_lens = true;                     ///< False if it is drawn with a stand-in.
        bool is_placed = true;                    ///< Otherwise its pose means nothing, and it is not drawn.
    };

    Grid grid;
    std::vector<Camera> cameras;
    std::vector<Source> sources;  ///< One for each camera.
    std::vector<Zone> zones;
    ViewSettings style;
    std::string quantity;  ///< What the volume's values are, for its legend.
    FusionSettings fusion;
    bool has_sources = false;   ///< A camera with a picture, or a cloud.
    std::string volume_source;  ///< The file that the volume is from; empty for none.
    /// Turns the world so that z is up. Only the poses of depth cameras may have another axis up.
    glm::dmat3 level_from_world{1};

    [[nodiscard]] std::vector<Camera> drawn_cameras() const {
        std::vector<Camera> drawn;
        for (std::size_t index = 0; index < cameras.size(); ++index) {
            if (sources[index].is_placed) drawn.push_back(cameras[index]);
        }
        return drawn;
    }
    /// Whether there is nothing to show yet but where cameras might stand.
    [[nodiscard]] bool is_plan() const { return !has_sources && (!cameras.empty() || volume_source.empty()); }
};

}  // namespace vs
