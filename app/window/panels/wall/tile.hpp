// The parts of the wall of pictures.
#pragma once

#include "app/window/panels/panels.hpp"
#include "app/window/viewing/wall_geometry.hpp"

namespace vs {
struct Moment;
struct Scene;
}  // namespace vs

namespace vs::panels {

inline constexpr auto signal_choices = std::to_array<ui::Segment>({
    {"Frame", "The picture as the camera took it."},
    {"Background", "What it is compared with: the contrast that has been learnt, or the frame before."},
    {"Change", "How it differs from that. Blue is darker, and orange brighter."},
    {"Noise", "How much each pixel usually changes. The automatic threshold is a multiple of this."},
    {"Passed", "The pixels whose change is above the threshold."},
    {"Raw depth", "The depth as it was measured. Black is not measured."},
    {"Depth", "The depth after the filter."},
});
/// Those of depth come last, and only if a camera has any.
std::span<const ui::Segment> signals_of(const Scene& scene);

/// One camera's picture on the wall, in this frame.
struct Tile {
    std::size_t camera = 0;
    PicturePlace place;
    PictureMap map;  ///< That place's.

    /// For a pixel as lenses count them, with whole numbers in the middle.
    [[nodiscard]] ImVec2 on_screen(glm::vec2 pixel) const {
        const glm::vec2 at = map.to_pane(pixel + 0.5F) / ui::density();
        return {at.x, at.y};
    }
    [[nodiscard]] glm::vec2 pixel_at(ImVec2 at) const {
        const glm::vec2 screen = ui::in_pixels(at) + 0.5F;
        return map.to_picture(screen.x, screen.y) - 0.5;
    }
    /// ImGui's units for each pixel.
    [[nodiscard]] float scale() const { return 1 / (map.step() * ui::density()); }
};

int turns_of(Workspace& work, std::size_t camera);
/// With its caption, from `low` to `high`. `count` are shown in all.
void tile(Workspace& work, std::size_t camera, ImVec2 low, ImVec2 high, std::size_t count);
/// The height that its caption and its histogram take.
float tile_margin(const WindowLayout& layout);
/// The mask, spots, trails, tracks and lines over its picture.
void tile_marks(Workspace& work, const Tile& tile, std::size_t count);

// What the newest showing has; null for nothing.
const CameraSpots& spots_of(const Moment& now, std::size_t camera);
const Inspection::Painted* painted_pane(const Moment& now, std::size_t camera);
const CameraSpots::Spot* spot_near(const Moment& now, std::size_t camera, glm::vec2 pixel, float reach_px);

/// Why a spot is no track, or that it is one.
std::string describe_fate(const Moment& now, const CameraSpots::Spot& spot);
std::string describe_reading(const Moment& now, const CameraPixel& at, const PixelReading& reading);

}  // namespace vs::panels
