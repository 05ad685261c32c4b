// Stands in for the GPU's baseline in a build without the CUDA Toolkit.
#include "bench/baseline/ranging.hpp"
#include "core/base/error.hpp"

namespace vs::bench {

std::unique_ptr<RangingBaseline> make_cuda_ranging_baseline() {
    throw Error("this program was built without the CUDA Toolkit");
}

}  // namespace vs::bench
