// Tells whether two screenshots show the same, whichever drivers drew them.
#pragma once

#include <string>
#include <vector>

#include "core/pictures/picture.hpp"

namespace vs {

/// Drivers round edges and colours differently, but none draws a thing that another leaves out. So two tests are made:
/// a keen one that much of the picture must fail, and a blunt one that a few pixels side by side are enough for.
struct Comparison {
    static constexpr double tolerated_share = 0.002;

    /// The pictures must be of one size.
    Comparison(const Picture& a, const Picture& b);

    /// For each pixel, whether the two differ visibly after a slight blur.
    std::vector<bool> visible;
    /// For each pixel, whether it is in a patch whose colours the other picture has nowhere within a pixel.
    std::vector<bool> foreign;
    glm::ivec2 size{0};

    [[nodiscard]] double visible_share() const;
    [[nodiscard]] bool is_alike() const;
    /// Such as "0.31 % of the pixels differ visibly".
    [[nodiscard]] std::string describe() const;
    /// A dim grey `picture`, with the visible differences in red, and a yellow outline around each foreign patch.
    [[nodiscard]] Picture marked_on(const Picture& picture) const;
};

}  // namespace vs
