// Rigs and flights that are made up, and the trails that they give, without video.
#pragma once

#include <random>

#include "calibrate/fit/align.hpp"

namespace vs::test {

struct SkyPlan {
    int cameras = 5, targets = 8;
    double seconds = 4;
    double aim_error_deg = 2;     ///< Each camera is turned by half of this to all of it.
    double clock_error_s = 0.15;  ///< At most.
    double focal_error = 0;       ///< At most, as a share.
    double position_error_m = 0;  ///< Per axis.
    double noise_px = 0.15;
    int insects = 0;            ///< In each camera; no other sees them.
    double bend = 1;            ///< 0 for straight flights.
    double speed = 1;           ///< 0 for targets that hover.
    int stranger = -1;          ///< This camera sees other targets.
    int bumped = -1;            ///< This camera turns by a degree half way through.
    std::vector<double> zooms;  ///< Factors on the first cameras' true focal lengths, which the scene does not know.
    int shrink = 1;             ///< Divides the pictures' sides of 960 x 540.

    // What the scene does not know either.
    double readout_s = 0;    ///< Each shutter takes half of this to all of it.
    double clock_drift = 0;  ///< At most.
    bool knows_distortion = true, has_positions = true, has_aims = true;
    int mirrored = -1;
    double bump_deg = 1;
    double sway_deg = 0, creep_deg = 0;  ///< Of every camera; the second over the whole time.
    int slipped = -1, slip_frames = 1;   ///< This camera loses so many frames half way through, unnoticed.
};

/// Cameras on a ring of 270 m, looking up at targets near (0, 0, 110).
struct Sky {
    Sky(const SkyPlan& plan, unsigned seed);

    [[nodiscard]] refine::Alignment align(const RefineOptions& options = {}) const;

    /// Writes videos of the spots, and a scene with the given cameras. Returns the scene file.
    [[nodiscard]] Path write(const Path& folder) const;
    /// The same with files of points.
    [[nodiscard]] Path write_points(const Path& folder) const;

    /// The worst camera's.
    struct Errors {
        double aim_deg = 0, clock_ms = 0, focal = 0, position_m = 0, readout_ms = 0, drift = 0, distortion = 0;
    };
    [[nodiscard]] Errors errors_of(const refine::Rig& rig) const;

    /// Of a scene that was made from this sky.
    [[nodiscard]] Errors errors_of(const Scene& scene) const;

    refine::Rig truth, given;
    std::vector<refine::Film> films;
    std::vector<std::string> names;
    std::vector<std::vector<std::vector<Observation>>> spots;  ///< By camera, then by frame.
    std::string reference;                                     ///< The flights, as CSV.

private:
    [[nodiscard]] Path save(const Path& folder, const char* extension) const;
};

}  // namespace vs::test
