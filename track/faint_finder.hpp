#pragma once

#include "core/stages/faint.hpp"
#include "track/peaks.hpp"

namespace vs {

/// A confirmed faint target, where it is expected in grid coordinates.
struct Followed {
    glm::vec3 at{0};
    float sigmas = 0;
};

/// Finds the places at which faint hypotheses may start, and lights the volume there.
class FaintFinder {
public:
    FaintFinder();

    /// A search along rays comes upon a weak target only in some frames. So it lights those that are `followed` itself,
    /// and does not report them again.
    void search(Backend& backend, std::span<const FaintView> views, const FaintSearch& search, const Volume& volume,
                std::span<const Followed> followed = {});
    /// After that, strongest first. The volume may have been blurred meanwhile.
    std::span<const Peak> peaks(Backend& backend, const Volume& volume);

private:
    bool has_used_rays_ = false;
    PeakFinder maxima_;
    std::vector<Peak> found_, lit_;
};

}  // namespace vs
