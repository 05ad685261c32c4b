#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "cpu/kernels.hpp"

namespace vs::cpu {

void run_ranges(int count, int grain, const std::function<void(int, int)>& work) {
    tbb::parallel_for(tbb::blocked_range<int>(0, count, static_cast<std::size_t>(grain)),
                      [&](const tbb::blocked_range<int>& range) { work(range.begin(), range.end()); });
}

}  // namespace vs::cpu
