// Stands in for the GPU's baseline in a build without the CUDA Toolkit.
#include "bench/baseline/baseline.hpp"
#include "core/base/error.hpp"

namespace vs::bench {

std::unique_ptr<Baseline> make_cuda_baseline(int /*device*/) {
    throw Error("this program was built without the CUDA Toolkit");
}

double bare_copy_ms(std::size_t /*bytes*/, std::size_t /*count*/) {
    throw Error("this program was built without the CUDA Toolkit");
}

}  // namespace vs::bench
