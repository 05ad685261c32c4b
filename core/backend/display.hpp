#pragma once

#include <memory>

#include "core/backend/surfaces.hpp"

namespace vs {

struct Moment;

struct ImageLayout {
    struct Extra {
        TexelFormat format;
        glm::ivec2 size;
        bool operator==(const Extra&) const = default;
    };

    glm::ivec3 volume{1};
    std::vector<glm::ivec2> cameras;
    std::vector<Extra> extras;  ///< For points and depth.
    bool operator==(const ImageLayout&) const = default;
};

/// The longest side of each camera's images, in texels.
using PictureSides = std::array<int, max_cameras>;
inline constexpr int least_picture_side = 480;

inline PictureSides uniform_sides(int side = least_picture_side) {
    PictureSides sides{};
    sides.fill(side);
    return sides;
}

/// A painted moment, and where it stands among the others.
struct Showing {
    std::shared_ptr<const Moment> moment;
    std::uint64_t opening = 0;   ///< Rises with each scene that is opened.
    std::uint64_t refusals = 0;  ///< Rises with each change that could not be made.
    std::uint64_t serial = 0;    ///< Rises with each showing, unless only its inspection is another.
};

/// Where the engine paints, without knowing who draws.
class Display {
public:
    struct Target {
        Surfaces& surfaces;
        PaintOrder order;
    };

    virtual ~Display() = default;
    /// Images of this layout that are not being shown. A moment still waiting in them is withdrawn.
    virtual Target claim(const ImageLayout& layout) = 0;
    /// After the claimed images have been painted.
    virtual void publish(Showing showing) = 0;
    /// Whether the last that was published has yet to be taken.
    [[nodiscard]] virtual bool is_waiting() const = 0;
};

}  // namespace vs
