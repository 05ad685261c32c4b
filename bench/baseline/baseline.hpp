// The textbook method that each case is measured beside: float frames, a walk for each ray, a dense volume.
#pragma once

#include "bench/workload/workload.hpp"
#include "core/results/histogram.hpp"

namespace vs::bench {

template <class Value>
struct Timed {
    Value value;
    double ms = 0;
};

class Baseline {
public:
    virtual ~Baseline() = default;

    /// On a GPU, the difference kernel. On the CPU, a memcpy of both moments' frames.
    virtual double motion_ms(const Footage& footage) = 0;
    /// From frames to summed rays.
    virtual Timed<Dense> rays(const Footage& footage) = 0;
    virtual Timed<Dense> blur(const Dense& volume, double sigma) = 0;
    virtual Timed<std::size_t> count_peaks(const Dense& volume) = 0;
    virtual Timed<Histogram> histogram(const Dense& volume) = 0;
};

/// Scalar, on one thread.
std::unique_ptr<Baseline> make_cpu_baseline();
std::unique_ptr<Baseline> make_cuda_baseline(int device);
/// Copying `count` blocks from pinned host memory to the current CUDA device, and nothing else.
double bare_copy_ms(std::size_t bytes, std::size_t count);

}  // namespace vs::bench
