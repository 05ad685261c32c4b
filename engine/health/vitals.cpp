#include "engine/health/vitals.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/health/findings.hpp"

namespace vs {
namespace {

using Kind = Finding::Kind;

/// How long a picture must stay blank or noisy, and how many frames must have come, before that means anything.
constexpr double patience_s = 3;
constexpr std::uint64_t enough_frames = 100;
/// Beside one of half its rate, a camera loses half of its frames, and does no harm.
constexpr double least_used_share = 0.4;

}  // namespace

void Vitals::add(Backend& backend, Cutouts& cutouts, const Frame* frame, double elapsed_s) {
    still_s_ += elapsed_s;
    unseen_s_ += elapsed_s;
    frozen_s_ += is_frozen_ ? elapsed_s : 0;
    if (frame == nullptr) return;
    present_s_ += elapsed_s;
    gives_points_ = frame->points.has_value();
    has_points_ = gives_points_ && !frame->points->empty();
    if (gives_points_ || frame->planes.luma == nullptr) return;
    noisy_s_ += changed_share_ > noisy_share ? elapsed_s : 0;
    if (unseen_s_ < patience_s) return;
    cutouts.clear();
    PictureSample::order(cutouts, *frame);
    cutouts.fetch(backend);
    shade_ = PictureSample(cutouts, *frame).shade();
    unseen_s_ = 0;
}

void Vitals::note(const CameraState& state, bool follows) {
    changed_share_ = state.changed_share;
    const Frames before = std::exchange(total_, {state.used, state.skipped, state.live ? state.live->dropped : 0});
    if (follows) {
        counted_.used += total_.used - before.used;
        counted_.skipped += total_.skipped - before.skipped;
        counted_.dropped += total_.dropped - before.dropped;
    }
    is_frozen_ = state.is_frozen;
    is_live_ = state.live.has_value();
    if (!is_moving()) return;
    has_moved_ = true;
    still_s_ = unseen_s_ = 0;
    shade_ = Shade::other;
}

std::optional<Kind> Vitals::ailment(bool is_over, bool minds_noise) const {
    const std::uint64_t frames = counted_.all();
    const bool is_counted = is_over || frames >= enough_frames;
    // A live camera that sends nothing has warnings of its own.
    if (is_counted && total_.used == 0 && (!is_live_ || total_.dropped > 0)) return Kind::no_frames;
    if (shade_ != Shade::other && (still_s_ >= patience_s || (is_over && !has_moved_))) return Kind::blank;
    if (!gives_points_ && frozen_s_ > std::max(present_s_, is_over ? 0 : patience_s)) return Kind::motionless;
    if (is_counted && frames - counted_.used >= 10 &&
        static_cast<double>(counted_.used) < least_used_share * static_cast<double>(frames))
        return Kind::unused_frames;
    if (minds_noise && noisy_s_ > std::max(patience_s, present_s_) / 2) return Kind::noisy;
    return std::nullopt;
}

Finding Vitals::finding(std::size_t camera, Kind ailment) const {
    std::string text = "much of its picture changes all the time; mask trees and water, or raise motion.threshold";
    if (ailment == Kind::no_frames) {
        text = "it had no frame in this time; check its time_offset";
    } else if (ailment == Kind::blank) {
        text =
            fmt::format("its picture is {}, and nothing moves in it; check its source, its lens cap and its exposure",
                        shade_ == Shade::white ? "white" : "black");
    } else if (ailment == Kind::motionless) {
        text = "its picture has been frozen for most of the time; check its source";
    } else if (ailment == Kind::unused_frames) {
        text =
            fmt::format("only {} of {} frames were used, as the rest {}", counted_.used, counted_.all(),
                        counted_.skipped > counted_.dropped ? "fell between the moments; check each camera's frame_rate"
                                                            : "came too late or damaged, or the machine fell behind");
    }
    return {Finding::Severity::warning, camera, std::move(text), ailment};
}

}  // namespace vs
