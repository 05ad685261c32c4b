#include "calibrate/follow/follower.hpp"

#include <algorithm>
#include <utility>

#include "calibrate/follow/creep.hpp"
#include "calibrate/follow/journal.hpp"
#include "calibrate/follow/sway.hpp"
#include "core/geometry/turns.hpp"

namespace vs {
namespace {

using namespace follow;
using Kind = RigChange::Kind;

/// The targets that are asked at a moment, in turn. More would add little. The first few also judge the backgrounds.
constexpr std::size_t most_sights = 24, judging_sights = 3;
/// Creep is brought up to date after this time and this many moments.
constexpr double update_s = 0.25;
constexpr int update_moments = 3;
/// The error that a target's spots keep in one camera, as its wings and the lens put them aside: so many pixels, this
/// share of its width, and for this long.
constexpr double steady_px = 0.15, steady_share = 0.1, steady_s = 1;
/// A rig is corrected once it misses by this much, and the correction leaves no more than this share of that.
constexpr double least_miss_px = 0.4, most_left = 0.6;
/// A rig that misses by less is taken to be exactly as the scene says, which costs nothing.
constexpr double still_px = 0.25;
/// Some turn always suits a lone target, whatever is wrong. So that must miss by more, and for longer.
constexpr double lone_miss_px = 2, lone_s = 15;
/// A correction of no more than these pixels is taken back once the tracks have not needed it for this long.
constexpr double slight_px = 6, needless_s = 3;
/// A jump takes a few updates to be measured. A rig that is corrected sooner than the second was wrong at the start.
constexpr double settling_s = 0.7, starting_s = 3;
/// What the rays leave open of a sway lies along one axis, and is the same in all cameras, so the tracks must take it
/// as this much more. Otherwise they follow it, and their velocities then feed it back through the cameras' lags.
constexpr double coherence = 4;
/// A clock is corrected by this share of the time that passes, at most, so that its frames stay in order.
constexpr double fastest_slew = 0.3;
/// A rig that was mended at the start is right once three cameras have agreed within these pixels for this long.
constexpr double proving_px = 2, proving_s = 2;
/// The tracks' verdict on a background is a mean over this long.
constexpr double verdict_s = 3;

}  // namespace

struct Follower::State {
    struct Unsettled {
        Creep::Jump jump;
        double since_s = 0;
        Journal::Stance before;
    };

    /// What sways as one may be a tree that fills the view, so the tracks have the last word.
    struct Background {
        SeenSway seen;
        double verdict = 0;   ///< From 1 if its turns remove all of the misses, to -1 if they cause them.
        double verdicts = 5;  ///< That it is the mean of. The first few are the benefit of the doubt.
        bool is_believed = true;

        [[nodiscard]] SeenSway applied() const { return is_believed ? seen : SeenSway{}; }
    };

    explicit State(std::size_t count)
        : creep(count),
          settled(count),
          sway(count),
          backgrounds(count),
          journal(count),
          window(count),
          moment(count),
          applied(Vector::Zero(index_of(count))),
          change(applied),
          delays_s(count),
          handed_over_s(count),
          unproven2(count),
          turns(count),
          mounts(count),
          cameras(count),
          shot_s(count, NAN) {}

    [[nodiscard]] std::size_t count() const { return mounts.size(); }
    [[nodiscard]] glm::dvec3 steady_turn(std::size_t camera) const { return triple_at(applied, index_of(camera)); }
    [[nodiscard]] Journal::Stance stance(std::size_t camera) const {
        return {triple_at(creep.state, index_of(camera)),
                creep.state[index_of(camera) + delay_index] + handed_over_s[camera]};
    }
    void note(Kind kind, double at_s, std::size_t camera, std::optional<Journal::Stance> before = {}) {
        journal.note({0, at_s, camera, kind}, cameras[camera], mounts[camera].period_s, before, stance(camera),
                     kind == Kind::creep ? creep.covariance(camera) : glm::dmat3(0));
    }
    [[nodiscard]] double swing2(std::size_t camera) const {
        return sway.mounts()[camera].swing2 + backgrounds[camera].applied().swing2;
    }
    void place(RigState& rig, bool is_expected) const;
    void watch_shots(const History& history);
    void judge_backgrounds(const Misses& misses);
    void measure(const History& history, const Sight& sight, bool judges);
    void find_sway(const History& history);
    void update_creep();
    [[nodiscard]] bool is_slight() const;
    void withdraw();
    void update();

