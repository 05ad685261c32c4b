// What a correction of the cameras is asked, and what it gives.
#pragma once

#include "core/base/error.hpp"
#include "scene/scene.hpp"

namespace vs {

/// The footage or the landmarks leave the answer open. The message says why.
struct Undetermined : Error {
    using Error::Error;
};

/// The cameras do see the same flights, but cannot be made to agree on them.
struct Discord : Undetermined {
    using Undetermined::Undetermined;
};

/// How far apart two cameras stand.
struct KnownDistance {
    std::array<std::string, 2> cameras;
    double length_m = 0;
};

enum class FitScope : std::uint8_t {
    aims,  ///< Only aims and clock offsets, near those that are given.
    near,  ///< Every unknown, but it finds only cameras that are near what is given.
    anywhere,
};

struct RefineOptions {
    static constexpr double most_offset_s = 1800;

    bool focal = false;                   ///< Move focal lengths freely, however well they seem to be known.
    std::optional<double> from_s;         ///< The scene time to start at. Live sources start now.
    std::optional<double> duration_s;     ///< The most footage to watch.
    double max_offset_s = most_offset_s;  ///< How far a clock may be from what the scene says.
    std::optional<KnownDistance> distance;
    FitScope scope = FitScope::anywhere;
};

struct CameraChange {
    bool used = false;  ///< False for one that moves, or lacks a source or landmarks. It stays as it was.
    std::size_t sightings = 0;
    double before_px = 0, after_px = 0;  ///< The median miss of those sightings; infinite if the rays never met.
    double turned_deg = 0, moved_m = 0;
    double delayed_s = 0;                 ///< Added to its time offset.
    double zoom = 1;                      ///< The new focal length over the old.
    std::optional<double> found_fov_deg;  ///< Of a lens that was unknown.
    bool was_unplaced = false;            ///< It had no pose to be turned or moved from.
    /// What it has now, of those that have changed.
    std::optional<double> distortion, clock_rate, readout_s;
    /// Standard errors of the result; 0 for what was not solved.
    double aim_doubt_deg = 0, position_doubt_m = 0, clock_doubt_s = 0;
};

struct Refinement {
    Scene scene;
    std::vector<CameraChange> cameras;  ///< In the scene's order.
    std::vector<std::string> notes;     ///< Sentences for the user.
    bool changed = true;                ///< False if the cameras agreed already, and were left as they were.
};

}  // namespace vs
