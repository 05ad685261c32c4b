#include "app/window/viewing/wall_geometry.hpp"

#include <algorithm>
#include <array>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {

int upright_turns(const Pose& pose) {
    constexpr double least_lean = 0.15;
    const glm::dvec2 up = pose.camera_from_world * glm::dvec3(0, 0, 1);
    if (glm::length(up) < least_lean) return 0;
    if (std::abs(up.x) > std::abs(up.y)) return up.x < 0 ? 1 : 3;
    return up.y < 0 ? 0 : 2;
}

glm::ivec2 turned_size(glm::ivec2 picture, int turns) {
    return turns % 2 == 0 ? picture : glm::ivec2(picture.y, picture.x);
}

glm::ivec2 best_grid(std::span<const glm::ivec2> pictures, glm::vec2 room, glm::vec2 margin) {
    const auto count = static_cast<int>(pictures.size());
    glm::ivec2 best(1, std::max(count, 1));
    float largest = 0;
    for (int columns = 1; columns <= count; ++columns) {
        const glm::ivec2 grid(columns, divide_up(count, columns));
        const glm::vec2 cell = glm::max(room / glm::vec2(grid) - margin, 0.0F);
        float area = 0;
        for (const glm::vec2 picture : pictures)
            area += square(std::min(cell.x / picture.x, cell.y / picture.y)) * picture.x * picture.y;
        if (area <= largest) continue;
        largest = area;
        best = grid;
    }
    return best;
}

PictureMap PicturePlace::map() const {
    const glm::ivec2 turned = turned_size(picture, turns);
    const glm::vec4 rect = zoom.rect(turned, room);
    const float step = static_cast<float>(turned.x) / rect.z;
    const glm::vec2 far = picture;
    const std::array<PictureMap, 4> from_corner{{{{0, 0}, {step, 0}, {0, step}},
                                                 {{0, far.y}, {0, -step}, {step, 0}},
                                                 {far, {-step, 0}, {0, -step}},
                                                 {{far.x, 0}, {0, step}, {-step, 0}}}};
    PictureMap result = from_corner[static_cast<std::size_t>(turns % 4)];
    result.origin = result.to_picture(-corner.x - double{rect.x}, -corner.y - double{rect.y});
    return result;
}

Pane PicturePlace::pane() const {
    const glm::vec4 rect = zoom.rect(turned_size(picture, turns), room);
    const auto held = [&](float x, float y) {
        return corner + glm::ivec2(glm::clamp(glm::round(glm::vec2(x, y)), glm::vec2(0), glm::vec2(room)));
    };
    Pane result{.corner = held(rect.x, rect.y), .map = map()};
    result.size = held(rect.x + rect.z, rect.y + rect.w) - result.corner;
    result.map.origin = result.map.to_picture(result.corner.x, result.corner.y);
    return result;
}

std::vector<std::vector<glm::vec2>> line_of_sight(const Camera& from, glm::vec2 pixel, const Camera& in) {
    const std::optional<glm::dvec3> ray = from.ray(pixel);
    const glm::dvec3 base = from.pose.position - in.pose.position;
    if (!ray || base == glm::dvec3(0)) return {};
    // Seen from the other camera, it sweeps the angle between the first camera and its own direction.
    const glm::dvec3 start = glm::normalize(base);
    const glm::dvec3 aside = *ray - glm::dot(*ray, start) * start;
    if (glm::length(aside) < 1e-9) return {};
    const double sweep = std::atan2(glm::length(aside), glm::dot(*ray, start));
    const glm::vec2 size = in.lens.size;
    constexpr double steps_a_picture = 24;
    const auto steps = static_cast<int>(std::clamp(sweep * in.lens.focal.x / size.x * steps_a_picture, 8.0, 4000.0));
    std::vector<std::vector<glm::vec2>> runs(1);
    for (int step = 0; step <= steps; ++step) {
        const double angle = sweep * step / steps;
        const std::optional<glm::vec2> at =
            in.project(in.pose.position + std::cos(angle) * start + std::sin(angle) * glm::normalize(aside));
        if (at && *at == glm::clamp(*at, -0.25F * size, 1.25F * size)) {
            runs.back().push_back(*at);
        } else if (!runs.back().empty()) {
            runs.emplace_back();
        }
    }
    std::erase_if(runs, [](const std::vector<glm::vec2>& run) { return run.size() < 2; });
    return runs;
}

float distance_to(std::span<const std::vector<glm::vec2>> line, glm::vec2 pixel) {
    float least = INFINITY;
    for (const std::vector<glm::vec2>& run : line) {
        for (std::size_t index = 1; index < run.size(); ++index) {
            const glm::vec2 way = run[index] - run[index - 1];
            const float share = glm::dot(pixel - run[index - 1], way) / std::max(glm::dot(way, way), 1e-12F);
            least = std::min(least, glm::distance(pixel, run[index - 1] + std::clamp(share, 0.0F, 1.0F) * way));
        }
    }
    return least;
}

}  // namespace vs
