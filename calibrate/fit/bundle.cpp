// Gauss-Newton steps on the cameras alone. Each arc is eliminated from the equations, and then fitted again to the
// cameras as they have become. Steps are never halved for raising the cost: turning a whole rig, which only the prior
// asks for, first makes the rays miss a little, and the next step mends that.
#include "calibrate/fit/bundle.hpp"

#include <algorithm>
#include <map>

#include <glm/geometric.hpp>

namespace vs::refine {
namespace {

constexpr double outlier_sigmas = 3;
/// As a share of the picture's sides. An arc that lies further out is not what the camera saw.
constexpr float margin = 1;
/// No camera's spots count as better than this multiple of what they state.
constexpr double least_noise = 0.2;
constexpr int arc_size = 3 * Arc::most_terms, camera_size = part::count;

using ByPlace = Eigen::Matrix<double, 2, 3>;
using ArcMatrix = Eigen::Matrix<double, arc_size, arc_size>;
using ArcVector = Eigen::Matrix<double, arc_size, 1>;

/// A spot against its arc.
struct Residual {
    const TrailPoint& spot;
    double phase;
    glm::dvec3 position;
    std::optional<Projection> seen;

    Residual(const Station& station, const Arc& arc, const TrailPoint& own)
        : spot(own),
          phase(arc.phase_at(station.time_of(own))),
          position(arc.position_at(phase)),
          seen(projection_of(station.camera, position, margin)),
          miss(seen ? own.raw - glm::dvec2(seen->pixel) : glm::dvec2(INFINITY)) {}

    glm::dvec2 miss;
};

ByPlace by_place(const Projection& seen) {
    ByPlace slopes;
    slopes << seen.du.x, seen.du.y, seen.du.z, seen.dv.x, seen.dv.y, seen.dv.z;
    return slopes;
}

/// Cauchy's.
double weight_of(glm::dvec2 miss, double sigma_px) {
    return 1 / (square(sigma_px) + glm::dot(miss, miss) / square(outlier_sigmas));
}

/// The normal equations of an arc's terms.
class ArcEquations {
public:
    void add(const ByPlace& slopes, glm::dvec2 miss, double phase, double weight) {
        const Eigen::Matrix3d information = weight * slopes.transpose().lazyProduct(slopes);
        const Eigen::Vector3d own_pull = weight * slopes.transpose() * Eigen::Vector2d(miss.x, miss.y);
        double power = 1;
        for (std::size_t order = 0; order < moments_.size(); ++order, power *= phase) {
            moments_[order] += power * information;
            if (order < Arc::most_terms) pull.segment<3>(3 * static_cast<int>(order)) += power * own_pull;
        }
    }

    /// For the first `count` terms.
    [[nodiscard]] Cholesky factors(std::size_t count) const {
        ArcMatrix all;
        for (int row = 0; row < arc_size; row += 3) {
            for (int column = 0; column < arc_size; column += 3)
                all.block<3, 3>(row, column) = moments_[static_cast<std::size_t>(row + column) / 3];
        }
        return Cholesky(all.topLeftCorner(3 * count, 3 * count));
    }

