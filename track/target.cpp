#include "track/target.hpp"

#include <numbers>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "track/chance.hpp"
#include "track/prefetch.hpp"
#include "track/wings.hpp"

namespace vs {
namespace {

constexpr double pi = std::numbers::pi;
/// Squared sigmas in two dimensions: to take a new spot, and to give up the one on a trail that is held.
constexpr double taking_gate = 12, keeping_gate = 18;
/// A trail is held through this many pictures without a spot.
constexpr int most_misses = 5;
/// A camera that alone would give its distance again may do so by one spot after this many.
constexpr int most_lone_misses = 24;
/// An acceleration lasts, so over a gap a target strays further than from one frame to the next would suggest. Its
/// agility grows by its own size in this time.
constexpr double manoeuvre_s = 0.2;

/// The variance that a place gains in that time, for each unit of agility.
double straying_in(double elapsed_s) {
    return square(elapsed_s) * std::abs(elapsed_s) / 3;
}

}  // namespace

double Target::agility_until(double at_s) const {
    return agility * (1 + std::max(std::abs(at_s - placed_s) / manoeuvre_s - 0.5, 0.0));
}

Kalman Target::predicted(double at_s) const {
    Kalman result = state;
    result.predict(at_s - time_s, agility_until(at_s));
    return result;
}

bool Target::holds_a_trail() const {
    return std::ranges::any_of(eyes, [](const Eye& eye) { return eye.misses <= most_misses; });
}

void Target::put(Claim& claim, const Shot& shot, int index) const {
    const Eye& eye = eyes[claim.camera];
    const Observation& seen = shot.spots[static_cast<std::size_t>(index)].seen;
    const glm::dvec3 stated = seen.covariance * eye.noise;
    claim.index = index;
    claim.miss = glm::dvec2(seen.pixel) - claim.expected;
    claim.weight = glm::inverse(glm::dmat2(stated.x, stated.y, stated.y, stated.z) +
                                glm::dmat2(square(miss_px / (1 + eye.samples)) + shot.jitter_px2));
}

/// `offset` and `covariance` are the position's after the claims so far, of which there are `support`.
void Target::look_for_spot(const Shot& shot, const Kalman& prior, glm::dvec3 offset, const glm::dmat3& covariance,
                           int support, Claim& claim) const {
    const Eye& eye = eyes[claim.camera];
    const glm::dvec2 moved = claim.moved_by(offset);
    const glm::dmat2 spread = claim.spread_of(covariance);
    const glm::vec2 pixel = claim.expected + moved;
    const double width_px = width_m * glm::length(claim.du);
    const double unsure2 =
        spread[0][0] + spread[1][1] + square(miss_px / (1 + eye.samples)) + eye.noise * (0.7 + square(0.1 * width_px));
    const double density = shot.grid.density(pixel, shot.camera.lens.size);
    const glm::dvec2 velocity = claim.moved_by(prior.velocity);
    // A young trail's velocity is as unsure as a spot over a few frames, which the target's own speed stands in for.
    const glm::dmat2 velocity_weight =
        glm::inverse(claim.spread_of(prior.vv) + glm::dmat2(square(0.15 * glm::length(velocity) + width_px + 5)));
    double least = INFINITY;
    claim.is_shared = claim.is_doubted = false;
    const Claim unclaimed = claim;
    shot.grid.visit(pixel, static_cast<float>(std::sqrt(taking_gate * unsure2)), [&](int index, glm::vec2 /*off*/) {
        const Spot& spot = shot.spots[static_cast<std::size_t>(index)];
        if (spot.is_remnant) return;
        Claim tried = unclaimed;
        put(tried, shot, index);
        const glm::dmat2 all = glm::inverse(tried.weight) + spread;
        const double surprise = size2_of(tried.miss - moved, glm::inverse(all));
        if (surprise > taking_gate) return;
        const bool is_along =
            spot.is_in_trail() && size2_of(glm::dvec2(spot.velocity) - velocity, velocity_weight) < taking_gate;
        if (!is_along && spot.is_in_trail() && (support < 2 || eye.misses > 0)) return;
        // Where its distance is open, trails have to prove themselves as those of a new target do.
        if (support < 2 &&
            (eye.misses > most_lone_misses ||
             (eye.misses > most_misses && (spot.owner != 0 || spot.seen.contrast > 2 * eye.contrast + 10))))
            return;
        // How many spots would be as near by chance. The more that rests on this one, the fewer there may be.
        const double rivals = pi * taking_gate * std::sqrt(glm::determinant(all)) * density * (is_along ? 0.1 : 1);
        const double most_rivals = support >= 2 ? 0.3 : (eye.misses <= 2 ? 0.05 : 0.01);
        const double cost = surprise + 2 * std::log(rivals);
        if (rivals > most_rivals || cost >= least || (spot.seen.is_part && support < 2 && eye.misses > 2)) return;
        least = cost;
        claim = tried;
    });
}

/// Explains a surprise by a sudden turn, or by trails that have gone after something else, whichever is likelier.
/// Returns the agility that is added.
double Target::settle(std::span<Claim> claims, const glm::dmat3& prior, double own_agility, double elapsed_s) const {
    constexpr double turn_cost = 5, turn_factor = 5;
    constexpr int most_turns = 7;
    const auto loosened = [&](double added) { return prior + glm::dmat3(added * straying_in(elapsed_s)); };
    for (;;) {
        const Normal normal = Normal::of(claims);
        const Fit plain(normal, prior);
        if (normal.count == 0 || plain.size2 < 2 * normal.count + 4) return 0;
        Fit best = plain;
        double added = 0;
        double tried = own_agility;
        for (int turn = 1; turn <= most_turns; ++turn) {
            tried *= turn_factor;
            Fit fit(normal, loosened(tried));
            fit.cost += turn_cost + 1.5 * turn;
            if (fit.cost < best.cost) std::tie(best, added) = std::pair(fit, tried);
        }
        const auto worst_in = [&](const Fit& fit) {
            Claim* worst = nullptr;
            double most = 0;
            for (Claim& claim : claims) {
                const double surprise = claim.index >= 0 ? fit.surprise_at(claim) : -1;
                if (worst == nullptr || surprise > most) std::tie(worst, most) = std::pair(&claim, surprise);
            }
            return worst;
        };
        Claim* worst = worst_in(plain);
        if (Fit(Normal::of(claims, worst), prior).cost + keeping_gate + 4 > best.cost) {
            if (added > 0) worst = worst_in(best);
            if (best.surprise_at(*worst) < keeping_gate) return added;
        }
        // Wings and passing things put a spot a little aside. Where little else is near, that is still its trail.
        const glm::dvec2 off = worst->miss - worst->moved_by(Fit(Normal::of(claims, worst), loosened(added)).offset);
        const double surprise = size2_of(off, worst->weight);
        const double spread_px = 0.5 * width_m * glm::length(worst->du);
        if (std::exchange(worst->is_doubted, true) || glm::length(off) > std::min(worst->room_px, 5.0) + spread_px)
            worst->index = -1;
        else
            worst->weight /= std::max(surprise / 6, 1.0);
    }
}

void Target::reach(const History& history, std::int64_t moment, bool forwards, std::vector<Claim>& claims) const {
    // In passes, so that the spots that one asks for have come when a later one reads them.
    for (std::size_t camera = 0; camera < history.cameras(); ++camera) {
        if (history.holds(eyes[camera].held)) prefetch(&history.spot(camera, eyes[camera].held).after);
    }
    const std::size_t first = claims.size();
    for (std::size_t camera = 0; camera < history.cameras(); ++camera) {
        const Shot& shot = history.shot(moment, camera);
        if (!shot.is_new) continue;
        Claim& claim = claims.emplace_back();
        const auto aim_when = [&](double at_s) {
            return claim.aim(shot.camera, state.position + state.velocity * (at_s - time_s));
        };
        bool is_near = aim_when(shot.time_s);
        // Its row says when it is exposed, and that says in which row.
        for (int round = 0; round < 2 && is_near && shot.readout_s != 0; ++round)
            is_near = aim_when(shot.exposed_s(claim.expected));
        if (!is_near) {
            claims.pop_back();
            continue;
        }
        claim.camera = camera;
        claim.expected += eyes[camera].bias;
    }
    for (Claim& claim : std::span(claims).subspan(first)) {
        const SpotRef held = eyes[claim.camera].held;
        const SpotRef next = held.moment == moment ? held : history.next(claim.camera, held, forwards);
        claim.is_held = next.moment == moment;
        if (!claim.is_held) continue;
        claim.index = next.index;
        prefetch(&history.spot(claim.camera, next).seen);
    }
    for (Claim& claim : std::span(claims).subspan(first)) {
        const Shot& shot = history.shot(moment, claim.camera);
        constexpr double rivals = 0.02;
        claim.room_px = std::sqrt(rivals / (pi * shot.grid.density(claim.expected, shot.camera.lens.size)));
    }
    for (Claim& claim : std::span(claims).subspan(first)) {
        const Shot& shot = history.shot(moment, claim.camera);
        int index = claim.index;
        if (!claim.is_held && eyes[claim.camera].misses <= most_misses) {
            auto nearest = static_cast<float>(2.5 + 0.5 * width_m * glm::length(claim.du));
            shot.grid.visit(claim.expected, nearest, [&](int other, glm::vec2 off) {
                if (glm::length(off) <= nearest && !shot.spots[static_cast<std::size_t>(other)].is_remnant)
                    std::tie(nearest, index) = std::pair(glm::length(off), other);
            });
        }
        if (index >= 0) put(claim, shot, index);
    }
}

double Target::choose(const History& history, std::int64_t moment, std::span<Claim> claims) const {
    const double now_s = history.time_s(moment);
    const Kalman prior = predicted(now_s);
    for (Claim& claim : claims) {
        // A trail that has slowly gone after something else shows in the bias.
        const Lens& lens = history.shot(moment, claim.camera).camera.lens;
        const auto blur_px = static_cast<float>(width_m * glm::length(claim.du) +
                                                glm::length(claim.moved_by(prior.position - state.position)));
        const bool has_strayed = glm::length(eyes[claim.camera].bias) > widest_miss_px(lens, blur_px);
        if (has_strayed || (!claim.is_held && !claim.is_shared)) claim.index = -1;
    }
    const double own = agility_until(now_s);
    const double added = settle(claims, prior.pp, own, now_s - time_s);
    const glm::dmat3 loosened = prior.pp + glm::dmat3(added * straying_in(now_s - time_s));
    Normal normal = Normal::of(claims);
    Fit fit(normal, loosened);
    // Cameras that expose at other moments support it too.
    int support = normal.count;
    for (std::size_t camera = 0; camera < history.cameras(); ++camera) {
        const Shot& shot = history.shot(moment, camera);
        support += shot.is_present && !shot.is_new && eyes[camera].misses == 0 ? 1 : 0;
    }
    // Those that saw it last go first.
    for (const bool recent : {true, false}) {
        for (Claim& claim : claims) {
            if (claim.index >= 0 || (eyes[claim.camera].misses <= 2) != recent) continue;
            look_for_spot(history.shot(moment, claim.camera), prior, fit.offset, fit.covariance, support, claim);
            if (claim.index < 0) continue;
            normal.add(claim, claim.miss);
            fit = Fit(normal, loosened);
            support += recent ? 1 : 0;
        }
    }
    return own + added;
}

/// Whether these spots say more for the target than the cameras that have stopped seeing it say against it.
bool Target::is_likely(const History& history, std::int64_t moment, std::span<const Claim> claims) const {
    constexpr double least_for = 2, most_against = 1.9;
    const auto spots = std::ranges::count_if(claims, [](const Claim& claim) { return claim.index >= 0; });
    if (least_for * static_cast<double>(spots) >= most_against * static_cast<double>(std::ssize(claims) - spots))
        return true;
    double log_ratio = 0;
    for (const Claim& claim : claims) {
        if (claim.index >= 0) {
            const Shot& shot = history.shot(moment, claim.camera);
            const double density = shot.grid.density(claim.expected, shot.camera.lens.size);
            log_ratio += std::max(std::log(std::sqrt(glm::determinant(claim.weight)) / (4 * pi * density)), least_for);
        } else if (claim.is_inside) {
            log_ratio += std::log1p(-0.85 * eyes[claim.camera].hit_rate);
        }
    }
    return log_ratio >= 0;
}

/// Returns the cameras that see it: those with a spot, and those whose last picture had one and is still shown.
CameraSet Target::note_cameras(const History& history, std::int64_t moment, std::span<const Claim> claims) {
    CameraSet cameras;
    auto claim = claims.begin();
    for (std::size_t camera = 0; camera < history.cameras(); ++camera) {
        const Shot& shot = history.shot(moment, camera);
        Eye& eye = eyes[camera];
        const bool is_claimed = claim != claims.end() && claim->camera == camera;
        const int index = is_claimed ? (claim++)->index : -1;
        if (index >= 0) {
            eye.held = {moment, index};
            eye.misses = 0;
        } else if (shot.is_new || !shot.is_present) {
            eye.misses = std::min(eye.misses + 1, Eye().misses);
            if (eye.misses > most_misses) eye.held = {};
            // Its bias was for another place.
            if (eye.misses > most_misses) eye.bias *= 0.8;
            if (eye.misses > 4 * most_misses) eye.samples = 0;
        }
        if (shot.is_new) eye.hit_rate = std::lerp(eye.hit_rate, index >= 0 ? 1.0F : 0.0F, 0.15F);
        cameras.add_if(eye.misses == 0, camera);
    }
    return cameras;
}

/// The rays alone show how steadily and how widely each camera misses. What is left of the surprise shows how agile
/// the target is.
void Target::learn(std::span<const Claim> claims, const Kalman& prior, Taken& taken) {
    const Normal normal = Normal::of(claims);
    if (normal.count == 0) return;
    const glm::dmat3 vague = prior.pp * 1e4;
    const Fit alone(normal, vague);
    const double surprise = (Fit(normal, prior.pp).size2 - alone.size2) / std::min(2 * normal.count, 3);
    const double pace = std::max(0.12, 1.0 / (hits + 3));
    const double least_agility = square(0.5 * taken.step.pixel_m);
    agility = std::max(agility * std::exp(pace * clamped(surprise - 0.7, -1.0, 4.0)), least_agility);
    if (normal.count < 2) return;

    taken.fix = prior.position + alone.offset;
    Normal raw;
    for (const Claim& claim : claims) {
        if (claim.index >= 0) raw.add(claim, claim.miss + eyes[claim.camera].bias);
    }
    const glm::dvec3 raw_offset = alone.covariance * raw.pull;
    double misses2 = 0;
    for (const Claim& claim : claims) {
        if (claim.index < 0) continue;
        Eye& eye = eyes[claim.camera];
        if (!claim.is_shared) {
            const glm::dmat2 used = claim.weight * claim.spread_of(alone.covariance);
            const double freedom = 2 - used[0][0] - used[1][1];
            const double excess = size2_of(claim.miss - claim.moved_by(alone.offset), claim.weight) - 0.8 * freedom +
                                  (claim.is_doubted ? 3 : 0);
            eye.noise =
                clamped(eye.noise * static_cast<float>(std::exp(0.4 * pace * std::min(excess, 5.0))), 0.1F, 1e3F);
            eye.bias = glm::mix(eye.bias, claim.miss + eye.bias - claim.moved_by(raw_offset),
                                1.0 / std::min(eye.samples + 2, 12));
            eye.samples = std::min(eye.samples + 1, 30);
        }
        misses2 += glm::dot(eye.bias, eye.bias);
    }
    miss_px = std::lerp(miss_px, std::max(std::sqrt(misses2 / (2 * normal.count - 3)), 0.1), 0.05);
}

void Target::describe(const History& history, std::int64_t moment, std::span<const Claim> claims, Step& step) {
    const glm::dvec3 side =
        glm::cross(state.velocity, glm::dvec3(0, 0, 1)) / (glm::length(glm::dvec2(state.velocity)) + 1e-12);
    glm::dmat3 geometry(0);
    double count = 0;
    double score = 0;
    double narrowest_m = INFINITY;
    double parts = 0;
    double widths_m = 0;
    double rooms = 0;
    double broadest = 0;
    for (const Claim& claim : claims) {
        if (claim.index < 0) continue;
        Eye& eye = eyes[claim.camera];
        const Spot& spot = history.spot(claim.camera, {moment, claim.index});
        const Observation& seen = spot.seen;
        ++count;
        eye.contrast = std::max(seen.contrast, 0.9F * eye.contrast);
        score += std::sqrt(seen.contrast);
        parts += seen.is_part ? 1 : 0;
        narrowest_m = std::min(narrowest_m, width_px_of(seen) / glm::length(claim.du));
        widths_m += width_px_of(seen) / glm::length(claim.du);
        rooms += 1 / claim.room_px;
        geometry += glm::outerProduct(claim.du, claim.du) + glm::outerProduct(claim.dv, claim.dv);
        const float log_shade = seen.shade != 0 && !claim.is_shared ? std::log(std::abs(seen.shade)) : 0;
        const float before = std::exchange(eye.log_shade, log_shade);
        const glm::dvec2 across = claim.moved_by(side);
        if (log_shade == 0 || glm::length(across) <= broadest) continue;
        broadest = glm::length(across);
        step.look.pulse = before != 0 ? log_shade - before : 0;
        step.look.span_px = span_px_of(seen, across / broadest);
        step.look.span_m = step.is_placed ? step.look.span_px / static_cast<float>(broadest) : 0;
    }
    if (count == 0) return;
    const double rate = 1.0 / std::min(hits, 16);
    width_m = std::lerp(width_m, narrowest_m, rate);
    partness = std::lerp(partness, parts / count, rate);
    room_px = 1 / std::lerp(1 / room_px, rooms / count, rate);
    step.score = static_cast<float>(square(score / count));
    if (count < 2) return;
    const double dilution2 = trace(glm::inverse(geometry + glm::dmat3(1e-12 * trace(geometry))));
    constexpr double point_span_px = 1.5;
    if (broadest > 0) excess_span_m = std::lerp(excess_span_m, (step.look.span_px - point_span_px) / broadest, rate);
    // Beating wings move a spot's middle off the body, even where the spot is hardly wider than a point's.
    const double off_body_m = std::max(0.17 * std::max(width_m, widths_m / count), 0.12 * excess_span_m);
    offset_m = static_cast<float>(std::sqrt(square(0.5 * miss_px) * dilution2 + square(off_body_m)));
}

Target::Taken Target::take(const History& history, std::int64_t moment, std::span<Claim> claims, double asked_agility,
                           const Detection* ranged) {
    const double now_s = history.time_s(moment);
    for (const Claim& claim : claims) {
        if (claim.index >= 0) prefetch(&history.spot(claim.camera, {moment, claim.index}).seen);
    }
    const bool is_seen = ranged != nullptr || is_likely(history, moment, claims);
    const CameraSet cameras =
        note_cameras(history, moment, claims) | (ranged != nullptr ? ranged->cameras : CameraSet());
    Taken taken{{now_s, state, asked_agility}};
    Step& step = taken.step;
    step.state.predict(now_s - time_s, asked_agility);
    if (!is_seen || cameras.none()) {
        for (Claim& claim : claims) claim.index = -1;
        return taken;
    }
    const Kalman prior = step.state;
    const Normal normal = Normal::of(claims);
    taken.measurement = {prior.position, normal.information, normal.pull};
    if (ranged != nullptr) taken.measurement.add(ranged->position - prior.velocity * ranged->lag_s, ranged->covariance);
    step.state.update(taken.measurement);
    step.cameras = cameras;
    step.is_placed = ranged != nullptr || cameras.count() >= 2;
    const Camera& camera = history.shot(moment, *cameras.begin()).camera;
    step.pixel_m = ranged != nullptr
                       ? 0
                       : static_cast<float>(glm::distance(prior.position, camera.pose.position) / camera.lens.focal.x);
    if (ranged != nullptr) step.score = ranged->score;

    agility *= std::sqrt(asked_agility / agility_until(now_s));
    state = step.state;
    time_s = now_s;
    if (step.is_placed) placed_s = now_s;
    ++hits;
    learn(claims, prior, taken);
    describe(history, moment, claims, step);
    step.offset_m = offset_m;
    std::size_t looking = history.cameras();
    for (std::size_t index = 0; index < history.cameras(); ++index)
        looking -= history.shot(moment, index).is_new ? 1 : 0;
    // In a crowd, one ray soon belongs to another.
    constexpr double least_room_px = 2;
    step.is_in_sight = is_in_sight =
        room_px > least_room_px &&
        looking + static_cast<std::size_t>(std::ranges::count(claims, true, &Claim::is_inside)) >= 2;
    step.look.has_height = taken.fix.has_value();
    if (taken.fix) step.look.height_m = static_cast<float>(taken.fix->z - ground_m);
    return taken;
}

}  // namespace vs
