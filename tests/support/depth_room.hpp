// A simulated depth camera in a room, as files.
#pragma once

#include <random>

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include "core/geometry/camera.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {

/// The floor is z = 0 and the wall y = 4. A ball crosses before it, filmed 30 times a second with noise and dropouts.
struct DepthRoom {
    static constexpr double radius_m = 0.15;
    static constexpr glm::ivec2 size{160, 120};

    bool has_wall = true;
    glm::dvec3 camera_velocity{0};

    static glm::dvec3 ball_at(double time_s) {
        return {-1.2 + 1.8 * time_s, 2.2 + 0.5 * time_s, 0.7 + 2 * time_s * (1 - 0.8 * time_s)};
    }

    /// Writes N.pgm, N.ppm and N.txt, and returns a camera's table for the depth alone.
    [[nodiscard]] std::string film(const Scratch& folder, int frames) const {
        std::mt19937 random(1);
        std::normal_distribution<double> noise(0, 0.004);
        for (int frame = 0; frame < frames; ++frame) {
            const double time_s = frame / 30.0;
            const glm::dvec3 eye = glm::dvec3(0, 0, 1) + time_s * camera_velocity;
            const Camera camera{{eye, rotation_of({})}, make_lens({.fov_deg = 70}, size)};
            std::string depth = fmt::format("P5 {} {} 65535\n", size.x, size.y);
            std::string colour = fmt::format("P6 {} {} 255\n", size.x, size.y);
            for (int at = 0; at < size.x * size.y; ++at) {
                const glm::dvec3 ray = camera.ray({at % size.x, at / size.x}).value_or(glm::dvec3(0));
                const glm::dvec3 to_ball = ball_at(time_s) - eye;
                const double inside = square(radius_m) - glm::dot(to_ball, to_ball) + square(glm::dot(to_ball, ray));
                const double wall = has_wall ? (4 - eye.y) / ray.y : INFINITY;
                const double floor = ray.z < 0 ? -eye.z / ray.z : INFINITY;
                const double range = inside > 0 ? glm::dot(to_ball, ray) - std::sqrt(inside) : std::min(wall, floor);
                const long value =
                    range > 8 || random() % 50 == 0 ? 0 : std::lround(1000 * (range * ray.y + noise(random)));
                depth += {static_cast<char>(value >> 8), static_cast<char>(value)};
                colour += inside > 0 ? "\xF0\x78\x14" : (wall < floor ? "\x28\x50\xA0" : "\x50\x78\x3C");
            }
            folder.put(fmt::format("film/{}.pgm", frame), depth);
            folder.put(fmt::format("film/{}.ppm", frame), colour);
            folder.put(fmt::format("film/{}.txt", frame),
                       fmt::format("1 0 0 {}\n0 0 1 {}\n0 -1 0 {}\n", eye.x, eye.y, eye.z));
        }
        return std::string("[[camera]]\nname = 'depth'\ndepth = 'film/*.pgm'\nframe_rate = 30\nfov = 70\n") +
               (camera_velocity == glm::dvec3(0) ? "position = [0, 0, 1]\nheading = 0\n" : "poses = 'film/*.txt'\n");
    }
};

}  // namespace vs::test
