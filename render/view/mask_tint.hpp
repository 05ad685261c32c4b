#pragma once

#include <array>
#include <memory>
#include <vector>

#include <glm/vec4.hpp>

#include "core/geometry/camera.hpp"
#include "core/pictures/picture.hpp"

struct ImVec2;

namespace vs {

/// Colours the parts of the cameras' pictures that their masks ignore.
class MaskTint {
public:
    /// Over a picture that is drawn with this corner and size. `mask` may be null.
    void draw(std::size_t camera, const std::shared_ptr<const MaskPicture>& mask, ImVec2 corner, ImVec2 size);

private:
    struct Cover {
        std::shared_ptr<const MaskPicture> mask;
        std::vector<glm::vec4> rectangles;  ///< Two corners, in shares of the picture.
    };

    std::array<Cover, max_cameras> covers_;
};

}  // namespace vs
