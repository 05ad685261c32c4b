#pragma once

#include <functional>

namespace vs {

/// Calls `work(begin, end)` for ranges of about `grain` items that together cover 0..count, perhaps on several threads.
using ShareOut = void (*)(int count, int grain, const std::function<void(int, int)>& work);

/// Calls `work` for each camera. Unless `share_out` is null, that is on several threads if the cameras have so many
/// spots in all that waking them pays.
template <class Work>
void for_each_camera(ShareOut share_out, std::size_t cameras, std::size_t spots, const Work& work) {
    constexpr std::size_t fewest_spots = 1000;
    const auto take_range = [&work](int begin, int end) {
        for (int camera = begin; camera < end; ++camera) work(static_cast<std::size_t>(camera));
    };
    if (share_out != nullptr && spots >= fewest_spots)
        share_out(static_cast<int>(cameras), 1, take_range);
    else
        take_range(0, static_cast<int>(cameras));
}

}  // namespace vs
