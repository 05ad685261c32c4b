#include "track/tracker.hpp"

#include <bit>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/settings.hpp"

namespace vs {
namespace {

/// A track is listed, as a prediction, for this long after it was last seen.
constexpr double coasting_s = 0.4;
/// What one camera alone sees is followed for this long.
constexpr double longest_adrift_s = 4;
/// Squared sigmas that chance exceeds about once in 10,000 times, in three and in six dimensions.
constexpr double gate_3d = 21, gate_6d = 28;
/// Two tracks that have had every spot in common for this long are one target.
constexpr double longest_borrowing_s = 1;

Detection detection_of(const Target::Taken& taken) {
    return {.position = *taken.fix,
            .cameras = taken.step.cameras,
            .score = taken.step.score,
            .covariance = taken.step.state.pp};
}

bool is_outside(const Grid& grid, glm::dvec3 position) {
    constexpr double margin_voxels = 2;
    const glm::dvec3 at = grid.to_grid(position);
    return glm::distance(at, glm::clamp(at, glm::dvec3(0), glm::dvec3(grid.size))) > margin_voxels;
}

}  // namespace

Tracker::Tracker(std::size_t cameras) : history_(cameras), matcher_(cameras) {
    for (std::size_t camera = 0; camera < cameras; ++camera) linkers_.emplace_back(camera);
}

void Tracker::forget(std::uint64_t last_serial) {
    last_serial_ = std::max(last_serial_, last_serial);
    history_.clear();
    for (Linker& linker : linkers_) linker.clear();
    followed_.clear();
    tracks_.clear();
    detections_.clear();
    rig_miss_px_ = 0;
}

void Tracker::expect(double elapsed_s, std::vector<Prior>& priors, std::vector<Hold>& holds) const {
    if (!std::isfinite(elapsed_s)) return;
    for (const Linker& linker : linkers_) linker.add_holds(clock_s_ + elapsed_s, holds);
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
    constexpr float most_confusion = 0.2F;
    return linkers_[camera].confusion() > most_confusion;
}

Tracker::Reason Tracker::reason_against(const Followed& track) const {
    // Both are estimates, so a target that is just at a limit must get through.
    constexpr double leeway = 1.15;
    const TargetSettings& limits = settings_->targets;
    const bool is_ranged = track.most_cameras == 0;
    if (!is_ranged && track.most_cameras < std::min(settings_->projection.cameras_for_track(), track.looking))
        return &Dropped::too_few_cameras;
    if (limits.max_size != automatic && track.target.width_m > leeway * limits.max_size) return &Dropped::too_large;
    if (limits.max_speed != automatic && track.speed > leeway * limits.max_speed) return &Dropped::too_fast;
    if (limits.keeps_to_volume && is_outside(settings_->grid, track.target.state.position)) return &Dropped::outside;
    return nullptr;
}

/// Applies the scene's limits to a track's new steps, and passes them on in the scene's time.
void Tracker::record(Followed& track, std::span<Step> steps) {
    for (Step& step : steps) {
        const double speed = glm::length(step.state.velocity) - 2 * std::sqrt(trace(step.state.vv));
        track.speed = std::lerp(track.speed, speed, 0.2);
        step.time_s = scene_s_ + (step.time_s - clock_s_);
        step.is_reported = !settings_->targets.keeps_to_volume || !is_outside(settings_->grid, step.state.position);
    }
    if (track.is_sure && !track.confirmed && steps.back().is_placed) {
        const Reason reason = reason_against(track);
        if (track.counted != nullptr) --(dropped_.*track.counted);
        if (reason != nullptr) ++(dropped_.*reason);
        track.counted = reason;
        track.confirmed = reason == nullptr;
    }
    track.now = steps.back();
    hindsight_->add(track.serial, steps, track.confirmed);
}

/// A spot that several tracks claim lies between their targets, so it says little of any one.
void Tracker::share_spots() {
    claimed_.clear();
    for (std::size_t index = 0; index < claims_.size(); ++index) {
        const Claim& claim = claims_[index];
        if (claim.index >= 0)
            claimed_.emplace_back(claim.camera << 32U | static_cast<std::uint32_t>(claim.index), index);
    }
    std::ranges::sort(claimed_);
    for (auto first = claimed_.begin(); first != claimed_.end();) {
        const auto end =
            std::find_if(first, claimed_.end(), [&](const auto& other) { return other.first != first->first; });
        const std::span sharers(std::exchange(first, end), end);
        if (sharers.size() < 2) continue;
        // One that fits much worse than the best, and does not pull the spot its way, is not in it.
        const auto misfit = [&](const auto& sharer) { return glm::length(claims_[sharer.second].miss); };
        const Claim best = claims_[std::ranges::min(sharers, {}, misfit).second];
        glm::dvec2 middle(0);
        int count = 0;
        for (const auto& [spot, index] : sharers) {
            Claim& claim = claims_[index];
            const glm::dvec2 apart = claim.expected - best.expected;
            constexpr double blur_px = 1.2, least_pull = 0.15;
            if (glm::length(apart) > blur_px && glm::dot(best.miss, apart) < least_pull * glm::dot(apart, apart))
                claim.index = -1;
            else
                middle += (claim.expected - middle) / static_cast<double>(++count);
        }
        for (const auto& [spot, index] : sharers) {
            if (count > 1 && claims_[index].index >= 0) claims_[index].share(middle);
        }
    }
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
    track.anchor = track.target.state;
    Step step{now_s(), track.anchor, 0, detection.cameras, detection.score};
    record(track, {&step, 1});
}

void Tracker::follow(std::span<const Detection> ranged) {
    const std::int64_t moment = history_.last();
    claims_.clear();
    for (Followed& track : followed_) {
        track.first_claim = claims_.size();
        const bool is_alive = track.target.holds_a_trail() || now_s() - track.target.placed_s < coasting_s;
        track.asked_agility = is_alive && track.is_sure ? track.target.reach(history_, moment, true, claims_)
                                                        : track.target.agility_until(now_s());
    }
    share_spots();
    ranged_taken_.assign(ranged.size(), false);
    for (std::size_t index = 0; index < followed_.size(); ++index) {
        Followed& track = followed_[index];
        Target& target = track.target;
        const std::size_t end = index + 1 < followed_.size() ? followed_[index + 1].first_claim : claims_.size();
        const std::span claims = std::span(claims_).subspan(track.first_claim, end - track.first_claim);

        const Detection* nearest = nullptr;
        double least = gate_3d;
        const Kalman expected = ranged.empty() ? Kalman() : target.predicted(now_s());
        for (std::size_t other = 0; other < ranged.size() && now_s() - target.placed_s < 1; ++other) {
            const glm::dvec3 off = ranged[other].position - expected.position - expected.velocity * ranged[other].lag_s;
            const glm::dmat3 slack =
                expected.pp + ranged[other].covariance + glm::dmat3(square(0.15 * ranged[other].width_m));
            const double size2 = glm::dot(off, glm::inverse(slack) * off);
            if (size2 < least && !ranged_taken_[other]) std::tie(least, nearest) = std::pair(size2, &ranged[other]);
        }
        if (nearest != nullptr) ranged_taken_[static_cast<std::size_t>(nearest - ranged.data())] = true;

        const double elapsed_s = now_s() - target.time_s;
        Target::Taken taken = target.take(history_, moment, claims, track.asked_agility, nearest);
        track.now = taken.step;
        track.now.time_s = scene_s_;
        if (taken.step.cameras == 0) continue;
        const bool is_borrowed =
            nearest == nullptr && std::ranges::all_of(claims, [&](const Claim& claim) {
                return claim.index < 0 || history_.spot(claim.camera, {moment, claim.index}).owner != 0;
            });
        track.borrowed_s = std::max(track.borrowed_s + (is_borrowed ? elapsed_s : -elapsed_s), 0.0);
        mark_spots(track, claims);
        if (taken.step.is_placed) track.anchor = target.state;
        if (track.most_cameras > 0)
            track.most_cameras = std::max(track.most_cameras, std::popcount(taken.step.cameras));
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
    }
    std::erase_if(followed_, [&](const Followed& track) {
        const Target& target = track.target;
        if (!track.is_sure) return now_s() - target.time_s > (target.hits < 3 ? 0 : coasting_s / 2);
        return now_s() - target.placed_s > longest_gap_s || track.borrowed_s > longest_borrowing_s;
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
    double shortest_s = INFINITY;
    for (const auto& [index, expected] : adrift_) {
        const Followed& track = followed_[index];
        const glm::dvec3 off = match.position - expected.position;
        const bool is_held =
            std::ranges::any_of(match.leads(), [&](const Lead* lead) { return lead->owner == track.mark(); });
        const double slack2 =
            square(0.05 * glm::length(match.velocity)) + square(track.target.offset_m + 3 * track.now.pixel_m);
        if (is_held || glm::dot(off, glm::inverse(expected.pp + glm::dmat3(slack2)) * off) < gate_3d)
            shortest_s = std::min(shortest_s, now_s() - track.target.placed_s);
    }
    return shortest_s;
}

void Tracker::follow_back(const Match& match) {
    const Lead& lead = *match.members[0];
    const Camera& camera = history_.shot(lead.last.moment, lead.camera).camera;
    const double pixel_m = glm::distance(match.position, camera.pose.position) / camera.lens.focal.x;
    const double period_s = linkers_[lead.camera].period_s();
    const double step_m = glm::length(match.velocity) * period_s;
    Target target{.state = {match.position,
                            match.velocity,
                            glm::dmat3(square(100 * pixel_m)),
                            {},
                            glm::dmat3(square((5 * pixel_m + step_m) / period_s))},
                  .time_s = now_s(),
                  .placed_s = now_s(),
                  .agility = square(0.1 * pixel_m + 0.02 * step_m) / std::pow(period_s, 3),
                  .miss_px = std::hypot(match.agreement.miss_px, rig_miss_px_, 0.3F),
                  .founding_miss_px = std::max(match.agreement.miss_px, rig_miss_px_),
                  .ground_m = match.position.z};
    float noise = 1;
    for (const Lead* member : match.leads()) {
        const glm::vec3 stated = history_.spot(member->camera, member->last).seen.covariance;
        noise = std::max(noise, square(match.agreement.noise_px) / (stated.x + stated.z));
        target.eyes[member->camera] = {.held = member->last, .hit_rate = 0.5, .misses = 0};
    }
    for (Target::Eye& eye : target.eyes) eye.noise = noise;

    past_.moments.clear();
    past_.spots.clear();
    past_.own_hits = past_.met = 0;
    Target first = target;
    int meetings = 0;
    for (std::int64_t moment = history_.last(); moment >= history_.first() && target.holds_a_trail() && meetings < 3 &&
                                                target.placed_s - history_.time_s(moment) < longest_adrift_s;
         --moment) {
        claims_.clear();
        const double agility = target.reach(history_, moment, false, claims_);
        std::uint32_t owner = 0;
        int same = 0;
        int own = 0;
        for (Claim& claim : claims_) {
            if (claim.index < 0) continue;
            const std::uint32_t other = history_.spot(claim.camera, {moment, claim.index}).owner;
            own += other == 0 ? 1 : 0;
            if (other == 0) continue;
            if (!is_adrift(other)) claim.share(claim.expected);
            if (same == 0 || (same == 1 && owner != other)) std::tie(owner, same) = std::pair(other, 0);
            same += owner == other ? 1 : 0;
        }
        const Target::Taken taken = target.take(history_, moment, claims_, agility, nullptr);
        if (moment == history_.last()) first = target;
        if (taken.step.cameras == 0) continue;
        meetings = same >= 2 && same > own ? meetings + 1 : 0;
        past_.met = meetings > 0 ? owner : 0;
        past_.own_hits += own > 0 && meetings == 0 && taken.step.is_placed ? 1 : 0;
        past_.moments.push_back(taken);
        for (const Claim& claim : claims_) {
            if (claim.index >= 0) past_.spots.emplace_back(claim.camera, SpotRef{moment, claim.index});
        }
        // What it has learnt by then still holds for the present.
        constexpr std::size_t learning_moments = 12;
        if (past_.moments.size() <= learning_moments) past_.target = target;
    }
    for (std::size_t index = 0; index < max_cameras; ++index) {
        Target::Eye& eye = past_.target.eyes[index];
        eye.held = first.eyes[index].held;
        eye.misses = first.eyes[index].misses;
        eye.log_shade = first.eyes[index].log_shade;
    }
    past_.target.hits = target.hits;
}

/// The track that lost the target of `past_`, if one clearly did.
Tracker::Followed* Tracker::predecessor(const Match& match) {
    Followed* best = nullptr;
    double least = INFINITY;
    for (const auto& [index, expected] : adrift_) {
        Followed& track = followed_[index];
        const Target& lost = track.target;
        if (track.mark() == past_.met) return &track;
        // The earliest placed moment after the loss, which has the most of the way behind it.
        const auto first = std::find_if(past_.moments.rbegin(), past_.moments.rend(), [&](const Target::Taken& taken) {
            return taken.step.is_placed && taken.step.time_s >= lost.placed_s;
        });
        if (first == past_.moments.rend()) continue;
        if (!match.is_new && match.agreement.miss_px > 3 * lost.miss_px + 1) continue;
        const Step& step = first->step;
        const double gap_s = step.time_s - lost.placed_s;
        Kalman ahead = track.anchor;
        ahead.predict(gap_s, std::max(lost.agility, past_.target.agility) * (2 + gap_s / 0.2));
        ahead.pp += glm::dmat3(square(step.offset_m + 0.5 * step.pixel_m));
        const Kalman::Distance distance = ahead.distance_to(step.state);
        const auto followed = std::ranges::count_if(past_.spots, [&](const auto& spot) {
            return history_.spot(spot.first, spot.second).owner == track.mark();
        });
        // A track that could be anywhere by now says nothing.
        constexpr double vaguest_px = 200;
        const bool is_vague = trace(ahead.pp) > square(vaguest_px * step.pixel_m);
        double cost = distance.size2 < gate_6d && !is_vague ? distance.size2 + distance.log_room : INFINITY;
        if (followed >= 3 && lost.time_s >= step.time_s && distance.size2 < 4 * gate_6d) cost = distance.log_room - 20;
        // A ball that is hit starts from where it was, in any direction.
        constexpr double hit_s = 0.15;
        const double speed = std::max(glm::length(track.anchor.velocity), glm::length(step.state.velocity));
        const double slack_m = speed * (gap_s + 0.02) + 3 * std::sqrt(trace(track.anchor.pp + step.state.pp));
        if (std::isinf(cost) && gap_s < hit_s && glm::distance(track.anchor.position, step.state.position) < slack_m)
            cost = 1e3 + gap_s;
        if (cost < least) std::tie(least, best) = std::pair(cost, &track);
    }
    return best;
}

bool Tracker::take(const Match& match) {
    follow_back(match);
    constexpr std::size_t fewest_hits = 3;
    if (past_.moments.empty() || past_.moments.front().step.time_s < now_s() || !past_.moments.front().step.is_placed)
        return false;
    Followed* track = predecessor(match);
    if (track == nullptr &&
        (!match.is_new || past_.own_hits < std::max(fewest_hits, static_cast<std::size_t>(match.agreement.hits / 2))))
        return false;

    // The same measurements are filtered forwards: from the lost track's last state, or from knowing next to nothing.
    std::vector<Target::Taken>& moments = past_.moments;
    Kalman state = moments.back().step.state;
    double time_s = moments.back().step.time_s;
    double placed_s = time_s;
    double gap_agility = 0;
    if (track != nullptr) {
        const Target& lost = track->target;
        const auto first_placed = std::find_if(moments.rbegin(), moments.rend(),
                                               [](const Target::Taken& taken) { return taken.step.is_placed; });
        // What the lost track saw with one camera stays, unless the new one has seen more of that time.
        const bool goes_on = lost.time_s < first_placed->step.time_s;
        state = goes_on ? lost.state : track->anchor;
        time_s = goes_on ? lost.time_s : lost.placed_s;
        placed_s = lost.placed_s;
        while (moments.back().step.time_s <= time_s) moments.pop_back();
        const Step& next = moments.back().step;
        const glm::dvec3 turn = next.state.velocity - state.velocity;
        gap_agility = std::max(lost.agility_until(next.time_s),
                               glm::dot(turn, turn) / (3 * std::max(next.time_s - placed_s, 1e-3)));
        std::erase_if(adrift_, [&](const auto& one) { return &followed_[one.first] == track; });
    } else {
        constexpr double vaguer = 100;
        state = {state.position, state.velocity, state.pp * vaguer, {}, state.vv * vaguer};
        track = &followed_.emplace_back(Followed{.serial = ++last_serial_, .speed = glm::length(match.velocity) / 2});
    }
    steps_.clear();
    for (auto taken = moments.rbegin(); taken != moments.rend(); ++taken) {
        Step& step = steps_.emplace_back(taken->step);
        // Going back, a moment's agility was that of the time after it.
        step.agility = taken == moments.rbegin() ? gap_agility : std::prev(taken)->step.agility;
        state.predict(step.time_s - std::exchange(time_s, step.time_s), step.agility);
        state.update(taken->measurement);
        step.state = state;
        track->most_cameras = std::max(track->most_cameras, std::popcount(step.cameras));
    }
    const int hits = track->target.hits + static_cast<int>(steps_.size());
    track->target = past_.target;
    track->target.state = track->anchor = state;
    track->target.time_s = track->target.placed_s = now_s();
    track->target.hits = hits;
    track->looking = match.looking;
    track->borrowed_s = 0;
    for (const auto& [camera, spot] : past_.spots) history_.spot(camera, spot).owner = track->mark();
    if (moments.front().fix) detections_.push_back(detection_of(moments.front()));
    record(*track, steps_);
    return true;
}

void Tracker::update(const Input& input, const Settings& settings, Hindsight& hindsight) {
    if (!std::isfinite(input.elapsed_s)) forget();
    settings_ = &settings;
    hindsight_ = &hindsight;
    scene_s_ = input.time_s;
    clock_s_ += std::isfinite(input.elapsed_s) ? input.elapsed_s : longest_gap_s;
    history_.add(clock_s_, input.exposures);
    for (Linker& linker : linkers_) linker.link(history_);
    detections_.clear();
    follow(input.ranged);
    matcher_.search(history_, linkers_, rig_miss_px_, settings, *this);

    tracks_.clear();
    for (const Followed& track : followed_) {
        if (now_s() - track.target.time_s < coasting_s)
            tracks_.push_back({track.serial, track.confirmed, track.target.hits, track.now});
    }
}

}  // namespace vs
