#include "render/view/scenery.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {
namespace {

constexpr std::uint32_t ground_rgb = 0x8A97AD;

/// The least of 1, 2 and 5 times a power of ten that is at least `length`.
double round_length(double length) {
    const double power = std::pow(10.0, std::floor(std::log10(length)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= length) return factor * power;
    }
    return 10 * power;
}

glm::dvec3 box_corner(glm::dvec3 low, glm::dvec3 high, int corner) {
    return glm::mix(low, high, glm::bvec3(corner & 1, corner & 2, corner & 4));
}

/// The box in level axes around the volume and the cameras.
std::pair<glm::dvec3, glm::dvec3> level_span(const ViewSizes& sizes) {
    std::pair span(glm::dvec3(INFINITY), glm::dvec3(-INFINITY));
    for (int corner = 0; corner < 8; ++corner) {
        const glm::dvec3 at = sizes.level_from_world * box_corner(sizes.low, sizes.high, corner);
        span = {glm::min(span.first, at), glm::max(span.second, at)};
    }
    return span;
}

/// The ground grid's first and last lines, in steps.
std::pair<glm::dvec2, glm::dvec2> ground_span(const ViewSizes& sizes) {
    const auto [low, high] = level_span(sizes);
    return {glm::floor(glm::dvec2(low) / sizes.step_m), glm::ceil(glm::dvec2(high) / sizes.step_m)};
}

}  // namespace

ViewSizes::ViewSizes(const Grid& volume, std::span<const Camera> cameras, const glm::dmat3& level)
    : grid(volume), level_from_world(level), low(volume.corner()), high(volume.corner() + volume.extent()) {
    double nearest_pair = INFINITY;
    for (const Camera& camera : cameras) {
        low = glm::min(low, camera.pose.position);
        high = glm::max(high, camera.pose.position);
        for (const Camera& other : cameras) {
            if (&other != &camera)
                nearest_pair = std::min(nearest_pair, glm::distance(camera.pose.position, other.pose.position));
        }
    }
    const double span = glm::distance(low, high);
    const auto [least, most] = level_span(*this);
    step_m = round_length(std::max({most.x - least.x, most.y - least.y, 0.3 * span}) / 16);
    // With another axis up, the origin is where a camera began, and not on the floor.
    const bool is_near_zero = level == glm::dmat3(1) && least.z - span < 0 && most.z > 0;
    ground_m = is_near_zero ? 0 : std::floor(least.z / step_m) * step_m;
    frustum_m = std::clamp(0.7 * nearest_pair, 0.04 * span, 0.1 * span);
}

std::uint32_t camera_rgb(std::size_t camera) {
    constexpr std::array<std::uint32_t, 8> colours{0x6CB2FF, 0xF2B65C, 0x8BD67F, 0xF08CB4,
                                                   0xB9A0FF, 0xF58E6B, 0xD4D96A, 0x7FD4E8};
    return colours[camera % colours.size()];
}

std::array<glm::dvec3, 8> corners_of(const Grid& grid) {
    std::array<glm::dvec3, 8> corners{};
    for (unsigned index = 0; index < 8; ++index) {
        corners[index] = grid.corner() + grid.extent() * glm::dvec3(index & 1U, index >> 1U & 1U, index >> 2U);
    }
    return corners;
}

glm::dvec3 frustum_point(const ViewSizes& sizes, const Camera& camera, glm::vec2 share) {
    const glm::vec2 n = (share * glm::vec2(camera.lens.size) - 0.5F - camera.lens.centre) / camera.lens.focal;
    if (is_fisheye(camera.lens)) {
        // A part of a ball around the camera, as no sheet reaches behind it.
        const glm::dvec3 ray = glm::normalize(ray_of(camera.lens, within_fold(camera.lens, n)));
        return camera.pose.position + (0.6 * sizes.frustum_m * ray) * camera.pose.camera_from_world;
    }
    // A flat sheet with the picture's own proportions, whatever the distortion. Wide lenses get it nearer.
    const double width = glm::length(glm::vec2(camera.lens.size) / camera.lens.focal);
    const double depth = sizes.frustum_m * std::clamp(1.2 / width, 0.0, 1.5);
    return camera.pose.position + (glm::dvec3(n, 1) * depth) * camera.pose.camera_from_world;
}

void sketch_ground(Sketch& sketch, const ViewSizes& sizes) {
    const auto [first, last] = ground_span(sizes);
    const Pose& viewer = sketch.viewpoint().pose;
    const glm::dvec3 ahead = sizes.level_from_world * viewer.axis(2);
    const glm::dvec2 eye = glm::dvec2(sizes.level_from_world * viewer.position) / sizes.step_m;
    for (int axis = 0; axis < 2; ++axis) {
        const int other = 1 - axis;
        const auto point = [&](double along, double across) {
            return glm::dvec3((axis == 0 ? glm::dvec2(along, across) : glm::dvec2(across, along)) * sizes.step_m,
                              sizes.ground_m) *
                   sizes.level_from_world;
        };
        const bool is_end_on = std::abs(ahead[axis]) > 0.9999;  // its figures would all lie in one place
        // Figures go along the edge that is nearer the eye.
        const double edge = eye[other] < 0.5 * (first[other] + last[other]) ? first[other] - 0.55 : last[other] + 0.55;
        const int count = static_cast<int>(last[axis] - first[axis]);
        for (int index = 0; index <= count; ++index) {
            const double at = first[axis] + index;
            const bool major = std::fmod(at, count > 8 ? 2 : 1) == 0;
            sketch.line(point(at, first[other]), point(at, last[other]), {rgba(ground_rgb, major ? 0.26 : 0.13), 1});
            if (!major || is_end_on) continue;
            // From its own height the ground is one line, which would strike the figures through.
            const double drop_m = std::abs(ahead.z) < 1e-3 ? 11 * sketch.unit_m(point(at, edge)) : 0;
            sketch.label(point(at, edge) + drop_m * viewer.axis(1), fmt::format("{:.10g} m", at * sizes.step_m + 0.0),
                         rgba(ground_rgb, 0.85));
        }
    }
}

