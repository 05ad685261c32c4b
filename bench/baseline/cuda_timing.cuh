#pragma once

#include "bench/timing.hpp"
#include "cuda/device/runtime.hpp"

namespace vs::bench {

/// For a baseline, which runs on the default stream.
template <class Work>
double time_ms(const Work& work) {
    const cuda::Event start = cuda::make_event();
    const cuda::Event end = cuda::make_event();
    return median_ms([&] {
        cuda::check(cudaEventRecord(start.get()), "record an event");
        work();
        cuda::check(cudaGetLastError(), "start the baseline");
        cuda::check(cudaEventRecord(end.get()), "record an event");
        cuda::check(cudaEventSynchronize(end.get()), "run the baseline");
        float elapsed = 0;
        cuda::check(cudaEventElapsedTime(&elapsed, start.get(), end.get()), "time the baseline");
        return elapsed;
    });
}

}  // namespace vs::bench
