#include "engine/stages/spotter.hpp"

#include "cpu/parallel.hpp"
#include "engine/sensors/evidence.hpp"

namespace vs {

namespace {

std::optional<std::span<const Observation>> points_of(const Evidence* evidence, std::size_t camera) {
    const Frame* frame = evidence != nullptr ? evidence->pictures[camera].frame.get() : nullptr;
    return frame != nullptr ? frame->points : std::nullopt;
}

}  // namespace

void Spotter::start(Backend& backend, const Outlook& outlook, std::span<const Channel> channels,
                    const Evidence* evidence, MotionModel model, CameraSet wanted, const std::uint32_t* changed) {
    wanted_ = wanted;
    jobs_.clear();
    for (std::size_t view = 0; view < outlook.views.size(); ++view) {
        const auto camera = static_cast<std::size_t>(outlook.cameras[view]);
        if (is_wanted(camera) && !points_of(evidence, camera))
            jobs_.push_back({outlook.views[view].motion, channels[camera].planes(), model});
    }
    backend.spots().start(jobs_, changed);
}

void Spotter::take(const SpotKernels::Found& found, const Outlook& outlook, const Evidence* evidence) {
    finder_.sort(jobs_, found, cpu::run_ranges);
    exposures_.clear();
    for (std::size_t view = 0, job = 0; view < outlook.views.size(); ++view) {
        const auto camera = static_cast<std::size_t>(outlook.cameras[view]);
        const Camera& placed = outlook.rig->cameras[camera];
        const MaskPicture* mask = evidence != nullptr ? evidence->pictures[camera].mask.get() : nullptr;
        Exposure& exposure = exposures_.emplace_back(Exposure{camera,
                                                              &placed,
                                                              outlook.lags_s[view],
                                                              {},
                                                              outlook.views[view].ground,
                                                              mask,
                                                              outlook.delays_s[camera],
                                                              outlook.rig->clocks[camera].readout_s});
        if (!is_wanted(camera)) continue;
        const auto points = points_of(evidence, camera);
        if (!points) {
            overflows_[camera] = finder_.overflow(job);
            exposure.spots = finder_.spots(job++);
            continue;
        }
        overflows_[camera] = points->size() > max_blobs ? static_cast<std::uint32_t>(points->size()) : 0;
        points_[camera].clear();
        std::ranges::copy_if(*points, std::back_inserter(points_[camera]), [&](const Observation& point) {
            return overflows_[camera] == 0 && !is_masked(mask, placed.lens, point.pixel);
        });
        exposure.spots = points_[camera];
    }
}

void Spotter::list(const RigState& rig, std::vector<Observation>& observations) const {
    observations.clear();
    for (const Exposure& exposure : exposures_) {
        for (const Observation& spot : exposure.spots) {
            Observation& listed = observations.emplace_back(spot);
            listed.camera = static_cast<std::uint8_t>(exposure.camera);
            listed.time_s = rig.clocks[exposure.camera].exposure_s(rig.time_s + exposure.lag_s + exposure.delay_s,
                                                                   spot.pixel, exposure.placed->lens.size);
        }
    }
}

}  // namespace vs
