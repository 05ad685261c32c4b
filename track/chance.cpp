#include "track/chance.hpp"

#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>

#include "track/polynomials.hpp"
#include "track/triangulation.hpp"

namespace vs {
namespace {

constexpr std::size_t most_samples = 24, fewest_samples = 4;
/// So many trails around the match are asked, and the likest of them show how densely trails lie there.
constexpr std::size_t most_neighbours = 64, likest = 12;
/// No agreement counts as closer than this, in pixels: in its mean, and in each of its other numbers.
constexpr float finest_miss_px = 0.15F, finest_shape_px = 0.03F;
/// The neighbours may lower the chance that was guessed without them by this much, as a logarithm.
constexpr double most_help = 2;
/// Each number could have been held to any tolerance, and the one that suits it best is taken. So a match counts as
/// this many times looser in each than it is, and looser still where it is further off than a target's trails usually
/// are.
constexpr float hindsight = 1.5F;

/// That further factor, as a logarithm. Its inverses add up to 1 over all the octaves by which a number may be off.
float log_sloppiness(float off, float usual) {
    return 2 * std::log1p(std::log(std::max(std::abs(off) / usual, 1.0F)));
}

/// Five orders on one axis or three on two, and what is left.
constexpr std::size_t most_numbers = 7;
using Numbers = std::array<float, most_numbers>;
using Rays = std::array<glm::vec3, most_samples>;

/// Takes out the one sample that stands far off from those beside it, if there is one, as when a spot was wrong.
void remove_spike(std::span<float> series) {
    constexpr float standing_out = 6;
    float sum = 0;
    float most = 0;
    std::size_t worst = 0;
    for (std::size_t index = 1; index + 1 < series.size(); ++index) {
        const float bend = std::abs(series[index] - 0.5F * (series[index - 1] + series[index + 1]));
        sum += bend;
        if (bend > most) std::tie(most, worst) = std::pair(bend, index);
    }
    // It bends the series at its neighbours too, by as much in all.
    const auto others = static_cast<float>(series.size()) - 5;
    if (others >= 4 && most * others > standing_out * (sum - 2 * most) && most > 0)
        series[worst] = 0.5F * (series[worst - 1] + series[worst + 1]);
}

struct Shape {
    glm::vec2 mean{0};
    Numbers numbers{};
};

/// Some times that are evenly spaced, and for each a way to measure a ray's miss in pixels: from a plane on one axis,
/// or from a point on two.
struct Gauge {
    std::size_t count = 0, axes = 1;
    std::array<double, most_samples> times_s{};
    std::array<Rays, 2> across{};
    Numbers motion{};  ///< How far a trail would be off if it moved like the match, but in any direction.

    [[nodiscard]] int orders() const { return clamped((static_cast<int>(count) - 2) / 2, 1, axes == 1 ? 5 : 3); }
    [[nodiscard]] std::size_t dimensions() const { return static_cast<std::size_t>(orders()) * axes + 1; }
    [[nodiscard]] std::span<const double> times() const { return std::span(times_s).first(count); }

    [[nodiscard]] Shape shape_of(const Rays& rays, const Polynomials& basis) const {
        Shape shape;
        float squares = 0;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            std::array<float, most_samples> all{};
            const std::span series = std::span(all).first(count);
            for (std::size_t index = 0; index < count; ++index)
                series[index] = glm::dot(across[axis][index], rays[index]);
            remove_spike(series);
            shape.mean[static_cast<int>(axis)] = basis.remove(0, series);
            for (int order = 1; order <= orders(); ++order)
                shape.numbers[static_cast<std::size_t>(order - 1) * axes + axis] = basis.remove(order, series);
            for (const float rest : series) squares += square(rest);
        }
        shape.numbers[dimensions() - 1] =
            std::sqrt(squares / static_cast<float>(axes * (count - 1 - static_cast<std::size_t>(orders()))));
        return shape;
    }

