#include "demo/land.hpp"

#include <algorithm>
#include <numbers>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "demo/noise.hpp"
#include "demo/sky.hpp"

namespace vs::demo {
namespace {

constexpr float pixel_angle = 1.0F / 600;

/// Where a ray from inside meets an upright cylinder around the site.
struct Hit {
    float distance;
    float turn;  ///< Around the cylinder, from 0 to 1.
    float height;

    /// How much of a pixel is covered by something whose edge is `beyond` metres past the ray.
    [[nodiscard]] float coverage(float beyond) const {
        return std::clamp(0.5F + beyond / (1.5F * pixel_angle * distance), 0.0F, 1.0F);
    }
};

Hit hit_ring(glm::vec3 eye, glm::vec3 direction, float radius) {
    const glm::vec2 from(eye);
    const glm::vec2 along(direction);
    const float a = glm::dot(along, along);
    const float b = glm::dot(from, along);
    const float distance = (std::sqrt(b * b + a * (radius * radius - glm::dot(from, from))) - b) / a;
    const glm::vec3 at = eye + distance * direction;
    return {distance, 0.5F + std::atan2(at.y, at.x) / (2 * std::numbers::pi_v<float>), at.z};
}

glm::vec3 hazy(glm::vec3 colour, float distance) {
    return glm::mix(colour, haze_colour * glm::vec3(0.84F, 0.9F, 0.96F), distance / (distance + 1900));
}

glm::vec3 over_hills(glm::vec3 behind, const Hit& hit) {
    const float ridge = 125 + 32 * Fractal::shared()({16 * hit.turn, 0.7F});
    return glm::mix(behind, hazy({0.25F, 0.37F, 0.46F}, hit.distance), hit.coverage(ridge - hit.height));
}

/// A ring of `count` trees up to `tallest` metres high.
glm::vec3 over_trees(glm::vec3 behind, const Hit& hit, int count, float tallest) {
    if (hit.height > tallest + 2) return behind;
    const Fractal& noise = Fractal::shared();
    const float along = hit.turn * static_cast<float>(count);
    const float leaves = noise({4 * along, 0.55F * hit.height});
    glm::vec3 colour = behind;
    for (int tree = static_cast<int>(along) - 1; tree <= static_cast<int>(along) + 1; ++tree) {
        const std::uint32_t seed = 4 * ((tree + count) % count + count * count);
        const float grove = std::clamp(0.7F + 0.2F * noise({24.0F * static_cast<float>(tree) / count, 3}), 0.3F, 1.0F);
        const float top = tallest * grove * (0.6F + 0.4F * random_share(seed));
        const float centre = static_cast<float>(tree) + 0.25F + 0.5F * random_share(seed + 1);
        // The crown is the unit circle in these coordinates.
        const glm::vec2 at((along - centre) / (0.6F + 0.4F * grove), (hit.height / top - 0.35F) / 0.65F);
        const float cover = hit.coverage((1 - glm::length(at) + 0.07F * leaves) * 0.5F * top);
        const glm::vec3 green = glm::mix(glm::vec3(0.15F, 0.26F, 0.14F), {0.29F, 0.38F, 0.15F}, random_share(seed + 2));
        const float light = 0.72F + 0.36F * at.y - 0.12F * at.x + 0.13F * leaves;
        colour = glm::mix(colour, hazy(green * light, hit.distance), cover);
    }
    return colour;
}

glm::vec3 meadow(glm::vec3 eye, glm::vec3 direction) {
    const Fractal& noise = Fractal::shared();
    const float distance = eye.z / std::max(-direction.z, 0.005F);
    const glm::vec2 at = glm::vec2(eye + distance * direction);
    const float dryness = std::clamp(0.45F + 0.2F * noise(0.03F * at), 0.0F, 1.0F);
    const float tufts = 1 + 1.6F * noise(0.45F * at) / (distance + 10);
    return hazy(tufts * glm::mix(glm::vec3(0.29F, 0.42F, 0.17F), {0.52F, 0.55F, 0.27F}, dryness), distance);
}

}  // namespace

glm::vec3 land_colour(glm::vec3 sky, glm::vec3 eye, glm::vec3 direction) {
    const Hit edge = hit_ring(eye, direction, 190);
    const float ground = edge.coverage(-edge.height);
    if (ground == 1) return meadow(eye, direction);
    glm::vec3 colour = over_hills(sky, hit_ring(eye, direction, 4000));
    colour = over_trees(colour, hit_ring(eye, direction, 480), 320, 24);
    colour = over_trees(colour, edge, 144, 18);
    return ground > 0 ? glm::mix(colour, meadow(eye, direction), ground) : colour;
}

}  // namespace vs::demo
