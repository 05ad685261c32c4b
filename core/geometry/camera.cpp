#include "core/geometry/camera.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "core/base/error.hpp"
#include "core/geometry/projection.hpp"

namespace vs {
namespace {

/// OpenCV's tilted-sensor homography.
glm::mat3 tilt_matrix(double tau_x, double tau_y) {
    const glm::dmat3 about_x(1, 0, 0, 0, std::cos(tau_x), -std::sin(tau_x), 0, std::sin(tau_x), std::cos(tau_x));
    const glm::dmat3 about_y(std::cos(tau_y), 0, std::sin(tau_y), 0, 1, 0, -std::sin(tau_y), 0, std::cos(tau_y));
    const glm::dmat3 turn = about_y * about_x;
    const glm::dmat3 onto_sensor(turn[2][2], 0, 0, 0, turn[2][2], 0, -turn[2][0], -turn[2][1], 1);
    return onto_sensor * turn;
}

void set_distortion(Lens& lens, const Calibration& calibration) {
    std::array<double, 14> k{};
    std::copy_n(calibration.distortion.begin(), std::min(k.size(), calibration.distortion.size()), k.begin());
    lens.kind = calibration.kind;
    if (is_fisheye(lens)) {
        lens.distorted = true;
        lens.radial = {k[0], k[1], k[2]};
        lens.divisor = {k[3], 0, 0};
        return;
    }
    lens.distorted = std::any_of(k.begin(), k.end(), [](double value) { return value != 0; });
    lens.radial = {k[0], k[1], k[4]};
    lens.tangential = {k[2], k[3]};
    lens.divisor = {k[5], k[6], k[7]};
    lens.prism_x = {k[8], k[9]};
    lens.prism_y = {k[10], k[11]};
    lens.tilted = k[12] != 0 || k[13] != 0;
    lens.tilt = tilt_matrix(k[12], k[13]);
}

float find_fold2(const Lens& lens) {
    if (!lens.distorted) return 1e12F;
    constexpr int steps = 2000;
    // A degree short of where depth is 0.
    const double widest_angle = (is_fisheye(lens) ? 179 : 89) * std::numbers::pi / 180;
    float radius = 0;
    float reach = 0;
    for (int step = 1; step <= steps; ++step) {
        const double angle = widest_angle * step / steps;
        const auto next = static_cast<float>(is_fisheye(lens) ? angle : std::tan(angle));
        const float next_reach = next * magnification(lens, next * next);
        if (!(next_reach > reach)) break;
        radius = next;
        reach = next_reach;
    }
    return radius * radius;
}

/// A fisheye that fills its picture spans about 180 degrees from corner to corner. A wider one casts a circle, and in
/// the dark corners outside that it must not vote against what the other cameras see.
float find_rim2(const Lens& lens, const Calibration& calibration) {
    constexpr float widest_corner = glm::radians(100.0F);
    constexpr float narrowest_rim = glm::radians(90.0F);
    const glm::vec2 sides = glm::max(-lens.low, lens.high);
    if (!is_fisheye(lens) || glm::length(sides) <= widest_corner) return lens.fold2;
    // No lens is so wide as to reach the far sides, so a circle that fits between the near ones ends there. A field of
    // view, unlike a focal length, says that the lens does reach them.
    constexpr float widest_rim = glm::radians(140.0F);
    constexpr float least_whole_rim = glm::radians(88.0F);
    const auto [near_side, far_side] = std::minmax({sides.x, sides.y});
    const bool is_whole = calibration.intrinsics && far_side > widest_rim && near_side > least_whole_rim;
    return std::min(square(std::max(is_whole ? near_side : far_side, narrowest_rim) + 1e-4F), lens.fold2);
}

void find_bounds(Lens& lens, const Calibration& calibration) {
    constexpr int steps = 64;
    lens.low = glm::vec2(1e9F);
    lens.high = glm::vec2(-1e9F);
    for (int step = 0; step <= steps; ++step) {
        const float t = static_cast<float>(step) / steps;
        for (const glm::vec2 share : {glm::vec2(t, 0), glm::vec2(t, 1), glm::vec2(0, t), glm::vec2(1, t)}) {
            const glm::vec2 pixel = share * glm::vec2(lens.size) - 0.5F;
            glm::vec2 n;
            if (!unproject(lens, pixel, n)) {
                n = glm::normalize((pixel - lens.centre) / lens.focal) * std::sqrt(lens.fold2);
            }
            lens.low = glm::min(lens.low, n);
            lens.high = glm::max(lens.high, n);
        }
    }
    lens.rim2 = find_rim2(lens, calibration);
    const glm::vec2 margin = (lens.high - lens.low) * (lens.distorted ? 0.02F : 1e-4F);
    lens.low -= margin;
    lens.high += margin;
}

void find_slopes(Lens& lens) {
    lens.slope_u = {lens.focal.x, std::abs(lens.skew)};
    lens.slope_v = {0, lens.focal.y};
    if (!lens.distorted) return;
    constexpr int steps = 32;
    constexpr float h = 1e-3F;
    // Spaced by angle, as a wide lens's bounds are far wider than the part of them where the slope varies.
    const glm::vec2 low = glm::atan(glm::min(lens.low, 0.0F));
    const glm::vec2 high = glm::atan(glm::max(lens.high, 0.0F));
    for (int row = 0; row <= steps; ++row) {
        for (int column = 0; column <= steps; ++column) {
            const glm::vec2 share = glm::vec2(column, row) / static_cast<float>(steps);
            const glm::vec2 n = within_fold(lens, glm::tan(glm::mix(low, high, share)));
            const glm::vec2 dx = glm::abs(pixel_of(lens, n + glm::vec2(h, 0)) - pixel_of(lens, n)) / h;
            const glm::vec2 dy = glm::abs(pixel_of(lens, n + glm::vec2(0, h)) - pixel_of(lens, n)) / h;
            lens.slope_u = glm::max(lens.slope_u, 1.05F * glm::vec2(dx.x, dy.x));
            lens.slope_v = glm::max(lens.slope_v, 1.05F * glm::vec2(dx.y, dy.y));
        }
    }
}

}  // namespace

glm::dmat3 rotation_of(const Aim& aim) {
    const double heading = glm::radians(aim.heading);
    const double tilt = glm::radians(aim.tilt);
    const double roll = glm::radians(aim.roll);
    const glm::dvec3 forward(std::sin(heading) * std::cos(tilt), std::cos(heading) * std::cos(tilt), std::sin(tilt));
    const glm::dvec3 right(std::cos(heading), -std::sin(heading), 0);
    const glm::dvec3 down = glm::cross(forward, right);
    return glm::transpose(glm::dmat3(std::cos(roll) * right + std::sin(roll) * down,
                                     std::cos(roll) * down - std::sin(roll) * right, forward));
}

Aim aim_of(const glm::dmat3& camera_from_world) {
    const glm::dmat3 axes = glm::transpose(camera_from_world);
    const glm::dvec3 right = axes[0];
    const glm::dvec3 forward = axes[2];
    const double level = std::hypot(forward.x, forward.y);
    // Straight up or down, heading and roll turn about the same axis: all of the turn goes to the heading.
    const bool vertical = level < 1e-9;
    const double heading = vertical ? std::atan2(-right.y, right.x) : std::atan2(forward.x, forward.y);
    return {std::fmod(glm::degrees(heading) + 360, 360), glm::degrees(std::atan2(forward.z, level)),
            vertical ? 0 : glm::degrees(std::atan2(-right.z, -axes[1].z))};
}

glm::dmat3 rotation_towards(glm::dvec3 direction) {
    return rotation_of({glm::degrees(std::atan2(direction.x, direction.y)),
                        glm::degrees(std::atan2(direction.z, std::hypot(direction.x, direction.y))), 0});
}

glm::dmat3 checked_rotation(const glm::dmat3& matrix) {
    const glm::dmat3 excess = glm::transpose(matrix) * matrix - glm::dmat3(1);
    double worst = 0;
    for (int column = 0; column < 3; ++column) {
        for (int row = 0; row < 3; ++row) {
            if (!std::isfinite(matrix[column][row])) throw Error("not a rotation: its entries must be finite numbers");
            worst = std::max(worst, std::abs(excess[column][row]));
        }
    }
    // Entries that are each off by 1e-3 put up to 2 sqrt(3) times that into this product.
    if (!(worst <= 3.5e-3)) {
        throw Error("not a rotation: its rows must have length 1 and be at right angles (off by {:.3g})", worst);
    }
    if (glm::determinant(matrix) < 0) throw Error("not a rotation but a mirror image (its determinant is -1)");
    if (worst < 1e-14) return matrix;
    glm::dmat3 rotation = matrix;
    for (int step = 0; step < 4; ++step) rotation = 0.5 * (rotation + glm::transpose(glm::inverse(rotation)));
    return rotation;
}

Intrinsics intrinsics_for(const Calibration& calibration, glm::ivec2 size) {
    const glm::ivec2 calibrated = calibration.resolution.value_or(size);
    const glm::dvec2 scale = glm::dvec2(size) / glm::dvec2(calibrated);
    if (std::abs(scale.x / scale.y - 1) > 0.01) {
        const bool is_turned = std::abs(scale.x / scale.y / square(static_cast<double>(size.x) / size.y) - 1) <= 0.01;
        throw Error("the picture is {} x {}, but the calibration is for {} x {}, which has another aspect ratio{}",
                    size.x, size.y, calibrated.x, calibrated.y,
                    is_turned ? "; if the picture is turned a quarter, turn it back with `ffmpeg -i IN -vf "
                                "transpose=clock OUT`, or with `transpose=cclock`"
                              : "");
    }
    if (!calibration.intrinsics) {
        const double half = glm::radians(calibration.fov_deg.value_or(stand_in_fov_deg)) / 2;
        return {glm::dvec2(size.x / 2.0 / (calibration.kind == LensKind::fisheye ? half : std::tan(half))),
                (glm::dvec2(size) - 1.0) / 2.0};
    }
    return {calibration.intrinsics->focal * scale, (calibration.intrinsics->centre + 0.5) * scale - 0.5};
}

Lens make_lens(const Calibration& calibration, glm::ivec2 size) {
    const Intrinsics intrinsics = intrinsics_for(calibration, size);
    Lens lens;
    lens.size = size;
    lens.focal = intrinsics.focal;
    lens.centre = intrinsics.centre;
    lens.skew = static_cast<float>(calibration.skew * size.x / calibration.resolution.value_or(size).x);
    set_distortion(lens, calibration);
    lens.fold2 = find_fold2(lens);
    find_bounds(lens, calibration);
    find_slopes(lens);
    return lens;
}

void bend(Lens& lens, glm::vec3 radial) {
    if (radial == glm::vec3(0)) return;
    const bool has_rim = lens.rim2 < lens.fold2;
    lens.radial += radial;
    lens.distorted = true;
    lens.fold2 = find_fold2(lens);
    lens.rim2 = has_rim ? std::min(lens.rim2, lens.fold2) : lens.fold2;
}

glm::ivec2 nominal_size(const Calibration& calibration) {
    if (calibration.resolution) return *calibration.resolution;
    if (calibration.intrinsics) return glm::clamp(2.0 * calibration.intrinsics->centre + 1.5, 16.0, 16384.0);
    return {1920, 1080};
}

double Camera::depth(glm::dvec3 world) const {
    const glm::dvec3 point = pose.to_camera(world);
    return is_fisheye(lens) ? fisheye_depth(point) : point.z;
}

std::optional<glm::vec2> Camera::project(glm::dvec3 world) const {
    const glm::dvec3 point = pose.to_camera(world);
    const double unit = is_fisheye(lens) ? glm::length(point) : point.z;
    glm::vec2 pixel;
    if (!(unit > 0) || !vs::project(lens, point / unit, pixel)) return std::nullopt;
    return pixel;
}

bool Camera::sees(glm::dvec3 world) const {
    const auto pixel = project(world);
    if (!pixel || !in_image(lens, *pixel)) return false;
    if (lens.rim2 == lens.fold2) return true;
    const glm::dvec2 n = glm::dvec2(pose.to_camera(world)) / depth(world);
    return glm::dot(n, n) <= lens.rim2;
}

std::optional<glm::dvec3> Camera::ray(glm::vec2 pixel) const {
    glm::vec2 n;
    if (!unproject(lens, pixel, n)) return std::nullopt;
    return glm::normalize(glm::dvec3(ray_of(lens, n)) * pose.camera_from_world);
}

}  // namespace vs
