#include <chrono>

#include "bench/baseline/ranging_textbook.hpp"
#include "bench/timing.hpp"

namespace vs::bench {
namespace {

struct OneThread {
    template <class Pass>
    static void each(int count, const Pass& pass) {
        for (int at = 0; at < count; ++at) pass(at);
    }
    template <class Work>
    static double time_ms(const Work& work) {
        return median_ms([&] {
            const auto start = std::chrono::steady_clock::now();
            work();
            return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
        });
    }
};

}  // namespace

std::unique_ptr<RangingBaseline> make_cpu_ranging_baseline() {
    return std::make_unique<Textbook<OneThread>>();
}

}  // namespace vs::bench