    ArcVector pull = ArcVector::Zero();

private:
    static constexpr std::size_t orders = 2 * Arc::most_terms - 1;
    std::array<Eigen::Matrix3d, orders> moments_ = [] {
        std::array<Eigen::Matrix3d, orders> zeros;
        zeros.fill(Eigen::Matrix3d::Zero());
        return zeros;
    }();
};

void settle(const Bundle& bundle, Arc& arc, bool is_robust) {
    ArcEquations equations;
    for (const Arc::View& view : arc.views) {
        const std::size_t camera = view.trail.camera;
        for (const TrailPoint& spot : view.spots) {
            const Residual one(bundle.rig[camera], arc, spot);
            if (!one.seen) continue;
            equations.add(by_place(*one.seen), one.miss, one.phase,
                          is_robust ? weight_of(one.miss, spot.sigma_px * bundle.noises[camera]) : 1);
        }
    }
    const auto size = static_cast<Eigen::Index>(3 * arc.count);
    const Vector step = equations.factors(arc.count).solve(equations.pull.head(size));
    // Rays that hardly part could send it anywhere.
    const double range_m = glm::distance(arc.terms[0], bundle.rig[arc.views[0].trail.camera].camera.pose.position);
    const double share = std::min(0.5 * range_m / step.norm(), 1.0);
    for (Eigen::Index first = 0; first < size && std::isfinite(step.norm()); first += 3)
        arc.terms[static_cast<std::size_t>(first) / 3] += share * triple_at(step, first);
}

void add_sight(Testimony& testimony, std::size_t camera, const Slopes& slopes, glm::dvec2 miss, double weight) {
    const Eigen::Matrix<double, camera_size, 2> weighted = weight * slopes.transpose();
    testimony.information.block<camera_size, camera_size>(index_of(camera), index_of(camera)) +=
        weighted.lazyProduct(slopes);
    testimony.pull.segment<camera_size>(index_of(camera)) += weighted * Eigen::Vector2d(miss.x, miss.y);
}

void add_arc(const Bundle& bundle, const Arc& arc, Testimony& testimony) {
    ArcEquations equations;
    Matrix coupling = Matrix::Zero(arc_size, index_of(arc.views.size()));
    for (std::size_t index = 0; index < arc.views.size(); ++index) {
        const std::size_t camera = arc.views[index].trail.camera;
        for (const TrailPoint& spot : arc.views[index].spots) {
            const Residual one(bundle.rig[camera], arc, spot);
            if (!one.seen) continue;
            const double weight = bundle.worth * weight_of(one.miss, spot.sigma_px * bundle.noises[camera]);
            const Slopes slopes =
                slopes_of(bundle.rig[camera], *one.seen, one.position, arc.velocity_at(one.phase), spot.time_s);
            add_sight(testimony, camera, slopes, one.miss, weight);
            equations.add(by_place(*one.seen), one.miss, one.phase, weight);
            Eigen::Matrix<double, 3, camera_size> both = weight * by_place(*one.seen).transpose().lazyProduct(slopes);
            for (int row = 0; row < arc_size; row += 3, both *= one.phase)
                coupling.block<3, camera_size>(row, index_of(index)) += both;
        }
    }
    const auto size = static_cast<Eigen::Index>(3 * arc.count);
    const Matrix root = equations.factors(arc.count).inverse_root();
    const Matrix absorbed = product(coupling.topRows(size).transpose(), root);
    const Matrix information = product(absorbed, absorbed.transpose());
    const Vector pull = absorbed.lazyProduct(Vector(root.transpose().lazyProduct(equations.pull.head(size))));
    for (std::size_t row = 0; row < arc.views.size(); ++row) {
        const Eigen::Index first = index_of(arc.views[row].trail.camera);
        testimony.pull.segment<camera_size>(first) -= pull.segment<camera_size>(index_of(row));
        for (std::size_t column = 0; column < arc.views.size(); ++column) {
            testimony.information.block<camera_size, camera_size>(first, index_of(arc.views[column].trail.camera)) -=
                information.block<camera_size, camera_size>(index_of(row), index_of(column));
        }
    }
}

Testimony testimony_of(const Bundle& bundle) {
    const Eigen::Index size = index_of(bundle.rig.size());
    Testimony testimony{Matrix::Zero(size, size), Vector::Zero(size)};
    for (const Arc& arc : bundle.arcs) add_arc(bundle, arc, testimony);
    for (const Pin& pin : bundle.pins) {
        const Station& station = bundle.rig[pin.camera];
        const std::optional<Projection> seen = projection_of(station.camera, pin.position, margin);
        if (!seen) continue;
        const glm::dvec2 miss = pin.pixel - glm::dvec2(seen->pixel);
        add_sight(testimony, pin.camera, slopes_of(station, *seen, pin.position, {}, 0), miss,
                  weight_of(miss, pin.sigma_px));
    }
    return testimony;
}

/// How far from its centre a lens sees, in pixels, before its distortion turns back on itself.
double reach_px(const Lens& lens) {
    return lens.focal.x * std::sqrt(lens.fold2) * magnification(lens, lens.fold2);
}

/// A polynomial that suits the middle of a picture may fold before its edge, and spots past a fold cannot object. So a
/// lens that has once done that in a fit is held to the reach that it was given with.
void keep_reach(const Rig& given, const Rig& rig, std::vector<bool>& has_folded, Testimony& testimony) {
    constexpr double kept_share = 0.9, sigma_px = 0.5;
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        const Lens& lens = rig[camera].camera.lens;
        const double wanted_px =
            kept_share * std::min(rig[camera].corner_px(),
                                  reach_px(given[camera].camera.lens) * rig[camera].zoom / given[camera].zoom);
        const double short_px = wanted_px - reach_px(lens);
        has_folded[camera] = has_folded[camera] || short_px > -sigma_px;
        if (!has_folded[camera] || short_px < -0.2 * wanted_px) continue;
        Slopes slopes = Slopes::Zero();
        slopes(0, part::zoom) = reach_px(lens);
        for (int order = 0; order < 3; ++order)
            slopes(0, part::bend + order) = lens.focal.x * std::pow(lens.fold2, 1.5 + order);
        add_sight(testimony, camera, slopes, {short_px, 0}, 1 / square(sigma_px));
    }
}

/// Independent misses along a trail would cancel as their number grows. How far they fail to shows their worth.
void measure_noise(Bundle& bundle) {
    constexpr double arcs_a_stretch = 8;
    // The arcs take up about this much of a steady error, and the median of a miss on two axes is this many sigmas.
    constexpr double absorbed = 0.5, median_sigmas = 1.18;
    std::vector<std::vector<double>> errors(bundle.rig.size());
    std::map<std::array<std::int64_t, 3>, glm::dvec2> sums;
    double squares = 0;
    double stretch_s = 0;
    for (const Arc& arc : bundle.arcs) stretch_s = std::max(stretch_s, 2 * arcs_a_stretch * arc.reach_s);
    for (const Arc& arc : bundle.arcs) {
        for (const auto& [id, spots] : arc.views) {
            glm::dvec2& sum =
                sums.try_emplace({static_cast<std::int64_t>(id.camera), static_cast<std::int64_t>(id.trail),
                                  std::llround(arc.time_s / stretch_s)},
                                 0)
                    .first->second;
            for (const TrailPoint& spot : spots) {
                const Residual one(bundle.rig[id.camera], arc, spot);
                errors[id.camera].push_back(std::min(glm::length(one.miss) / spot.sigma_px, 1e3));
                if (!one.seen) continue;
                const double sigma_px = spot.sigma_px * bundle.noises[id.camera];
                const glm::dvec2 pull = one.miss * (sigma_px * weight_of(one.miss, sigma_px));
                sum += pull;
                squares += glm::dot(pull, pull);
            }
        }
    }
    for (std::size_t camera = 0; camera < errors.size(); ++camera)
        bundle.noises[camera] = std::max(median_of(std::move(errors[camera])) / median_sigmas, least_noise);
    double shared = 0;
    for (const auto& [stretch, sum] : sums) shared += glm::dot(sum, sum);
    if (!(squares > 0)) return;
    // A fit soaks up the steady errors of a few trails, so those cannot vouch for themselves.
    constexpr double usual_spots = 15, stretches_a_camera = 6;
    const double measured = std::max(shared / ((1 - absorbed) * squares), 1.0);
    const auto count = static_cast<double>(sums.size());
    const double trust = count / (count + stretches_a_camera * static_cast<double>(bundle.rig.size()));
    bundle.worth = 1 / std::lerp(std::max(usual_spots, measured), measured, trust);
}

/// The share of a step over which the equations still hold roughly.
double trusted_share(const Bundle& bundle, const Vector& step) {
    constexpr double most = 0.15;
    const double range_m = bundle.arcs.empty() ? INFINITY : range_of(bundle.rig, bundle.arcs);
    double largest = most;
    for (std::size_t camera = 0; camera < bundle.rig.size(); ++camera) {
        const double corner2 = square(bundle.rig[camera].corner_px() / bundle.rig[camera].focal_px());
        largest = std::max({largest, step.segment<3>(index_of(camera, part::turn)).norm(),
                            step.segment<3>(index_of(camera, part::place)).norm() / range_m,
                            std::abs(step[index_of(camera, part::delay)]), std::abs(step[index_of(camera, part::zoom)]),
                            3 * corner2 * std::abs(step[index_of(camera, part::bend)])});
    }
    return most / largest;
}

}  // namespace

