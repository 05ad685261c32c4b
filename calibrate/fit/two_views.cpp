#include "calibrate/fit/two_views.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "calibrate/fit/algebra.hpp"
#include "track/triangulation.hpp"

namespace vs::refine {
namespace {

// Lengths in a picture count in half diagonals here, and times in steps of the search.

/// A step is the time in which most things go this far, within these bounds.
constexpr double step_way = 0.04, longest_step_s = 0.25;
/// Trails vote in pieces of so many steps. The first camera gives a fixed number of them, so that the work grows only
/// with the offsets.
constexpr int piece_steps = 10, fewest_steps = 5;
constexpr std::size_t most_pieces = 160, most_at_once = 24;
/// A run is two trails over all the pieces in which both live. Only the longest are guessed with.
constexpr std::size_t most_runs = 48;
/// A guess takes runs until it has this many pieces, or this many runs.
constexpr std::size_t enough_pieces = 5, enough_runs = 4;
/// What lenses that are only roughly known add to a miss, and what a clock does, as a share of the way in a step.
constexpr float lens_error = 0.004F, rough_clock = 0.3F, fine_clock = 0.06F;
constexpr std::size_t most_peaks = 6;
/// The offsets that the scene and the files suggest get more guesses.
constexpr double favoured_s = 1.5;
constexpr int favour = 8;

using Moments = Eigen::Matrix<double, 9, 9>;

/// A camera that looks along z, and keeps its film's times.
Station unplaced(const Station& station) {
    return {.camera = {{}, station.camera.lens}, .readout_s = station.readout_s};
}

/// Stretches a direction in the camera's axes, so that the picture's corners lie at about 1.
glm::dvec3 stretch_of(const Station& station) {
    return {glm::dvec2(station.focal_px() / station.corner_px()), 1};
}

struct Sample {
    glm::vec3 point{0};
    float way = 0;  ///< In a step.
};

/// A trail at each step from `first` on.
struct Sampled {
    std::size_t trail = 0;
    int first = 0;
    std::vector<Sample> samples;

    [[nodiscard]] int end() const { return first + static_cast<int>(samples.size()); }
};

/// One camera's trails, which can be sampled at any phase.
class Sampler {
public:
    Sampler(const Station& station, const Film& film) : stretch_(stretch_of(station)) {
        for (const Trail& trail : film.trails) courses_.emplace_back(unplaced(station), trail, film.period_s);
    }

    /// Of the things that go furthest, in half diagonals a second.
    [[nodiscard]] double usual_speed() const {
        std::vector<double> speeds;
        for (const Course& course : std::span(courses_).first(std::min(courses_.size(), most_at_once))) {
            const double length_s = course.end_s() - course.start_s();
            for (double at_s = 0; at_s < length_s; at_s += std::min(length_s, 1.0) / 2)
                speeds.push_back(stretch_.x * glm::length(course.at(course.start_s() + at_s).rate));
        }
        return median_of(std::move(speeds));
    }

