// A thread takes one item, and each pass is a launch.
#include "bench/baseline/cuda_timing.cuh"
#include "bench/baseline/ranging_textbook.hpp"

namespace vs::bench {
namespace {

template <class Pass>
__global__ void textbook_pass(int count, Pass pass) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) pass(at);
}

struct OneThreadEach {
    template <class Pass>
    static void each(int count, const Pass& pass) {
        constexpr int threads = 256;
        textbook_pass<<<divide_up(count, threads), threads>>>(count, pass);
    }
    template <class Work>
    static double time_ms(const Work& work) {
        return bench::time_ms(work);
    }
};

}  // namespace

std::unique_ptr<RangingBaseline> make_cuda_ranging_baseline() {
    return std::make_unique<Textbook<OneThreadEach>>();
}

}  // namespace vs::bench
