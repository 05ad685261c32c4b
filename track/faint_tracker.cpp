#include "track/faint_tracker.hpp"

#include "track/history.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/settings.hpp"
#include "core/stages/faint.hpp"

namespace vs {
namespace {

constexpr std::size_t max_hypotheses = 4096;
/// The evidence that a hypothesis may expect, in sigmas. Less would be indistinguishable from a single ray.
constexpr double weakest = 3;
constexpr double strongest = 8;
/// How far the log ratio may rise above the threshold, and fall below it, once a track is confirmed.
constexpr double reserve = 15;
/// Support is the evidence without the loudest camera, as a share of what is expected. A target has nearly 1.
constexpr double least_support = 0.6;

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

}  // namespace

FaintTracker::FaintTracker() {
    now_.hypotheses.reserve(max_hypotheses);
    probes_.reserve(max_hypotheses + 2 * births);
    posteriors_.reserve(max_hypotheses + 2 * births);
    for (auto& claims : claims_) claims.reserve(max_hypotheses + 2 * births);
    unconfirmed_.reserve(2 * max_hypotheses);
    tracks_.reserve(max_hypotheses);
    detections_.reserve(max_hypotheses);
}

FaintSearch FaintTracker::plan(std::span<const FaintView> views, const Grid& grid) {
    const double voxel_px = 1 / pixel_voxels(views, grid);
    FaintSearch search;
    search.coarse = static_cast<int>(std::clamp(std::ceil(voxel_px / (2 * pool_reach + 0.5)), 1.0, 8.0));
    search.fine = static_cast<int>(std::clamp(std::ceil(voxel_px / search.coarse / 1.5), 1.0, 3.0));
    // Blurred noise has about one independent value in a cube of two pixels.
    const double trials = static_cast<double>(grid.voxel_count()) *
                          std::pow(std::min(voxel_px / 2, 1.0 * search.coarse * search.fine), 3);
    search.floor = 3;
    while (trials * std::erfc(search.floor / std::numbers::sqrt2) > births) search.floor += 0.05F;
    return search;
}

void FaintTracker::forget(std::uint64_t last_serial) {
    now_.last_serial = std::max(now_.last_serial, last_serial);
    now_.hypotheses.clear();
    tracks_.clear();
}

void FaintTracker::predict(double elapsed_s, const Settings& settings, std::vector<Prior>& priors) {
    agility_ = square(0.1 * settings.targets.assumed_speed());
    elapsed_s_ = elapsed_s;
    if (!std::isfinite(elapsed_s)) now_.hypotheses.clear();
    if (const Pace::Lapse lapse = now_.pace.note(elapsed_s); lapse.moments > 0) {
        std::erase_if(now_.hypotheses, [&](const Hypothesis& hypothesis) {
            const double unseen_s = hypothesis.misses * (elapsed_s - lapse.seconds) + lapse.seconds;
            return !hypothesis.confirmed || is_lost(hypothesis.misses + lapse.moments, unseen_s);
        });
    }
    for (Hypothesis& hypothesis : now_.hypotheses) {
        Kalman& state = hypothesis.state;
        state.predict(elapsed_s, agility_);
        if (hypothesis.confirmed)
            priors.push_back({state.position, state.velocity, settings.targets.assumed_size() / 2});
    }
}

void FaintTracker::ask(Probe probe, bool believed) {
    const float sigma =
        std::sqrt((glm::dot(probe.spread[0], probe.spread[0]) + glm::dot(probe.spread[1], probe.spread[1]) +
                   glm::dot(probe.spread[2], probe.spread[2])) /
                  3);
    const float strength = std::abs(probe.strength);
    double seeing = 0;
    double free = 0;
    for (std::size_t index = 0; index < views_.size(); ++index) {
        const FaintView& view = views_[index];
        glm::vec2 pixel;
        if (!view.locate(probe.centre + probe.velocity * view.lag_s, pixel)) continue;
        const float reach = 3 + 2 * sigma * view.view.lens.focal.x / glm::distance(probe.centre, view.view.eye);
        const auto is_near = [&](const Claim& claim) {
            return glm::distance(claim.pixel, pixel) < reach && claim.strength > strength - 2;
        };
        ++seeing;
        if (std::any_of(claims_[index].begin(), claims_[index].end(), is_near)) {
            probe.ignored |= 1U << index;
            continue;
        }
        ++free;
        if (believed) claims_[index].push_back({pixel, strength});
    }
    probe.strength *= static_cast<float>(std::sqrt(std::max(free, 1.0) / std::max(seeing, 1.0)));
    probes_.push_back(probe);
}

void FaintTracker::weigh(Hypothesis& hypothesis, const Grid& grid) {
    const Probe& probe = probes_[hypothesis.probe];
    const Posterior& found = posteriors_[hypothesis.probe];
    const glm::dmat3 spread = glm::dmat3(probe.spread) * grid.voxel;
    hypothesis.state.absorb(spread * glm::dvec3(found.offset),
                            spread * glm::dmat3(found.covariance) * glm::transpose(spread));

    double sum = 0;
    double loudest = 0;
    hypothesis.cameras = 0;
    for (std::size_t view = 0; view < views_.size(); ++view) {
        sum += found.sigmas[view];
        loudest = std::max<double>(loudest, found.sigmas[view]);
        if (found.sigmas[view] > 1) hypothesis.cameras |= 1U << cameras_[view];
    }
    const double used = std::popcount(found.seeing);
    const double seeing = used + std::popcount(probe.ignored);
    // One that hides behind others in most pictures is more likely their ghost than a target.
    const bool is_hidden = used < std::max(2.0, seeing / 2);
    const double gain = is_hidden ? std::min<double>(found.log_ratio, 0) - 3 : found.log_ratio;
    hypothesis.log_ratio += gain;
    hypothesis.misses = gain > -1 ? 0 : hypothesis.misses + 1;
    if (hypothesis.misses > 0) hypothesis.cameras = 0;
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

void FaintTracker::follow(const Settings& settings) {
    for (Hypothesis& hypothesis : now_.hypotheses) {
        weigh(hypothesis, settings.grid);
        hypothesis.log_ratio = std::min(hypothesis.log_ratio, threshold_ + reserve);
        // Noise that repeats stands still, as does the stain of a target that was there when the background began.
        // One camera's own clutter has no support.
        const bool has_moved = glm::distance(hypothesis.state.position, hypothesis.origin) > 6 * pixel_m_;
        const bool is_solid =
            hypothesis.hits >= 4 && hypothesis.support > least_support && std::abs(hypothesis.strength) > 0.8 * weakest;
        if (!hypothesis.confirmed && hypothesis.log_ratio > threshold_ && has_moved && is_solid)
            hypothesis.confirmed = true;
    }
    const double hopeless = -std::log(static_cast<double>(births)) - 6.0;
    std::erase_if(now_.hypotheses, [&](const Hypothesis& hypothesis) {
        if (hypothesis.hits >= 8 && hypothesis.support < 0.4) return true;
        return hypothesis.log_ratio < (hypothesis.confirmed ? threshold_ - reserve : hopeless);
    });
}

void FaintTracker::start(std::size_t first_probe, const Settings& settings) {
    const Grid& grid = settings.grid;
    for (std::size_t index = first_probe; index < probes_.size() && now_.hypotheses.size() < max_hypotheses;
         index += 2) {
        const std::size_t best = posteriors_[index].log_ratio > posteriors_[index + 1].log_ratio ? index : index + 1;
        const Probe& probe = probes_[best];
        const double sigma = probe.spread[0][0];
        Hypothesis hypothesis{
            .serial = ++now_.last_serial,
            .strength = std::copysign(std::max<double>(weakest + 0.5, std::abs(probe.strength)), probe.strength),
            .probe = best};
        Kalman& state = hypothesis.state;
        state = {grid.to_world(probe.centre), glm::dvec3(0), glm::dmat3(square(sigma * grid.voxel)), glm::dmat3(0),
                 glm::dmat3(square(0.3 * settings.targets.assumed_speed()))};
        const auto is_near = [&](const Hypothesis& other) {
            return glm::distance(other.state.position, state.position) < std::max(3 * pixel_m_, grid.voxel);
        };
        if (std::any_of(now_.hypotheses.begin(), now_.hypotheses.end(), is_near)) continue;
        // Its share of one frame's prior: the probe's room against the volume's, for one sign of two.
        hypothesis.log_ratio = std::log(0.5 * std::pow(std::sqrt(2 * std::numbers::pi) * sigma, 3) /
                                        static_cast<double>(grid.voxel_count()));
        weigh(hypothesis, settings.grid);
        hypothesis.origin = state.position;
        now_.hypotheses.push_back(hypothesis);
    }
}

void FaintTracker::report(double time_s, Hindsight& hindsight) {
    tracks_.clear();
    detections_.clear();
    std::ranges::sort(now_.hypotheses, {}, &Hypothesis::serial);
    std::erase_if(unconfirmed_, [&](const auto& held) {
        const auto one = std::ranges::lower_bound(now_.hypotheses, held.first, {}, &Hypothesis::serial);
        if (one == now_.hypotheses.end() || one->serial != held.first) return true;
        if (one->confirmed && held.second.time_s < time_s) hindsight.add(held.first, {&held.second, 1}, true);
        return one->confirmed || time_s - held.second.time_s > History::longest_s;
    });
    for (const Hypothesis& one : now_.hypotheses) {
        const Step step{time_s, one.state, agility_, one.cameras, one.score};
        tracks_.push_back({one.serial, one.confirmed, step});
        if (one.misses > 0) continue;
        if (one.confirmed)
            hindsight.add(one.serial, {&step, 1}, true);
        else
            unconfirmed_.emplace_back(one.serial, step);
        if (one.confirmed) detections_.push_back({one.state.position, one.cameras, one.score, one.state.pp});
    }
    std::sort(detections_.begin(), detections_.end(),
              [](const Detection& a, const Detection& b) { return a.score > b.score; });
}

void FaintTracker::update(Backend& backend, const Volume& volume, std::span<const FaintView> views,
                          std::span<const int> cameras, const Settings& settings) {
    const Grid& grid = settings.grid;
    views_ = views;
    cameras_ = cameras;
    pixel_m_ = pixel_voxels(views, grid) * grid.voxel;
    threshold_ = std::log(3600 / std::clamp(elapsed_s_, 1e-4, 1.0) / settings.projection.false_alarms);
    // The strongest of the believed claim their pixels first, or their rays would feed ghosts.
    const auto order = [](const Hypothesis& one) {
        return std::tuple(one.log_ratio <= 0, -std::abs(one.strength) - (one.confirmed ? 0.5 : 0), one.serial);
    };
    std::sort(now_.hypotheses.begin(), now_.hypotheses.end(),
              [&](const auto& a, const auto& b) { return order(a) < order(b); });
    probes_.clear();
    for (auto& claims : claims_) claims.clear();
    for (Hypothesis& hypothesis : now_.hypotheses) {
        const Kalman& state = hypothesis.state;
        hypothesis.probe = probes_.size();
        ask({grid.to_grid(state.position), state.velocity / grid.voxel, cholesky(state.pp) / grid.voxel,
             static_cast<float>(expected_strength(hypothesis.strength))},
            hypothesis.log_ratio > 0 && hypothesis.support > least_support);
    }
    const float floor = plan(views, grid).floor;
    const std::size_t first_birth = probes_.size();
    const std::span<const Peak> peaks = peaks_.find(backend, volume);
    for (const Peak& peak : peaks.first(std::min(peaks.size(), births))) {
        const double strength = std::clamp<double>(faint_sigmas(peak.value, floor) - 1.5, weakest + 0.5, strongest);
        const glm::mat3 spread(static_cast<float>(std::max(0.35, pixel_m_ / grid.voxel)));
        for (const double sign : {-1, 1})
            ask({peak.at, glm::vec3(0), spread, static_cast<float>(sign * strength)}, false);
    }
    posteriors_.resize(probes_.size());
    backend.faint().probe(views, probes_, posteriors_);

    follow(settings);
    start(first_birth, settings);
}

}  // namespace vs
