#pragma once

#include <algorithm>
#include <functional>

namespace vs {

/// Calls `work(begin, end)` for ranges of about `grain` items that together cover 0..count, perhaps on several threads.
using ShareOut = void (*)(int count, int grain, const std::function<void(int, int)>& work);

/// Calls `work(begin, end)` for ranges that cover 0..count. Unless `share_out` is null, that is on several threads if
/// the work is on so many spots in all that waking them pays.
template <class Work>
void for_each_range(ShareOut share_out, std::size_t count, std::size_t spots, const Work& work) {
    constexpr std::size_t fewest_spots = 500, spots_a_range = 100;
    const auto ranges = static_cast<int>(std::clamp<std::size_t>(spots / spots_a_range, 16, 256));
    const auto take_range = [&work](int begin, int end) {
        work(static_cast<std::size_t>(begin), static_cast<std::size_t>(end));
    };
    const auto parts = static_cast<int>(count);
    if (share_out != nullptr && spots >= fewest_spots && count > 1)
        share_out(parts, 1 + (parts - 1) / ranges, take_range);
    else
        take_range(0, parts);
}

/// The same for each index.
template <class Work>
void for_each_part(ShareOut share_out, std::size_t count, std::size_t spots, const Work& work) {
    for_each_range(share_out, count, spots, [&work](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) work(index);
    });
}

/// The same for jobs that have nothing to do with each other. Each may share its own work out.
template <class... Jobs>
void at_once(ShareOut share_out, std::size_t spots, const Jobs&... jobs) {
    for_each_part(share_out, sizeof...(jobs), spots, [&](std::size_t wanted) {
        std::size_t index = 0;
        ((index++ == wanted ? jobs() : void()), ...);
    });
}

}  // namespace vs
