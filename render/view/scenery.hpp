// What the 3D view draws besides the volume.
#pragma once

#include "core/geometry/volume.hpp"
#include "core/results/detection.hpp"
#include "render/view/sketch.hpp"

namespace vs {

/// The sizes of what is drawn, which suit the scene.
struct ViewSizes {
    ViewSizes(const Grid& volume, std::span<const Camera> cameras, const glm::dmat3& level = glm::dmat3(1));

    Grid grid;
    glm::dmat3 level_from_world;
    glm::dvec3 low, high;  ///< Around the volume and the cameras.
    double ground_m = 0;   ///< The height of the ground grid: 0 unless that is far from the scene.
    double step_m = 1;     ///< Between its lines.
    double frustum_m = 1;  ///< From a camera to its picture.
};

/// A colour for each camera, as 0xRRGGBB.
std::uint32_t camera_rgb(std::size_t camera);
inline constexpr std::uint32_t detection_rgb = 0x5EEAD4;

std::array<glm::dvec3, 8> corners_of(const Grid& grid);
/// Where the pixel at `share` of a camera's picture is drawn.
glm::dvec3 frustum_point(const ViewSizes& sizes, const Camera& camera, glm::vec2 share);

void sketch_ground(Sketch& sketch, const ViewSizes& sizes);
void sketch_axes(Sketch& sketch, const ViewSizes& sizes);
void sketch_box(Sketch& sketch, glm::dvec3 low, glm::dvec3 high, Pen pen);
void sketch_camera(Sketch& sketch, const ViewSizes& sizes, const Camera& camera, std::size_t index,
                   const std::string& name, bool with_picture = true);
/// A ring that shows against any colour, in front of the glow at `at`.
void sketch_marker(Sketch& sketch, const ViewSizes& sizes, glm::dvec3 at, float radius_px, Pen pen);
/// A line from the ring of a marker down to the ground, which shows its height.
void sketch_stem(Sketch& sketch, const ViewSizes& sizes, glm::dvec3 at, float radius_px, std::uint32_t rgb,
                 double weight);
void sketch_detections(Sketch& sketch, const ViewSizes& sizes, std::span<const Detection> detections, bool with_stems);

}  // namespace vs
