#pragma once

#include <memory>
#include <vector>

#include "core/geometry/camera.hpp"
#include "core/results/rig_change.hpp"

namespace vs::follow {

/// Decides which of a rig's movements are worth telling, and keeps the latest.
class Journal {
public:
    /// A camera against what the scene says.
    struct Stance {
        glm::dvec3 turn{0};
        double delay_s = 0;
    };

    explicit Journal(std::size_t cameras) : entries_(cameras) {}

    /// Completes `change` and tells of it, if the way to `now` is far enough, and well beyond the turn's `doubt`. That
    /// counts from `before`, or else from what has been told so far. Creep is told only now and then.
    void note(RigChange change, const Camera& placed, double period_s, std::optional<Stance> before, Stance now,
              const glm::dmat3& doubt);
    /// Tells when a camera has swayed for a while, and when it has stopped. `swing` is the RMS of its turns.
    void note_sway(double time_s, std::size_t camera, const Camera& placed, double swing);
    void take_as_told(std::size_t camera, Stance now) { entries_[camera].told = now; }
    void reset(std::size_t camera) { entries_[camera] = {}; }

    [[nodiscard]] const std::shared_ptr<const std::vector<RigChange>>& changes() const { return changes_; }

private:
    struct Entry {
        Stance told;
        double told_s = -INFINITY;
        bool is_swaying = false;
        std::optional<double> other_since_s;  ///< Since when it has seemed otherwise.
    };

    void add(RigChange change);

    std::vector<Entry> entries_;
    std::shared_ptr<const std::vector<RigChange>> changes_;
};

}  // namespace vs::follow
