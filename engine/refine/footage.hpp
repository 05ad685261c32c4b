#pragma once

#include "calibrate/fit/rig.hpp"
#include "engine/engine.hpp"
#include "engine/refine/hints.hpp"
#include "engine/refine/refine.hpp"

namespace vs::refine {

/// A stretch of a scene, reduced to trails. It has the fixed cameras that have a source.
struct Footage {
    std::vector<std::size_t> cameras;  ///< Their indices in the scene.
    std::vector<std::string> names;
    std::vector<double> offsets_s;  ///< The time offsets in force, which may have come from the footage.
    Rig rig;
    std::vector<Film> films;
    double start_s = 0, end_s = 0;
    double scene_end_s = 0;  ///< An estimate.
};

/// Watches more and more of a scene. The delays of its start only choose what is watched: the trails keep the times
/// that the scene gives them.
class Watcher {
public:
    /// `scene` must outlive it.
    Watcher(const Scene& scene, const SharedStart& start, const BackendRequest& backend, const Warn& warn);

    /// Goes on until it has watched so long in all. `tick` is told how long that is so far, and may throw. Throws
    /// Undetermined if a camera has no frames by then.
    void watch(double length_s, const std::function<void(double)>& tick);

    [[nodiscard]] const Footage& footage() const { return footage_; }
    [[nodiscard]] bool is_live() { return engine_.aligner().is_live(); }
    /// How much there is to watch in all; infinite for live cameras.
    [[nodiscard]] double available_s() const { return available_s_; }
    /// Whether watching costs next to nothing, as nothing is decoded.
    [[nodiscard]] bool is_cheap() const;

private:
    void note(const Moment& moment);
    void take_trails(std::size_t camera);

    const Scene& scene_;
    Footage footage_;
    std::vector<double> delays_s_;  ///< By which the engine plays each camera later.
    BackendChoice choice_;
    Engine engine_;
    std::vector<std::vector<double>> times_s_;  ///< Of each camera's frames.
    double available_s_ = INFINITY;
    bool has_begun_ = false;
};

}  // namespace vs::refine