    /// Step k is at the film's time k * step_s - phase_s. The longest trails come first.
    [[nodiscard]] std::vector<Sampled> sample(double step_s, double phase_s) const {
        std::vector<Sampled> all;
        for (std::size_t trail = 0; trail < courses_.size(); ++trail) {
            const Course& course = courses_[trail];
            if (!(course.end_s() - course.start_s() > fewest_steps * step_s)) continue;
            Sampled& one =
                all.emplace_back(Sampled{trail, static_cast<int>(std::ceil((course.start_s() + phase_s) / step_s))});
            while (one.end() * step_s - phase_s <= course.end_s()) {
                const Bearing bearing = course.at(one.end() * step_s - phase_s);
                one.samples.push_back({bearing.direction * stretch_,
                                       static_cast<float>(stretch_.x * glm::length(bearing.rate) * step_s)});
            }
        }
        std::ranges::stable_sort(all, std::greater(), [](const Sampled& one) { return one.samples.size(); });
        return all;
    }

private:
    glm::dvec3 stretch_;
    std::vector<Course> courses_;
};

struct Piece {
    std::size_t trail = 0;
    int first = 0;
    std::span<const Sample> samples;
};

/// Of the longest trails, and spread evenly over them.
std::vector<Piece> pieces_of(std::span<const Sampled> trails) {
    std::vector<Piece> all;
    for (const Sampled& trail : trails) {
        for (int first = trail.first; first + fewest_steps <= trail.end(); first += piece_steps) {
            all.push_back(
                {trail.trail, first,
                 std::span(trail.samples).subspan(first - trail.first, std::min(trail.end() - first, piece_steps))});
        }
        if (all.size() > 3 * most_pieces) break;
    }
    std::vector<Piece> kept;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (kept.size() * all.size() <= index * most_pieces) kept.push_back(all[index]);
    }
    return kept;
}

/// The second camera's trails, by the steps at which they live.
class Timetable {
public:
    explicit Timetable(std::vector<Sampled> trails) : trails_(std::move(trails)) {
        for (const Sampled& trail : trails_) {
            first_ = std::min(first_, trail.first);
            end_ = std::max(end_, trail.end());
        }
        living_.resize(trails_.empty() ? 0 : static_cast<std::size_t>(end_ - first_));
        for (const Sampled& trail : trails_) {
            for (int step = trail.first; step < trail.end(); ++step) {
                auto& living = living_[static_cast<std::size_t>(step - first_)];
                if (living.size() < most_at_once) living.push_back(&trail);
            }
        }
    }
    Timetable(const Timetable&) = delete;
    Timetable& operator=(const Timetable&) = delete;

    [[nodiscard]] int first() const { return first_; }
    [[nodiscard]] int end() const { return end_; }
    [[nodiscard]] std::span<const Sampled* const> at(int step) const {
        if (step < first_ || step >= end_) return {};
        return living_[static_cast<std::size_t>(step - first_)];
    }

private:
    std::vector<Sampled> trails_;
    int first_ = INT32_MAX / 2, end_ = INT32_MIN / 2;
    std::vector<std::vector<const Sampled*>> living_;
};

/// A piece, and a trail of the second camera over the steps that they share.
struct Couple {
    const Piece* piece = nullptr;
    std::size_t trail = 0;
    int first = 0;
    std::span<const Sample> a, b;
};

struct Verdict {
    double score = 0;
    glm::mat3 fundamental{0};
    std::vector<const Couple*> agreeing;
};

glm::mat3 fundamental_of(const Moments& moments) {
    const Vector entries = least_direction(moments);
    return {triple_at(entries, 0), triple_at(entries, 3), triple_at(entries, 6)};
}

/// The couples at one offset.
class Ballot {
public:
    Ballot(std::span<const Piece> pieces, const Timetable& others, int offset, float clock_error)
        : clock_error_(clock_error) {
        for (const Piece& piece : pieces) {
            const int size = static_cast<int>(piece.samples.size());
            for (const Sampled* other : others.at(piece.first + size / 2 - offset)) {
                const int first = std::max(piece.first, other->first + offset);
                const int count = std::min(piece.first + size, other->end() + offset) - first;
                if (count < fewest_steps) continue;
                couples_.push_back({&piece, other->trail, first, piece.samples.subspan(first - piece.first, count),
                                    std::span(other->samples).subspan(first - offset - other->first, count)});
            }
        }
    }

    /// Each piece votes for its best couple, and the further both move, the more that counts.
    [[nodiscard]] Verdict count(const glm::mat3& fundamental) const {
        Verdict verdict{0, fundamental};
        double last = 0;
        for (const Couple& couple : couples_) {
            const double vote = vote_of(couple, fundamental);
            if (vote <= 0) continue;
            if (verdict.agreeing.empty() || verdict.agreeing.back()->piece != couple.piece) {
                verdict.agreeing.push_back(&couple);
                last = 0;
            }
            if (vote <= last) continue;
            verdict.score += vote - std::exchange(last, vote);
            verdict.agreeing.back() = &couple;
        }
        return verdict;
    }

