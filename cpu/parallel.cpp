#include "cpu/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#ifdef VOXELSCOPE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace vs::cpu {
namespace {

/// Tells ThreadSanitizer that what comes before a pass() happens before what follows a wait().
struct Order {
#ifdef VOXELSCOPE_THREAD_SANITIZER
    void pass() {
        __tsan_release(this);
    }
    void wait() {
        __tsan_acquire(this);
    }
#else
    void pass() {}
    void wait() {}
#endif
};

}  // namespace

void run_ranges(int count, int grain, const std::function<void(int, int)>& work) {
    Order start;
    Order end;
    start.pass();
    tbb::parallel_for(tbb::blocked_range<int>(0, count, static_cast<std::size_t>(grain)),
                      [&](const tbb::blocked_range<int>& range) {
                          start.wait();
                          work(range.begin(), range.end());
                          end.pass();
                      });
    end.wait();
}

}  // namespace vs::cpu
