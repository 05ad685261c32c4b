#include "track/tracker.hpp"

#include <tuple>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/settings.hpp"
#include "track/rig_error.hpp"
#include "track/scene_limits.hpp"

namespace vs {
namespace {

/// A track is listed, as a prediction, for this long after it was last seen.
constexpr double coasting_s = 0.4;
/// Squared sigmas in three dimensions that chance exceeds about once in 10,000 times.
constexpr double gate_3d = 21;
/// Two tracks that have had every spot in common for this long are one target.
constexpr double longest_borrowing_s = 1;

Detection detection_of(const Target::Taken& taken) {
    return {.position = *taken.fix,
            .cameras = taken.step.cameras,
            .score = taken.step.score,
            .covariance = taken.step.state.pp};
}

}  // namespace

Tracker::Tracker(std::size_t cameras, ShareOut share_out)
    : share_out_(share_out), history_(cameras), matcher_(cameras, share_out) {
    for (std::size_t camera = 0; camera < cameras; ++camera) linkers_.emplace_back(camera);
}

void Tracker::forget(std::uint64_t last_serial) {
    last_serial_ = std::max(last_serial_, last_serial);
    history_.clear();
    for (Linker& linker : linkers_) linker.clear();
    matcher_ = Matcher(linkers_.size(), share_out_);
    followed_.clear();
    tracks_.clear();
    detections_.clear();
    rig_miss_px_ = 0;
}

void Tracker::expect(double elapsed_s, std::vector<Prior>& priors, std::vector<Hold>& holds) const {
    if (!std::isfinite(elapsed_s)) return;
    for (const Linker& linker : linkers_) linker.add_holds(history_, clock_s_ + elapsed_s, holds);
    for (const Followed& track : followed_) {
        const Target& target = track.target;
        if (!track.is_sure || clock_s_ - target.placed_s > coasting_s) continue;
        const Kalman& state = target.state;
        priors.push_back(
            {state.position + state.velocity * (clock_s_ + elapsed_s - target.time_s), state.velocity, target.width_m});
    }
}

const Shot* Tracker::newest_shot(std::size_t camera) const {
    for (std::int64_t moment = history_.last(); moment >= history_.first(); --moment) {
        const Shot& shot = history_.shot(moment, camera);
        if (shot.is_new) return &shot;
        if (!shot.is_present) break;
    }
    return nullptr;
}

bool Tracker::is_cluttered(std::size_t camera) const {
    constexpr float most_confusion = 0.12F;
    return linkers_[camera].confusion() > most_confusion;
}

Tracker::Reason Tracker::reason_against(const Followed& track) const {
    const TargetSettings& limits = settings_->targets;
    const bool is_ranged = track.most_cameras == 0;
    if (!is_ranged && track.most_cameras < std::min(settings_->projection.cameras_for_track(), track.looking))
        return &Dropped::too_few_cameras;
    if (limits.max_size != automatic && track.target.width_m > limit_leeway * limits.max_size)
        return &Dropped::too_large;
    if (limits.max_speed != automatic && track.speed > limit_leeway * limits.max_speed) return &Dropped::too_fast;
    if (limits.keeps_to_volume && is_outside(settings_->grid, track.target.state.position)) return &Dropped::outside;
    return nullptr;
}

/// Applies the scene's limits to a track's new steps, and passes them on in the scene's time.
void Tracker::record(Followed& track, std::span<Step> steps) {
    for (Step& step : steps) {
        // One that has been too fast no longer gets the benefit of the doubt.
        const double doubt = track.counted == &Dropped::too_fast ? 0 : 2 * std::sqrt(trace(step.state.vv));
        const double speed = glm::length(step.state.velocity) - doubt;
        track.speed = track.most_cameras == 0 ? speed : std::lerp(track.speed, speed, 0.2);
        step.time_s = scene_s_ + (step.time_s - clock_s_);
        if (std::abs(step.time_s) < 1e-9) step.time_s = 0;  // or rounding shows as "-0.000000"
        if (rig_ != nullptr) step.rig_m = static_cast<float>(rig_error_m(*rig_, step.state.position, step.cameras));
        step.is_reported = !settings_->targets.keeps_to_volume || !is_outside(settings_->grid, step.state.position);
    }
    if (steps.size() > 1) {
        // The way that it has come tells a low speed far better than the filter does.
        const Kalman &from = steps.front().state, &to = steps.back().state;
        const double way_m = glm::distance(from.position, to.position) - 2 * std::sqrt(trace(from.pp + to.pp));
        track.speed = std::max(track.speed, way_m / (steps.back().time_s - steps.front().time_s));
    }
    if (track.is_sure && !track.confirmed && steps.back().is_placed) {
        const Reason reason = reason_against(track);
        recount(dropped_, track.counted, reason);
        track.confirmed = reason == nullptr;
    }
    track.now = steps.back();
    hindsight_->add(track.serial, steps, track.confirmed);
}

/// A track owns its spots, and those within its target's width, which are its wings.
void Tracker::mark_spots(const Followed& track, std::span<const Claim> claims) {
    for (const Claim& claim : claims) {
        if (claim.index < 0) continue;
        Shot& shot = history_.shot(history_.last(), claim.camera);
        Spot& spot = shot.spots[static_cast<std::size_t>(claim.index)];
        if (spot.owner == 0 || track.now.is_placed) spot.owner = track.mark();
        const auto reach = static_cast<float>(0.7 * track.target.width_m * glm::length(claim.du));
        if (reach < 2 || !track.confirmed) continue;
        shot.grid.visit(spot.seen.pixel, reach, [&](int index, glm::vec2 /*off*/) {
            std::uint32_t& owner = shot.spots[static_cast<std::size_t>(index)].owner;
            if (owner == 0) owner = track.mark();
        });
    }
}

void Tracker::start_ranged(const Detection& detection) {
    const double speed = settings_->targets.assumed_speed();
    Followed& track =
        followed_.emplace_back(Followed{.serial = ++last_serial_, .is_sure = false, .origin = detection.position});
    track.target = {.state = {detection.position, {}, detection.covariance, {}, glm::dmat3(square(0.3 * speed))},
                    .time_s = now_s(),
                    .placed_s = now_s(),
                    .agility = square(0.1 * speed),
                    .miss_px = 1,
                    .width_m = detection.width_m,
                    .hits = 1};
    track.target.eyes.resize(history_.cameras());
    track.anchor = track.target.state;
    Step step{now_s(), track.anchor, 0, detection.cameras, detection.score};
    record(track, {&step, 1});
}

/// Gives each track the nearest thing that a depth camera has found, the oldest track first.
void Tracker::share_out_ranged(std::span<const Detection> ranged) {
    constexpr double longest_s = 1;
    ranged_taken_.assign(ranged.size(), false);
    for (Followed& track : followed_) {
        track.ranged = nullptr;
        if (ranged.empty() || now_s() - track.target.placed_s > longest_s) continue;
        const Kalman expected = track.target.predicted(now_s());
        double least = gate_3d;
        for (std::size_t index = 0; index < ranged.size(); ++index) {
            const Detection& thing = ranged[index];
            const glm::dvec3 off = thing.position - expected.position - expected.velocity * thing.lag_s;
            const double size2 = glm::dot(
                off, glm::inverse(expected.pp + thing.covariance + glm::dmat3(square(0.15 * thing.width_m))) * off);
            if (size2 < least && !ranged_taken_[index]) std::tie(least, track.ranged) = std::pair(size2, &thing);
        }
        if (track.ranged != nullptr) ranged_taken_[static_cast<std::size_t>(track.ranged - ranged.data())] = true;
    }
}

/// What follows from a track's step for the others, and for the results.
void Tracker::conclude_step(Followed& track) {
    const Target& target = track.target;
    Target::Taken& taken = track.taken;
    track.now = taken.step;
    track.now.time_s = scene_s_;
    if (taken.step.cameras.none()) return;
    const bool is_borrowed =
        track.ranged == nullptr && std::ranges::all_of(track.claims, [&](const Claim& claim) {
            return claim.index < 0 || history_.spot(claim.camera, {history_.last(), claim.index}).owner != 0;
        });
    track.borrowed_s = std::max(track.borrowed_s + (is_borrowed ? elapsed_s_ : -elapsed_s_), 0.0);
    mark_spots(track, track.claims);
    if (taken.step.is_placed) track.anchor = target.state;
    if (track.most_cameras > 0) track.most_cameras = std::max(track.most_cameras, taken.step.cameras.count());
    if (taken.fix) {
        detections_.push_back(detection_of(taken));
        // It tends to the median.
        rig_miss_px_ += (target.miss_px > rig_miss_px_ ? 0.01F : -0.01F) * (rig_miss_px_ + 0.1F);
    }
    if (!track.is_sure) {
        const double travel_m =
            glm::distance(target.state.position, track.origin) - 3 * std::sqrt(2 * trace(target.state.pp));
        const int patience = settings_->targets.patience;
        track.is_sure = target.hits >= patience
                            ? travel_m > 0.3 * target.width_m
                            : target.hits >= std::max(patience / 2, 3) && travel_m > 3 * target.width_m;
    }
    record(track, {&taken.step, 1});
    if (track.ranged == nullptr && taken.step.is_placed && target.is_astray(rig_miss_px_)) {
        // That takes a while to show.
        constexpr double showing_s = 0.4;
        hindsight_->take_back(track.serial, scene_s_ - showing_s);
        track.is_over = true;
    }
}

/// Returns whether that has turned a camera.
bool Tracker::steady(Steadier& steadier) {
    sights_.clear();
    for (const Followed& track : followed_) {
        if (track.confirmed && track.now.is_placed && track.now.cameras.any())
            sights_.push_back({&track.target, track.claims});
    }
    const std::span<const Steadier::Turn> turns = steadier.steady(history_, sights_);
    for (std::size_t camera = 0; camera < turns.size(); ++camera) {
        Shot& shot = history_.shot(history_.last(), camera);
        if (shot.is_new) shot.turn(turns[camera].by, turns[camera].doubt2);
    }
    return !turns.empty();
}

void Tracker::follow(std::span<const Detection> ranged, Steadier* steadier) {
    const std::int64_t moment = history_.last();
    const auto for_each_track = [&](const auto& work) {
        for_each_part(share_out_, followed_.size(), followed_.size() * history_.cameras(),
                      [&](std::size_t index) { work(followed_[index]); });
    };
    const auto share_spots = [&] {
        for (Followed& track : followed_) sharing_.add(track.claims);
        sharing_.settle();
    };
    const auto reach = [&](Followed& track) {
        track.claims.clear();
        const bool is_alive = track.target.holds_a_trail() || now_s() - track.target.placed_s < 2 * coasting_s;
        if (is_alive && track.is_sure) track.target.reach(history_, moment, true, track.claims);
    };
    for_each_track(reach);
    share_spots();
    if (steadier != nullptr && steady(*steadier)) {
        for_each_track(reach);
        share_spots();
    }
    for_each_track([&](Followed& track) { track.asked_agility = track.target.choose(history_, moment, track.claims); });
    share_spots();
    share_out_ranged(ranged);
    for_each_track([&](Followed& track) {
        track.taken = track.target.take(history_, moment, track.claims, track.asked_agility, track.ranged);
    });
    for (Followed& track : followed_) conclude_step(track);
    std::erase_if(followed_, [&](const Followed& track) {
        const Target& target = track.target;
        if (!track.is_sure) return now_s() - target.time_s > (target.hits < 3 ? 0 : coasting_s / 2);
        return track.is_over || now_s() - target.placed_s > longest_gap_s || track.borrowed_s > longest_borrowing_s;
    });
    for (std::size_t index = 0; index < ranged.size(); ++index) {
        if (!ranged_taken_[index]) start_ranged(ranged[index]);
    }
    adrift_.clear();
    for (std::size_t index = 0; index < followed_.size(); ++index) {
        const Followed& track = followed_[index];
        if (track.is_sure && track.target.placed_s < now_s())
            adrift_.emplace_back(index, track.target.predicted(now_s()));
    }
}

bool Tracker::is_adrift(std::uint32_t owner) const {
    return std::ranges::any_of(adrift_, [&](const auto& one) { return followed_[one.first].mark() == owner; });
}

double Tracker::lost_for_s(const Match& match) const {
    // A target that one camera still follows is only partly lost.
    constexpr double held_share = 0.3;
    double shortest_s = INFINITY;
    for (const auto& [index, expected] : adrift_) {
        const Followed& track = followed_[index];
        const glm::dvec3 off = match.position - expected.position;
        const bool is_held =
            std::ranges::any_of(match.leads(), [&](const Lead* lead) { return lead->owner == track.mark(); });
        const double slack2 =
            square(0.05 * glm::length(match.velocity)) + square(track.target.offset_m + 3 * track.now.pixel_m);
        if (is_held || glm::dot(off, glm::inverse(expected.pp + glm::dmat3(slack2)) * off) < gate_3d)
            shortest_s = std::min(shortest_s, (is_held ? held_share : 1) * (now_s() - track.target.placed_s));
    }
    return shortest_s;
}

/// The track that lost the target of `past_`, if one clearly did.
Tracker::Followed* Tracker::predecessor(const Match& match) {
    Followed* best = nullptr;
    double least = INFINITY;
    for (const auto& [index, expected] : adrift_) {
        Followed& track = followed_[index];
        if (track.mark() == past_.met()) return &track;
        if (!match.is_new && match.agreement.miss_px > 3 * track.target.miss_px + 1) continue;
        const double cost = past_.cost_of_joining(history_, track.target, track.anchor, track.mark());
        if (cost < least) std::tie(least, best) = std::pair(cost, &track);
    }
    return best;
}

bool Tracker::take(const Match& match) {
    const auto is_placed = [this](std::uint32_t owner) { return !is_adrift(owner); };
    if (!past_.follow(history_, match, linkers_[match.members[0]->camera].period_s(), rig_miss_px_, is_placed))
        return false;
    if (!past_.bears_out(match)) return false;
    Followed* track = predecessor(match);
    if (track != nullptr) {
        std::erase_if(adrift_, [&](const auto& one) { return &followed_[one.first] == track; });
        past_.join(track->target, track->anchor, steps_);
    } else if (match.is_new && past_.is_its_own(match)) {
        track = &followed_.emplace_back(Followed{.serial = ++last_serial_, .speed = glm::length(match.velocity) / 2});
        past_.start(track->target, steps_);
    } else {
        return false;
    }
    track->anchor = track->target.state;
    track->looking = match.looking;
    track->borrowed_s = 0;
    for (const Step& step : steps_) track->most_cameras = std::max(track->most_cameras, step.cameras.count());
    if (rig_miss_px_ == 0) rig_miss_px_ = static_cast<float>(track->target.miss_px);
    past_.mark(history_, track->mark());
    if (past_.present().fix) detections_.push_back(detection_of(past_.present()));
    record(*track, steps_);
    return true;
}

void Tracker::update(const Input& input, const Settings& settings, Hindsight& hindsight) {
    if (!std::isfinite(input.elapsed_s)) forget();
    settings_ = &settings;
    hindsight_ = &hindsight;
    rig_ = input.rig;
    scene_s_ = input.time_s;
    elapsed_s_ = input.elapsed_s;
    clock_s_ += std::isfinite(input.elapsed_s) ? input.elapsed_s : longest_gap_s;
    history_.begin(clock_s_);
    std::size_t spots = 0;
    for (const Exposure& exposure : input.exposures) spots += exposure.spots.size();
    for_each_part(share_out_, linkers_.size(), spots, [&](std::size_t camera) {
        const auto exposure = std::ranges::find(input.exposures, camera, &Exposure::camera);
        if (exposure != input.exposures.end()) history_.take(*exposure);
        linkers_[camera].link(history_);
    });
    detections_.clear();
    follow(input.ranged, input.steadier);
    matcher_.search(history_, linkers_, rig_miss_px_, settings, *this);

    tracks_.clear();
    for (const Followed& track : followed_) {
        if (now_s() - track.target.time_s < coasting_s) tracks_.push_back({track.serial, track.confirmed, track.now});
    }
}

}  // namespace vs