    Creep creep, settled;  ///< The second is as the first was before the jumps that are unsettled.
    Sway sway;             ///< What the backgrounds leave.
    std::vector<Background> backgrounds;
    Journal journal;
    Equations window, moment;
    Vector applied;   ///< What the shots have of the creep's state.
    Vector change;    ///< Room to work in.
    Misses measured;  ///< Likewise.
    std::vector<double> delays_s, handed_over_s;
    /// Two cameras can be brought into line in many ways. So one that was never right may still be off by as much as it
    /// has been turned, which is this variance on each axis.
    std::vector<double> unproven2;
    double proven_s = 0;
    std::vector<Turn> turns;
    std::vector<Creep::Mount> mounts;
    std::vector<Camera> cameras;
    std::vector<double> shot_s;
    std::vector<Misses> swaying;  ///< This moment's, about the steady aims.
    std::vector<Unsettled> unsettled;
    CameraSet followed;
    double time_s = 0, elapsed_s = 0, jumped_s = -INFINITY;
    std::size_t next_sight = 0;

    double window_s = 0;
    int window_moments = 0;
    bool is_correcting = false;
    /// Running means of the tracks' misses, with the rig as the scene has it and as the creep has it.
    double as_given_px = 0, as_found_px = 0, misses_weight = 0;
    /// What no turn mends. It rises only slowly, so that a jump is not taken for it.
    double rough_px = 1;
    double swayed_px2 = 0.25;  ///< A running mean of the squared misses that sway leaves.
    double tracked_s = 0;      ///< In which some target was seen.
    double needed_s = 0;       ///< What that was when the correction last made a difference.
    double at_once = 0;        ///< A running mean of how many were.
};

void Follower::State::place(RigState& rig, bool is_expected) const {
    for (std::size_t camera = 0; camera < count(); ++camera) {
        const Sway::Mount& mount = sway.mounts()[camera];
        const SeenSway seen = backgrounds[camera].applied();
        rig.sways[camera] = seen.turn + (is_expected ? mount.expected() : mount.turn);
        rig.doubts[camera].turn += glm::dmat3(seen.doubt2 + unproven2[camera]);
        rig.clocks[camera].offset_s += handed_over_s[camera] + delays_s[camera];
        if (is_correcting && mounts[camera].period_s > 0) rig.doubts[camera].turn += creep.covariance(camera);

        // The tracks average out the noise of a sway that the rays show, but not the part that they hide.
        if (mount.variance > 0) rig.doubts[camera].turn += glm::dmat3(square(mount.doubt2) / mount.variance);
        const glm::dvec3 turn = steady_turn(camera) + rig.sways[camera];
        if (turn != glm::dvec3(0)) turn_by(rig.cameras[camera].pose, turn);
    }
}

void Follower::State::watch_shots(const History& history) {
    for (std::size_t camera = 0; camera < count(); ++camera) {
        const Shot& shot = history.shot(history.last(), camera);
        Creep::Mount& mount = mounts[camera];
        mount.sway2 = sway.mounts()[camera].swing2;
        if (!shot.is_new || !followed[camera]) continue;
        cameras[camera] = shot.camera;
        mount.pixel = 1 / shot.camera.lens.focal.x;
        const double period_s = shot.time_s - std::exchange(shot_s[camera], shot.time_s);
        if (period_s > 0)
            mount.period_s =
                mount.period_s > 0 ? std::lerp(mount.period_s, std::min(period_s, 2 * mount.period_s), 0.05) : period_s;
    }
}

/// Takes the misses that are left with the steady aims and the backgrounds that are believed. One wind moves the trees
/// of all cameras alike, and then no one of them is to blame. So each is judged beside the other backgrounds as they
/// are believed, beside none of them and beside all, whichever suits it and its absence best.
void Follower::State::judge_backgrounds(const Misses& misses) {
    const auto sways = [&](const Misses::Ray& ray) { return backgrounds[ray.camera].seen.swing2 != 0; };
    if (std::ranges::none_of(misses.rays(), sways)) return;
    CameraSet believed;
    for (const Misses::Ray& ray : misses.rays()) believed.add_if(backgrounds[ray.camera].is_believed, ray.camera);
    const auto miss2_with = [&](CameraSet turned) {
        change.setZero();
        for (const Misses::Ray& ray : misses.rays()) {
            const double more = (turned[ray.camera] ? 1 : 0) - (believed[ray.camera] ? 1 : 0);
            change.segment<3>(index_of(ray.camera)) = more * column_of(backgrounds[ray.camera].seen.turn);
        }
        Misses otherwise = misses;
        otherwise.allow_for(change);
        return square(otherwise.residuals(true));
    };
    for (const Misses::Ray& ray : misses.rays()) {
        if (!sways(ray)) continue;
        const CameraSet own = CameraSet::only(ray.camera);
        double with2 = INFINITY;
        double without2 = INFINITY;
        for (const CameraSet others : {believed, CameraSet(), ~CameraSet()}) {
            with2 = std::min(with2, miss2_with(others | own));
            without2 = std::min(without2, miss2_with(others & ~own));
        }
        Background& background = backgrounds[ray.camera];
        const double rate = std::max(std::min(elapsed_s / verdict_s, 1.0), 1 / ++background.verdicts);
        background.verdict =
            std::lerp(background.verdict, (without2 - with2) / (without2 + with2 + square(still_px)), rate);
    }
}

void Follower::State::measure(const History& history, const Sight& sight, bool judges) {
    Misses& misses = measured;
    if (!misses.take(history, sight, followed)) return;
    sway.listen(misses);
    const std::span<const Misses::Ray> rays = misses.rays();
    std::array<double, max_cameras> weights{};
    if (sway.is_any()) {
        change.setZero();
        for (const Misses::Ray& ray : rays)
            change.segment<3>(index_of(ray.camera)) = -column_of(sway.mounts()[ray.camera].expected());
        misses.allow_for(change);
        swaying.push_back(misses);
    }
    if (judges) judge_backgrounds(misses);

    change = -applied;
    misses.allow_for(change);
    const double given_px = misses.residuals(true);
    change = creep.state;
    misses.allow_for(change);
    const double found_px = misses.residuals(true);
    if (rays.size() >= 3 && found_px < proving_px && proven_s <= proving_s) {
        proven_s += elapsed_s / std::max(at_once, 1.0);
        if (proven_s > proving_s) std::ranges::fill(unproven2, 0);
    }
    const double rate = 1 / ++misses_weight;
    const double widest_px = 1 + 3 * std::max(as_given_px, as_found_px);
    as_given_px = std::lerp(as_given_px, std::min(given_px, widest_px), rate);
    as_found_px = std::lerp(as_found_px, std::min(found_px, widest_px), rate);
    for (std::size_t index = 0; index < rays.size(); ++index) {
        const double steady2 = square(steady_px) + square(steady_share * rays[index].width_px) + square(rough_px) / 2 +
                               square(std::max(found_px - 2 * as_found_px, 0.0));
        weights[index] = 1 / (steady2 * steady_s / elapsed_s + rays[index].noise2);
    }
    misses.add_to(window, weights);
}

/// Twice, as a trail that has gone after something else only shows once the cameras explain the others.
void Follower::State::find_sway(const History& history) {
    change.setZero();
    for (std::size_t camera = 0; camera < count(); ++camera) {
        turns[camera].by = -sway.mounts()[camera].expected();
        change.segment<3>(index_of(camera)) = -column_of(turns[camera].by);
    }
    for (const bool is_last : {false, true}) {
        moment.clear();
        for (const Misses& misses : swaying) {
            Misses left = misses;
            left.allow_for(change);
            const double left_px = left.residuals(true);
            std::array<double, max_cameras> weights{};
            for (std::size_t index = 0; const Misses::Ray& ray : misses.rays())
                weights[index++] =
                    1 / (swayed_px2 + square(steady_share * ray.width_px) / 8 + square(left_px) / 4 + 1e-4);
            if (is_last && swaying.size() > 2)
                swayed_px2 = std::lerp(swayed_px2, std::min(square(left_px), 4 * swayed_px2 + 1e-3), 0.01);
            misses.add_to(moment, weights);
        }
        change = is_last ? change : sway.guess(moment);
    }
    sway.solve(history, moment, elapsed_s);
    for (std::size_t camera = 0; camera < count(); ++camera)
        turns[camera] = {turns[camera].by + sway.mounts()[camera].turn, coherence * sway.mounts()[camera].doubt2};
}

void Follower::State::update_creep() {
    std::vector<Creep::Jump> jumps;
    for (const Unsettled& one : unsettled) {
        if (time_s - one.since_s < settling_s) jumps.push_back(one.jump);
    }
    std::array<Journal::Stance, max_cameras> before;
    for (std::size_t camera = 0; camera < count(); ++camera) before[camera] = stance(camera);
    if (unsettled.empty()) settled = creep;
    if (const std::optional<Creep::Jump> jump = creep.update(window, mounts, window_s, jumps)) {
        const auto is_same = [&](const Unsettled& one) {
            return one.jump.camera == jump->camera && one.jump.is_of_aim == jump->is_of_aim;
        };
        if (std::ranges::none_of(unsettled, is_same))
            unsettled.push_back({*jump, time_s - window_s, before[jump->camera]});
        jumped_s = time_s;
    }
}

/// Whether the tracks could do without every correction. A larger one may be of a camera that sees nothing just now.
bool Follower::State::is_slight() const {
    for (std::size_t camera = 0; camera < count(); ++camera) {
        if (slip_px(cameras[camera], steady_turn(camera)) > slight_px ||
            std::abs(delays_s[camera]) > mounts[camera].period_s)
            return false;
    }
    return true;
}

/// Takes the cameras to be as the scene says again. What was corrected was a fault of a lens, say, in one corner.
void Follower::State::withdraw() {
    is_correcting = false;
    creep.rest(mounts);
    applied.setZero();
    std::ranges::fill(delays_s, 0);
    unsettled.clear();
    for (std::size_t camera = 0; camera < count(); ++camera) journal.take_as_told(camera, stance(camera));
}

void Follower::State::update() {
    const bool is_still = !is_correcting && unsettled.empty() && misses_weight > 0 && as_given_px < still_px;
    is_still ? creep.rest(mounts) : update_creep();
    window.clear();
    if (misses_weight > 0)
        rough_px = std::min(as_found_px, std::lerp(rough_px, as_found_px, std::min(window_s / lone_s, 1.0)));
    misses_weight *= std::exp(-window_s / steady_s);
    window_s = 0;
    window_moments = 0;

    // Jumps that follow each other are the start of sway.
    const bool is_calm = time_s - jumped_s > settling_s;
    const double crowd = std::max(at_once, 1.0);
    const double needed_px = std::max(least_miss_px, lone_miss_px / std::pow(crowd, 1.5));
    const bool is_shown = tracked_s > lone_s / square(crowd) && as_given_px > needed_px;
    if (as_given_px > needed_px / 2 || !is_correcting) needed_s = tracked_s;
    if (tracked_s - needed_s > needless_s && is_slight()) withdraw();
    is_correcting = is_correcting || (is_calm && is_shown && as_found_px < most_left * as_given_px);
    const bool is_starting = tracked_s < starting_s;
    if (is_calm && (is_correcting || time_s - jumped_s > 4 * settling_s)) {
        for (const Unsettled& one : std::exchange(unsettled, {})) {
            if (is_correcting && !is_starting)
                note(one.jump.is_of_aim ? Kind::knock : Kind::slip, one.since_s, one.jump.camera, one.before);
        }
    }
    for (std::size_t camera = 0; camera < count(); ++camera) {
        if (mounts[camera].period_s == 0) continue;
        if (is_correcting && unsettled.empty()) note(is_starting ? Kind::start : Kind::creep, time_s, camera);
        journal.note_sway(time_s, camera, cameras[camera], std::sqrt(3 * swing2(camera)));
    }
}

Follower::Follower(std::size_t cameras) : state_(std::make_unique<State>(cameras)) {}

Follower::Follower(const Follower& other) : state_(std::make_unique<State>(*other.state_)) {}

Follower& Follower::operator=(const Follower& other) {
    if (this != &other) *state_ = *other.state_;
    return *this;
}

Follower::~Follower() = default;

void Follower::follow(CameraSet cameras) {
    for (std::size_t camera = 0; camera < state_->count(); ++camera) {
        if (state_->followed[camera] && !cameras[camera]) reset(camera);
    }
    state_->followed = cameras;
}

bool Follower::follows(std::size_t camera) const {
    return state_->followed[camera];
}

void Follower::reset(std::size_t camera) {
    State& state = *state_;
    state.creep.state.segment<unknowns>(index_of(camera)).setZero();
    state.applied.segment<unknowns>(index_of(camera)).setZero();
    state.delays_s[camera] = state.handed_over_s[camera] = state.unproven2[camera] = 0;
    state.mounts[camera] = {};
    state.unsettled.clear();
    state.sway.still(camera);
    state.backgrounds[camera] = {};
    state.journal.reset(camera);
    state.window.clear();
    // What is wrong with it now is the user's doing, and is followed only if the tracks show that afresh.
    state.is_correcting = !state.applied.isZero(0);
    state.misses_weight = state.tracked_s = state.needed_s = 0;
}

void Follower::reset() {
    State fresh(state_->count());
    fresh.followed = state_->followed;
    fresh.journal = state_->journal;
    for (std::size_t camera = 0; camera < fresh.count(); ++camera) fresh.journal.reset(camera);
    *state_ = std::move(fresh);
}

void Follower::see(std::size_t camera, const SeenSway& sway) {
    State::Background& background = state_->backgrounds[camera];
    background.seen = sway;
    constexpr double clear = 0.1;
    background.is_believed = background.verdict > (background.is_believed ? -clear : clear);
}

void Follower::expect(RigState& rig, double elapsed_s) {
    State& state = *state_;
    state.time_s = rig.time_s;
    state.elapsed_s = std::isfinite(elapsed_s) ? elapsed_s : 0;
    for (std::size_t camera = 0; camera < state.count() && state.is_correcting; ++camera) {
        const Eigen::Index first = index_of(camera);
        state.applied.segment<3>(first) = state.creep.state.segment<3>(first);
        const double most_s = fastest_slew * state.elapsed_s;
        state.delays_s[camera] +=
            std::clamp(state.creep.state[first + delay_index] - state.delays_s[camera], -most_s, most_s);
        state.applied[first + delay_index] = state.delays_s[camera];
    }
    state.place(rig, elapsed_s > 0);
}

std::span<const Steadier::Turn> Follower::steady(const History& history, std::span<const Sight> sights) {
    State& state = *state_;
    if (state.followed.none() || !(state.elapsed_s > 0)) return {};
    state.watch_shots(history);
    const bool was_swaying = state.sway.is_any();
    state.swaying.clear();
    const std::size_t count = std::min(sights.size(), most_sights);
    for (std::size_t asked = 0; asked < count; ++asked)
        state.measure(history, sights[state.next_sight++ % sights.size()], asked < judging_sights);
    if (count > 0) {
        state.tracked_s += state.elapsed_s;
        state.at_once = std::lerp(state.at_once, static_cast<double>(count),
                                  std::min(state.elapsed_s / std::min(state.tracked_s, steady_s), 1.0));
    }
    if (was_swaying) state.find_sway(history);
    if (state.sway.conclude(history, state.elapsed_s) && !state.unsettled.empty()) {
        state.creep = state.settled;
        state.unsettled.clear();
        state.window.clear();
    }
    state.window_s += state.elapsed_s;
    if (++state.window_moments >= update_moments && state.window_s >= update_s) state.update();
    return was_swaying ? state.turns : std::span<const Turn>();
}

void Follower::describe(RigState& rig) const {
    state_->place(rig, false);
}

void Follower::remedy(std::size_t camera, glm::dvec3 turn, double delay_s, double since_s, bool was_right) {
    State& state = *state_;
    if (!follows(camera)) return;
    // The search was made with the rig as it is applied.
    if (!std::exchange(state.is_correcting, true)) state.creep.state.setZero();
    state.creep.state.segment<3>(index_of(camera)) = column_of(turn);
    state.creep.state[index_of(camera) + delay_index] = state.delays_s[camera] + delay_s;
    state.unsettled.clear();
    if (!was_right) {
        state.unproven2[camera] = glm::dot(turn, turn) / 3;
        state.proven_s = 0;
    }
    state.creep.loosen(camera, state.mounts[camera]);
    state.window.clear();
    for (const Kind kind : {Kind::knock, Kind::slip}) state.note(was_right ? kind : Kind::start, since_s, camera);
}

std::span<const double> Follower::delays_s() const {
    return state_->delays_s;
}

double Follower::settled_delay_s(std::size_t camera) const {
    return state_->is_correcting && state_->unsettled.empty() ? state_->creep.state[index_of(camera) + delay_index] : 0;
}

void Follower::hand_over(std::size_t camera) {
    State& state = *state_;
    state.handed_over_s[camera] += std::exchange(state.creep.state[index_of(camera) + delay_index], 0);
    state.delays_s[camera] = state.applied[index_of(camera) + delay_index] = 0;
}

double Follower::handed_over_s(std::size_t camera) const {
    return state_->handed_over_s[camera];
}

const std::shared_ptr<const std::vector<RigChange>>& Follower::changes() const {
    return state_->journal.changes();
}

}  // namespace vs
