#include "track/faint_tracker.hpp"

#include <algorithm>

#include "core/settings.hpp"
#include "track/history.hpp"
#include "track/rig_error.hpp"
#include "track/scene_limits.hpp"

namespace vs {
namespace {

/// A rig that needs longer than this to confirm any target is not watching.
constexpr double longest_wait_s = 3;
/// A track that has lost this much merit has lost its target, and lives on clutter.
constexpr double most_merit_lost = 20 * FaintHypotheses::most_merit_a_frame;

bool is_ruled_out(const Hypothesis& hypothesis, const Settings& settings) {
    return settings.targets.keeps_to_volume && is_outside(settings.grid, hypothesis.state.position);
}

std::uint64_t Dropped::*reason_against(const Hypothesis& hypothesis, const Settings& settings) {
    const double max_speed = settings.targets.max_speed;
    const double speed = glm::length(hypothesis.state.velocity) - 2 * std::sqrt(trace(hypothesis.state.vv));
    if (max_speed != automatic && speed > limit_leeway * max_speed) return &Dropped::too_fast;
    return is_ruled_out(hypothesis, settings) ? &Dropped::outside : nullptr;
}

}  // namespace

FaintTracker::FaintTracker() {
    unconfirmed_.reserve(2 * FaintHypotheses::most);
    followed_.reserve(FaintHypotheses::most);
    tracks_.reserve(FaintHypotheses::most);
    detections_.reserve(FaintHypotheses::most);
}

void FaintTracker::forget(std::uint64_t last_serial) {
    hypotheses_.forget(last_serial);
    decoys_.forget();
    strays_.forget();
    is_cluttered_ = false;
    tracks_.clear();
}

void FaintTracker::predict(double elapsed_s, const Settings& settings, std::vector<Prior>& priors) {
    agility_ = square(0.1 * settings.targets.assumed_speed());
    elapsed_s_ = elapsed_s;
    if (elapsed_s > 0 && std::isfinite(elapsed_s))
        frame_s_ = frame_s_ > 0 ? std::lerp(frame_s_, std::min(elapsed_s, 2 * frame_s_), 0.1) : elapsed_s;
    hypotheses_.predict(elapsed_s, agility_);
    decoys_.predict(elapsed_s, agility_);
    for (const Hypothesis& one : hypotheses_.all()) {
        if (one.confirmed)
            priors.push_back({one.state.position, one.state.velocity, settings.targets.assumed_size() / 2});
    }
}

void FaintTracker::search(Backend& backend, const Volume& volume, std::span<const FaintView> views, const Grid& grid) {
    followed_.clear();
    for (const Hypothesis& one : hypotheses_.all()) {
        if (one.confirmed && one.misses == 0)
            followed_.push_back({grid.to_grid(one.state.position), static_cast<float>(std::abs(one.strength))});
    }
    finder_.search(backend, views, FaintHypotheses::plan(views, grid), volume, followed_);
}

void FaintTracker::judge(Hypothesis& hypothesis, double threshold, const Settings& settings) {
    const bool is_more_than_noise = hypothesis.log_ratio > threshold && hypothesis.has_moved && hypothesis.is_solid();
    if (is_more_than_noise || hypothesis.waited > 0) ++hypothesis.waited;
    // If clutter has just begun, the decoys need these frames to show it.
    if (!is_more_than_noise || hypothesis.waited <= Decoys::period || hypothesis.merit < decoys_.bar()) return;
    if (strays_.alarms(hypothesis) > settings.projection.false_alarms) return;
    const auto reason = reason_against(hypothesis, settings);
    recount(dropped_, hypothesis.counted, reason);
    hypothesis.confirmed = reason == nullptr;
}

void FaintTracker::update(Backend& backend, const Volume& volume, std::span<const FaintView> views,
                          std::span<const int> cameras, const Settings& settings) {
    const double threshold = std::log(3600 / std::clamp(elapsed_s_, 1e-4, 1.0) / settings.projection.false_alarms);
    const FaintHypotheses::Sight sight{views, cameras, finder_.peaks(backend, volume), threshold};
    hypotheses_.update(backend, sight, settings);
    decoys_.update(backend, sight, settings, hypotheses_);
    strays_.update(hypotheses_, sight, settings.grid, elapsed_s_);
    dropped_.maxima = hypotheses_.left_out();
    is_cluttered_ =
        decoys_.bar() / FaintHypotheses::most_merit_a_frame * frame_s_ > longest_wait_s ||
        strays_.alarms_at_best(longest_wait_s, settings.targets.assumed_speed()) > settings.projection.false_alarms;
    for (Hypothesis& hypothesis : hypotheses_.all()) {
        if (!hypothesis.confirmed) judge(hypothesis, threshold, settings);
    }
    std::erase_if(hypotheses_.all(), [&](const Hypothesis& one) {
        return one.confirmed && decoys_.bar() > 0 && one.merit < one.best_merit - most_merit_lost;
    });
}

void FaintTracker::report(const RigState& rig, const Settings& settings, Hindsight& hindsight) {
    const double time_s = rig.time_s;
    std::vector<Hypothesis>& hypotheses = hypotheses_.all();
    tracks_.clear();
    detections_.clear();
    std::ranges::sort(hypotheses, {}, &Hypothesis::serial);
    std::erase_if(unconfirmed_, [&](const auto& held) {
        const auto one = std::ranges::lower_bound(hypotheses, held.first, {}, &Hypothesis::serial);
        if (one == hypotheses.end() || one->serial != held.first) return true;
        if (one->confirmed && held.second.time_s < time_s) hindsight.add(held.first, {&held.second, 1}, true);
        return one->confirmed || time_s - held.second.time_s > History::longest_s;
    });
    for (const Hypothesis& one : hypotheses) {
        Step step{time_s, one.state, agility_, one.cameras, one.score};
        if (one.confirmed) step.rig_m = static_cast<float>(rig_error_m(rig, one.state.position, one.cameras));
        step.is_reported = !is_ruled_out(one, settings);
        tracks_.push_back({one.serial, one.confirmed, step});
        if (one.misses > 0) continue;
        // In clutter, thousands live long and have no prospect.
        const bool has_prospect = !is_cluttered_ || one.merit > decoys_.bar() / 2;
        if (one.confirmed)
            hindsight.add(one.serial, {&step, 1}, true);
        else if (has_prospect)
            unconfirmed_.emplace_back(one.serial, step);
        if (one.confirmed && step.is_reported)
            detections_.push_back({one.state.position, one.cameras, one.score, one.state.pp});
    }
    std::sort(detections_.begin(), detections_.end(),
              [](const Detection& a, const Detection& b) { return a.score > b.score; });
}

}  // namespace vs
