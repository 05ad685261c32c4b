#include "engine/stages/spotter.hpp"

#include "cpu/parallel.hpp"
#include "engine/sensors/evidence.hpp"

namespace vs {

void Spotter::observe(Backend& backend, const Outlook& outlook, std::span<const Channel> channels,
                      const Evidence* evidence, MotionModel model, std::uint32_t wanted) {
    const auto camera_of = [&](std::size_t view) { return static_cast<std::size_t>(outlook.cameras[view]); };
    const auto is_wanted = [&](std::size_t view) { return (wanted >> camera_of(view) & 1U) != 0; };
    const auto points_of = [&](std::size_t view) {
        const Frame* frame = evidence != nullptr ? evidence->pictures[camera_of(view)].frame.get() : nullptr;
        return frame != nullptr ? frame->points : std::nullopt;
    };
    jobs_.clear();
    for (std::size_t view = 0; view < outlook.views.size(); ++view) {
        if (is_wanted(view) && !points_of(view))
            jobs_.push_back({outlook.views[view].motion, channels[camera_of(view)].planes(), model});
    }
    finder_.find(backend, jobs_, cpu::run_ranges);

    const RigState& rig = *outlook.rig;
    observations_.clear();
    std::array<std::size_t, max_cameras + 1> ends{};
    for (std::size_t view = 0, job = 0; view < outlook.views.size(); ends[++view] = observations_.size()) {
        if (!is_wanted(view)) continue;
        const std::size_t camera = camera_of(view);
        const Lens& lens = rig.cameras[camera].lens;
        const auto points = points_of(view);
        const MaskPicture* mask = points ? evidence->pictures[camera].mask.get() : nullptr;
        const std::size_t count = points ? points->size() : finder_.overflow(job);
        overflows_[camera] = count > max_blobs ? static_cast<std::uint32_t>(count) : 0;
        for (Observation spot : points ? *points : finder_.spots(job++)) {
            if (overflows_[camera] > 0 || is_masked(mask, lens, spot.pixel)) continue;
            spot.camera = static_cast<std::uint8_t>(camera);
            spot.time_s = rig.clocks[camera].exposure_s(rig.time_s + outlook.lags_s[view], spot.pixel.y, lens.size.y);
            observations_.push_back(spot);
        }
    }
    exposures_.clear();
    for (std::size_t view = 0; view < outlook.views.size(); ++view) {
        exposures_.push_back({camera_of(view), &rig.cameras[camera_of(view)], outlook.lags_s[view],
                              observations().subspan(ends[view], ends[view + 1] - ends[view]),
                              outlook.views[view].ground,
                              evidence != nullptr ? evidence->pictures[camera_of(view)].mask.get() : nullptr});
    }
}

}  // namespace vs
