#include "engine/stages/sight/eyesight.hpp"

#include <utility>

namespace vs {

void Eyesight::advance(bool follows) {
    if (std::exchange(is_committed_, false)) past_ = now_;
    if (!follows) {
        past_.guard.forget();
        kept_now_.reset();
    }
    now_ = past_;
    kept_before_ = std::exchange(kept_now_, std::nullopt);
}

void Eyesight::judge(Backend& backend, const Frame& before, const Frame& now, std::uint32_t changed, MotionModel model,
                     bool commit) {
    if (is_committed_) return;
    is_committed_ = commit;
    now_ = past_;
    if (before.planes.luma == now.planes.luma) {
        kept_now_.emplace(backend, now);
        if (!kept_before_) return;
    }
    const SwitchGuard::Count count{static_cast<double>(changed),
                                   static_cast<double>(now.planes.size.x) * now.planes.size.y};
    const bool is_survey = now_.guard.wants_survey();
    std::optional<Glance> glance;
    if (now_.guard.wants_glance(count) || now_.veil.wants_glance(!now.on_device)) {
        glance.emplace(kept_before_ ? *kept_before_ : PictureSample(backend, before),
                       kept_now_ ? *kept_now_ : PictureSample(backend, now));
    }
    now_.guard.add(count, glance ? &*glance : nullptr, model);
    if (now_.guard.has_just_switched()) now_.veil.be_alert();
    // The two pictures on either side of a switch say nothing of each other's detail.
    const bool is_steady = glance && !now_.guard.has_just_switched();
    now_.veil.add(count.changed / count.pixels, is_steady ? &*glance : nullptr, is_survey);
}

Blindness Eyesight::blindness() const {
    if (sits_out()) return now_.guard.blindness();
    return now_.veil.is_veiled() ? Blindness::veiled : Blindness::none;
}

}  // namespace vs