    /// Fits the matrix to all that agree with it, for as long as that gains votes.
    [[nodiscard]] Verdict improved(Verdict verdict) const {
        for (int round = 0; round < 5 && !verdict.agreeing.empty(); ++round) {
            Verdict next = count(fundamental_of(moments_of(verdict.agreeing)));
            if (next.score <= verdict.score) break;
            verdict = std::move(next);
        }
        return verdict;
    }

    [[nodiscard]] Verdict best_guess(int guesses, std::minstd_rand& random) const {
        const std::vector<Run> runs = sound_runs();
        std::vector<double> weights;
        weights.reserve(runs.size());
        for (const Run& run : runs) weights.push_back(square(static_cast<double>(run.couples.size())));
        std::discrete_distribution<std::size_t> draw(weights.begin(), weights.end());
        Verdict best;
        std::vector<std::vector<const Run*>> tried;
        for (int guess = 0; guess < guesses && !runs.empty(); ++guess) {
            std::vector<const Run*> taken;
            Moments moments = Moments::Zero();
            // Some guesses are bolder than others.
            const std::size_t wanted = enough_pieces * (1 + static_cast<std::size_t>(guess) % 3);
            for (std::size_t pieces = 0, draws = 0;
                 pieces < wanted && taken.size() < enough_runs && draws < 3 * enough_runs; ++draws) {
                const Run& run = runs[draw(random)];
                if (std::ranges::any_of(taken, [&](const Run* other) { return other->clashes_with(run); })) continue;
                taken.push_back(&run);
                moments += run.moments;
                pieces += run.couples.size();
            }
            std::ranges::sort(taken);
            if (std::ranges::count(tried, taken) != 0) continue;
            tried.push_back(taken);
            const glm::mat3 fundamental = fundamental_of(moments);
            if (!std::ranges::all_of(taken, [&](const Run* run) { return suits(*run, fundamental); })) continue;
            Verdict verdict = count(fundamental);
            if (verdict.score > 0.6 * best.score) verdict = improved(std::move(verdict));
            if (verdict.score > best.score) best = std::move(verdict);
        }
        return best;
    }

private:
    struct Run {
        std::vector<const Couple*> couples;
        Moments moments;

        [[nodiscard]] bool clashes_with(const Run& other) const {
            const Couple& own = *couples.front();
            const Couple& its = *other.couples.front();
            return (own.trail == its.trail || own.piece->trail == its.piece->trail) &&
                   own.first <= other.couples.back()->first && its.first <= couples.back()->first;
        }
    };

    [[nodiscard]] float tolerance_of(const Sample& a, const Sample& b) const {
        return lens_error + clock_error_ * std::min(a.way, b.way);
    }

    [[nodiscard]] double vote_of(const Couple& couple, const glm::mat3& fundamental) const {
        const auto count = static_cast<float>(couple.a.size());
        float left = count;
        for (std::size_t index = 0; index < couple.a.size() && left > 0; ++index) {
            const glm::vec3 line_a = fundamental * couple.b[index].point;
            const glm::vec3 line_b = couple.a[index].point * fundamental;
            const float slope2 = square(line_a.x) + square(line_a.y) + square(line_b.x) + square(line_b.y);
            left -= square(glm::dot(couple.a[index].point, line_a) / tolerance_of(couple.a[index], couple.b[index])) /
                    slope2;
        }
        if (!(left > 0)) return 0;
        const auto way_of = [](std::span<const Sample> samples) {
            return glm::distance(samples.front().point, samples.back().point);
        };
        return left / count * std::log1p(std::min(way_of(couple.a), way_of(couple.b)) / (4 * lens_error));
    }

    [[nodiscard]] bool suits(const Run& run, const glm::mat3& fundamental) const {
        return 2 * std::ranges::count_if(run.couples,
                                         [&](const Couple* one) { return vote_of(*one, fundamental) > 0; }) >
               std::ssize(run.couples);
    }