void sketch_axes(Sketch& sketch, const ViewSizes& sizes) {
    constexpr std::array<std::uint32_t, 3> colours{0xF2716B, 0x7DCB73, 0x6CA6FF};
    const auto [first, last] = ground_span(sizes);
    // At the origin, or the point of the grid that is nearest to it.
    const glm::dvec3 origin =
        glm::dvec3(glm::clamp(glm::dvec2(0), first, last) * sizes.step_m, sizes.ground_m) * sizes.level_from_world;
    for (int axis = 0; axis < 3; ++axis) {
        const std::uint32_t colour = rgba(colours[static_cast<std::size_t>(axis)]);
        const glm::dvec3 arm = glm::dmat3(sizes.step_m)[axis];
        sketch.line(origin, origin + arm, {colour, 2});
        sketch.label(origin + 1.25 * arm, std::string(1, "xyz"[axis]), colour);
    }
}

void sketch_box(Sketch& sketch, glm::dvec3 low, glm::dvec3 high, Pen pen) {
    for (int corner = 0; corner < 8; ++corner) {
        for (const int along : {1, 2, 4}) {
            if ((corner & along) == 0)
                sketch.line(box_corner(low, high, corner), box_corner(low, high, corner | along), pen);
        }
    }
}

void sketch_camera(Sketch& sketch, const ViewSizes& sizes, const Camera& camera, std::size_t index,
                   const std::string& name, bool with_picture) {
    constexpr int flat_side = 5, round_side = 13;
    const int side = is_fisheye(camera.lens) ? round_side : flat_side;
    const int last = side - 1;
    const int step = is_fisheye(camera.lens) ? 1 : last;  // as far as the picture is flat
    std::array<glm::dvec3, std::size_t{round_side} * round_side> lattice{};
    const auto at = [&](glm::ivec2 place) -> glm::dvec3& { return row_of(lattice.data(), side, place.y)[place.x]; };
    for (int point = 0; point < side * side; ++point) {
        const glm::ivec2 place(point % side, point / side);
        at(place) = frustum_point(sizes, camera, glm::vec2(place) / static_cast<float>(last));
    }
    if (with_picture) sketch.picture(index, lattice, side);
    for (int y = 0; y < last && !with_picture; y += step) {
        for (int x = 0; x < last; x += step) {
            sketch.fill({at({x, y}), at({x + step, y}), at({x, y + step}), at({x + step, y + step})},
                        rgba(camera_rgb(index), 0.16));
        }
    }
    // The frame lies in the picture's surface: a step towards the eye keeps it in front.
    const auto lifted = [&](glm::dvec3 point) { return glm::mix(point, sketch.viewpoint().pose.position, 0.004); };
    const Pen pen{rgba(camera_rgb(index), 0.85), 1.2F};
    glm::ivec2 place(0);
    for (const glm::ivec2 along :
         {glm::ivec2(step, 0), glm::ivec2(0, step), glm::ivec2(-step, 0), glm::ivec2(0, -step)}) {
        sketch.line(camera.pose.position, at(place), pen);
        for (int done = 0; done < last; done += step, place += along)
            sketch.line(lifted(at(place)), lifted(at(place + along)), pen);
    }
    sketch.ring(camera.pose.position, 1.5F, {pen.colour, 3});
    sketch.tag(camera.pose.position, name, rgba(camera_rgb(index)));
}

void sketch_marker(Sketch& sketch, const ViewSizes& sizes, glm::dvec3 at, float radius_px, Pen pen) {
    const glm::dvec3 eye = sketch.viewpoint().pose.position;
    const glm::dvec3 lifted = glm::mix(at, eye, std::min(10 * sizes.grid.voxel / glm::distance(at, eye), 0.5));
    sketch.ring(lifted, radius_px, {rgba(0x06090D, 0.55 * (pen.colour >> 24U) / 255), pen.width + 2});
    sketch.ring(lifted, radius_px, pen);
}

void sketch_stem(Sketch& sketch, const ViewSizes& sizes, glm::dvec3 at, float radius_px, std::uint32_t rgb,
                 double weight) {
    const double height_m = (sizes.level_from_world * at).z - sizes.ground_m;
    const glm::dvec3 foot = at - glm::dvec3(0, 0, height_m) * sizes.level_from_world;
    const double gap_m = radius_px * sketch.unit_m(at);
    if (std::abs(height_m) <= gap_m) return;
    sketch.line(glm::mix(at, foot, gap_m / std::abs(height_m)), foot, {rgba(rgb, 0.3 * weight), 1},
                rgba(rgb, 0.1 * weight));
    sketch.ring(foot, 0.5F, {rgba(rgb, 0.6 * weight), 2});
}

void sketch_detections(Sketch& sketch, const ViewSizes& sizes, std::span<const Detection> detections, bool with_stems) {
    // A crowd shrinks to dots, so that it does not hide the volume.
    const bool is_crowd = detections.size() > 12;
    const float radius_px = is_crowd ? 1 : 6;
    for (const Detection& detection : detections) {
        const double weight = std::clamp(std::sqrt(3.0 * detection.score / detections[0].score), 0.5, 0.8);
        sketch_marker(sketch, sizes, detection.position, radius_px, {rgba(detection_rgb, weight), 1.3F});
        if (with_stems && !is_crowd) sketch_stem(sketch, sizes, detection.position, radius_px, detection_rgb, weight);
    }
}

}  // namespace vs
