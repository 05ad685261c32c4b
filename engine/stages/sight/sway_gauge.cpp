#include "engine/stages/sight/sway_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/geometry/turns.hpp"

namespace vs {
namespace {

/// Of this grid of patches, those with the most detail in each column become marks.
constexpr int columns = 12, bands = 9, marks_a_column = 2;
/// The room that a mark at the picture's edge has to swing in.
constexpr double rim_px = 12;
constexpr std::size_t fewest_marks = 4;
/// A still picture gets a look this often, and new marks after the second time.
constexpr double longest_pause_s = 0.9, choosing_s = 20;
/// What moves to and fro gets this long to prove to be the camera, and then no more for the second time.
constexpr double trial_s = 3, rest_s = 10;
constexpr double memory_s = 1, trend_s = 8;
/// It takes this many pixels for a camera to sway, and it stands still again below the second.
constexpr double least_px = 0.3, still_px = 0.15;
/// A knock moves the picture too, but not to and fro. Reversals count for about this time.
constexpr double fewest_reversals = 1.5, reversals_s = 4;
/// The slowest sway takes about this long for a radian of its phase.
constexpr double slowest_s = 0.3;
/// No mark's step is known better than this, and the camera's is within the second of what is expected.
constexpr double finest_px = 0.03, surprise_px = Swatch::reach / 2.0;
/// A mark's drift counts as the error that it gives in this time, as it adds up where noise does not.
constexpr double drifting_s = 0.2;

double length2(glm::dvec3 turn) {
    return glm::dot(turn, turn);
}

/// The information that is left with this much more variance on each axis.
glm::dmat2 loosened(const glm::dmat2& information, double variance) {
    return information * glm::inverse(glm::dmat2(1) + variance * information);
}

double sigmas2(const glm::dmat2& information, glm::dvec2 miss) {
    return glm::dot(miss, information * miss);
}

/// How a pixel moves as the camera turns; nothing where the lens sees nothing.
std::optional<glm::dmat3x2> pixel_by_turn(const Lens& lens, glm::vec2 pixel, glm::dvec3 pixels_a_radian) {
    const std::optional<glm::dvec3> ray = Camera{{}, lens}.ray(pixel);
    glm::dmat3x2 by_turn(0);
    for (int axis = 0; axis < 3; ++axis) {
        Camera turned{{}, lens};
        turn_by(turned.pose, glm::dmat3(1)[axis] / pixels_a_radian);
        const std::optional<glm::vec2> moved = ray ? turned.project(*ray) : std::nullopt;
        if (!moved) return std::nullopt;
        by_turn[axis] = *moved - pixel;
    }
    return by_turn;
}

/// Calls `visit(place, corner)` for each patch of the grid. The land is often only a strip along one edge.
template <class Visit>
void for_each_site(glm::ivec2 size, const Visit& visit) {
    const glm::ivec2 room = size - SquareReader::side;
    for (int band = 0; band < bands; ++band) {
        for (int column = 0; column < columns; ++column) {
            const glm::dvec2 place((column + 0.5) / columns, static_cast<double>(band) / (bands - 1));
            visit(place, glm::ivec2(place.x * room.x, std::lerp(rim_px, room.y - rim_px, place.y)));
        }
    }
}

}  // namespace

void SwayGauge::Trend::add(glm::dvec3 turn, double elapsed_s, double held_s) {
    weight = weight * std::exp(-elapsed_s / trend_s) + held_s;
    const double rate = held_s / weight;
    age_s += elapsed_s;
    by_age = (1 - rate) * (by_age - rate * age_s * (turn - mean));
    age2 = (1 - rate) * (age2 + rate * square(age_s));
    age_s *= 1 - rate;
    mean = glm::mix(mean, turn, rate);
}

double SwayGauge::Trend::doubt2(double swing2) const {
    return swing2 * square(slowest_s) / (4 * age2 + square(slowest_s));
}

/// A part of a swing looks like a slope too, so only what is well beyond that counts.
glm::dvec3 SwayGauge::Trend::slope(double swing2) const {
    if (!(age2 > 0)) return glm::dvec3(0);
    const double shown = square(length2(by_age) / age2);
    return -by_age / age2 * (shown / (shown + square(4 * doubt2(swing2)) + 1e-12));
}

void SwayGauge::choose_marks(const SquareReader& reader) {
    std::vector<Mark> all;
    for_each_site(lens_.size, [&](glm::dvec2 place, glm::ivec2 corner) {
        const auto by_turn = pixel_by_turn(lens_, corner + SquareReader::side / 2, pixels_a_radian_);
        if (by_turn && reader.holds(corner))
            all.push_back({.patch = Swatch(reader, corner), .by_turn = *by_turn, .place = place});
    });
    marks_.clear();
    for (const Mark& mark : all) {
        const auto is_better = [&](const Mark& other) {
            return other.place.x == mark.place.x &&
                   std::pair(other.patch.detail(), &other) > std::pair(mark.patch.detail(), &mark);
        };
        if (std::ranges::count_if(all, is_better) < marks_a_column) marks_.push_back(mark);
    }
}

std::optional<std::pair<glm::dvec3, double>> SwayGauge::fit(glm::dvec3 expected, double elapsed_s) const {
    glm::dvec3 step = expected;
    glm::dmat3 covariance(0);
    std::size_t fitting = 0;
    // What counts as a miss shrinks from round to round, so that the fit ends with the marks that agree.
    for (const double slack_px : {surprise_px, 1.0, 0.3, 0.1, finest_px, finest_px}) {
        glm::dmat3 information(1 / square(surprise_px));
        glm::dvec3 pull = information * expected;
        fitting = 0;
        for (const Mark& mark : marks_) {
            if (!mark.step) continue;
            const double drift_px = glm::length(mark.drift) * std::max(elapsed_s, drifting_s);
            const glm::dmat2 own = loosened(mark.step->information, square(finest_px) + square(drift_px));
            const glm::dvec2 miss = mark.step->pixels - mark.by_turn * step;
            const double weight = 1 / (1 + sigmas2(loosened(own, square(slack_px)), miss) / 9);
            const glm::dmat2x3 weighed = glm::transpose(mark.by_turn) * own * weight;
            information += weighed * mark.by_turn;
            pull += weighed * mark.step->pixels;
            fitting += weight > 0.25 && own != glm::dmat2(0) ? 1 : 0;
        }
        covariance = glm::inverse(information);
        step = covariance * pull;
    }
    if (fitting < fewest_marks) return std::nullopt;
    return std::pair(step, covariance[0][0] + covariance[1][1] + covariance[2][2]);
}

void SwayGauge::weigh_marks(glm::dvec3 step, double elapsed_s, double held_s) {
    const double rate = std::max(-std::expm1(-held_s / memory_s), held_s / (course_.trend.weight + drifting_s));
    const glm::dvec3 swung = step - course_.trend.slope(course_.swing2) * elapsed_s;
    for (Mark& mark : marks_) {
        const Swatch::Step own = mark.step.value_or(Swatch::Step{mark.by_turn * step + mark.drift * elapsed_s});
        const glm::dvec2 miss = own.pixels - mark.by_turn * step - mark.drift * elapsed_s;
        const glm::dmat2 information = loosened(own.information, square(finest_px));
        const double moved2 = sigmas2(information, mark.by_turn * swung);
        mark.moved2 = std::lerp(mark.moved2, moved2, rate);
        // A bird that crosses it is no evidence for long.
        mark.missed2 = std::lerp(mark.missed2, std::min(sigmas2(information, miss), 9 + moved2), rate);
        mark.drift += rate * miss / elapsed_s;
    }
}

/// A tree sways too, but its parts differ, and it leaves the rest of the picture alone.
bool SwayGauge::is_rigid() const {
    std::size_t witnesses = 0;
    std::size_t agreeing = 0;
    glm::dvec2 low(1);
    glm::dvec2 high(0);
    for (const Mark& mark : marks_) {
        if (mark.moved2 < 6) continue;
        ++witnesses;
        if (mark.missed2 > 2 + 0.1 * mark.moved2) continue;
        ++agreeing;
        low = glm::min(low, mark.place);
        high = glm::max(high, mark.place);
    }
    const double share = course_.is_swaying ? 1 / 2.0 : 2 / 3.0;
    return agreeing >= fewest_marks && static_cast<double>(agreeing) >= share * static_cast<double>(witnesses) &&
           glm::distance(low, high) > 0.4;
}

bool SwayGauge::look(const SquareReader& reader, double elapsed_s, double period_s) {
    Course& course = course_;
    const glm::dvec3 expected = expected_turn(elapsed_s);
    for (Mark& mark : marks_) mark.step = mark.patch.follow(reader, mark.expected_step(expected, elapsed_s));
    const auto found = fit(expected, elapsed_s);
    if (!found) {
        course = {};
        for (Mark& mark : marks_) mark.drift = glm::dvec2(mark.moved2 = mark.missed2 = 0);
        // It may have moved too far since the last look.
        return std::exchange(had_steps_, false);
    }
    had_steps_ = true;
    const auto [step, noise2] = *found;
    course.turn += step;
    course.velocity = step / elapsed_s;
    // Only a turn that was foreseen stands for the time between two looks.
    const bool is_surprise = length2(step - course.trend.slope(course.swing2) * elapsed_s) > square(least_px);
    const double held_s = is_surprise ? period_s : elapsed_s;
    course.calm_s = is_surprise ? 0 : course.calm_s + elapsed_s;
    course.trend.add(course.turn, elapsed_s, held_s);
    weigh_marks(step, elapsed_s, held_s);
    course.swing = course.turn - course.trend.mean - course.trend.slope(course.swing2) * course.trend.age_s;
    const double rate = std::max(-std::expm1(-held_s / (2 * memory_s)), held_s / course.trend.weight);
    course.swing2 = std::lerp(course.swing2, length2(course.swing), rate);
    course.noise2 = std::lerp(course.noise2, noise2, rate);

    course.reversals *= std::exp(-elapsed_s / reversals_s);
    if (length2(course.swing) > square(least_px) && glm::dot(course.swing, course.heading) <= 0) {
        course.reversals += course.heading == glm::dvec3(0) ? 0 : 1;
        course.heading = course.swing;
    }
    const bool swings = course.is_swaying ? course.swing2 > square(still_px)
                                          : course.swing2 > square(least_px) && course.reversals > fewest_reversals;
    course.is_swaying = swings && pause_s_ == 0 && is_rigid();
    return course.is_swaying || course.calm_s < memory_s || course.swing2 > square(least_px);
}

bool SwayGauge::starts_again(const Lens& lens, double time_s) const {
    return lens != lens_ || !(time_s > frame_s_ && time_s - frame_s_ < longest_pause_s);
}

bool SwayGauge::may_choose(double time_s) const {
    return !course_.is_swaying && time_s > chosen_s_ + choosing_s;
}

glm::dvec3 SwayGauge::expected_turn(double elapsed_s) const {
    return elapsed_s * (pause_s_ > 0 ? course_.trend.slope(course_.swing2) : 0.8 * course_.velocity);
}

bool SwayGauge::order(Cutouts& cutouts, const Frame& frame, const Lens& lens, double time_s) const {
    const bool is_new = starts_again(lens, time_s);
    const double elapsed_s = time_s - looked_s_;
    if (!is_new && elapsed_s < pause_s_) return false;
    if (is_new || may_choose(time_s))
        for_each_site(lens.size, [&](glm::dvec2, glm::ivec2 corner) { SquareReader::order(cutouts, frame, corner); });
    if (is_new) return true;
    for (const Mark& mark : marks_)
        mark.patch.order(cutouts, frame, mark.expected_step(expected_turn(elapsed_s), elapsed_s));
    return true;
}

void SwayGauge::add(const Cutouts& cutouts, const Frame& frame, const Lens& lens, double time_s) {
    const SquareReader reader(cutouts, frame);
    if (starts_again(lens, time_s)) {
        *this = {};
        lens_ = lens;
        pixels_a_radian_ = {lens.focal.y, lens.focal.x, glm::length(glm::dvec2(lens.size)) / std::sqrt(12.0)};
        frame_s_ = looked_s_ = chosen_s_ = time_s;
        return choose_marks(reader);
    }
    const double period_s = time_s - std::exchange(frame_s_, time_s);
    const double elapsed_s = time_s - looked_s_;
    if (elapsed_s < pause_s_) return;
    const bool could_choose = may_choose(time_s);
    looked_s_ = time_s;
    const bool is_restless = look(reader, elapsed_s, period_s);
    restless_s_ = course_.is_swaying || !is_restless ? std::min(restless_s_ + elapsed_s, 0.0) : restless_s_ + elapsed_s;
    if (restless_s_ > trial_s) restless_s_ = -rest_s;
    pause_s_ = is_restless && restless_s_ >= 0 ? 0 : std::min(1.5 * elapsed_s, longest_pause_s);
    if (could_choose && !course_.is_swaying && pause_s_ > 0) {
        chosen_s_ = time_s;
        choose_marks(reader);
    }
}

SeenSway SwayGauge::sway(const Pose& pose) const {
    if (!course_.is_swaying) return {};
    const double each_axis = 1 / (3 * square(pixels_a_radian_.x));
    return {glm::transpose(pose.camera_from_world) * (course_.swing / pixels_a_radian_),
            each_axis * (std::min(course_.noise2, course_.swing2) + course_.trend.doubt2(course_.swing2)),
            each_axis * course_.swing2};
}

}  // namespace vs
