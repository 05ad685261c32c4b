#include "demo/noise.hpp"

#include <numbers>
#include <numeric>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs::demo {

const Fractal& Fractal::shared() {
    static const Fractal fractal;
    return fractal;
}

Fractal::Fractal() : values_(pitch * pitch) {
    float weight = 1;
    for (int cells = period; cells <= side / 4; cells *= 2) {
        add_octave(cells, weight);
        weight *= 0.52F;
    }
    const double squares = std::inner_product(values_.begin(), values_.end(), values_.begin(), 0.0);
    const auto scale = static_cast<float>(pitch / std::sqrt(squares));
    for (float& value : values_) value *= scale;
}

/// Gradient noise on a lattice of `cells` squared.
void Fractal::add_octave(int cells, float weight) {
    std::vector<glm::vec2> gradients(cells * cells);
    for (int index = 0; index < cells * cells; ++index) {
        const float angle = 2 * std::numbers::pi_v<float> * random_share(index + (cells << 16));
        gradients[index] = weight * glm::vec2(std::cos(angle), std::sin(angle));
    }
    const int step = side / cells;
    for (int y = 0; y < pitch; ++y) {
        for (int x = 0; x < pitch; ++x) {
            // Shifted, or every octave would be zero on the coarsest lattice.
            const glm::vec2 at = glm::vec2(x + cells, y + 3 * cells) / static_cast<float>(step) + 0.37F;
            const glm::ivec2 cell(at);
            const glm::vec2 part = at - glm::vec2(cell);
            const auto corner = [&](int dx, int dy) {
                const int index = ((cell.y + dy) & (cells - 1)) * cells + ((cell.x + dx) & (cells - 1));
                return glm::dot(gradients[index], part - glm::vec2(dx, dy));
            };
            const glm::vec2 ease = part * part * (3.0F - 2.0F * part);
            values_[y * pitch + x] += glm::mix(glm::mix(corner(0, 0), corner(1, 0), ease.x),
                                               glm::mix(corner(0, 1), corner(1, 1), ease.x), ease.y);
        }
    }
}

}  // namespace vs::demo
