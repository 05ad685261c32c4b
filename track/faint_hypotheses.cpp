#include "track/faint_hypotheses.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/settings.hpp"

namespace vs {
namespace {

/// The evidence that a hypothesis may expect, in sigmas. Less would be indistinguishable from a single ray.
constexpr double weakest = 3;
constexpr double strongest = 8;
/// How far the log ratio may rise above the threshold, and fall below it, once a track is confirmed.
constexpr double reserve = 15;
/// Support is the evidence without the loudest camera, as a share of what is expected. A target has nearly 1.
constexpr double least_support = 0.6, stray_support = 0.4;

/// Every cell is searched if that takes no more lookups than this, and if a voxel is so few cells wide that a probe
/// finds the target in it.
constexpr double most_cell_lookups = 1 << 27;
constexpr double most_coarse = 2;
/// Otherwise the rays get this many for each pixel, unless that would make their patches narrower than is of use.
constexpr double ray_lookups_a_pixel = 8;
constexpr int narrowest_patch = 12;
/// A float places no point more finely in the volume.
constexpr double most_pixels_across = 1 << 20;
/// A ray starts at a lucky pixel, so noise passes the floor at each of its steps as often as in this many tries.
constexpr double trials_a_step = 27;

/// The lower triangular L with L Lᵀ = `a`.
glm::dmat3 cholesky(const glm::dmat3& a) {
    glm::dmat3 l(0);
    for (int column = 0; column < 3; ++column) {
        glm::dvec3 rest = a[column];
        for (int earlier = 0; earlier < column; ++earlier) rest -= l[earlier] * l[earlier][column];
        l[column] = rest / std::sqrt(std::max(rest[column], 1e-18));
    }
    return l;
}

/// The width of a pixel at the middle of the volume, in voxels: the median over the views.
double pixel_voxels(std::span<const FaintView> views, const Grid& grid) {
    std::array<double, max_cameras> widths{};
    const glm::vec3 middle = 0.5F * glm::vec3(grid.size);
    std::transform(views.begin(), views.end(), widths.begin(), [&](const FaintView& one) {
        return std::max(glm::distance(one.view.eye, middle), 0.5F * glm::length(middle)) / one.view.lens.focal.x;
    });
    std::sort(widths.begin(), widths.begin() + std::ssize(views));
    return views.empty() ? 1 : widths[views.size() / 2];
}

double expected_strength(double running) {
    return std::copysign(std::clamp(std::abs(running), weakest, strongest), running);
}

/// The part of a log ratio that comes from cameras that are louder than both noise and the expected target.
double surplus(const Probe& probe, const Posterior& found) {
    const double each = std::abs(probe.strength) / std::sqrt(std::max(found.seeing.count(), 1));
    double sum = 0;
    for (const std::size_t view : found.seeing) sum += std::max(found.sigmas[view] - std::max(each, 3.0), 0.0);
    return each * sum;
}

}  // namespace

bool Hypothesis::is_supported() const {
    return support > least_support;
}

bool Hypothesis::is_stray() const {
    return !confirmed && hits >= 3 && misses == 0 && log_ratio > 0 && support < stray_support;
}

bool Hypothesis::is_solid() const {
    return hits >= 4 && is_supported() && std::abs(strength) > 0.8 * weakest;
}

FaintHypotheses::FaintHypotheses() {
    hypotheses_.reserve(most);
    probes_.reserve(most + 2 * births);
    posteriors_.reserve(most + 2 * births);
    for (auto& claims : claims_) claims.reserve(most + 2 * births);
}

FaintSearch FaintHypotheses::plan(std::span<const FaintView> views, const Grid& grid) {
    const double voxel_px = 1 / pixel_voxels(views, grid);
    const auto voxels = static_cast<double>(grid.voxel_count());
    const auto count = static_cast<double>(views.size());
    const double coarse = std::ceil(voxel_px / (2 * pool_reach + 0.5));
    FaintSearch search;
    // Blurred noise has about one independent value in a cube of two pixels.
    double trials = voxels * std::pow(voxel_px / 2, 3);
    if (coarse <= most_coarse && voxels * std::pow(coarse, 3) * count <= most_cell_lookups) {
        search.coarse = std::max(static_cast<int>(coarse), 1);
        search.fine = static_cast<int>(std::clamp(std::ceil(voxel_px / search.coarse / 1.5), 1.0, 3.0));
    } else {
        const double across = glm::length(glm::dvec3(grid.size)) / std::numbers::sqrt3;
        search.pixel_width = static_cast<float>(std::max(1 / voxel_px, across / most_pixels_across));
        const double steps = across / search.ray_step();
        const double side = std::ceil(std::sqrt(steps * std::max(count - 1, 1.0) / ray_lookups_a_pixel));
        search.patch_side = static_cast<int>(std::clamp<double>(side, narrowest_patch, FaintSearch::widest_patch));
        trials = std::min(trials, count * search.most_patches(views) * steps * trials_a_step);
    }
    search.floor = 3;
    while (trials * std::erfc(search.floor / std::numbers::sqrt2) > births) search.floor += 0.05F;
    return search;
}

void FaintHypotheses::forget(std::uint64_t last_serial) {
    last_serial_ = std::max(last_serial_, last_serial);
    hypotheses_.clear();
}

void FaintHypotheses::predict(double elapsed_s, double agility) {
    if (!std::isfinite(elapsed_s)) hypotheses_.clear();
    if (const Pace::Lapse lapse = pace_.note(elapsed_s); lapse.moments > 0) {
        std::erase_if(hypotheses_, [&](const Hypothesis& hypothesis) {
            const double unseen_s = hypothesis.misses * (elapsed_s - lapse.seconds) + lapse.seconds;
            return !hypothesis.confirmed || is_lost(hypothesis.misses + lapse.moments, unseen_s);
        });
    }
    for (Hypothesis& hypothesis : hypotheses_) {
        hypothesis.state.predict(elapsed_s, agility);
        for (Hypothesis::Run& run : hypothesis.without_loudest) run.seconds += elapsed_s;
    }
}

void FaintHypotheses::ask(Probe probe, const Hypothesis* believed) {
    const float sigma =
        std::sqrt((glm::dot(probe.spread[0], probe.spread[0]) + glm::dot(probe.spread[1], probe.spread[1]) +
                   glm::dot(probe.spread[2], probe.spread[2])) /
                  3);
    const float strength = std::abs(probe.strength);
    double seeing = 0;
    double free = 0;
    for (std::size_t index = 0; index < sight_.views.size(); ++index) {
        const FaintView& view = sight_.views[index];
        glm::vec2 pixel;
        if (!view.locate(probe.centre + probe.velocity * view.lag_s, pixel)) continue;
        const float reach = 3 + 2 * sigma * view.view.lens.focal.x / glm::distance(probe.centre, view.view.eye);
        const auto is_near = [&](const Claim& claim) {
            return glm::distance(claim.pixel, pixel) < reach && claim.strength > strength - 2;
        };
        std::vector<Claim>& claims = claims_[index];
        const auto from_row = [&](float y) {
            return std::ranges::partition_point(claims, [&](const Claim& claim) { return claim.pixel.y < y; });
        };
        ++seeing;
        if (std::any_of(from_row(pixel.y - reach), from_row(pixel.y + reach), is_near)) {
            probe.ignored.set(index);
            continue;
        }
        ++free;
        if (believed != nullptr) claims.insert(from_row(pixel.y), {pixel, strength, believed->confirmed});
    }
    probe.strength *= static_cast<float>(std::sqrt(std::max(free, 1.0) / std::max(seeing, 1.0)));
    probes_.push_back(probe);
}

void FaintHypotheses::weigh_without_loudest(Hypothesis& hypothesis) const {
    const Posterior& found = posteriors_[hypothesis.probe];
    const std::span<const float> sigmas = std::span(found.sigmas).first(sight_.views.size());
    hypothesis.loudest = static_cast<std::size_t>(std::ranges::max_element(sigmas) - sigmas.begin());
    std::array<float, Hypothesis::most_loud> loudest{};
    std::ranges::partial_sort_copy(sigmas, loudest, std::greater());
    int left = found.seeing.count();
    const double each = std::abs(probes_[hypothesis.probe].strength) / std::sqrt(std::max(left, 1));
    double sum = std::accumulate(sigmas.begin(), sigmas.end(), 0.0);
    for (std::size_t index = 0; index < loudest.size(); ++index) {
        Hypothesis::Run& run = hypothesis.without_loudest[index];
        sum -= loudest[index];
        --left;
        run.log_ratio = std::min(run.log_ratio + each * (sum - left * each / 2), sight_.threshold + reserve);
        if (left < 1 || run.log_ratio <= 0 || hypothesis.hits == 0) run = {.origin = hypothesis.state.position};
    }
}

void FaintHypotheses::weigh(Hypothesis& hypothesis, const Grid& grid) {
    const Probe& probe = probes_[hypothesis.probe];
    const Posterior& found = posteriors_[hypothesis.probe];
    const glm::dmat3 spread = glm::dmat3(probe.spread) * grid.voxel;
    hypothesis.state.absorb(spread * glm::dvec3(found.offset),
                            spread * glm::dmat3(found.covariance) * glm::transpose(spread));
    weigh_without_loudest(hypothesis);

    double sum = 0;
    double loudest = 0;
    hypothesis.cameras = {};
    for (std::size_t view = 0; view < sight_.views.size(); ++view) {
        sum += found.sigmas[view];
        loudest = std::max<double>(loudest, found.sigmas[view]);
        if (found.sigmas[view] > 1) hypothesis.cameras.set(sight_.cameras[view]);
    }
    const double used = found.seeing.count();
    const double seeing = used + probe.ignored.count();
    // One that hides behind others in most pictures is more likely their ghost than a target.
    const bool is_hidden = used < std::max(2.0, seeing / 2);
    const double gain = is_hidden ? std::min<double>(found.log_ratio, 0) - 3 : found.log_ratio;
    hypothesis.log_ratio += gain;
    hypothesis.misses = gain > -1 ? 0 : hypothesis.misses + 1;
    if (hypothesis.misses > 0) hypothesis.cameras = {};
    // Noise that repeats stands still, as does the stain of a target that was there when the background began.
    hypothesis.has_moved =
        hypothesis.hits > 0 && glm::distance(hypothesis.state.position, hypothesis.origin) > 6 * pixel_m_;
    if (hypothesis.has_moved || hypothesis.best_merit > 0) {
        const double even = std::clamp(gain - surplus(probe, found), -2 * most_merit_a_frame, most_merit_a_frame);
        hypothesis.merit = std::max(hypothesis.merit + even, 0.0);
        hypothesis.best_merit = std::max(hypothesis.best_merit, hypothesis.merit);
    }
    if (is_hidden) return;

    ++hypothesis.hits;
    const double rate = 1.0 / std::min(hypothesis.hits + 1, 16);
    const double sigmas = sum / used * std::sqrt(seeing);
    // The best place in noise flatters a target by about half a sigma.
    hypothesis.strength =
        std::lerp(hypothesis.strength, std::copysign(std::max(sigmas - 0.5, 0.1), probe.strength), rate);
    hypothesis.support =
        std::lerp(hypothesis.support, (sum - loudest) / (used - 1) * std::sqrt(used) / std::abs(probe.strength), rate);
    hypothesis.score = static_cast<float>(sum / std::sqrt(used));
}

void FaintHypotheses::follow(const Grid& grid) {
    for (Hypothesis& hypothesis : hypotheses_) {
        weigh(hypothesis, grid);
        hypothesis.log_ratio = std::min(hypothesis.log_ratio, sight_.threshold + reserve);
    }
    const double hopeless = -std::log(static_cast<double>(births)) - 6.0;
    std::erase_if(hypotheses_, [&](const Hypothesis& hypothesis) {
        if (hypothesis.hits >= 8 && hypothesis.support < stray_support) return true;
        return hypothesis.log_ratio < (hypothesis.confirmed ? sight_.threshold - reserve : hopeless);
    });
}

void FaintHypotheses::start(std::size_t first_probe, const Settings& settings) {
    const Grid& grid = settings.grid;
    for (std::size_t index = first_probe; index < probes_.size(); index += 2) {
        if (hypotheses_.size() == most) {
            left_out_ += (probes_.size() - index) / 2;
            return;
        }
        const std::size_t best = posteriors_[index].log_ratio > posteriors_[index + 1].log_ratio ? index : index + 1;
        const Probe& probe = probes_[best];
        const double sigma = probe.spread[0][0];
        Hypothesis hypothesis{
            .serial = ++last_serial_,
            .strength = std::copysign(std::max<double>(weakest + 0.5, std::abs(probe.strength)), probe.strength),
            .probe = best};
        Kalman& state = hypothesis.state;
        state = {grid.to_world(probe.centre), glm::dvec3(0), glm::dmat3(square(sigma * grid.voxel)), glm::dmat3(0),
                 glm::dmat3(square(0.3 * settings.targets.assumed_speed()))};
        const double reach2 = square(std::max(3 * pixel_m_, grid.voxel));
        const auto is_near = [&](const Hypothesis& other) {
            const glm::dvec3 apart = other.state.position - state.position;
            return glm::dot(apart, apart) < reach2;
        };
        if (std::any_of(hypotheses_.begin(), hypotheses_.end(), is_near)) continue;
        // Its share of one frame's prior: the probe's room against the volume's, for one sign of two.
        hypothesis.log_ratio = std::log(0.5 * std::pow(std::sqrt(2 * std::numbers::pi) * sigma, 3) /
                                        static_cast<double>(grid.voxel_count()));
        weigh(hypothesis, settings.grid);
        hypothesis.origin = state.position;
        hypotheses_.push_back(hypothesis);
    }
}

void FaintHypotheses::update(Backend& backend, const Sight& sight, const Settings& settings,
                             const FaintHypotheses* known) {
    const Grid& grid = settings.grid;
    sight_ = sight;
    pixel_m_ = pixel_voxels(sight.views, grid) * grid.voxel;
    // The strongest of the believed claim their pixels first, or their rays would feed ghosts.
    const auto order = [](const Hypothesis& one) {
        return std::tuple(one.log_ratio <= 0, -std::abs(one.strength) - (one.confirmed ? 0.5 : 0), one.serial);
    };
    std::sort(hypotheses_.begin(), hypotheses_.end(),
              [&](const auto& a, const auto& b) { return order(a) < order(b); });
    probes_.clear();
    for (auto& claims : claims_) claims.clear();
    for (std::size_t view = 0; known != nullptr && view < sight.views.size(); ++view)
        std::ranges::copy_if(known->claims_[view], std::back_inserter(claims_[view]), &Claim::confirmed);
    for (Hypothesis& hypothesis : hypotheses_) {
        const Kalman& state = hypothesis.state;
        hypothesis.probe = probes_.size();
        ask({grid.to_grid(state.position), state.velocity / grid.voxel, cholesky(state.pp) / grid.voxel,
             static_cast<float>(expected_strength(hypothesis.strength))},
            hypothesis.log_ratio > 0 && hypothesis.is_supported() ? &hypothesis : nullptr);
    }
    const FaintSearch search = plan(sight.views, grid);
    const float floor = search.floor;
    // A ray places a maximum to a pixel, and the volume only to a voxel.
    const glm::mat3 spread(static_cast<float>(std::max(search.uses_rays() ? 0 : 0.35, pixel_m_ / grid.voxel)));
    const std::size_t first_birth = probes_.size();
    const std::size_t taken = std::min(sight.peaks.size(), births);
    for (const Peak& peak : sight.peaks.subspan(taken))
        left_out_ += faint_sigmas(peak.value, floor) > floor + 2 ? 1 : 0;
    for (const Peak& peak : sight.peaks.first(taken)) {
        const double strength = std::clamp<double>(faint_sigmas(peak.value, floor) - 1.5, weakest + 0.5, strongest);
        for (const double sign : {-1, 1}) ask({peak.at, glm::vec3(0), spread, static_cast<float>(sign * strength)});
    }
    posteriors_.resize(probes_.size());
    backend.faint().probe(sight.views, probes_, posteriors_);

    follow(grid);
    start(first_birth, settings);
}

}  // namespace vs
