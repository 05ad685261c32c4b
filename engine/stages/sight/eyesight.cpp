#include "engine/stages/sight/eyesight.hpp"

#include <utility>

namespace vs {
namespace {

SwitchGuard::Count count_in(const Frame& frame, std::uint32_t changed) {
    return {static_cast<double>(changed), static_cast<double>(frame.planes.size.x) * frame.planes.size.y};
}

}  // namespace

void Eyesight::advance(bool follows) {
    if (std::exchange(is_committed_, false)) past_ = now_;
    if (!follows) {
        past_.guard.forget();
        kept_now_.reset();
    }
    now_ = past_;
    kept_before_ = std::exchange(kept_now_, std::nullopt);
}

bool Eyesight::wants_glance(const Frame& now, std::uint32_t changed) const {
    return past_.guard.wants_glance(count_in(now, changed)) || past_.veil.wants_glance(!now.on_device);
}

bool Eyesight::order(Cutouts& cutouts, const Frame& before, const Frame& now, std::uint32_t changed) const {
    if (is_committed_ || !(before.planes.luma == now.planes.luma || wants_glance(now, changed))) return false;
    PictureSample::order(cutouts, before);
    PictureSample::order(cutouts, now);
    return true;
}

void Eyesight::judge(const Cutouts& cutouts, const Frame& before, const Frame& now, std::uint32_t changed,
                     MotionModel model, bool commit) {
    if (is_committed_) return;
    is_committed_ = commit;
    now_ = past_;
    if (before.planes.luma == now.planes.luma) {
        kept_now_.emplace(cutouts, now);
        if (!kept_before_) return;
    }
    const SwitchGuard::Count count = count_in(now, changed);
    const bool is_survey = now_.guard.wants_survey();
    std::optional<Glance> glance;
    if (wants_glance(now, changed)) {
        glance.emplace(kept_before_ ? *kept_before_ : PictureSample(cutouts, before),
                       kept_now_ ? *kept_now_ : PictureSample(cutouts, now));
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
