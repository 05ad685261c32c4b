#include "tests/render/painted_volume.hpp"

#include <algorithm>

#include <glm/packing.hpp>

#include "core/stages/fusion.hpp"

namespace vs::test {
namespace {

std::uint16_t& texel(const SurfaceImage& image, glm::ivec3 at) {
    return row_of(static_cast<std::uint16_t*>(image.host), image.size.x, at.z * image.size.y + at.y)[at.x];
}

std::uint16_t half_of(float value) {
    return static_cast<std::uint16_t>(glm::packHalf2x16({value, 0}));
}

}  // namespace

PaintedVolume::PaintedVolume() {
    ImGui::GetIO().IniFilename = nullptr;
    std::fill_n(static_cast<std::uint32_t*>(set_.pictures[0].host), 16, rgba(0x00FF00));
}

void PaintedVolume::light(glm::ivec3 voxel, float value) {
    texel(set_.volume, voxel) = half_of(value);
    std::uint16_t& largest = texel(set_.bricks, voxel / brick_side);
    largest = std::max(largest, half_of(value));
}

void PaintedVolume::mark_every_brick() {
    std::fill_n(&texel(set_.bricks, {0, 0, 0}), Grid{.size = set_.bricks.size}.voxel_count(), half_of(1000));
}

void PaintedVolume::add_point(glm::dvec3 at, std::uint32_t rgb) {
    const glm::vec3 place = at - layers.points.origin;
    const ViewPoint point{place.x, place.y, place.z, rgba(rgb)};
    std::memcpy(static_cast<ViewPoint*>(set_.extras[0].host) + layers.points.count(), &point, sizeof point);
    layers.points.sources.push_back({layers.points.count() + 1, PointColours::rgb});
}

Picture PaintedVolume::draw() {
    const glm::vec2 size = sketch.viewpoint().lens.size;
    ImGui::GetIO().DisplaySize = {size.x, size.y};
    images_.next_paint();
    renderer_.begin(&images_);
    ImGui::NewFrame();
    renderer_.draw_view(request, sketch, layers);
    if (probed_) renderer_.probe(request, sketch.viewpoint().pose.position, *sketch.viewpoint().ray(*probed_));
    ImGui::GetBackgroundDrawList()->AddImage(renderer_.view_texture(), {0, 0}, {size.x, size.y});
    ImGui::Render();
    renderer_.finish(*ImGui::GetDrawData(), nullptr);
    return renderer_.read_back();
}

std::optional<VoxelReading> PaintedVolume::probe(glm::vec2 pixel) {
    probed_ = pixel;
    draw();
    probed_.reset();
    return renderer_.reading();
}

glm::ivec3 rgb_at(const Picture& picture, glm::ivec2 pixel) {
    const std::uint32_t packed = row_of(picture.pixels.data(), picture.size.x, pixel.y)[pixel.x];
    return {packed & 0xFFU, packed >> 8U & 0xFFU, packed >> 16U & 0xFFU};
}

}  // namespace vs::test