    /// `focal` takes an angle of those rays to the pixels of the gauge.
    void add_motion(const Rays& rays, float focal, const Polynomials& basis) {
        // One leap, as from a flicker to the next, is no motion.
        const std::size_t third = std::max<std::size_t>((count - 1) / 3, 1);
        std::array ways{glm::distance(rays[0], rays[third]), glm::distance(rays[third], rays[count - 1 - third]),
                        glm::distance(rays[count - 1 - third], rays[count - 1])};
        std::ranges::sort(ways);
        if (ways[1] < 0.2F * ways[2]) return;
        Numbers squares{};
        for (int axis = 0; axis < 3; ++axis) {
            std::array<float, most_samples> all{};
            for (std::size_t index = 0; index < count; ++index)
                all[index] = (rays[index][axis] - rays[0][axis]) * focal;
            for (int order = 1; order <= orders(); ++order)
                squares[static_cast<std::size_t>(order - 1)] +=
                    square(basis.remove(order, std::span(all).first(count)));
        }
        for (std::size_t index = 0; index + 1 < dimensions(); ++index)
            motion[index] = std::max(motion[index], std::sqrt(squares[index / axes] / 2));
    }
};

/// One trail against a gauge.
struct Test {
    const Lead* lead = nullptr;
    Gauge gauge;
    Census::Kind kind;  ///< Its own, but only as old as the gauge is long.
    double rivals = 0;
    float miss_px = 0, noise_px = 0;
    double room = 0;       ///< The length or the area, in pixels, in which a trail is as near.
    Numbers leeway{};      ///< By how much each of its other numbers is off.
    double log_price = 0;  ///< Of being further off than is usual.
    double log_guess = 0;  ///< The chance as far as it can be told without the neighbours.
};

double log_determinant(std::array<std::array<double, most_numbers>, most_numbers> matrix, std::size_t size) {
    double sum = 0;
    for (std::size_t pivot = 0; pivot < size; ++pivot) {
        sum += std::log(matrix[pivot][pivot]);
        for (std::size_t row = pivot + 1; row < size; ++row) {
            const double factor = matrix[row][pivot] / matrix[pivot][pivot];
            for (std::size_t column = pivot; column < size; ++column)
                matrix[row][column] -= factor * matrix[pivot][column];
        }
    }
    return sum;
}

double overall_density(double rivals, const Lens& lens, std::size_t axes) {
    const double area = static_cast<double>(lens.size.x) * lens.size.y;
    return rivals / (axes == 1 ? std::sqrt(area) : area);
}

double room_within(double reach, std::size_t axes) {
    return axes == 1 ? 2 * reach : std::numbers::pi * square(reach);
}

/// Nothing if the trail misses by more than a rig does.
std::optional<Test> test_of(const Lead& lead, const Rays& rays, const Gauge& gauge, const Polynomials& basis,
                            const Lens& lens, float rig_miss_px) {
    const Shape shape = gauge.shape_of(rays, basis);
    const std::size_t last = gauge.dimensions() - 1;
    Test test{&lead, gauge, {}, 0, glm::length(shape.mean), shape.numbers[last]};
    float unsteady2 = 0;
    for (const float number : shape.numbers) unsteady2 += square(number);
    const float widest = widest_miss_px(lens, lead.blur_px);
    if (!(test.miss_px < widest && std::sqrt(unsteady2) < 0.7F * widest)) return std::nullopt;
    const float noise = std::max(
        std::max(test.noise_px, 0.5F * lead.sigma_px) / std::sqrt(static_cast<float>(gauge.count)), finest_shape_px);
    test.room =
        hindsight * room_within(std::hypot(test.miss_px, std::max(rig_miss_px, finest_miss_px), noise), gauge.axes);
    constexpr float usual_miss_px = 0.7F;
    test.log_price = log_sloppiness(test.miss_px, usual_miss_px + 2 * rig_miss_px + test.noise_px);
    Numbers proofs{};
    for (std::size_t index = 0; index < last; ++index) {
        test.leeway[index] = 1.25F * hindsight * std::hypot(shape.numbers[index], noise);
        test.log_price +=
            log_sloppiness(shape.numbers[index], 2.5F * noise + (0.005F + 0.005F * rig_miss_px) * gauge.motion[index]);
        proofs[index] = 0.5F * std::log1p(square(gauge.motion[index] / test.leeway[index]));
    }
    // A weave shows in every number, but has only a size and a phase to agree in.
    std::ranges::sort(proofs, std::greater());
    test.log_guess =
        test.log_price + std::log(test.room) - std::accumulate(proofs.begin(), proofs.begin() + 2 + gauge.axes, 0.0);
    test.leeway[last] = 2 * test.noise_px + finest_miss_px;
    return test;
}

double log_chance_of(const History& history, const Test& test, const Leads& leads) {
    const Gauge& gauge = test.gauge;
    const std::size_t size = gauge.dimensions();
    std::array<Leads::Neighbour, most_neighbours> near;
    const std::size_t asked =
        leads.find_rivals(*test.lead, test.kind, gauge.axes == 1 ? gauge.across[0].data() : nullptr, near);
    double density =
        overall_density(test.rivals, history.shot(test.lead->last.moment, test.lead->camera).camera.lens, gauge.axes);
    for (const std::size_t count : {likest / 2, asked}) {
        if (count > 1 && count <= asked)
            density =
                std::max(density, static_cast<double>(count - 1) / room_within(near[count - 1].first + 1, gauge.axes));
    }

    const Polynomials basis(gauge.count, gauge.orders());
    std::array<std::pair<float, Numbers>, most_neighbours> shapes;
    std::size_t count = 0;
    for (const auto& [distance, lead] : std::span(near).first(asked)) {
        Rays rays;
        if (lead->log->trace(history, gauge.times(), rays) < gauge.count) continue;
        auto& [unlike, numbers] = shapes[count++] = {0, gauge.shape_of(rays, basis).numbers};
        for (std::size_t index = 0; index < size; ++index) {
            numbers[index] /= test.leeway[index];
            unlike += square(numbers[index]);
        }
    }
    const std::size_t kept = std::min(count, likest);
    std::partial_sort(shapes.begin(), shapes.begin() + static_cast<std::ptrdiff_t>(kept),
                      shapes.begin() + static_cast<std::ptrdiff_t>(count));
    std::array<std::array<double, most_numbers>, most_numbers> spread{};
    for (std::size_t row = 0; row < size; ++row) {
        spread[row][row] =
            1 + square(gauge.motion[row] / test.leeway[row]) * static_cast<double>(likest - kept) / likest;
        for (const auto& [unlike, numbers] : std::span(shapes).first(kept)) {
            for (std::size_t column = 0; column < size; ++column)
                spread[row][column] += static_cast<double>(numbers[row]) * numbers[column] / likest;
        }
    }
    const double share = count > kept ? static_cast<double>(kept) / static_cast<double>(count) : 1;
    return test.log_price + std::log(test.room * density * share) - 0.5 * log_determinant(spread, size);
}

struct Course {
    Rays rays;
    std::array<glm::dvec3, most_samples> eyes;
};

/// Sets the gauge's times to the common life of those trails since `from_s`, and traces each. Returns the fewest hits
/// that any has in it, or 0 if that is too few.
int lay_out(const History& history, std::span<const Lead* const> leads, double from_s, Gauge& gauge,
            std::span<Course> courses) {
    double last_s = INFINITY;
    for (const Lead* lead : leads) {
        from_s = std::max(from_s, lead->first_s);
        last_s = std::min(last_s, lead->last_s);
    }
    int hits = INT32_MAX;
    for (const Lead* lead : leads)
        hits = std::min(hits, 1 + static_cast<int>((last_s - from_s) * lead->hits_a_second + 0.5));
    if (hits < static_cast<int>(fewest_samples) || last_s <= from_s) return 0;
    gauge.count = std::min(static_cast<std::size_t>(hits), most_samples);
    for (std::size_t index = 0; index < gauge.count; ++index)
        gauge.times_s[index] =
            std::lerp(last_s, from_s, static_cast<double>(index) / static_cast<double>(gauge.count - 1));
    for (std::size_t index = 0; index < leads.size(); ++index) {
        if (leads[index]->log->trace(history, gauge.times(), courses[index].rays, courses[index].eyes) < gauge.count)
            return 0;
    }
    return hits;
}

}  // namespace

