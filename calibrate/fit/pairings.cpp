#include "calibrate/fit/pairings.hpp"

#include <algorithm>
#include <numeric>

#include <glm/geometric.hpp>

namespace vs::refine {
namespace {

constexpr std::size_t samples = 12;
constexpr std::size_t degrees = std::tuple_size_v<decltype(Pairing::equations)>;
constexpr std::size_t most_pairings = 1500;
/// In frames. Long trails are taken in pieces, so that one which strays to another target is not all lost.
constexpr double shortest_overlap = 9, longest_piece = 130, shift_step = 3;
/// What errors in positions and lenses add to the miss: a constant, and a share of the distance travelled.
constexpr double steady_error_px = 1, travel_error = 0.003;
/// How far, as an angle, the rays of unrelated things usually miss.
constexpr double chance_miss = 0.1;
constexpr double worst_chi2 = 22;

using Series = std::array<double, samples>;

template <std::size_t count>
double dot(const std::array<double, count>& a, const std::array<double, count>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Orthonormal polynomials over the samples.
const std::array<Series, degrees>& polynomials() {
    static const auto basis = [] {
        std::array<Series, degrees> made{};
        for (std::size_t degree = 0; degree < degrees; ++degree) {
            Series& series = made[degree];
            for (std::size_t at = 0; at < samples; ++at)
                series[at] = std::pow(static_cast<double>(at) - 0.5 * (samples - 1), degree);
            for (const Series& lower : std::span(made).first(degree)) {
                const double share = dot(series, lower);
                for (std::size_t at = 0; at < samples; ++at) series[at] -= share * lower[at];
            }
            const double length = std::sqrt(dot(series, series));
            for (double& value : series) value /= length;
        }
        return made;
    }();
    return basis;
}

/// Two cameras, and the line between them.
struct Baseline {
    glm::dvec3 along;
    double focal_a, focal_b;
    double slack;      ///< The most by which their aims may disagree.
    double roughness;  ///< A factor on what errors in positions and lenses add.

    /// Turns the rays' triple product into pixels.
    [[nodiscard]] double scale(glm::dvec3 a, glm::dvec3 b) const {
        return 1 / std::sqrt((1 - square(glm::dot(along, b))) / square(focal_a) +
                             (1 - square(glm::dot(along, a))) / square(focal_b) + 1e-18);
    }
    [[nodiscard]] bool may_meet(glm::dvec3 a, glm::dvec3 b) const {
        const glm::dvec3 normal_a = glm::cross(along, a);
        const glm::dvec3 normal_b = glm::cross(along, b);
        return glm::dot(normal_a, normal_b) > 0 && glm::dot(along, a - b) > -slack &&
               std::abs(glm::dot(normal_a, b)) < slack * (glm::length(normal_a) + glm::length(normal_b));
    }
};

/// Fills in the equations and the reward. False if the rays cannot meet, or the miss is too ragged.
bool measure(Pairing& pairing, const Baseline& baseline, const Course& first, const Course& second) {
    const Link& link = pairing.link;
    const double middle_s = (link.start_s + link.end_s) / 2;
    const glm::dvec3 middle_a = first.at(middle_s).direction;
    const glm::dvec3 middle_b = second.at(middle_s - pairing.shift_s).direction;
    if (!baseline.may_meet(middle_a, middle_b)) return false;
    const glm::dvec3 across_a = glm::normalize(glm::cross(baseline.along, middle_a)) * baseline.focal_a;
    const glm::dvec3 across_b = glm::normalize(glm::cross(baseline.along, middle_b)) * baseline.focal_b;

    Series misses{};
    Series swing_a{};
    Series swing_b{};
    std::array<Series, 2 * unknowns> slopes{};
    double variance = 0;
    double travel2 = 0;
    for (std::size_t at = 0; at < samples; ++at) {
        const double time_s = link.start_s + (link.end_s - link.start_s) * (static_cast<double>(at) + 0.5) / samples;
        const Bearing a = first.at(time_s);
        const Bearing b = second.at(time_s - pairing.shift_s);
        const double scale = baseline.scale(a.direction, b.direction);
        const glm::dvec3 normal_a = glm::cross(baseline.along, a.direction) * scale;
        const Correction by_a = a.slopes(glm::cross(b.direction, baseline.along) * scale);
        const Correction by_b = b.slopes(normal_a);
        for (std::size_t index = 0; index < unknowns; ++index) {
            slopes[index][at] = by_a[index];
            slopes[unknowns + index][at] = by_b[index];
        }
        // Only the difference of the clocks counts, as the stretch of time is the first camera's.
        slopes[part::delay][at] = -by_b[part::delay];
        misses[at] = glm::dot(normal_a, b.direction);
        swing_a[at] = glm::dot(across_a, a.direction);
        swing_b[at] = glm::dot(across_b, b.direction);
        variance += (square(a.sigma_px) + square(b.sigma_px)) / (2 * samples);
        travel2 += square(baseline.focal_a * glm::distance(a.direction, middle_a));
    }

    const double steady2 = square(baseline.roughness * steady_error_px);
    const double unsteady2 = square(baseline.roughness * travel_error) * travel2;
    double ragged = dot(misses, misses);
    for (std::size_t degree = 0; degree < degrees; ++degree) {
        const Series& polynomial = polynomials()[degree];
        const double noise2 = variance + (degree == 0 ? samples * steady2 : 0) +
                              unsteady2 / static_cast<double>(square(std::max<int>(degree, 1)));
        // Agreement is worth as much as unrelated trails of these shapes would have disagreed.
        const double chance2 = degree == 0 ? samples * square(chance_miss) * baseline.focal_a * baseline.focal_b
                                           : (square(dot(polynomial, swing_a)) + square(dot(polynomial, swing_b))) / 4;
        pairing.reward += 0.5 * (std::log1p(chance2 / noise2) + chance2 / (chance2 + noise2));
        Pairing::Equation& equation = pairing.equations[degree];
        const double weight = 1 / std::sqrt(noise2);
        for (std::size_t index = 0; index < slopes.size(); ++index)
            equation.slopes[index] = weight * dot(polynomial, slopes[index]);
        const double miss = dot(polynomial, misses);
        equation.miss = weight * miss - equation.slopes[unknowns + part::delay] * pairing.shift_s;
        ragged -= square(miss);
    }
    pairing.reward -= 0.5 * std::max(ragged / (variance + square(0.2) * unsteady2) - (samples - degrees), 0.0);
    return pairing.reward > 0;
}

PairBelief prior_of(const Leeway& a, const Leeway& b) {
    PairBelief prior;
    for (std::size_t index = 0; index < unknowns; ++index) {
        prior.covariance[index][index] = square(a.sigmas()[index]);
        prior.covariance[unknowns + index][unknowns + index] = square(b.sigmas()[index]);
    }
    return prior;
}

}  // namespace

double PairBelief::odds_of(const Pairing& pairing) const {
    // A Kalman filter over the equations. Each update to the covariance is kept as a vector, and never applied.
    std::array<PairVector, degrees> gains{};
    PairVector now = mean;
    constexpr std::size_t early = part::delay;
    constexpr std::size_t late = unknowns + part::delay;
    double shift_variance = covariance[early][early] + covariance[late][late] - 2 * covariance[early][late];
    double chi2 = 0;
    double spread = 1;
    for (std::size_t degree = 0; degree < degrees; ++degree) {
        const auto& [miss, slopes] = pairing.equations[degree];
        PairVector& gain = gains[degree];
        for (std::size_t index = 0; index < gain.size(); ++index) gain[index] = dot(covariance[index], slopes);
        for (const PairVector& earlier : std::span(gains).first(degree)) {
            const double share = dot(earlier, slopes);
            for (std::size_t index = 0; index < gain.size(); ++index) gain[index] -= share * earlier[index];
        }
        const double sigma = std::sqrt(1 + std::max(dot(gain, slopes), 0.0));
        const double surprise = (miss + dot(slopes, now)) / sigma;
        chi2 += square(surprise);
        if (!(chi2 < worst_chi2)) return -INFINITY;
        spread *= sigma;
        for (std::size_t index = 0; index < gain.size(); ++index) {
            gain[index] /= sigma;
            now[index] -= gain[index] * surprise;
        }
        shift_variance -= square(gain[late] - gain[early]);
    }
    const double off_s = std::abs(now[late] - now[early] - pairing.shift_s);
    if (off_s > pairing.step_s + 2 * std::sqrt(std::max(shift_variance, 0.0))) return -INFINITY;
    return pairing.reward - 0.5 * chi2 - std::log(spread);
}

std::vector<Pairing> find_pairings(const Rig& rig, const Courses& courses, std::span<const Leeway> leeways,
                                   std::size_t a, std::size_t b, double period_s) {
    const glm::dvec3 between = rig[b].camera.pose.position - rig[a].camera.pose.position;
    if (glm::length(between) < 1e-6) return {};
    const Baseline baseline{glm::normalize(between), rig[a].focal_px(), rig[b].focal_px(),
                            2.5 * (leeways[a].aim + leeways[b].aim),
                            std::max(leeways[a].roughness, leeways[b].roughness)};
    const PairBelief prior = prior_of(leeways[a], leeways[b]);
    const double step_s = shift_step * period_s;
    const double reach = std::round((leeways[a].delay_s + leeways[b].delay_s) / step_s);

    std::vector<Pairing> found;
    const auto keep_best = [&] {
        std::ranges::stable_sort(found, std::greater(), &Pairing::odds);
        found.resize(std::min(found.size(), most_pairings));
    };
    const auto try_piece = [&](std::size_t trail, double start_s, double end_s) {
        const auto is_there = [&](const Course& other) { return other.start_s() < end_s && other.end_s() > start_s; };
        const auto rivals = static_cast<double>(1 + std::ranges::count_if(courses[b], is_there));
        for (std::size_t other = 0; other < courses[b].size(); ++other) {
            const Course& second = courses[b][other];
            const auto first_step = static_cast<int>(std::clamp((start_s - second.end_s()) / step_s, -reach, reach));
            const auto last_step = static_cast<int>(std::clamp((end_s - second.start_s()) / step_s, -reach, reach));
            for (int step = first_step; step <= last_step; ++step) {
                const double shift_s = step * step_s;
                const Link link{{a, b},
                                {trail, other},
                                std::max(start_s, second.start_s() + shift_s),
                                std::min(end_s, second.end_s() + shift_s)};
                if (link.end_s - link.start_s < shortest_overlap * period_s) continue;
                Pairing pairing{link, {}, -std::log(rivals), shift_s, step_s};
                if (!measure(pairing, baseline, courses[a][trail], second)) continue;
                if (const double odds = prior.odds_of(pairing); odds > -8) {
                    pairing.odds = odds;
                    found.push_back(pairing);
                }
                if (found.size() == 4 * most_pairings) keep_best();
            }
        }
    };
    for (std::size_t trail = 0; trail < courses[a].size(); ++trail) {
        const Course& course = courses[a][trail];
        const double length_s = course.end_s() - course.start_s();
        const int pieces = length_s > 0 ? static_cast<int>(std::ceil(length_s / (longest_piece * period_s))) : 0;
        for (int piece = 0; piece < pieces; ++piece)
            try_piece(trail, course.start_s() + length_s * piece / pieces,
                      course.start_s() + length_s * (piece + 1) / pieces);
    }
    keep_best();
    return found;
}

bool clash(const Link& a, const Link& b) {
    const double shared_s = std::min(a.end_s, b.end_s) - std::max(a.start_s, b.start_s);
    return a.cameras == b.cameras && (a.trails[0] == b.trails[0] || a.trails[1] == b.trails[1]) &&
           shared_s > 0.2 * std::min(a.end_s - a.start_s, b.end_s - b.start_s);
}

std::vector<Pairing> likely_pairings(const Rig& rig, const Courses& courses, double roughness, std::size_t a,
                                     std::size_t b, double period_s) {
    std::vector<Leeway> leeways;
    for (const Station& station : rig)
        leeways.push_back({.aim = roughness * steady_error_px / station.focal_px(), .roughness = roughness});
    std::vector<Pairing> likely;
    for (const Pairing& pairing : find_pairings(rig, courses, leeways, a, b, period_s)) {
        const auto clashes = [&](const Pairing& other) { return clash(other.link, pairing.link); };
        if (pairing.odds > 0 && std::ranges::none_of(likely, clashes)) likely.push_back(pairing);
    }
    return likely;
}

}  // namespace vs::refine
