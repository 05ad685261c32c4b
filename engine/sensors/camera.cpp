#include "engine/sensors/camera.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "engine/nodes/relayed.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/sources/rich_source.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"

namespace vs {

Lens lens_for(const Scene& scene, const SceneCamera& camera, glm::ivec2 first_size, glm::ivec2 size) {
    Calibration calibration = camera.calibration;
    calibration.resolution = calibration.resolution.value_or(first_size);
    return with_context(scene.place(camera), [&] { return make_lens(calibration, size); });
}

std::future<Aligner::Input> CameraSensor::open(const Scene& scene, Opening& opening) {
    const SceneCamera& camera = scene.cameras[index_];
    const double offset_s = camera.time_offset_s;
    if (!camera.is_enabled && !opening.make_source && !is_live(camera)) {
        // A camera is often switched off because something is wrong with it.
        return std::async(std::launch::async, [&, offset_s, inlet = backend_.open_inlet()] {
            try {
                if (has_source(camera)) return Aligner::Input{open_source(scene, camera, warn_, inlet), offset_s};
            } catch (const Error& error) {
                if (warn_) warn_(fmt::format("{}; it is not enabled, so the rest goes on", error.what()));
            }
            return Aligner::Input{nullptr, offset_s};
        });
    }
    // A live source with depth or poses is opened as a file is, which refuses it.
    if (opening.make_source || (has_source(camera) && (!is_live(camera) || is_rich(camera)))) {
        return std::async(std::launch::async, [&, offset_s, inlet = backend_.open_inlet()] {
            return Aligner::Input{
                opening.make_source ? opening.make_source(index_, inlet) : open_source(scene, camera, warn_, inlet),
                offset_s};
        });
    }
    return std::async(std::launch::deferred, [&, offset_s] {
        if (!is_live(camera)) return Aligner::Input{nullptr, offset_s};
        const auto same = std::ranges::find_if(
            opening.connected, [&](const auto& one) { return one && take_over(*one, scene, camera, warn_); });
        return Aligner::Input{
            nullptr, offset_s,
            same != opening.connected.end()
                ? std::move(*same)
                : connect(scene, camera, warn_, opening.timebase, backend_.open_inlet(), true, opening.connector)};
    });
}

Camera CameraSensor::placed(const Scene& scene, glm::ivec2 first_size, glm::ivec2 size) const {
    const SceneCamera& camera = scene.cameras[index_];
    return {pose_.value_or(camera.pose), lens_for(scene, camera, first_size, size)};
}

void CameraSensor::place(const Scene& scene, const SourceInfo& source, RigState& rig) const {
    const SceneCamera& camera = scene.cameras[index_];
    // A live camera's lens is fitted when its frames come, as they may not fit.
    const bool is_known = source.size.x > 0 && misfit_.empty() && (frame_ || !is_live(camera));
    const glm::ivec2 nominal = nominal_size(camera.calibration);
    rig.place(index_, is_known ? placed(scene, source.size, size_.x > 0 ? size_ : source.size)
                               : placed(scene, nominal, nominal));
    rig.clocks[index_] = {camera.time_offset_s != 0 ? camera.time_offset_s : source.late_s, camera.readout_s,
                          is_live(camera) ? 1 : camera.clock_rate};
}

/// A live camera whose pictures do not fit sits out, so that the others go on. It does so in its recording too.
void CameraSensor::fit_lens(const Scene& scene, const SourceInfo& source, RigState& rig) {
    const glm::ivec2 size = frame_->planes.size;
    try {
        if (size != size_ || size != rig.cameras[index_].lens.size) rig.place(index_, placed(scene, source.size, size));
        size_ = size;
        misfit_.clear();
    } catch (const Error& error) {
        frame_.reset();
        if (!source.is_live && !source.is_recording) throw;
        if (std::exchange(misfit_, error.what()) != error.what() && warn_) warn_(error.what());
    }
}

void CameraSensor::load(const Scene& scene, const Arrival& arrival, RigState& rig) {
    frame_ = arrival.frame;
    lag_s_ = arrival.lag_s;
    if (frame_) fit_lens(scene, arrival.source, rig);
    if (!frame_) return;
    follows_gap_ = follows_gap_ || is_gap(arrival.time_s - seen_s_, arrival.period_s);
    seen_s_ = arrival.time_s;
    if (scene.cameras[index_].poses.empty()) return;
    pose_ = static_cast<const RichFrame&>(*frame_).pose;
    if (pose_) rig.place(index_, {*pose_, rig.cameras[index_].lens});
}

void CameraSensor::add_evidence(const Scene& scene, Pass /*pass*/, Evidence& evidence) {
    const SceneCamera& camera = scene.cameras[index_];
    evidence.pictures[index_] = {.frame = frame_,
                                 .lag_s = lag_s_,
                                 .mask = camera.mask_picture,
                                 .follows_gap = std::exchange(follows_gap_, false),
                                 .is_searched = takes_part(camera),
                                 .threshold = camera.threshold,
                                 .sigmas = camera.sigmas};
}

void CameraSensor::describe(Moment& moment) const {
    CameraState& state = moment.states[index_];
    state.present = frame_ != nullptr;
    state.lag_s = lag_s_;
    state.misfit = misfit_;
    if (frame_ && frame_->relayed) state.changed_share = frame_->relayed->changed_share;
    if (state.live && state.live->state == LiveStatus::State::live) state.live->cause = misfit_;
}

}  // namespace vs
