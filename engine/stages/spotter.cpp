#include "engine/stages/spotter.hpp"

#include "cpu/parallel.hpp"
#include "engine/sensors/evidence.hpp"

namespace vs {

namespace {

/// Following a spot costs as much as copying this many.
constexpr std::size_t copies_a_spot = 20;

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
    std::size_t all_points = 0;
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
        if (overflows_[camera] == 0) exposure.spots = *points;
        all_points += exposure.spots.size();
    }
    for_each_part(cpu::run_ranges, exposures_.size(), all_points / copies_a_spot, [&](std::size_t view) {
        Exposure& exposure = exposures_[view];
        if (!points_of(evidence, exposure.camera) || !is_wanted(exposure.camera)) return;
        std::vector<Observation>& kept = points_[exposure.camera];
        kept.assign(exposure.spots.begin(), exposure.spots.end());
        if (exposure.mask != nullptr)
            std::erase_if(kept, [&](const Observation& point) {
                return is_masked(exposure.mask, exposure.placed->lens, point.pixel);
            });
        exposure.spots = kept;
    });
}

void Spotter::list(const RigState& rig, std::vector<Observation>& observations) const {
    std::array<std::size_t, max_cameras + 1> firsts{};
    for (std::size_t view = 0; view < exposures_.size(); ++view)
        firsts[view + 1] = firsts[view] + exposures_[view].spots.size();
    observations.resize(firsts[exposures_.size()]);
    for_each_part(cpu::run_ranges, exposures_.size(), observations.size() / copies_a_spot, [&](std::size_t view) {
        const Exposure& exposure = exposures_[view];
        for (std::size_t at = firsts[view]; const Observation& spot : exposure.spots) {
            Observation& listed = observations[at++] = spot;
            listed.camera = static_cast<std::uint8_t>(exposure.camera);
            listed.time_s = rig.clocks[exposure.camera].exposure_s(rig.time_s + exposure.lag_s + exposure.delay_s,
                                                                   spot.pixel, exposure.placed->lens.size);
        }
    });
}

}  // namespace vs
