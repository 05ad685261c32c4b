#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <glm/common.hpp>
#include <glm/vec2.hpp>

namespace vs {

/// Squares of one picture. They are filed by their column, so a lookup meets few of them however many there are.
class Claims {
public:
    Claims() { clear(); }

    void reserve(std::size_t count) { squares_.reserve(count); }
    void clear() {
        squares_.clear();
        newest_.fill(none);
        widest_ = 0;
    }
    void add(glm::vec2 centre, float reach) {
        int& newest = newest_[column_of(centre.x)];
        squares_.push_back({centre, reach, newest});
        newest = static_cast<int>(squares_.size()) - 1;
        widest_ = std::max(widest_, reach);
    }
    /// A square's edge is outside it.
    [[nodiscard]] bool cover(glm::vec2 pixel) const {
        for (std::size_t column = column_of(pixel.x - widest_); column <= column_of(pixel.x + widest_); ++column) {
            for (int index = newest_[column]; index != none;) {
                const Square& square = squares_[static_cast<std::size_t>(index)];
                const glm::vec2 apart = glm::abs(square.centre - pixel);
                if (std::max(apart.x, apart.y) < square.reach) return true;
                index = square.older;
            }
        }
        return false;
    }

private:
    static constexpr int none = -1;
    static constexpr std::size_t columns = 256;
    static constexpr float column_px = 32;

    struct Square {
        glm::vec2 centre;
        float reach;
        int older;  ///< The next in its column.
    };

    static std::size_t column_of(float x) {
        return static_cast<std::size_t>(std::clamp(x / column_px, 0.0F, static_cast<float>(columns - 1)));
    }

    std::vector<Square> squares_;
    std::array<int, columns> newest_{};
    float widest_ = 0;
};

}  // namespace vs
