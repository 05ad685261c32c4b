#include "core/stages/screen.hpp"

#include "core/stages/consensus.hpp"
#include "cpu/kernels.hpp"

namespace vs::cpu {

void screen_peaks(std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                  std::span<bool> may_be_real) {
    for_each_index(static_cast<int>(peaks.size()), 16, [&](int index) {
        const auto peak = static_cast<std::size_t>(index);
        std::array<Glimpse, max_cameras> glimpses{};
        int seeing = 0;
        for (const View& view : views) {
            if (SpotQuery query; query_under(view, 0, peaks[peak].at, screening.target_size, query))
                glimpses[static_cast<std::size_t>(seeing++)] = glimpse_of(view, measure_spot(view.motion, query));
        }
        const int needed = cameras_needed(seeing, screening.min_cameras);
        int agreeing = 0;
        for (int ray = 0; ray < seeing; ++ray) agreeing += count_met(glimpses.data(), seeing, ray) >= needed ? 1 : 0;
        may_be_real[peak] = agreeing >= needed;
    });
}

}  // namespace vs::cpu
