#pragma once

#include "core/backend/backend.hpp"

namespace vs {

struct BackendRequest {
    std::string name;  ///< "cuda", "cpu", or empty for CUDA where it works.
    std::optional<int> device;
};

struct BackendChoice {
    std::unique_ptr<Backend> backend;
    std::string why_not_cuda;  ///< Set if the default fell back to the CPU.

    /// "Computing on the CPU (8 threads), as no NVIDIA driver is installed".
    [[nodiscard]] std::string explain() const;
};

/// Throws an Error if a backend or device that was asked for is not available.
BackendChoice choose_backend(const BackendRequest& request);

}  // namespace vs
