#include "app/window/editing/mask_editor.hpp"

#include <algorithm>
#include <utility>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {
namespace {

MaskPicture stretched(const MaskPicture* mask, glm::ivec2 size) {
    if (mask != nullptr && mask->size == size) return *mask;
    MaskPicture made{size, std::vector<std::uint8_t>(static_cast<std::size_t>(size.x) * size.y, 255)};
    for (int y = 0; y < size.y && mask != nullptr; ++y) {
        for (int x = 0; x < size.x; ++x) row_of(made.pixels.data(), size.x, y)[x] = mask->at({x, y}, size);
    }
    return made;
}

/// Returns whether any pixel changed.
bool paint(MaskPicture& mask, glm::vec2 from, glm::vec2 to, float radius, std::uint8_t value) {
    const glm::ivec2 low = glm::max(glm::min(from, to) - radius, 0.0F);
    const glm::ivec2 high = glm::min(glm::max(from, to) + radius, glm::vec2(mask.size - 1));
    const glm::vec2 along = to - from;
    bool changed = false;
    for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
            const glm::vec2 offset = glm::vec2(x, y) - from;
            const float share = std::clamp(glm::dot(offset, along) / (glm::dot(along, along) + 1e-6F), 0.0F, 1.0F);
            if (glm::distance(offset, share * along) > radius) continue;
            changed = std::exchange(row_of(mask.pixels.data(), mask.size.x, y)[x], value) != value || changed;
        }
    }
    return changed;
}

}  // namespace

void MaskEditor::stroke(SceneCamera& camera, glm::ivec2 size, std::span<const glm::vec2> path, float radius) const {
    MaskPicture mask = stretched(camera.mask_picture.get(), size);
    radius = std::max(radius, 0.71F);  // reaches a pixel's centre from anywhere
    bool changed = false;
    for (std::size_t end = path.size() > 1 ? 1 : 0; end < path.size(); ++end)
        changed = paint(mask, path[end > 0 ? end - 1 : 0], path[end], radius, erases ? 255 : 0) || changed;
    if (!changed) return;
    camera.mask_picture = std::make_shared<const MaskPicture>(std::move(mask));
    camera.mask_is_painted = true;
}

void MaskEditor::clear(SceneCamera& camera) {
    camera.mask_picture.reset();
    camera.mask_is_painted = true;
}

}  // namespace vs
