#include "calibrate/fit/priors.hpp"

#include <algorithm>
#include <numeric>

#include <glm/trigonometric.hpp>

namespace vs::refine {
namespace {

/// Spreads are in a unit for each kind: see unit_of().
struct Kind {
    std::size_t first, count;
    double least, wide, most;
    /// The logarithm of the odds that a scene has it exactly right, before anything is seen.
    double exactness;
};

constexpr std::array kinds{
    Kind{part::turn, 3, 1e-5, 0.1, 0.5, 0.5},      Kind{part::delay, 1, 1e-4, 100, 1e3, 0.5},
    Kind{part::place, 3, 1e-5, 0.03, 0.5, 0.5},    Kind{part::zoom, 1, 1e-4, 0.1, 0.3, 1},
    Kind{part::bend, 1, 3e-4, 0.05, 0.15, 1},      Kind{part::readout, 1, 0.01, 0.3, 1, 1},
    Kind{part::drift, 1, 3e-6, 3e-4, 3e-3, 2},     Kind{part::bend + 1, 1, 1e-3, 0.003, 0.05, 3},
    Kind{part::bend + 2, 1, 1e-3, 0.003, 0.05, 4},
};

/// A camera without an aim is taken to be level to this.
constexpr double level_sigma = glm::radians(5.0);
constexpr double free_zoom = 0.1, unknown_zoom = 0.7;
/// The logarithm of the odds against a mistake in any one camera's figure. They are long, as taking the other
/// figures for exact by chance would leave the tracks far too sure.
constexpr double mistake_cost = 6;

/// Positions count in ranges, readouts in frames, and the lens's shape by its effect in a corner.
double unit_of(const Kind& kind, const Station& station, const Film& film, const Scales& scales) {
    const double corner2 = std::clamp(square(station.corner_px() / station.focal_px()), 0.1, 1.5);
    if (kind.first == part::place) return scales.range_m;
    if (kind.first == part::readout) return std::min(film.period_s, 0.04);
    if (const std::size_t order = kind.first - part::bend; order < 3)
        return std::pow(corner2, -1 - static_cast<double>(order));
    return 1;
}

/// Nothing if it is to be estimated.
std::optional<double> stated_sigma(const Kind& kind, const Rig& given, std::size_t camera, const Scales& scales) {
    const Station& station = given[camera];
    if (scales.options.scope == FitScope::aims && kind.first != part::turn && kind.first != part::delay) return 0;
    if (kind.first == part::readout && scales.holds_readouts) return 0;
    if (kind.first == part::drift && scales.films[camera].is_steered) return 0;
    if (kind.first == part::turn) return station.lacks_aim ? level_sigma : station.aim_error;
    if (kind.first == part::place) return station.lacks_position ? scales.range_m : station.position_error_m;
    if (kind.first == part::zoom && station.lacks_lens) return station.zoom_error.value_or(unknown_zoom);
    if (kind.first == part::zoom && scales.options.focal) return free_zoom;
    const bool is_clock = kind.first == part::delay || kind.first == part::drift;
    if (is_clock && (camera == scales.timekeeper || scales.options.max_offset_s == 0)) return 0;
    return std::nullopt;
}

Vector sigmas_by(const Rig& given, const Scales& scales, double (*spread_of)(const Kind&)) {
    Vector sigmas(index_of(given.size()));
    for (const Kind& kind : kinds) {
        for (std::size_t camera = 0; camera < given.size(); ++camera) {
            const double open = spread_of(kind) * unit_of(kind, given[camera], scales.films[camera], scales);
            std::fill_n(&sigmas[index_of(camera, kind.first)], kind.count,
                        stated_sigma(kind, given, camera, scales).value_or(open));
        }
    }
    return sigmas;
}

/// The spots' word on one kind, whatever the others are within their sigmas.
class Inquest {
public:
    Inquest(const Kind& kind, const Vector& sigmas, const Vector& departure, const Testimony& testimony) : kind_(kind) {
        std::vector<Eigen::Index> own;
        Vector others = sigmas;
        Vector away = departure;
        for (Eigen::Index index = 0; index < sigmas.size(); ++index) {
            if (static_cast<std::size_t>(index) % part::count - kind.first >= kind.count) continue;
            own.push_back(index);
            others[index] = away[index] = 0;
        }
        const Vector pull = testimony.pull + testimony.information.lazyProduct(away);
        Matrix rows(own.size(), sigmas.size());
        for (std::size_t row = 0; row < own.size(); ++row)
            rows.row(static_cast<Eigen::Index>(row)) = testimony.information.row(own[row]);
        const Matrix open = open_changes(others, testimony);
        const Matrix absorbed = product(rows, open);
        information_ = -product(absorbed, absorbed.transpose());
        pull_ = -absorbed.lazyProduct(Vector(open.transpose().lazyProduct(pull)));
        departure_.resize(pull_.size());
        for (Eigen::Index row = 0; row < pull_.size(); ++row) {
            const Eigen::Index index = own[static_cast<std::size_t>(row)];
            information_.col(row) += rows.col(index);
            pull_[row] += pull[index];
            departure_[row] = departure[index];
        }
    }

