#pragma once

#include <vector>

#include "core/backend/backend.hpp"
#include "core/pictures/frame.hpp"

namespace vs {

/// `size` pixels from `corner`, all within their picture.
struct Excerpt {
    glm::ivec2 corner{0}, size{0};
};

/// Rows of bytes in a backend's memory, which go to `offset` on the host without their padding.
struct RowsCopy {
    const std::uint8_t* first = nullptr;
    int pitch = 0, row_bytes = 0, rows = 0;
    std::uint32_t offset = 0;
};

/// Small parts of frames' luma, for the host to read. Each copy from a GPU costs a wait, so the parts are ordered first
/// and then fetched together. Frames on the host are read where they are.
class Cutouts {
public:
    void clear();
    void order(const Frame& frame, Excerpt excerpt);
    void fetch(Backend& backend);
    /// The planes of just that excerpt, which must have been ordered and fetched. Any thread may ask.
    [[nodiscard]] Planes of(const Frame& frame, Excerpt excerpt) const;

private:
    std::vector<RowsCopy> copies_;
    Buffer room_;
    const std::uint8_t* bytes_ = nullptr;
};

}  // namespace vs
