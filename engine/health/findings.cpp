#include "engine/health/findings.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "core/results/moment.hpp"
#include "engine/health/dropped.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

constexpr double reminder_s = 600;

/// The figures in a text may differ, but a camera can have several faults of geometry.
bool is_same(const Finding& a, const Finding& b) {
    return a.kind == b.kind && a.camera == b.camera && (a.kind != Finding::Kind::geometry || a.text == b.text);
}

bool is_of_blinded_rig(const Finding& finding) {
    return finding.kind == Finding::Kind::blinded && !finding.camera;
}

}  // namespace

const char* name_of(Finding::Kind kind) {
    constexpr std::array names{"geometry",   "masked",  "no_frames", "unused_frames", "blank",
                               "motionless", "noisy",   "unmatched", "misaligned",    "mirrored",
                               "turned",     "swapped", "blinded",   "unplaced",      "unanchored"};
    static_assert(names.size() == static_cast<std::size_t>(Finding::Kind::unanchored) + 1);
    return names[static_cast<std::size_t>(kind)];
}

std::string describe(const Scene& scene, const Finding& finding) {
    return fmt::format("{}: {}", finding.camera ? scene.place(scene.cameras[*finding.camera]) : scene.title(),
                       finding.text);
}

void Warner::tell(const Scene& scene, const std::shared_ptr<const Findings>& findings) {
    if (!findings || findings == last_) return;
    for (Told& told : told_) {
        if (std::ranges::any_of(*last_, [&](const Finding& held) { return is_same(held, told.finding); }))
            told.held_s = now_s_;
    }
    std::erase_if(told_, [&](const Told& told) { return now_s_ - told.held_s > reminder_s; });
    last_ = findings;
    for (const Finding& finding : *findings) {
        if (std::ranges::any_of(told_, [&](const Told& told) { return is_same(told.finding, finding); })) continue;
        told_.push_back({finding, now_s_});
        warn_(describe(scene, finding));
    }
}

void Warner::tell(const Moment& moment) {
    now_s_ = moment.time_s;
    tell(*moment.scene, moment.findings);
    for (const RigChange& change : moment.rig_changes ? std::span(*moment.rig_changes) : std::span<const RigChange>()) {
        if (change.serial <= told_change_) continue;
        told_change_ = change.serial;
        warn_(fmt::format("{}: at {:.1f} s: {}", moment.scene->place(moment.scene->cameras[change.camera]),
                          change.time_s, describe(change)));
    }
    if (moment.is_live) tell_of_losses(moment);
}

void Warner::tell_of_losses(const Moment& moment) {
    const Scene& scene = *moment.scene;
    for (const DropCause& cause : drop_causes) {
        if (told_of_.*cause.count > 0 || moment.dropped.*cause.count == 0) continue;
        told_of_.*cause.count = moment.dropped.*cause.count;
        warn_(fmt::format("{}: so far, {}", scene.title(), cause.describe(moment.dropped, *scene.settings)));
    }
    const bool is_blinded = moment.findings && std::ranges::any_of(*moment.findings, is_of_blinded_rig);
    if (std::exchange(is_blinded_, is_blinded) && !is_blinded) {
        warn_(
            fmt::format("{}: watching again, after {:.1f} s", scene.title(), moment.unwatched_s - unwatched_before_s_));
        std::erase_if(told_, [](const Told& told) { return is_of_blinded_rig(told.finding); });
    }
    if (moment.is_watched && !is_blinded) unwatched_before_s_ = moment.unwatched_s;
}

}  // namespace vs
