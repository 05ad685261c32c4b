#pragma once

#include "scene/scene.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {

/// Three small cameras film a ball that flies one circle in each lap of their clips, at 0.25 m a frame.
class BallSite : public testing::Test {
protected:
    static constexpr double rate = 20;
    static constexpr double circle_s = 4;
    static constexpr const char* h264 = "-c:v libx264 -preset ultrafast -crf 18 -g 10 -pix_fmt yuv420p";
    static constexpr const char* hevc =
        "-c:v libx265 -preset ultrafast -x265-params log-level=none:bframes=0:keyint=10:crf=18 -pix_fmt yuv420p";
    static constexpr const char* mjpeg = "-c:v mjpeg -huffman default -q:v 2 -pix_fmt yuvj420p";
    static constexpr std::array<const char*, 3> names{"south", "east", "west"};

    /// Writes NAME.mkv for each camera. After its circle the ball is gone for `pause_s`.
    void film(const std::string& encoding, double pause_s = 0);
    [[nodiscard]] Path clip(std::size_t camera) const { return scratch / (std::string(names[camera]) + ".mkv"); }
    /// Writes scene.toml, with a camera for each source.
    Path write_scene(const Words& sources) const;
    [[nodiscard]] glm::dvec3 ball_at(double time_s) const;

    Scratch scratch;
    double lap_s = circle_s;
};

}  // namespace vs::test
