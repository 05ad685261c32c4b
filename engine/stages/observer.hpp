#pragma once

#include "engine/stages/processor.hpp"
#include "track/trails.hpp"

namespace vs {

/// Until then the background still holds the targets of its first frames, which pulls their blobs forward.
inline constexpr std::size_t warm_up_frames = 8;

/// The speed of the fastest target in the middle of the volume.
double fastest_target_px_s(const Camera& camera, const Settings& settings);

/// Follows everything that each camera sees through its own picture, which needs no pose and no common clock.
class Observer {
public:
    /// What to configure the processor with, as nothing is projected.
    static Settings settings_for(const Settings& settings);

    /// One that `is_endless` only uses its trails to keep slow things out of the backgrounds, and drops them.
    Observer(std::size_t cameras, bool is_endless) : watches_(cameras), is_endless_(is_endless) {}

    /// Before Processor::load(): takes out of the evidence the frames that it has seen before.
    void choose(const RigState& rig, Evidence& evidence);
    /// In place of Processor::compute().
    void observe(Processor& processor);
    /// A camera's trails so far, in the pixels of its first frame's size. It starts afresh.
    std::vector<Trail> take_trails(std::size_t camera);

private:
    struct Watch {
        std::optional<TrailFinder> trails;  ///< From its first frame on, as only that gives a live camera's size.
        glm::ivec2 first_size{0};
        double last_s = -INFINITY, dropped_s = 0;
    };

    std::vector<Watch> watches_;
    bool is_endless_;
    std::vector<Hold> holds_;
    std::vector<Observation> scaled_;
};

}  // namespace vs
