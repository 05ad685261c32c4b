#include "engine/stages/spotter.hpp"

#include "core/base/share_out.hpp"
#include "cpu/parallel.hpp"
#include "engine/sensors/evidence.hpp"

namespace vs {

namespace {

/// Following a spot costs as much as copying this many.
constexpr std::size_t copies_a_spot = 8;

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

std::size_t Spotter::lay_out(const SpotKernels::Found& found, const Outlook& outlook, const Evidence* evidence) {
    exposures_.clear();
    std::size_t spots = 0;
    for (std::size_t view = 0, job = 0; view < outlook.views.size(); ++view) {
        const auto camera = static_cast<std::size_t>(outlook.cameras[view]);
        const Camera& placed = outlook.rig->cameras[camera];
        const MaskPicture* mask = evidence != nullptr ? evidence->pictures[camera].mask.get() : nullptr;
        exposures_.push_back({camera,
                              &placed,
                              outlook.lags_s[view],
                              {},
                              outlook.views[view].ground,
                              mask,
                              outlook.delays_s[camera],
                              outlook.rig->clocks[camera].readout_s});
        Picture& picture = pictures_[camera];
        picture.blobs = {};
        picture.points = {};
        if (!is_wanted(camera)) continue;
        const auto points = points_of(evidence, camera);
        const std::size_t count = points ? points->size() : found.counts[job];
        overflows_[camera] = count > max_blobs ? static_cast<std::uint32_t>(count) : 0;
        if (!points) picture.blobs = found.blobs[job++];
        picture.width = outlook.views[view].motion.size.x;
        if (points && count <= max_blobs) picture.points = *points;
        spots += picture.blobs.size() + picture.points.size();
    }
    return spots;
}

void Spotter::fill(std::size_t view) {
    Exposure& exposure = exposures_[view];
    Picture& picture = pictures_[exposure.camera];
    if (picture.points.empty()) {
        exposure.spots = picture.finder.sort_out(picture.blobs, picture.width);
        return;
    }
    picture.unmasked.assign(picture.points.begin(), picture.points.end());
    if (exposure.mask != nullptr)
        std::erase_if(picture.unmasked, [&](const Observation& point) {
            return is_masked(exposure.mask, exposure.placed->lens, point.pixel);
        });
    exposure.spots = picture.unmasked;
}

void Spotter::take(const SpotKernels::Found& found, const Outlook& outlook, const Evidence* evidence) {
    const std::size_t spots = lay_out(found, outlook, evidence);
    for_each_part(cpu::run_ranges, exposures_.size(), spots, [this](std::size_t view) { fill(view); });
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
