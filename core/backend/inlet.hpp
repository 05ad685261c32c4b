// One camera's way into a GPU's memory, beside the backend's computing.
#pragma once

#include "core/backend/backend.hpp"

namespace vs {

/// How a stored picture becomes the upright one: first a transposition, then mirrors.
struct Turn {
    bool transpose = false, mirror_x = false, mirror_y = false;

    /// Where the pixel `at` of an upright plane of `size` is stored.
    [[nodiscard]] VS_HD glm::ivec2 stored(glm::ivec2 at, glm::ivec2 size) const {
        const int u = mirror_x ? size.x - 1 - at.x : at.x;
        const int v = mirror_y ? size.y - 1 - at.y : at.y;
        return transpose ? glm::ivec2(v, u) : glm::ivec2(u, v);
    }
    /// The same sizes and levels, upright.
    [[nodiscard]] Planes upright(Planes planes) const {
        if (transpose) {
            std::swap(planes.size.x, planes.size.y);
            std::swap(planes.chroma_shift.x, planes.chroma_shift.y);
        }
        return planes;
    }
};

/// A picture as a GPU's decoder leaves it, in that GPU's memory.
struct DecodedPicture {
    Planes planes;
    int chroma_step = 1;  ///< In samples; 2 where Cb and Cr take turns in one plane.
    int spare_bits = 0;   ///< Below each sample's value.
    Turn turn;
};

/// One thread uses it at a time, which need not be the backend's. It must not outlive the backend; its frames may.
/// They are complete on return, and are used again once nobody refers to them.
class Inlet {
public:
    /// The CUcontext and CUstream in which a decoder has to leave its pictures.
    struct Handles {
        void* context = nullptr;
        void* stream = nullptr;
    };

    virtual ~Inlet() = default;

    /// A copy of a frame that is in the host's memory.
    virtual std::shared_ptr<Frame> admit(const Frame& frame) = 0;
    /// An upright, planar copy, which has no time yet.
    virtual std::shared_ptr<Frame> admit(const DecodedPicture& picture) = 0;
    /// Host memory from which admit() copies directly. Any other first passes through such a buffer.
    virtual Buffer allocate_pinned(std::size_t bytes) = 0;
    [[nodiscard]] virtual Handles handles() const = 0;
};

}  // namespace vs