float widest_miss_px(const Lens& lens, float blur_px) {
    constexpr float least_px = 6, least_angle = 0.0026F;
    return std::max(least_px, least_angle * lens.focal.x) + 0.5F * blur_px;
}

std::optional<Agreement> Chance::judge(std::span<const Lead*> members, double log_wanted) const {
    const auto lens_of = [&](const Lead& lead) -> const Lens& {
        return history_.shot(lead.last.moment, lead.camera).camera.lens;
    };
    // A trail may have begun on something else, so the later part of its life is tried too.
    const auto best_test = [&](std::span<const Lead* const> leads, double from_s, int& best_hits) {
        const Lead& lead = *leads.back();
        const float focal = lens_of(lead).focal.x;
        std::optional<Test> best;
        // Each try takes the later half of the one before. If a half is promising, a last one takes three quarters.
        std::optional<double> earlier_s, between_s;
        for (bool is_last = false;;) {
            Gauge gauge{.axes = leads.size() - 1};
            std::array<Course, 3> courses;
            const int hits = lay_out(history_, leads, from_s, gauge, courses);
            if (hits == 0) return best;
            const Course& own = courses[leads.size() - 1];
            for (std::size_t index = 0; index < gauge.count; ++index) {
                const Sighting first{courses[0].eyes[index], courses[0].rays[index]};
                const Sighting second{courses[1].eyes[index], courses[1].rays[index]};
                glm::dvec3 ray = first.direction;
                if (gauge.axes == 2) ray = crossing_of(first, second).value_or(first.eye) - own.eyes[index];
                const glm::dvec3 across = glm::normalize(glm::cross(ray, first.eye - own.eyes[index]));
                gauge.across[0][index] = glm::vec3(across) * focal;
                gauge.across[1][index] = glm::vec3(glm::normalize(glm::cross(ray, across))) * focal;
            }
            const Polynomials basis(gauge.count, gauge.orders());
            gauge.add_motion(own.rays, focal, basis);
            // What flies straight at one camera shows its motion only in the other.
            const auto place = crossing_of({courses[0].eyes[0], courses[0].rays[0]}, {own.eyes[0], own.rays[0]});
            if (gauge.axes == 1 && place) {
                const double nearer = glm::distance(*place, courses[0].eyes[0]) / glm::distance(*place, own.eyes[0]);
                gauge.add_motion(courses[0].rays,
                                 std::min(focal * static_cast<float>(nearer), lens_of(*leads[0]).focal.x), basis);
            }
            std::optional<Test> test = test_of(lead, own.rays, gauge, basis, lens_of(lead), rig_miss_px_);
            if (test) {
                test->kind = {lead.kind.speed, Census::Kind::of(0, hits, false).age, lead.kind.is_clear};
                const int present = leads_[lead.camera].count_rivals(lead, test->kind);
                const double own_s = (gauge.times_s[0] - gauge.times().back()) * lead.hits / hits;
                test->rivals =
                    std::max(static_cast<double>(present), census_.usual_rivals(lead.camera, test->kind, own_s));
                test->log_guess += std::log(overall_density(test->rivals, lens_of(lead), gauge.axes));
            }
            const double start_s = gauge.times().back();
            const bool is_better = test && (!best || test->log_guess <= best->log_guess - 1);
            if (is_better) std::tie(best, best_hits) = std::pair(test, hits);
            if (is_better && earlier_s) between_s = 0.5 * (*earlier_s + start_s);
            if (is_last) return best;
            earlier_s = start_s;
            is_last = (test && !is_better) || hits < 12;
            if (is_last && !(between_s && best->log_guess < 0.5 * log_wanted)) return best;
            from_s = is_last ? *between_s : 0.5 * (gauge.times_s[0] + start_s);
        }
    };

    Agreement agreement;
    const std::optional<Test> pair = best_test(members.first(2), -INFINITY, agreement.hits);
    // What stands still agrees with whatever else stands still.
    constexpr float least_motion_px = 0.6F;
    if (!pair || std::hypot(pair->gauge.motion[0], pair->gauge.motion[1]) < least_motion_px + pair->noise_px)
        return std::nullopt;
    const double from_s = pair->gauge.times().back();
    agreement.miss_px = pair->miss_px;
    agreement.noise_px = pair->noise_px;
    agreement.length_s = pair->gauge.times_s[0] - from_s;

    // Any of the other cameras might have been the one to agree, and for any part of the time.
    const double log_choices = std::log(2 * std::max(static_cast<double>(history_.cameras()) - 2, 1.0));
    thread_local std::vector<Test> tests;
    tests.assign(1, *pair);
    double log_guess = pair->log_guess;
    for (const Lead*& member : members.subspan(2)) {
        if (log_guess < 3 * log_wanted) break;
        int hits = 0;
        const std::optional<Test> test = best_test(std::array{members[0], members[1], member}, from_s, hits);
        if (test && test->log_guess + log_choices < 0) {
            tests.push_back(*test);
            log_guess += test->log_guess + log_choices;
        } else {
            member = nullptr;
        }
    }
    agreement.log_chance = log_guess;
    if (log_guess - most_help > log_wanted) return agreement;
    agreement.log_chance = 0;
    for (const Test& test : tests) {
        // A few neighbours prove a likeness more surely than a difference.
        const double measured = log_chance_of(history_, test, leads_[test.lead->camera]);
        const double log_chance = std::max({measured, 0.5 * (measured + test.log_guess), test.log_guess - most_help});
        agreement.log_chance += &test == tests.data() ? log_chance : std::min(log_chance + log_choices, 0.0);
        if (agreement.log_chance < 2 * log_wanted) break;
    }
    return agreement;
}

}  // namespace vs
