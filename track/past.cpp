#include "track/past.hpp"

#include <tuple>
#include <utility>

namespace vs {
namespace {

/// What one camera alone sees is followed back for this long.
constexpr double longest_adrift_s = 3;
/// Squared sigmas in six dimensions that chance exceeds about once in 10,000 times.
constexpr double gate = 28;

/// It knows its place and its velocity only roughly, as the first steps back will measure both.
Target target_of(const History& history, const Match& match, double period_s, double rig_miss_px) {
    const Lead& lead = *match.members[0];
    const Camera& camera = history.shot(lead.last.moment, lead.camera).camera;
    const double pixel_m = glm::distance(match.position, camera.pose.position) / camera.lens.focal.x;
    const double step_m = glm::length(match.velocity) * period_s;
    Target target;
    target.eyes.resize(history.cameras());
    target.state = {match.position,
                    match.velocity,
                    glm::dmat3(square(100 * pixel_m)),
                    {},
                    glm::dmat3(square((5 * pixel_m + step_m) / period_s))};
    target.time_s = target.placed_s = history.time_s(history.last());
    target.agility = square(0.1 * pixel_m + 0.02 * step_m) / std::pow(period_s, 3);
    target.miss_px = std::hypot(static_cast<double>(match.agreement.miss_px), rig_miss_px, 0.2);
    target.ground_m = match.position.z;
    float noise = 1;
    for (const Lead* member : match.leads()) {
        const glm::vec3 stated = history.spot(member->camera, member->last).seen.covariance;
        noise = std::max(noise, square(match.agreement.noise_px) / (stated.x + stated.z));
        target.eyes[member->camera] = {.held = member->last, .hit_rate = 0.5, .misses = 0};
    }
    for (Target::Eye& eye : target.eyes) eye.noise = noise;
    return target;
}

/// The track that owns most of the claims' spots, if that is two or more, and more than are free; otherwise 0.
std::uint32_t main_owner(const History& history, std::int64_t moment, std::span<const Claim> claims, int& free) {
    const auto owner_of = [&](const Claim& claim) { return history.spot(claim.camera, {moment, claim.index}).owner; };
    const auto count_of = [&](std::uint32_t owner) {
        return std::ranges::count_if(claims,
                                     [&](const Claim& claim) { return claim.index >= 0 && owner_of(claim) == owner; });
    };
    free = static_cast<int>(count_of(0));
    for (const Claim& claim : claims) {
        if (claim.index >= 0 && owner_of(claim) != 0 && count_of(owner_of(claim)) > std::max(free, 1))
            return owner_of(claim);
    }
    return 0;
}

}  // namespace

bool Past::follow(const History& history, const Match& match, double period_s, double rig_miss_px,
                  const std::function<bool(std::uint32_t)>& is_placed) {
    constexpr int most_meetings = 3;
    constexpr std::size_t learning_moments = 12;
    Target target = target_of(history, match, period_s, rig_miss_px);
    Target first = target;
    moments_.clear();
    spots_.clear();
    own_hits_ = 0;
    met_ = 0;
    int meetings = 0;
    for (std::int64_t moment = history.last();
         moment >= history.first() && target.holds_a_trail() && meetings < most_meetings &&
         target.placed_s - history.time_s(moment) < longest_adrift_s;
         --moment) {
        claims_.clear();
        target.reach(history, moment, false, claims_);
        const auto share_owned = [&] {
            for (Claim& claim : claims_) {
                const std::uint32_t owner =
                    claim.index >= 0 ? history.spot(claim.camera, {moment, claim.index}).owner : 0;
                if (owner != 0 && !claim.is_shared && is_placed(owner)) claim.share(claim.expected);
            }
        };
        share_owned();
        const double agility = target.choose(history, moment, claims_);
        share_owned();
        const Target::Taken taken = target.take(history, moment, claims_, agility, nullptr);
        if (moment == history.last()) first = target;
        if (taken.step.cameras.none()) continue;
        if (rig_miss_px > 0 && target.is_astray(rig_miss_px)) {
            moments_.resize(moments_.size() - std::min(moments_.size(), learning_moments));
            break;
        }
        int free = 0;
        met_ = main_owner(history, moment, claims_, free);
        meetings = met_ != 0 ? meetings + 1 : 0;
        own_hits_ += free > 0 && met_ == 0 && taken.step.is_placed ? 1 : 0;
        moments_.push_back(taken);
        for (const Claim& claim : claims_) {
            const SpotRef spot{moment, claim.index};
            if (claim.index >= 0) spots_.push_back({claim.camera, spot, history.spot(claim.camera, spot).owner});
        }
        if (moments_.size() <= learning_moments) target_ = target;
    }
    if (moments_.empty()) return false;
    for (std::size_t index = 0; index < first.eyes.size(); ++index) {
        Target::Eye& eye = target_.eyes[index];
        eye.held = first.eyes[index].held;
        eye.misses = first.eyes[index].misses;
        eye.log_shade = first.eyes[index].log_shade;
    }
    return present().step.time_s == history.time_s(history.last()) && present().step.is_placed;
}

bool Past::bears_out(const Match& match) const {
    const auto placed =
        std::ranges::count_if(moments_, [](const Target::Taken& taken) { return taken.step.is_placed; });
    return met_ != 0 || placed >= match.agreement.hits / 2;
}

bool Past::is_its_own(const Match& match) const {
    return std::min(own_hits_, static_cast<int>(moments_.size())) >= std::max(match.agreement.hits / 2, 3);
}

bool Past::is_outdated(const History& history) const {
    const auto is_lost = [&](const Used& used) { return history.spot(used.camera, used.spot).owner != used.owner; };
    return 8 * std::ranges::count_if(spots_, is_lost) > std::ssize(spots_);
}

double Past::cost_of_joining(const Target& lost, const Kalman& anchor, std::uint32_t mark) const {
    // The earliest placed moment after the loss, which has the most of the way behind it.
    const auto first = std::find_if(moments_.rbegin(), moments_.rend(), [&](const Target::Taken& taken) {
        return taken.step.is_placed && taken.step.time_s >= lost.placed_s;
    });
    if (first == moments_.rend()) return INFINITY;
    const Step& step = first->step;
    const double gap_s = step.time_s - lost.placed_s;
    const double speed = std::max(glm::length(anchor.velocity), glm::length(step.state.velocity));
    const auto distance_of = [&](Kalman state, double from_s, const Step& to) {
        const double elapsed_s = to.time_s - from_s;
        // Over a long time, a velocity changes by no more than its own size.
        const double agility = std::max(lost.agility, target_.agility) * 2;
        state.predict(elapsed_s, std::min(agility * (1 + elapsed_s / 0.4),
                                          std::max(0.3 * square(speed) / (elapsed_s + 1e-3), agility / 2)));
        state.pp += glm::dmat3(square(to.offset_m + 0.5 * to.pixel_m));
        return state.distance_to(to.state);
    };
    const Kalman::Distance placed = distance_of(anchor, lost.placed_s, step);
    // One camera has followed it throughout.
    if (placed.size2 < 2 * gate && std::ranges::count(spots_, mark, &Used::owner) >= 3)
        return placed.size2 + placed.log_room - 2 * gate;

    // What single cameras saw at the ends of the gap must fit too, and some camera should have seen it lately.
    constexpr double longest_unseen_s = 3, longest_out_of_sight_s = 0.7;
    const Step& earliest = moments_.back().step;
    const double unseen_s = earliest.time_s - lost.time_s;
    const bool ends_fit = unseen_s < 0 ? unseen_s > -0.5 : distance_of(lost.state, lost.time_s, earliest).size2 < gate;
    // One that flies out of the pictures is seldom the one that flies in.
    const bool is_hidden = lost.is_in_sight && earliest.is_in_sight;
    if (placed.size2 < gate && ends_fit && (is_hidden ? unseen_s < longest_unseen_s : gap_s < longest_out_of_sight_s))
        return placed.size2 + placed.log_room;

    // A ball that is hit starts from where it was, in any direction.
    constexpr double hit_s = 0.15, last_resort = 1e3;
    const double slack_m = speed * (gap_s + 0.02) + 3 * std::sqrt(trace(anchor.pp + step.state.pp));
    return gap_s < hit_s && glm::distance(anchor.position, step.state.position) < slack_m ? last_resort + gap_s
                                                                                          : INFINITY;
}

void Past::replay(Kalman state, double time_s, double first_agility, Target& target, std::vector<Step>& steps) const {
    steps.clear();
    for (auto taken = moments_.rbegin(); taken != moments_.rend(); ++taken) {
        Step& step = steps.emplace_back(taken->step);
        // Going back, a moment's agility was that of the time after it.
        step.agility = taken == moments_.rbegin() ? first_agility : std::prev(taken)->step.agility;
        state.predict(step.time_s - std::exchange(time_s, step.time_s), step.agility);
        state.update(taken->measurement);
        step.state = state;
    }
    const int hits = target.hits + static_cast<int>(steps.size());
    target = target_;
    target.state = state;
    target.time_s = target.placed_s = time_s;
    target.hits = hits;
}

void Past::start(Target& target, std::vector<Step>& steps) {
    // The way back has ended with a good guess, whose measurements must not count twice.
    constexpr double vaguer = 100;
    const Step& first = moments_.back().step;
    replay({first.state.position, first.state.velocity, first.state.pp * vaguer, {}, first.state.vv * vaguer},
           first.time_s, 0, target, steps);
}

void Past::join(Target& target, const Kalman& anchor, std::vector<Step>& steps) {
    const auto first_placed = std::find_if(moments_.rbegin(), moments_.rend(),
                                           [](const Target::Taken& taken) { return taken.step.is_placed; });
    // What the lost track saw with one camera stays, unless this has seen more of that time.
    const bool goes_on = target.time_s < first_placed->step.time_s;
    const Kalman state = goes_on ? target.state : anchor;
    const double time_s = goes_on ? target.time_s : target.placed_s;
    while (moments_.back().step.time_s <= time_s) moments_.pop_back();
    const Step& next = moments_.back().step;
    const glm::dvec3 turn = next.state.velocity - state.velocity;
    const double turning = glm::dot(turn, turn) / (3 * std::max(next.time_s - target.placed_s, 1e-3));
    replay(state, time_s, std::max(target.agility_until(next.time_s), turning), target, steps);
}

void Past::mark(History& history, std::uint32_t owner) const {
    for (const Used& used : spots_) history.spot(used.camera, used.spot).owner = owner;
}

}  // namespace vs
