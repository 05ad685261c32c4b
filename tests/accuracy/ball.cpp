#include "tests/accuracy/ball.hpp"

#include <numbers>
#include <random>

#include <fmt/format.h>
#include <glm/geometric.hpp>

#include "engine/load_scene.hpp"

namespace vs::test {

glm::dvec3 BallSite::ball_at(double time_s) const {
    const double angle = 2 * std::numbers::pi * (time_s - lap_s * std::floor(time_s / lap_s)) / circle_s;
    return {3.2 * std::cos(angle), 3.2 * std::sin(angle), std::sin(angle + 1)};
}

void BallSite::film(const std::string& encoding, double pause_s) {
    constexpr glm::ivec2 picture_size(160, 120);
    lap_s = circle_s + pause_s;
    const Scene scene = load_scene(write_scene(Words(names.size(), "unused")));
    std::string inputs;
    std::string outputs;
    std::mt19937 random(1);
    for (std::size_t index = 0; index < names.size(); ++index) {
        const Camera camera{scene.cameras[index].pose, make_lens(scene.cameras[index].calibration, picture_size)};
        std::string video = fmt::format("YUV4MPEG2 W{} H{} F{}:1 Cmono\n", picture_size.x, picture_size.y, rate);
        for (int frame = 0; frame < lap_s * rate; ++frame) {
            const glm::vec2 ball = frame < circle_s * rate ? *camera.project(ball_at(frame / rate)) : glm::vec2(-99);
            video += "FRAME\n";
            for (int pixel = 0; pixel < picture_size.x * picture_size.y; ++pixel) {
                const glm::ivec2 at(pixel % picture_size.x, pixel / picture_size.x);
                const float cover = std::clamp(3 - glm::distance(glm::vec2(at), ball), 0.0F, 1.0F);
                video += static_cast<char>(60 + random() % 3 + static_cast<unsigned>(120 * cover));
            }
        }
        scratch.put(fmt::format("{}.y4m", index), video);
        inputs += fmt::format("-i {}.y4m ", index);
        outputs += fmt::format("-map {} {} {}.mkv ", index, encoding, names[index]);
    }
    scratch.ffmpeg(inputs + outputs);
}

Path BallSite::write_scene(const Words& sources) const {
    constexpr std::array positions{"0, -20, 0", "20, 0, 3", "-16, 12, -3"};
    std::string text = "[volume]\ncenter = [0, 0, 0]\nsize = [24, 24, 12]\nvoxel = 0.5\n[targets]\nmax_size = 1.5\n";
    for (std::size_t index = 0; index < sources.size(); ++index) {
        text += fmt::format(
            "[[camera]]\nname = '{}'\n# Its source is {}\nsource = '{}'\nposition = [{}]\n"
            "look_at = [0, 0, 0]\nresolution = [160, 120]\nfov = 40\n",
            names[index], sources[index], sources[index], positions[index]);
    }
    return scratch.put("scene.toml", text);
}

}  // namespace vs::test
