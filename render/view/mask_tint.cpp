#include "render/view/mask_tint.hpp"

#include <glm/common.hpp>

#include "render/text/drawing.hpp"

namespace vs {
namespace {

constexpr std::size_t most_rectangles = 8000;

/// One for each run of ignored pixels, looking at every `step`th row and column.
std::vector<glm::vec4> runs_of(const MaskPicture& mask, int step) {
    std::vector<glm::vec4> runs;
    const glm::vec4 whole(mask.size, mask.size);
    for (int y = 0; y < mask.size.y; y += step) {
        const std::uint8_t* row = row_of(mask.pixels.data(), mask.size.x, y);
        for (int x = 0; x < mask.size.x; x += step) {
            const int first = x;
            while (x < mask.size.x && row[x] == 0) x += step;
            if (x > first) runs.push_back(glm::min(glm::vec4(first, y, x, y + step) / whole, 1.0F));
        }
    }
    return runs;
}

}  // namespace

void MaskTint::draw(std::size_t camera, const std::shared_ptr<const MaskPicture>& mask, ImVec2 corner, ImVec2 size) {
    Cover& cover = covers_[camera];
    if (cover.mask != mask) {
        cover = {mask};
        for (int step = 1; mask; step *= 2) {
            cover.rectangles = runs_of(*mask, step);
            if (cover.rectangles.size() <= most_rectangles) break;
        }
    }
    for (const glm::vec4 part : cover.rectangles) {
        ImGui::GetWindowDrawList()->AddRectFilled(corner + size * ImVec2(part.x, part.y),
                                                  corner + size * ImVec2(part.z, part.w), rgba(0x6A2FD0, 0.5));
    }
}

}  // namespace vs