Vector Prior::departure_of(const Rig& other) const {
    Vector departure(sigmas.size());
    for (std::size_t camera = 0; camera < rig.size(); ++camera)
        std::ranges::copy(other[camera].change_from(rig[camera]), &departure[index_of(camera)]);
    return departure;
}

Slopes slopes_of(const Station& station, const Projection& seen, glm::dvec3 position, glm::dvec3 velocity,
                 double film_s) {
    const Lens& lens = station.camera.lens;
    const float r2 = glm::dot(seen.direction, seen.direction);
    Slopes slopes;
    for (int axis = 0; axis < 2; ++axis) {
        const glm::dvec3 along = axis == 0 ? seen.du : seen.dv;
        const glm::dvec3 turn = glm::cross(along, position - station.camera.pose.position);
        const double speed = glm::dot(along, velocity);
        const double bent = lens.focal[axis] * seen.direction[axis] * r2;
        slopes.row(axis) << turn.x, turn.y, turn.z, speed, seen.pixel[axis] - lens.centre[axis], -along.x, -along.y,
            -along.z, bent, bent * r2, bent * r2 * r2, speed * (film_s - station.epoch_s),
            speed * rolled_share(seen.pixel, lens.size);
    }
    return slopes;
}

void Bundle::settle_arcs(int steps) {
    noises.resize(rig.size(), 1);
    for (Arc& arc : arcs) {
        // Misses that come from the arc's own place tell no spot from another.
        for (int step = 0; step < steps; ++step) settle(*this, arc, step > 0);
    }
}

