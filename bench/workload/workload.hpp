// The benchmark's input: a ring of cameras under a box of sky, and two frames from each.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "bench/workload/dense.hpp"
#include "core/geometry/camera.hpp"
#include "core/stages/view.hpp"
#include "scene/scene.hpp"

namespace vs::bench {

struct Scale {
    int cameras = 0;
    glm::ivec2 picture{0};
    int grid = 0;                                 ///< Voxels along each side of the box.
    int view_shrink = 1;                          ///< Views are drawn this many times smaller than their cases say.
    int nodes = max_cameras, node_targets = 500;  ///< What a centre is given.
};

enum class Activity : std::uint8_t {
    sky,    ///< 100 targets of 8 x 8 pixels, and one stray pixel in 100,000.
    busy,   ///< A tenth of the 32 x 32 pixel tiles change.
    full,   ///< Every pixel changes.
    lens,   ///< As `busy`, through lenses with barrel distortion, and with rays that weaken.
    flock,  ///< As `sky`, with 5,000 targets for pictures of 8K.
    snow,   ///< As `sky`, and its film has 2,000 flakes in each picture of 8K.
    faint,  ///< As `sky`, but its film's targets are points that hardly rise above the noise, for faint mode.
};

/// Grey levels: above the frames' noise, and below every change.
inline constexpr int change_threshold = 10;

struct Footage {
    Grid grid;
    std::vector<Camera> cameras;
    std::array<std::vector<std::vector<std::uint8_t>>, 2> pictures;  ///< By moment, then by camera; packed rows.
    std::vector<glm::dvec3> targets;
    Calibration calibration;
    int flakes = 0;
    bool is_faint = false;
    float attenuation = 0;  ///< For each voxel.

    /// Each frame is compared with the one before.
    [[nodiscard]] Settings settings() const;
    /// By three cameras, or by both of two.
    [[nodiscard]] bool is_seen(glm::dvec3 target) const;
    /// Without its motion.
    [[nodiscard]] View view(std::size_t camera) const;
};

/// The sky scene in motion, for one camera: each target flies straight, about three pixels a frame.
class Film {
public:
    static constexpr double frame_rate = 30;
    /// The first frames show no target, so that the background starts clean.
    static constexpr int empty_frames = 8;

    /// `canvas` has room for canvas_bytes(). It and `footage` must outlive it.
    Film(const Footage& footage, std::size_t camera, std::uint8_t* canvas);

    [[nodiscard]] static std::size_t canvas_bytes(glm::ivec2 size);
    /// All defaults, but for the size and speed of its targets, and the mode for faint ones.
    [[nodiscard]] static Settings settings(const Footage& footage);
    [[nodiscard]] static std::vector<glm::dvec3> targets(const Footage& footage, int frame);
    [[nodiscard]] static std::vector<glm::dvec2> flakes(const Footage& footage, std::size_t camera, int frame);
    /// It lasts until the next call.
    Frame shoot(int frame);

private:
    const Footage& footage_;
    std::size_t camera_;
    std::uint8_t* canvas_;
    std::uint32_t seed_;
    std::vector<std::pair<std::uint8_t*, std::uint8_t>> marked_;  ///< With what each held before.
};

/// A scene with the footage's cameras, which have no sources.
Scene scene_of(const Footage& footage, const Settings& settings);
/// Without its pictures.
Footage stage_footage(Activity activity, const Scale& scale);
Footage make_footage(Activity activity, const Scale& scale);
/// Frames in the backend's memory. They may refer to `footage`.
std::vector<FramePtr> place_frames(Backend& backend, const Footage& footage, std::size_t moment);
/// Noise in every voxel.
Dense make_dense_volume(int side);

}  // namespace vs::bench
