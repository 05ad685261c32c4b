// Times the product's own backend calls beside textbook baselines, on generated input, and checks their results.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/backend.hpp"

namespace vs::bench {

struct Scale;

struct Result {
    std::string name;
    double ms = 0;
    double baseline_ms = 0;
    std::string skipped;                   ///< Why it could not run; empty if it did.
    std::optional<std::size_t> gpu_bytes;  ///< What it took of the GPU's memory, for CUDA and Vulkan together.
    std::string remark;                    ///< Further figures.
};

/// A case that draws the window, which the benchmark does not know.
using WindowCase = std::function<Result(const Scale&)>;

struct Options {
    std::vector<std::string> only;  ///< Names of cases; empty for all.
    std::optional<int> cameras;     ///< The default depends on the backend.
    std::optional<int> grid;
    std::optional<int> targets;      ///< In the case `centre`.
    std::optional<int> width;        ///< Of the pictures, which are 16 by 9.
    std::optional<int> cuda_device;  ///< The backend's device, if it is CUDA.
    std::string video;               ///< The clip that `decode` reads.
    WindowCase wall;                 ///< Without it, that case is skipped.
};

std::vector<std::string> case_names();
/// Calls `report` after each case. Throws an Error if a case computes a wrong result.
void run(Backend& backend, const Options& options, const std::function<void(const Result&)>& report);

}  // namespace vs::bench
