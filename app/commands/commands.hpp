// Each command throws an Error on a fault in the input or the machine.
#pragma once

#include <glm/vec3.hpp>

#include "bench/bench.hpp"
#include "io/files.hpp"
#include "pipeline/backends.hpp"

namespace vs::commands {

struct Common {
    Path scene;  ///< Empty for the demo.
    std::vector<std::string> overrides;
    BackendRequest backend;
};

struct ProcessOptions {
    std::optional<std::string> tracks, detections, volume;
    std::optional<std::int64_t> frames;
    std::optional<double> duration_s;
};

struct ScreenshotOptions {
    Path output;
    double time_s = 1;
    glm::ivec2 size{1600, 900};
    bool panels = false;
    std::optional<std::string> view;
    std::optional<int> track;
};

void window(const Common& common);
void demo(const Path& folder);
void process(const Common& common, const ProcessOptions& options);
void screenshot(const Common& common, const ScreenshotOptions& options);
void project(const Common& common, const std::string& camera, glm::dvec3 point);
void check(const Common& common);
void devices();
void bench(const Common& common, bench::Options options, bool as_json);

}  // namespace vs::commands
