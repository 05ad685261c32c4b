#pragma once

#include "calibrate/health/inquiry.hpp"
#include "track/history.hpp"

namespace vs {

/// One camera's part of a stretch.
struct LoggedSpots {
    glm::ivec2 size{0};
    std::vector<double> times_s;
    std::vector<std::size_t> ends;  ///< Of each time's spots.
    std::vector<Observation> spots;

    /// Joins them into trails.
    [[nodiscard]] refine::Film film() const;
};

/// The strongest spots of some cameras' pictures over a stretch of a few seconds. Logging allocates nothing.
class SpotLog {
public:
    explicit SpotLog(CameraSet cameras);

    /// Takes the exposures of the cameras in `fresh`, one bit each.
    void add(double time_s, std::span<const Exposure> exposures, CameraSet fresh);
    void clear();
    /// The most pictures that it holds of one camera.
    [[nodiscard]] std::size_t length() const;
    [[nodiscard]] bool is_complete() const;
    /// Empty if the camera's pictures no longer have that size.
    [[nodiscard]] LoggedSpots fetch(std::size_t camera, glm::ivec2 size) const;

private:
    CameraSet cameras_;
    std::vector<LoggedSpots> lanes_;
    std::vector<Observation> strongest_;
};

}  // namespace vs
