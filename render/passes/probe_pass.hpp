#pragma once

#include <optional>

#include "render/passes/march_request.hpp"
#include "render/vulkan/bindings.hpp"

namespace vs {

/// Reads the voxel that the march shows on one line of sight: the brightest, the first of a surface, or the slice's.
class ProbePass {
public:
    explicit ProbePass(const Gpu& gpu);

    /// `direction` has length 1.
    void record(Commands& commands, const MarchRequest& request, const Image& volume, glm::dvec3 eye,
                glm::dvec3 direction);
    /// Once those commands have run. Nothing if the march shows no voxel there.
    [[nodiscard]] std::optional<VoxelReading> result() const;

private:
    Bindings bindings_;
    Handle<VkSampler> nearest_;
    Handle<VkPipelineLayout> layout_;
    Handle<VkPipeline> pipeline_;
    HostBuffer found_;
    Grid grid_;
    float least_ = 0, enough_ = 0;
};

}  // namespace vs
