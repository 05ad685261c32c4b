#include "app/window/alignment/corrector.hpp"

#include <algorithm>

#include "scene/address.hpp"
#include "scene/calibrated.hpp"

namespace vs {
namespace {

/// What a correction may change.
auto solved_parts(auto& camera) {
    return std::tie(camera.pose, camera.has_position, camera.has_aim, camera.calibration, camera.time_offset_s,
                    camera.clock_rate, camera.readout_s, camera.position_error_m, camera.aim_error_deg);
}

/// A camera that was not used is still moved with the whole rig.
bool concerns(const Correction& correction, std::size_t index) {
    return correction.result->cameras[index].used ||
           solved_parts(correction.before.cameras[index]) != solved_parts(correction.result->scene.cameras[index]);
}

}  // namespace

std::string Correction::describe_failure() const {
    const std::string title = before.title() + ": ";
    return hide_passwords(failure.substr(failure.starts_with(title) ? title.size() : 0)) + ".";
}

bool Correction::holds_in(const Scene& scene, bool after) const {
    if (!result) return false;
    const Scene& then = after ? result->scene : before;
    for (std::size_t index = 0; index < then.cameras.size(); ++index) {
        const auto now = std::ranges::find(scene.cameras, then.cameras[index].name, &SceneCamera::name);
        if (concerns(*this, index) &&
            (now == scene.cameras.end() || solved_parts(*now) != solved_parts(then.cameras[index])))
            return false;
    }
    return before.site == result->scene.site || scene.site == then.site;
}

void Correction::put_into(Scene& scene, bool after) const {
    if (!result) return;
    const Scene& then = after ? result->scene : before;
    for (std::size_t index = 0; index < then.cameras.size(); ++index) {
        const auto now = std::ranges::find(scene.cameras, then.cameras[index].name, &SceneCamera::name);
        if (concerns(*this, index) && now != scene.cameras.end())
            solved_parts(*now) = solved_parts(then.cameras[index]);
    }
    const bool is_followed = scene.rig.is_followed;
    scene.rig = then.rig;
    scene.rig.is_followed = is_followed;
    if (before.site != result->scene.site) scene.site = then.site;
    if (before.grid() != result->scene.grid()) scene.grid() = then.grid();
}

Scene ready_to_correct(Scene scene) {
    if (!scene.site && std::ranges::none_of(scene.cameras, &SceneCamera::has_position)) {
        scene.volume_is_open.fill(true);  // no coordinates mean anything yet
    } else {
        Scene fitted = scene;
        fit_volume_to_cameras(fitted);
        if (fitted.grid() != scene.grid()) scene.volume_is_open = {};
    }
    return scene;
}

void Corrector::start(const Scene& scene) {
    if (is_running()) return;
    progress_ = {0, "Starting"};
    thread_ = std::jthread([this, scene, wanted = options, device = backend](const std::stop_token& stop) {
        Correction correction{.before = scene};
        try {
            correction.result =
                refine_scene(ready_to_correct(scene), wanted, device, [&](double share, const std::string& stage) {
                    const std::lock_guard lock(mutex_);
                    progress_ = {share, stage};
                    return !stop.stop_requested();
                });
        } catch (const std::exception& error) {
            correction.failure = error.what();
        }
        const std::lock_guard lock(mutex_);
        outcome_ = std::move(correction);
    });
}

std::pair<double, std::string> Corrector::progress() const {
    const std::lock_guard lock(mutex_);
    return thread_.get_stop_token().stop_requested() ? std::pair(progress_.first, std::string("Cancelling"))
                                                     : progress_;
}

std::optional<Correction> Corrector::finish() {
    std::unique_lock lock(mutex_);
    std::optional<Correction> outcome = std::exchange(outcome_, std::nullopt);
    lock.unlock();
    if (!outcome) return std::nullopt;
    const bool was_cancelled = thread_.get_stop_token().stop_requested();
    thread_.join();
    return was_cancelled ? std::nullopt : outcome;
}

}  // namespace vs
