#pragma once

#include "core/geometry/camera.hpp"
#include "core/results/detection.hpp"
#include "core/settings_fwd.hpp"
#include "core/stages/fusion.hpp"

namespace vs {

/// Turns the moving points of depth cameras into detections. Pixels that touch, at about one distance, are one thing.
class DepthDetector {
public:
    void clear() { things_.clear(); }
    /// `points` count from `origin`, and are in the order of their pixels, whose indices are their `extra`.
    void add(std::span<const ViewPoint> points, glm::dvec3 origin, const Camera& camera, std::size_t index,
             double lag_s);
    /// Each thing once, strongest first. Valid until the next call.
    std::span<const Detection> detect(const Settings& settings);
    /// Adds those to what plain cameras have found, so that each thing is there once.
    static void join(std::span<const Detection> ranged, const Settings& settings, std::vector<Detection>& detections);

private:
    struct Sums {
        int pixels = 0;
        glm::dvec3 place{0};  ///< From the eye.
        glm::vec3 low{INFINITY}, high{-INFINITY};
        double range = 0, range_squared = 0, area = 0;
    };
    struct Thing {
        glm::dvec3 centre;
        double radius_m, width_m, sigma_m, lag_s;
        int pixels;
        CameraSet cameras;
    };

    std::uint32_t root_of(std::uint32_t point);
    void link(std::span<const ViewPoint> points, glm::vec3 eye, const Lens& lens);
    void merge_things(double slack_m);

    std::vector<std::uint32_t> parents_;
    std::vector<float> ranges_;
    std::vector<Sums> sums_;
    std::vector<Thing> things_;
    std::vector<Detection> detections_;
};

}  // namespace vs
