#pragma once

#include <span>
#include <vector>

#include "core/backend/storage.hpp"
#include "core/results/histogram.hpp"
#include "core/results/track.hpp"

namespace vs {

class Processor;

/// Whether the volume that is shown has the tints of core/stages/show.hpp.
bool is_tinted(const Settings& settings);

/// What a view gets in place of the volume that was searched: with its rays tinted, or its large bodies filled.
class ShownVolume {
public:
    /// `backend` must outlive it.
    explicit ShownVolume(Backend& backend) : backend_(backend) {}

    /// It holds until the next moment is computed. It is the processor's own where nothing has to be done.
    const Volume& prepare(const Processor& processor);
    /// Of that volume, with its value at the tracks.
    void start_histogram(const Volume& volume, const Grid& grid, std::span<const TrackState> tracks);
    /// Waits for that, and not for what was started since.
    Histogram finish_histogram();

private:
    Backend& backend_;
    VolumeStore store_;  ///< Allocated when first needed.
    Buffer views_;
    std::vector<glm::ivec3> voxels_;
};

}  // namespace vs
