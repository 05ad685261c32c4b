#include "app/window/alignment/corrector.hpp"

#include <algorithm>

namespace vs {

bool Correction::holds_in(const Scene& scene, bool after) const {
    for (std::size_t index = 0; result && index < before.size(); ++index) {
        const SceneCamera& then = (after ? result->scene.cameras : before)[index];
        const auto now = std::ranges::find(scene.cameras, then.name, &SceneCamera::name);
        if (result->cameras[index].used &&
            (now == scene.cameras.end() || now->pose != then.pose || now->calibration != then.calibration ||
             now->time_offset_s != then.time_offset_s))
            return false;
    }
    return result.has_value();
}

void Correction::put_into(Scene& scene, bool after) const {
    for (std::size_t index = 0; result && index < before.size(); ++index) {
        const SceneCamera& then = (after ? result->scene.cameras : before)[index];
        const auto now = std::ranges::find(scene.cameras, then.name, &SceneCamera::name);
        if (!result->cameras[index].used || now == scene.cameras.end()) continue;
        now->pose = then.pose;
        now->calibration = then.calibration;
        now->time_offset_s = then.time_offset_s;
    }
}

void Corrector::start(const Scene& scene) {
    if (is_running()) return;
    progress_ = {0, "Starting"};
    thread_ = std::jthread([this, scene, wanted = options, device = backend](const std::stop_token& stop) {
        Correction correction{.before = scene.cameras};
        try {
            correction.result = refine_scene(scene, wanted, device, [&](double share, const std::string& stage) {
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
