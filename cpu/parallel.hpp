// How the CPU's loops use every core, and the widest vectors.
#pragma once

#include <functional>

/// Compiles a loop for several vector widths, and picks one when the program starts. Sanitizers start too late
/// for that choice.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VS_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define VS_VECTORISED
#endif

namespace vs::cpu {

/// Those that this process may use.
int cores();
/// Runs `work`, whose loops then use at most this many threads in all.
void with_threads(int threads, const std::function<void()>& work);

/// Calls `work(begin, end)` on all cores, for ranges that together cover 0..count. All but the last have `grain` items
/// or more, and that is at least 1. If one throws, so does this, and others may be left out.
void run_ranges(int count, int grain, const std::function<void(int, int)>& work);

template <class Work>
void for_each_index(int count, int grain, const Work& work) {
    run_ranges(count, grain, [&work](int begin, int end) {
        for (int index = begin; index < end; ++index) work(index);
    });
}

}  // namespace vs::cpu
