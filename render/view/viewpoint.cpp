#include "render/view/viewpoint.hpp"

#include <algorithm>
#include <complex>

#include <glm/common.hpp>
#include <glm/trigonometric.hpp>

namespace vs {
namespace {

/// In heights of the view: about 35 degrees from top to bottom.
constexpr double orbit_focal = 1.6;
/// An orthographic view is that of a lens so many times longer, from so many times further. What lies as deep as the
/// view is high then shifts by a quarter of a pixel in 800.
constexpr double orthographic_factor = 2000;

}  // namespace

Orbit Orbit::suited_to(std::span<const Camera> cameras) {
    // Doubling the headings makes opposite ones equal.
    std::complex<double> doubled = 0;
    std::complex<double> sum = 0;
    for (const Camera& camera : cameras) {
        const std::complex<double> heading(camera.pose.axis(2).y, camera.pose.axis(2).x);
        doubled += heading * heading / static_cast<double>(cameras.size());
        sum += heading;
    }
    Orbit orbit;
    if (std::abs(doubled) < 0.3) return orbit;
    const std::complex<double> line = std::sqrt(doubled);
    orbit.heading_deg = glm::degrees(std::arg(std::real(line * std::conj(sum)) < 0 ? -line : line));
    return orbit;
}

Camera Orbit::camera(glm::ivec2 size) const {
    Pose pose{target, rotation()};
    const double factor = is_orthographic ? orthographic_factor : 1;
    pose.position -= factor * distance_m * pose.axis(2);
    Calibration calibration;
    calibration.intrinsics = {glm::dvec2(factor * orbit_focal * size.y), 0.5 * glm::dvec2(size - 1)};
    return {pose, make_lens(calibration, size)};
}

void Orbit::turn(glm::dvec2 degrees) {
    if (degrees != glm::dvec2(0)) is_orthographic = false;
    heading_deg = std::fmod(heading_deg + degrees.x, 360);
    tilt_deg = std::clamp(tilt_deg + degrees.y, -90.0, 90.0);
}

void Orbit::pan(glm::dvec2 drag_px, glm::ivec2 size) {
    target -= glm::dvec3(drag_px * distance_m / (orbit_focal * size.y), 0) * rotation();
}

void Orbit::zoom(double factor, glm::vec2 pixel, glm::ivec2 size) {
    const glm::dvec2 offset = glm::dvec2(pixel) - 0.5 * glm::dvec2(size - 1);
    pan(-offset, size);
    distance_m = std::clamp(distance_m / factor, 1e-5, 1e10);
    pan(offset, size);
}

void Orbit::frame(std::span<const glm::dvec3> points, glm::ivec2 size) {
    // Each side of the view's pyramid is pushed in until it touches a point; the eye is where opposite sides meet.
    const glm::dmat3 turned = rotation();
    const glm::dvec2 slope = 0.44 * glm::dvec2(size) / (orbit_focal * size.y);
    const glm::dvec2 taper = is_orthographic ? glm::dvec2(0) : slope;
    glm::dvec2 low(INFINITY);
    glm::dvec2 high(-INFINITY);
    double depth = 0;
    for (const glm::dvec3 point : points) {
        const glm::dvec3 p = turned * (point - points[0]);
        low = glm::min(low, glm::dvec2(p) + taper * p.z);
        high = glm::max(high, glm::dvec2(p) - taper * p.z);
        depth += p.z / static_cast<double>(points.size());
    }
    const glm::dvec2 eye_depths = (low - high) / (2.0 * slope);
    distance_m = std::max((is_orthographic ? 0 : depth) - std::min(eye_depths.x, eye_depths.y), 1e-5);
    target = points[0] + glm::dvec3(0.5 * (low + high), depth) * turned;
}

glm::vec4 PictureZoom::rect(glm::ivec2 picture, glm::ivec2 size) const {
    const glm::vec2 fits = glm::vec2(size) / glm::vec2(picture);
    const glm::vec2 extent = glm::vec2(picture) * std::min(fits.x, fits.y) * magnification;
    return {0.5F * glm::vec2(size) - middle * extent, extent};
}

Camera PictureZoom::camera(const Camera& through, glm::ivec2 size) const {
    const glm::vec4 place = rect(through.lens.size, size);
    const float scale = place.z / static_cast<float>(through.lens.size.x);
    Camera view = through;
    view.lens.size = size;
    view.lens.focal *= scale;
    view.lens.skew *= scale;
    view.lens.centre = (through.lens.centre + 0.5F) * scale - 0.5F + glm::vec2(place);
    return view;
}

void PictureZoom::pan(glm::vec2 drag_px, glm::ivec2 picture, glm::ivec2 size) {
    const glm::vec4 place = rect(picture, size);
    const glm::vec2 extent(place.z, place.w);
    const glm::vec2 margin = glm::min(0.5F * glm::vec2(size) / extent, 0.5F);
    middle = glm::clamp(middle - drag_px / extent, margin, 1.0F - margin);
}

void PictureZoom::zoom(float factor, glm::vec2 pixel, glm::ivec2 picture, glm::ivec2 size, float most) {
    const float before = magnification;
    magnification = std::clamp(magnification * factor, 1.0F, most);
    pan((pixel - 0.5F * glm::vec2(size - 1)) * (1 - magnification / before), picture, size);
}

}  // namespace vs