    [[nodiscard]] Moments moments_of(std::span<const Couple* const> couples) const {
        Moments moments = Moments::Zero();
        for (const Couple* couple : couples) {
            for (std::size_t index = 0; index < couple->a.size(); ++index) {
                const Sample& a = couple->a[index];
                const Sample& b = couple->b[index];
                const glm::dmat3 outer = glm::outerProduct(a.point / tolerance_of(a, b), b.point);
                const auto row = Eigen::Matrix<double, 9, 1>::Map(&outer[0][0]);
                moments.noalias() += row * row.transpose();
            }
        }
        return moments;
    }

    /// The longest of those that some matrix suits. A long trail may have changed its target, so runs are kept short.
    [[nodiscard]] std::vector<Run> sound_runs() const {
        constexpr std::size_t longest = 8;
        std::vector<Run> runs;
        std::map<std::pair<std::size_t, std::size_t>, std::size_t> places;
        for (const Couple& couple : couples_) {
            std::size_t& place = places.try_emplace({couple.piece->trail, couple.trail}, runs.size()).first->second;
            if (place < runs.size() && runs[place].couples.size() == longest) place = runs.size();
            if (place == runs.size()) runs.emplace_back();
            runs[place].couples.push_back(&couple);
        }
        std::ranges::stable_sort(runs, std::greater(), [](const Run& run) { return run.couples.size(); });
        runs.resize(std::min(runs.size(), most_runs));
        for (Run& run : runs) run.moments = moments_of(run.couples);
        std::erase_if(
            runs, [&](const Run& run) { return run.couples.size() > 2 && !suits(run, fundamental_of(run.moments)); });
        return runs;
    }

    float clock_error_;
    std::vector<Couple> couples_;
};

struct Peak {
    int offset = 0;
    double score = 0;
    glm::mat3 fundamental{0};
};

/// Tries offsets within a step of the peak, and asks for closer agreement.
TwoViews sharpened(const Peak& peak, std::span<const Piece> pieces, const Sampler& second, double step_s,
                   double reach_s) {
    constexpr int parts = 8;
    TwoViews best;
    for (int share = -parts; share <= parts; ++share) {
        const double phase_s = step_s * share / parts;
        if (std::abs(phase_s) > reach_s) continue;
        const Timetable others(second.sample(step_s, phase_s));
        const Ballot rough(pieces, others, peak.offset, rough_clock);
        const Ballot fine(pieces, others, peak.offset, fine_clock);
        const Verdict verdict = fine.improved(fine.count(rough.improved(rough.count(peak.fundamental)).fundamental));
        if (verdict.score <= best.score) continue;
        best = {.lead_s = peak.offset * step_s + phase_s, .score = verdict.score};
        for (const Couple* couple : verdict.agreeing) {
            best.links.push_back({{},
                                  {couple->piece->trail, couple->trail},
                                  (couple->first - 0.5) * step_s,
                                  (couple->first + static_cast<double>(couple->a.size()) - 0.5) * step_s});
        }
    }
    return best;
}

}  // namespace