    /// The logarithm of the spots' likelihood under a sigma for each camera, up to a constant.
    [[nodiscard]] double evidence(std::span<const double> sigmas) const {
        const Vector each = spread_out(sigmas);
        const Cholesky factors = with_prior(information_, each);
        const Vector scaled = factors.solve(each.cwiseProduct(pull_ + information_.lazyProduct(departure_)));
        const Vector step = each.cwiseProduct(scaled) - departure_;
        return step.dot(pull_ - 0.5 * information_.lazyProduct(step)) -
               0.5 * (scaled.squaredNorm() + factors.log_determinant());
    }

    /// For each camera, the RMS of its errors under those sigmas.
    [[nodiscard]] std::vector<double> errors(std::span<const double> sigmas) const {
        const Vector each = spread_out(sigmas);
        const Vector all = each.cwiseProduct(
            with_prior(information_, each).solve(each.cwiseProduct(pull_ + information_.lazyProduct(departure_))));
        std::vector<double> found(sigmas.size());
        for (Eigen::Index index = 0; index < all.size(); ++index)
            found[static_cast<std::size_t>(index) / kind_.count] +=
                square(all[index]) / static_cast<double>(kind_.count);
        for (double& error : found) error = std::sqrt(error);
        return found;
    }

private:
    [[nodiscard]] Vector spread_out(std::span<const double> sigmas) const {
        Vector each(pull_.size());
        for (Eigen::Index index = 0; index < each.size(); ++index)
            each[index] = sigmas[static_cast<std::size_t>(index) / kind_.count];
        return each;
    }

    const Kind& kind_;
    Matrix information_;
    Vector pull_, departure_;
};

/// Some cameras have a sigma of their own, and the others share a spread.
struct Account {
    std::vector<double> units;
    std::vector<std::optional<double>> own;
    double evidence = 0;  ///< Over all spreads.
    double likeliest = 0, cautious = 0;

    [[nodiscard]] std::vector<double> sigmas(double spread) const {
        std::vector<double> all;
        for (std::size_t camera = 0; camera < units.size(); ++camera)
            all.push_back(own[camera].value_or(spread * units[camera]));
        return all;
    }

