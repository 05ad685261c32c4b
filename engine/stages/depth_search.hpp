#pragma once

#include "engine/sensors/evidence.hpp"
#include "track/depth_detector.hpp"

namespace vs {

/// Filters the depth frames, and finds their points and those of them that move.
void measure_depths(Backend& backend, const Evidence& evidence);

/// Takes what moves before the depth cameras into the volume and the detections.
class DepthSearch {
public:
    /// `backend` must outlive it.
    explicit DepthSearch(Backend& backend) : backend_(backend), moving_(backend) {}

    /// After measure_depths(): adds the moving points to the projected volume.
    void light(std::span<const Evidence::Depth> depths, const Grid& grid, const Volume& volume);
    /// After that: the things that they make up, strongest first. Valid until the next call.
    std::span<const Detection> detect(std::span<const Evidence::Depth> depths, const Settings& settings);
    /// How many of the nth depth camera's pixels move within the volume.
    [[nodiscard]] std::uint32_t moving_pixels(std::size_t depth) const;

private:
    Backend& backend_;
    Fuser moving_;
    std::vector<PlacedCloud> clouds_;
    std::vector<ViewPoint> points_;
    DepthDetector detector_;
};

}  // namespace vs
