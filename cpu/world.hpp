#pragma once

#include "core/backend.hpp"

namespace vs::cpu {

struct HostSurfaces : Surfaces {
    explicit HostSurfaces(SurfaceSet images) : set(std::move(images)) {}
    SurfaceSet set;
};

std::shared_ptr<WorldKernels> make_world_kernels();

}  // namespace vs::cpu
