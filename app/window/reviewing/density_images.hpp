#pragma once

#include "core/results/overview.hpp"
#include "render/handover/handover.hpp"

namespace vs {

/// A Density as images that the march can draw. The CPU paints them, whatever computes the scene.
class DensityImages {
public:
    explicit DensityImages(const Gpu& gpu) : gpu_(gpu) {}

    /// They are painted anew if it is another one. The renderer must have finished with the last.
    SharedImages& of(const std::shared_ptr<const Density>& density);

private:
    const Gpu& gpu_;
    std::unique_ptr<Backend> backend_;
    std::optional<Handover> handover_;
    std::shared_ptr<const Density> painted_;
};

}  // namespace vs