Testimony Bundle::adjust(const Prior& prior, int most_steps, const std::function<void()>& tick) {
    constexpr double negligible = 0.2;
    std::vector<bool> has_folded(rig.size());
    for (int count = 0;; ++count) {
        if (tick) tick();
        settle_arcs(3);
        measure_noise(*this);
        if (count == 0) measure_noise(*this);
        Testimony testimony = testimony_of(*this);
        keep_reach(prior.rig, rig, has_folded, testimony);
        const Vector departure = prior.departure_of(rig);
        const Vector wanted = prior.sigmas.cwiseProduct(testimony.pull + testimony.information.lazyProduct(departure));
        Vector step =
            prior.sigmas.cwiseProduct(with_prior(testimony.information, prior.sigmas).solve(wanted)) - departure;
        if (count >= most_steps || !step.allFinite()) return testimony;
        const Vector in_sigmas = (prior.sigmas.array() > 0).select(step.array() / prior.sigmas.array(), 0);
        if (step.dot(testimony.information.lazyProduct(step)) + 100 * in_sigmas.squaredNorm() < negligible)
            most_steps = 0;
        step *= trusted_share(*this, step);
        for (std::size_t camera = 0; camera < rig.size(); ++camera) {
            Adjustment change;
            std::copy_n(&step[index_of(camera)], change.size(), change.begin());
            rig[camera].apply(change);
        }
    }
}

std::vector<std::vector<double>> Bundle::misses_px() const {
    std::vector<std::vector<double>> misses(rig.size());
    for (const Arc& arc : arcs) {
        for (const auto& [id, spots] : arc.views) {
            for (const TrailPoint& spot : spots)
                misses[id.camera].push_back(glm::length(Residual(rig[id.camera], arc, spot).miss));
        }
    }
    return misses;
}

Matrix open_changes(const Vector& sigmas, const Testimony& testimony) {
    return sigmas.asDiagonal() * with_prior(testimony.information, sigmas).inverse_root();
}

CameraDoubt doubt_of(const Matrix& open, std::size_t camera) {
    const Matrix rows = open.middleRows(index_of(camera), part::count);
    const Matrix covariance = product(rows, rows.transpose());
    CameraDoubt doubt;
    Eigen::Matrix3d::Map(&doubt.turn[0][0]) = covariance.block<3, 3>(part::turn, part::turn);
    Eigen::Matrix3d::Map(&doubt.position[0][0]) = covariance.block<3, 3>(part::place, part::place);
    doubt.delay = covariance(part::delay, part::delay);
    doubt.zoom = covariance(part::zoom, part::zoom);
    return doubt;
}

}  // namespace vs::refine