TwoViews compare_views(const Rig& rig, std::span<const Film> films, std::array<std::size_t, 2> cameras,
                       const Search& search, const std::function<void()>& tick) {
    const auto [a, b] = cameras;
    const Sampler first(rig[a], films[a]);
    const Sampler second(rig[b], films[b]);
    const double step_s =
        std::max({std::min(step_way / std::min(first.usual_speed(), second.usual_speed()), longest_step_s),
                  films[a].period_s, films[b].period_s});
    const std::vector<Sampled> trails = first.sample(step_s, 0);
    const std::vector<Piece> pieces = pieces_of(trails);
    const Timetable others(second.sample(step_s, 0));
    if (pieces.empty()) return {cameras};

    const auto [earliest, latest] = std::ranges::minmax(pieces, {}, &Piece::first);
    const auto from = static_cast<int>(
        std::max<double>(earliest.first - others.end(), std::round((search.expected_s - search.reach_s) / step_s)));
    const auto to = static_cast<int>(
        std::min<double>(latest.first - others.first(), std::round((search.expected_s + search.reach_s) / step_s)));
    std::minstd_rand random(1);
    std::vector<Peak> peaks;
    for (int offset = from; offset <= to; ++offset) {
        tick();
        const auto is_near = [&](double lead_s) { return std::abs(offset * step_s - lead_s) < favoured_s; };
        const bool is_favoured = is_near(search.expected_s) || is_near(search.hinted_s.value_or(INFINITY));
        const Ballot ballot(pieces, others, offset, rough_clock);
        const Verdict verdict = ballot.best_guess(search.guesses * (is_favoured ? favour : 1), random);
        if (verdict.score > 0) peaks.push_back({offset, verdict.score, verdict.fundamental});
    }

    std::ranges::stable_sort(peaks, std::greater(), &Peak::score);
    std::vector<TwoViews> found;
    for (auto peak = peaks.begin(); peak != peaks.end() && found.size() < most_peaks; ++peak) {
        if (std::any_of(peaks.begin(), peak,
                        [&](const Peak& other) { return std::abs(other.offset - peak->offset) <= 1; }))
            continue;
        tick();
        found.push_back(sharpened(*peak, pieces, second, step_s, std::max(search.reach_s, step_s / 2)));
    }
    if (found.empty()) return {cameras};
    TwoViews best = std::ranges::max(found, {}, &TwoViews::score);
    best.cameras = cameras;
    for (Link& link : best.links) link.cameras = cameras;
    for (const TwoViews& other : found) {
        if (std::abs(other.lead_s - best.lead_s) > piece_steps * step_s / 2)
            best.rival_score = std::max(best.rival_score, other.score);
    }
    return best;
}

Pose relative_pose(const Rig& rig, std::span<const Film> films, const TwoViews& views) {
    const Station& a = rig[views.cameras[0]];
    const Station& b = rig[views.cameras[1]];
    std::vector<std::array<glm::dvec3, 2>> rays;
    Moments moments = Moments::Zero();
    for (const Link& link : views.links) {
        const auto course_of = [&](std::size_t side) {
            const Film& film = films[link.cameras[side]];
            return Course(unplaced(rig[link.cameras[side]]), film.trails[link.trails[side]], film.period_s);
        };
        const Course first = course_of(0);
        const Course second = course_of(1);
        if (!(first.start_s() < first.end_s() && second.start_s() < second.end_s())) continue;
        for (const double share : {0.15, 0.5, 0.85}) {
            const double time_s = std::lerp(link.start_s, link.end_s, share);
            rays.push_back({first.at(time_s).direction, second.at(time_s - views.lead_s).direction});
            const glm::dmat3 outer = glm::outerProduct(rays.back()[0] * stretch_of(a), rays.back()[1] * stretch_of(b));
            const auto row = Eigen::Matrix<double, 9, 1>::Map(&outer[0][0]);
            moments.noalias() += row * row.transpose();
        }
    }
    // The essential matrix is the cross product with the baseline, times the second camera's axes.
    const Singular essential(
        glm::matrixCompMult(glm::dmat3(fundamental_of(moments)), glm::outerProduct(stretch_of(a), stretch_of(b))));
    const glm::dmat3 quarter(0, 1, 0, -1, 0, 0, 0, 0, 1);
    Pose best;
    std::ptrdiff_t most = -1;
    for (const glm::dmat3& turn : {quarter, glm::transpose(quarter)}) {
        for (const double side : {1.0, -1.0}) {
            const Pose pose{side * essential.left[2], essential.right * turn * glm::transpose(essential.left)};
            const std::ptrdiff_t in_front = std::ranges::count_if(rays, [&](const auto& both) {
                return crossing_of({{}, both[0]}, {pose.position, both[1] * pose.camera_from_world}).has_value();
            });
            if (in_front > most) std::tie(most, best) = std::pair(in_front, pose);
        }
    }
    return best;
}

}  // namespace vs::refine
