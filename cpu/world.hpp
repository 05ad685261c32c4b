#pragma once

#include "core/backend/backend.hpp"
#include "core/stages/dense.hpp"

namespace vs::cpu {

struct HostSurfaces : Surfaces {
    explicit HostSurfaces(SurfaceSet images) : set(std::move(images)) {}
    SurfaceSet set;
};

std::shared_ptr<WorldKernels> make_world_kernels();
std::unique_ptr<DenseKernels> make_dense_kernels();

}  // namespace vs::cpu
