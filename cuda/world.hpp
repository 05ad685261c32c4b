#pragma once

#include "core/stages/dense.hpp"
#include "cuda/kernels.hpp"

namespace vs::cuda {

/// `queue` selects the device, and gives the backend's stream. `backend` must outlive the result.
std::shared_ptr<WorldKernels> make_world_kernels(Backend& backend, std::function<Queue()> queue);
std::unique_ptr<DenseKernels> make_dense_kernels(std::function<Queue()> queue);

}  // namespace vs::cuda
