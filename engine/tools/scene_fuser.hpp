#pragma once

#include "engine/sensors/sensors.hpp"
#include "engine/timing/prefetcher.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Merges a scene's depth cameras and clouds in the world, frame by frame, whatever their clocks say.
class SceneFuser {
public:
    /// Opens their sources, or throws an Error. `backend` must outlive it.
    SceneFuser(Scene scene, Backend& backend, const Warn& warn);

    /// The points of each source's next frame, always with the same layout. Nothing after the last; there is a first.
    std::optional<Cloud> next();
    /// How many next() has given.
    [[nodiscard]] std::int64_t frames() const { return frames_; }
    [[nodiscard]] double expected_frames() const;

private:
    Backend& backend_;
    Scene scene_;
    std::vector<std::unique_ptr<Prefetcher>> prefetchers_;
    Sensors sensors_;
    RigState rig_;
    Evidence evidence_;
    Fuser fuser_;
    CloudLayout layout_;
    std::int64_t frames_ = 0;
};

}  // namespace vs
