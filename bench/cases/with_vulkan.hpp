#pragma once

#include <algorithm>

#include "bench/bench.hpp"
#include "core/base/error.hpp"
#include "render/vulkan/gpu.hpp"

namespace vs::bench {

/// `measure(gpu, used_bytes)` may ask how much of the GPU's memory has gone since before Vulkan started.
template <class Measure>
Result with_vulkan(Backend& backend, const Measure& measure) {
    const std::size_t free_before = backend.free_bytes();
    std::optional<Instance> instance;
    std::optional<Gpu> gpu;
    try {
        gpu.emplace(instance.emplace(), backend.uuid());
    } catch (const Error& error) {
        return {.skipped = error.what()};
    }
    if (backend.uuid() && backend.uuid() != gpu->info().uuid) return {.skipped = "Vulkan does not list CUDA's device"};
    return measure(*gpu, [&] {
        const std::size_t used = free_before - std::min(backend.free_bytes(), free_before);
        return backend.uuid() ? std::optional(used) : std::nullopt;
    });
}

}  // namespace vs::bench
