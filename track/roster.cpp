#include "track/roster.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/settings.hpp"
#include "track/prefetch.hpp"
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
/// Going through a row of the table of claims costs this many times less than following its spots.
constexpr std::size_t light_work = 8;

Detection detection_of(const Target::Taken& taken) {
    return {.position = *taken.fix,
            .cameras = taken.step.cameras,
            .score = taken.step.score,
            .covariance = taken.step.state.pp};
}

}  // namespace

void Roster::forget(std::uint64_t last_serial) {
    last_serial_ = std::max(last_serial_, last_serial);
    entries_.clear();
    tracks_.clear();
    expectations_.clear();
    detections_.clear();
    rig_miss_px_ = 0;
}

void Roster::expect(double time_s, std::vector<Prior>& priors) const {
    for (const Expectation& one : expectations_) {
        if (one.is_held) priors.emplace_back(one.prior).position += one.prior.velocity * (time_s - one.time_s);
    }
}

const Roster::Followed* Roster::find(std::uint32_t owner) const {
    const auto entry = std::ranges::lower_bound(entries_, owner, {}, &Entry::mark);
    return entry != entries_.end() && entry->mark == owner ? &*entry->track : nullptr;
}

Roster::Reason Roster::reason_against(const Followed& track) const {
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

/// Puts a track's new steps into the scene's time, with what the scene says of them.
void Roster::describe(Followed& track, std::span<Step> steps) const {
    for (Step& step : steps) {
        // One that has been too fast no longer gets the benefit of the doubt.
        const double doubt = track.counted == &Dropped::too_fast ? 0 : 2 * std::sqrt(trace(step.state.vv));
        const double speed = glm::length(step.state.velocity) - doubt;
        track.speed = track.most_cameras == 0 ? speed : std::lerp(track.speed, speed, 0.2);
        step.time_s = scene_s_ + (step.time_s - now_s());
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
    track.now = steps.back();
}

/// Applies the scene's limits, and passes the steps on.
void Roster::record(Followed& track, std::span<const Step> steps) {
    if (track.is_sure && !track.confirmed && steps.back().is_placed) {
        const Reason reason = reason_against(track);
        recount(dropped_, track.counted, reason);
        track.confirmed = reason == nullptr;
    }
    hindsight_->add(track.serial, steps, track.confirmed);
}

Roster::Entry& Roster::enter(Followed track) {
    track.serial = ++last_serial_;
    const std::uint32_t mark = track.mark();
    return entries_.emplace_back(Entry{Boxed(std::move(track)), mark});
}

void Roster::sum_up(Entry& entry) const {
    const Followed& track = *entry.track;
    const Target& target = track.target;
    entry.miss_px = static_cast<float>(target.miss_px);
    entry.has_ended = track.is_sure ? track.is_over || now_s() - target.placed_s > longest_gap_s
                                    : now_s() - target.time_s > (target.hits < 3 ? 0 : coasting_s / 2);
    entry.is_adrift = track.is_sure && target.placed_s < now_s();
    entry.is_listed = now_s() - target.time_s < coasting_s;
    entry.has_fix = track.taken.fix.has_value();
}

void Roster::start_ranged(const Detection& detection) {
    const double speed = settings_->targets.assumed_speed();
    Entry& entry = enter({.is_sure = false, .origin = detection.position});
    Followed& track = *entry.track;
    track.target = {.state = {detection.position, {}, detection.covariance, {}, glm::dmat3(square(0.3 * speed))},
                    .time_s = now_s(),
                    .placed_s = now_s(),
                    .agility = square(0.1 * speed),
                    .miss_px = 1,
                    .width_m = detection.width_m,
                    .hits = 1};
    track.target.eyes.resize(history_->cameras());
    track.anchor = track.target.state;
    Step step{now_s(), track.anchor, 0, detection.cameras, detection.score};
    describe(track, {&step, 1});
    record(track, {&step, 1});
    sum_up(entry);
}

/// Gives each track the nearest thing that a depth camera has found, the oldest track first.
void Roster::share_out_ranged(std::span<const Detection> ranged) {
    constexpr double longest_s = 1;
    ranged_taken_.assign(ranged.size(), false);
    if (ranged.empty()) return;
    for (Entry& entry : entries_) {
        Followed& track = *entry.track;
        if (now_s() - track.target.placed_s > longest_s) continue;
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

/// What follows from a track's step for itself.
void Roster::conclude_step(Entry& entry) {
    Followed& track = *entry.track;
    const Target& target = track.target;
    Step& step = track.taken.step;
    entry.awaits_record = false;
    entry.is_seen = step.cameras.any();
    if (!entry.is_seen) {
        track.now = step;
        track.now.time_s = scene_s_;
        return;
    }
    if (step.is_placed) track.anchor = target.state;
    if (track.most_cameras > 0) track.most_cameras = std::max(track.most_cameras, step.cameras.count());
    if (!track.is_sure) {
        const double travel_m =
            glm::distance(target.state.position, track.origin) - 3 * std::sqrt(2 * trace(target.state.pp));
        const int patience = settings_->targets.patience;
        track.is_sure = target.hits >= patience
                            ? travel_m > 0.3 * target.width_m
                            : target.hits >= std::max(patience / 2, 3) && travel_m > 3 * target.width_m;
    }
    describe(track, {&step, 1});
    track.is_over = track.ranged == nullptr && step.is_placed && target.is_astray(rig_miss_px_);
    // Recording any other changes what the tracks have in common.
    entry.awaits_record = !track.confirmed || !hindsight_->has(track.serial);
    if (!entry.awaits_record) record_step(track);
}

void Roster::note_borrowing(Entry& entry, bool is_borrowed) const {
    entry.borrowed_s = std::max(entry.borrowed_s + (is_borrowed ? elapsed_s_ : -elapsed_s_), 0.0);
    if (entry.borrowed_s > longest_borrowing_s && entry.track->is_sure) entry.has_ended = true;
}

void Roster::record_step(Followed& track) {
    record(track, {&track.taken.step, 1});
    // Going astray takes a while to show.
    constexpr double showing_s = 0.4;
    if (track.is_over) hindsight_->take_back(track.serial, scene_s_ - showing_s);
}

/// A crowd's passes wait for memory, so each asks for the next track's in time, and for no more than it will use.
template <class Work>
void Roster::for_each_track(Use use, const Work& work) {
    const std::size_t count = entries_.size();
    for_each_range(share_out_, count, count * history_->cameras(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            if (index + 2 < end) {
                const Followed& later = *entries_[index + 2].track;
                prefetch(&later.target);
                prefetch(&later.claims);
                if (use != Use::claims) prefetch(&later.taken);
                if (use == Use::step) prefetch(&later.now);
            }
            if (index + 1 < end && use != Use::step) {
                const Followed& next = *entries_[index + 1].track;
                prefetch(next.target.eyes.data(), std::min<std::size_t>(next.target.eyes.size(), 16));
                prefetch(next.claims.data(), std::min<std::size_t>(next.claims.size(), 16));
            }
            work(index, *entries_[index].track);
        }
    });
}

template <class Work>
void Roster::for_each_shot(const Work& work) {
    for_each_part(share_out_, history_->cameras(), entries_.size() * history_->cameras() / light_work,
                  [&](std::size_t camera) { work(camera, history_->shot(history_->last(), camera)); });
}

void Roster::reach() {
    sights_.resize(entries_.size());
    for_each_track(Use::claims, [&](std::size_t index, Followed& track) {
        track.claims.clear();
        track.ranged = nullptr;
        const bool is_alive = track.target.holds_a_trail() || now_s() - track.target.placed_s < 2 * coasting_s;
        if (is_alive && track.is_sure) track.target.reach(*history_, history_->last(), true, track.claims);
        sharing_.post(index, track.claims);
        const bool is_sighted = track.confirmed && track.now.is_placed && track.now.cameras.any();
        sights_[index] = {is_sighted ? &track.target : nullptr, track.claims};
    });
    for_each_shot([&](std::size_t camera, const Shot& shot) { sharing_.settle(camera, shot); });
}

/// Returns whether that has turned a camera.
bool Roster::steady(Steadier& steadier) {
    std::erase_if(sights_, [](const Steadier::Sight& sight) { return sight.target == nullptr; });
    const std::span<const Steadier::Turn> turns = steadier.steady(*history_, sights_);
    if (turns.empty()) return false;
    for_each_shot([&](std::size_t camera, Shot& shot) {
        if (shot.is_new) shot.turn(turns[camera].by, turns[camera].doubt2);
    });
    return true;
}

void Roster::follow(const Tracker::Input& input, const Surroundings& surroundings) {
    history_ = surroundings.history;
    linkers_ = surroundings.linkers;
    settings_ = surroundings.settings;
    hindsight_ = surroundings.hindsight;
    rig_ = input.rig;
    scene_s_ = input.time_s;
    elapsed_s_ = input.elapsed_s;
    const std::int64_t moment = history_->last();

    sharing_.resize(history_->cameras(), entries_.size());
    reach();
    if (input.steadier != nullptr && steady(*input.steadier)) reach();
    for_each_track(Use::claims, [&](std::size_t index, Followed& track) {
        track.asked_agility = track.target.choose(*history_, moment, track.claims);
        sharing_.post(index, track.claims);
    });
    for_each_shot([&](std::size_t camera, const Shot& shot) { sharing_.settle(camera, shot); });
    share_out_ranged(input.ranged);
    for_each_track(Use::both, [&](std::size_t index, Followed& track) {
        track.taken = track.target.take(*history_, moment, track.claims, track.asked_agility, track.ranged);
        // A track owns its spots, and those within its target's width, which are its wings.
        sharing_.post(index, track.claims, track.confirmed ? 0.7 * track.target.width_m : 0);
        sharing_.set_mark(index, track.mark(), track.taken.step.is_placed);
    });
    const auto mark = [&] { for_each_shot([&](std::size_t camera, Shot& shot) { sharing_.mark(camera, shot); }); };
    const auto conclude = [&] {
        for_each_track(Use::step, [&](std::size_t index, const Followed& /*track*/) {
            conclude_step(entries_[index]);
            sum_up(entries_[index]);
        });
    };
    at_once(share_out_, entries_.size() * history_->cameras() / light_work, mark, conclude);

    for (std::size_t index = 0; index < entries_.size(); ++index) {
        Entry& entry = entries_[index];
        if (entry.is_seen) note_borrowing(entry, sharing_.is_borrowed(index) && entry.track->ranged == nullptr);
        if (entry.awaits_record) record_step(*entry.track);
        // It tends to the median.
        if (entry.has_fix) rig_miss_px_ += (entry.miss_px > rig_miss_px_ ? 0.01F : -0.01F) * (rig_miss_px_ + 0.1F);
    }
    std::erase_if(entries_, [](const Entry& entry) { return entry.has_ended; });
    for (std::size_t index = 0; index < input.ranged.size(); ++index) {
        if (!ranged_taken_[index]) start_ranged(input.ranged[index]);
    }
    adrift_.clear();
    may_be_adrift_.reset();
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        if (!entries_[index].is_adrift) continue;
        const Followed& track = *entries_[index].track;
        const Kalman expected = track.target.predicted(now_s());
        adrift_.push_back({track.mark(), index, expected.position, expected.pp,
                           square(track.target.offset_m + 3 * track.now.pixel_m), now_s() - track.target.placed_s});
        may_be_adrift_.set(track.mark() % may_be_adrift_.size());
    }
}

bool Roster::is_adrift(std::uint32_t owner) const {
    return may_be_adrift_[owner % may_be_adrift_.size()] &&
           std::ranges::find(adrift_, owner, &Adrift::mark) != adrift_.end();
}

double Roster::lost_for_s(const Match& match) const {
    // A target that one camera still follows is only partly lost.
    constexpr double held_share = 0.3;
    const bool is_owned = std::ranges::any_of(match.leads(), [](const Lead* lead) { return lead->owner != 0; });
    const double own_slack2 = square(0.05 * glm::length(match.velocity));
    double shortest_s = INFINITY;
    for (const Adrift& track : adrift_) {
        const glm::dvec3 off = match.position - track.position;
        const bool is_held =
            is_owned && std::ranges::any_of(match.leads(), [&](const Lead* lead) { return lead->owner == track.mark; });
        const double slack2 = own_slack2 + track.slack2;
        if (is_held || (glm::dot(off, off) < gate_3d * (trace(track.covariance) + slack2) &&
                        glm::dot(off, glm::inverse(track.covariance + glm::dmat3(slack2)) * off) < gate_3d))
            shortest_s = std::min(shortest_s, (is_held ? held_share : 1) * track.lost_s);
    }
    return shortest_s;
}

std::optional<Roster::Adrift> Roster::predecessor(const Past& past, const Match& match) const {
    std::optional<Adrift> best;
    double least = INFINITY;
    for (const Adrift& one : adrift_) {
        const Followed& track = *entries_[one.index].track;
        if (one.mark == past.met()) return one;
        if (!match.is_new && match.agreement.miss_px > 3 * track.target.miss_px + 1) continue;
        const double cost = past.cost_of_joining(track.target, track.anchor, one.mark);
        if (cost < least) std::tie(least, best) = std::pair(cost, one);
    }
    return best;
}

/// Once the candidate's past has given the track its target and its steps.
void Roster::adopt(Followed& track, const Match& match, Candidate& candidate) const {
    track.anchor = track.target.state;
    track.looking = match.looking;
    track.taken = candidate.past.present();
    for (const Step& step : candidate.steps) track.most_cameras = std::max(track.most_cameras, step.cameras.count());
    describe(track, candidate.steps);
}

void Roster::expect_offers(std::size_t count) {
    candidates_.resize(std::max(candidates_.size(), count));
}

bool Roster::weigh(std::size_t number, const Match& match) {
    Candidate& candidate = candidates_[number];
    Past& past = candidate.past;
    const auto is_placed = [this](std::uint32_t owner) { return !is_adrift(owner); };
    if (!past.follow(*history_, match, linkers_[match.members[0]->camera].period_s(), rig_miss_px_, is_placed) ||
        !past.bears_out(match))
        return false;
    candidate.predecessor = predecessor(past, match);
    if (candidate.predecessor) return true;
    if (!match.is_new || !past.is_its_own(match)) return false;
    candidate.track = {.speed = glm::length(match.velocity) / 2};
    past.start(candidate.track.target, candidate.steps);
    adopt(candidate.track, match, candidate);
    return true;
}

bool Roster::take(std::size_t number, const Match& match) {
    Candidate& candidate = candidates_[number];
    const std::optional<Adrift>& lost = candidate.predecessor;
    if ((lost && !is_adrift(lost->mark)) || candidate.past.is_outdated(*history_)) return false;
    Entry& entry = lost ? entries_[lost->index] : enter(std::move(candidate.track));
    Followed& track = *entry.track;
    if (lost) {
        std::erase_if(adrift_, [&](const Adrift& one) { return one.mark == entry.mark; });
        entry.borrowed_s = 0;
        candidate.past.join(track.target, track.anchor, candidate.steps);
        adopt(track, match, candidate);
    }
    if (rig_miss_px_ == 0) rig_miss_px_ = static_cast<float>(track.target.miss_px);
    candidate.past.mark(*history_, entry.mark);
    record(track, candidate.steps);
    sum_up(entry);
    return true;
}

void Roster::list() {
    std::uint32_t listed = 0, detected = 0;
    for (Entry& entry : entries_) {
        entry.listed_at = entry.is_listed ? listed++ : 0;
        entry.detected_at = entry.has_fix ? detected++ : 0;
    }
    tracks_.resize(listed);
    expectations_.resize(listed);
    detections_.resize(detected);
    for_each_part(share_out_, entries_.size(), entries_.size(), [&](std::size_t index) {
        if (index + 2 < entries_.size()) {
            const Followed& later = *entries_[index + 2].track;
            prefetch(&later.target);
            prefetch(&later.now);
        }
        const Entry& entry = entries_[index];
        const Followed& track = *entry.track;
        const Target& target = track.target;
        if (entry.has_fix) detections_[entry.detected_at] = detection_of(track.taken);
        if (!entry.is_listed) return;
        tracks_[entry.listed_at] = {track.serial, track.confirmed, track.now};
        expectations_[entry.listed_at] = {{target.state.position, target.state.velocity, target.width_m},
                                          target.time_s,
                                          track.is_sure && now_s() - target.placed_s <= coasting_s};
    });
}

}  // namespace vs