    void weigh(const Kind& kind, const Inquest& inquest) {
        constexpr int steps = 48;
        const auto spread_at = [&](int step) {
            return step == 0 ? 0 : kind.least * std::pow(kind.most / kind.least, static_cast<double>(step) / steps);
        };
        std::array<double, steps + 1> odds{};
        for (int step = 0; step <= steps; ++step) {
            odds[static_cast<std::size_t>(step)] =
                inquest.evidence(sigmas(spread_at(step))) + (step == 0 ? kind.exactness : -std::log(steps));
        }
        const double best = std::ranges::max(odds);
        double squares = 0;
        for (int step = 0; double& one : odds) {
            one = std::exp(one - best);
            squares += one * square(spread_at(step++));
        }
        std::partial_sum(odds.begin(), odds.end(), odds.begin());
        const auto quantile = [&](double share) {
            return spread_at(static_cast<int>(std::ranges::lower_bound(odds, share * odds.back()) - odds.begin()));
        };
        evidence = best + std::log(odds.back());
        likeliest = quantile(0.5);
        // A few figures may agree by chance, so errors are expected to be as large as the RMS of all the spreads that
        // they allow. Where they allow nearly any, that would only tell how wide a spread was tried.
        const double widest = std::max(quantile(0.8), kind.least);
        cautious = likeliest > 0 ? std::clamp(std::sqrt(squares / odds.back()), likeliest, widest) : widest;
    }
};

/// Gives a sigma of their own to the few cameras whose figures are much further off than the others'.
void single_out_mistakes(const Kind& kind, const Inquest& inquest, std::span<const std::size_t> suspects,
                         Account& account) {
    constexpr std::size_t most_tried = 3;
    const std::size_t cameras = account.units.size();
    std::vector<std::size_t> left(suspects.begin(), suspects.end());
    const Account all_alike = account;
    Account trial = account;
    double cost = 0;
    // Two mistakes hide each other, so one that gains nothing is still followed by a second.
    for (std::size_t count = 0, idle = 0;
         count < std::max<std::size_t>((cameras - 1) / 2, 1) && !left.empty() && idle < 2; ++count) {
        Account open = trial;
        for (const std::size_t camera : left) open.own[camera].reset();
        const std::vector<double> errors = inquest.errors(open.sigmas(kind.wide));
        const std::vector<double> sigmas = trial.sigmas(kind.wide);
        std::ranges::sort(left, std::greater(), [&](std::size_t camera) { return errors[camera] / sigmas[camera]; });
        Account best{.evidence = -INFINITY};
        std::size_t culprit = left[0];
        for (const std::size_t camera : std::span(left).first(std::min(left.size(), most_tried))) {
            Account tried = trial;
            tried.own[camera] = std::max(2 * errors[camera], trial.own[camera].value_or(0));
            tried.weigh(kind, inquest);
            if (tried.evidence > best.evidence) std::tie(best, culprit) = std::pair(tried, camera);
        }
        if (!std::isfinite(best.evidence)) break;
        std::erase(left, culprit);
        trial = best;
        cost += mistake_cost + std::log(static_cast<double>(cameras));
        best.evidence -= cost;
        idle = best.evidence > account.evidence ? 0 : idle + 1;
        if (idle == 0) account = best;
    }
    // The others may agree only by chance, and three positions can be checked in just two numbers.
    const double by_chance = 1 / (1 + std::exp(account.evidence - all_alike.evidence));
    account.cautious = std::sqrt(std::lerp(square(account.cautious), square(all_alike.cautious), by_chance));
}

}  // namespace

Vector wide_sigmas(const Rig& given, const Scales& scales) {
    return sigmas_by(given, scales, [](const Kind& kind) { return kind.wide; });
}

Vector plain_sigmas(const Rig& given, const Scales& scales) {
    return sigmas_by(given, scales, [](const Kind& kind) {
        return kind.first == part::turn || kind.first == part::delay ? kind.wide : 0;
    });
}

Spreads estimate_spreads(const Prior& prior, const Rig& rig, const Testimony& testimony, const Scales& scales) {
    Spreads spreads{prior.sigmas, prior.sigmas};
    const Vector departure = prior.departure_of(rig);
    for (int round = 0; round < 2; ++round) {
        // The least likely errors are asked first whether they are needed, while the others can stand in for them.
        for (auto kind = kinds.rbegin(); kind != kinds.rend(); ++kind) {
            Account account;
            std::vector<std::size_t> suspects;
            for (std::size_t camera = 0; camera < rig.size(); ++camera) {
                account.units.push_back(unit_of(*kind, rig[camera], scales.films[camera], scales));
                account.own.push_back(stated_sigma(*kind, prior.rig, camera, scales));
                if (account.own.back() != 0.0) suspects.push_back(camera);
            }
            if (suspects.empty()) continue;
            const Inquest inquest(*kind, spreads.likeliest, departure, testimony);
            account.weigh(*kind, inquest);
            single_out_mistakes(*kind, inquest, suspects, account);
            const std::vector<double> likeliest = account.sigmas(account.likeliest);
            const std::vector<double> cautious = account.sigmas(account.cautious);
            for (std::size_t camera = 0; camera < rig.size(); ++camera) {
                std::fill_n(&spreads.likeliest[index_of(camera, kind->first)], kind->count, likeliest[camera]);
                std::fill_n(&spreads.cautious[index_of(camera, kind->first)], kind->count, cautious[camera]);
            }
        }
    }
    return spreads;
}

}  // namespace vs::refine
