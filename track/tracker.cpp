#include "track/tracker.hpp"

#include <algorithm>
#include <bit>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "core/base/matrix.hpp"
#include "core/settings.hpp"
#include "track/outlook.hpp"

namespace vs {
namespace {

/// A squared Mahalanobis distance in three dimensions that chance exceeds about once in 10,000 times.
constexpr double gate = 21;
constexpr float first_variance_px = square(usual_sigma_px);

double log_score(const Detection& detection) {
    return std::log(std::max(detection.score, 1e-3F));
}

/// How far it has surely come from where it began.
double travel_m(const Track& track) {
    const glm::dvec3 path = track.state.position - track.origin;
    const double length = glm::length(path);
    return length -
           3 * std::sqrt(glm::dot(path, (track.state.pp + track.origin_covariance) * path)) / std::max(length, 1e-12);
}

/// Limbs, leaves and blade tips move too, but get nowhere or are part of something larger. A shorter way is enough
/// where three cameras or more have agreed for longer, or one has measured the distance.
bool deserves_confirming(const Track& track, const TargetSettings& targets) {
    if (track.steady < std::max(targets.patience / 2, 3) || track.misses > 0 || track.compactness < 0.6) return false;
    const bool well_seen =
        track.steady >= targets.patience && (std::popcount(track.cameras) >= 3 || track.ranged) && track.support > 0.7;
    return travel_m(track) > (well_seen ? 0.3 : 3) * targets.assumed_size();
}

bool has_ended(const Track& track) {
    if (!track.confirmed) return track.misses > std::min(track.hits - 1, 3);
    return is_lost(track.misses, track.unseen_s) || track.compactness < 0.1;
}

}  // namespace

TrackState Track::at(double time_s) const {
    return {{time_s, 0, state.position, state.velocity, cameras, score, static_cast<float>(error_m())},
            serial,
            hits,
            misses == 0,
            confirmed};
}

Tracker::Tracker() {
    committed_.variance.fill(first_variance_px);
    committed_.tracks.reserve(max_tracks);
    now_.tracks.reserve(max_tracks);
    priors_.reserve(max_tracks);
    rows_.reserve(max_tracks);
    taken_.reserve(8 * max_tracks);
}

void Tracker::forget(std::uint64_t last_serial) {
    committed_.last_serial = now_.last_serial = std::max(now_.last_serial, last_serial);
    committed_.tracks.clear();
    now_.tracks.clear();
}

const Guidance& Tracker::predict(double elapsed_s, const Settings& settings) {
    now_ = committed_;
    if (!std::isfinite(elapsed_s)) now_.tracks.clear();
    // Those that a lapse has ended must go before they can take a detection of something else.
    const Pace::Lapse lapse = now_.pace.note(elapsed_s);
    if (lapse.moments > 0) {
        for (Track& track : now_.tracks) {
            track.misses += lapse.moments;
            track.unseen_s += lapse.seconds;
        }
        std::erase_if(now_.tracks, has_ended);
    }
    priors_.clear();
    for (Track& track : now_.tracks) {
        track.state.predict(elapsed_s, square(0.1 * settings.targets.assumed_speed()));
        track.unseen_s += elapsed_s - lapse.seconds;
        track.cameras = 0;
        ++track.misses;
        if (track.hits < 2) continue;
        const bool holds = track.hits >= 3 && track.misses <= 3 && track.compactness > 0.5;
        priors_.push_back({track.state.position, track.state.velocity, track.state.pp, track.confirmed, holds});
    }
    guidance_ = {priors_, now_.variance};
    return guidance_;
}

/// Each camera's precision is measured, by how far its rays miss the targets that are surely real.
void Tracker::learn_precision(const Detection& detection) {
    constexpr float finest_variance_px = 0.02F * 0.02F;
    for (std::size_t camera = 0; camera < max_cameras; ++camera) {
        if (detection.miss[camera] == 0) continue;
        float& variance = now_.variance[camera];
        now_.samples[camera] = std::min(now_.samples[camera] + 1, 100);
        const float rate = 1 / std::max(static_cast<float>(now_.samples[camera]) / 3, 5.0F);
        variance =
            std::max(std::lerp(variance, std::min(detection.miss[camera], 6 * variance), rate), finest_variance_px);
    }
}

void Tracker::take(Track& track, const Detection& detection) {
    ++track.hits;
    ++track.steady;
    track.merged_s = detection.merged ? track.merged_s + track.unseen_s : 0;
    track.log_score = std::lerp(track.log_score, log_score(detection), 1.0 / std::min(track.hits, 4));
    const double rate = 1.0 / std::min(track.hits, 16);
    track.compactness = std::lerp(track.compactness, detection.compactness, rate);
    track.support = std::lerp(track.support, detection.support, rate);
    track.cameras = detection.cameras;
    track.score = detection.score;
    track.ranged = detection.ranged;
    track.misses = 0;
    track.unseen_s = 0;
    if (track.confirmed) learn_precision(detection);
}

void Tracker::pair(Round round, std::span<const Detection> detections, const Settings& settings) {
    const double top_speed = settings.targets.assumed_speed();
    rows_.clear();
    assignment_.reset(detections.size(), gate);
    for (Track& track : now_.tracks) {
        const bool is_established = (track.confirmed || track.compactness > 0.5) && track.steady >= 3;
        const Round own = track.confirmed ? Round::confirmed : (track.hits > 1 ? Round::tentative : Round::fresh);
        const bool takes_part = round == Round::jolted ? is_established : round == own;
        if (track.misses == 0 || !takes_part) continue;
        Kalman state = track.state;
        if (round == Round::jolted) state.jolt(0.4 * top_speed, std::min(track.unseen_s, 0.1));
        for (std::size_t index = 0; index < detections.size(); ++index) {
            const Detection& detection = detections[index];
            const glm::dvec3 offset = detection.position - state.position;
            const double slack2 = 2 * gate * (trace(state.pp) + trace(detection.covariance)) + square(0.1 * top_speed);
            if (taken_[index] || glm::dot(offset, offset) > slack2) continue;
            // The vaguer a track is, the more a detection must look like its target.
            const double unlike = std::abs(log_score(detection) - track.log_score);
            const bool is_vague = round == Round::jolted || track.misses > 3;
            if (is_vague && (detection.compactness < 0.5 || unlike > std::log(8))) continue;
            const double cost = state.surprise_at(detection).size2();
            // Of two tracks that want the same detection, the one that saw it last is likelier right. One that has no
            // velocity yet goes by looks too, or it could take the mark that its target left in a young background.
            const double doubt = (track.misses > 1 ? 0.25 * gate : 0) + (track.hits == 1 ? std::min(unlike, 1.0) : 0);
            if (cost < gate) assignment_.offer(index, 0.7 * cost + doubt);
        }
        assignment_.end_row();
        rows_.push_back(&track);
    }
    const std::span<const int> choices = assignment_.solve();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (choices[row] == Assignment::none) continue;
        Track& track = *rows_[row];
        const auto index = static_cast<std::size_t>(choices[row]);
        const Detection& detection = detections[index];
        const glm::dvec3 before = track.state.position;
        // A surprise is more likely a manoeuvre than chance: loosen the filter until it is none.
        for (double sigma = 0.005 * top_speed;
             sigma < top_speed && track.state.surprise_at(detection).size2() > gate / 2; sigma *= 1.5) {
            track.state.jolt(sigma, track.unseen_s);
        }
        track.state.update(detection);
        if (round == Round::jolted) {
            // A jump may be to something else, so it does not count as a way travelled.
            track.steady = 0;
            track.origin += track.state.position - before;
        }
        take(track, detection);
        taken_[index] = true;
    }
}

void Tracker::update(std::span<const Detection> detections, const Settings& settings) {
    taken_.assign(detections.size(), false);
    for (const Round round : {Round::confirmed, Round::tentative, Round::jolted, Round::fresh})
        pair(round, detections, settings);
    std::erase_if(now_.tracks, has_ended);
    // Two tracks that never part are one target. The younger goes, which frees the other.
    const auto double_track =
        std::find_if(now_.tracks.rbegin(), now_.tracks.rend(), [](const Track& track) { return track.merged_s > 1.5; });
    if (double_track != now_.tracks.rend()) now_.tracks.erase(std::next(double_track).base());
    for (Track& track : now_.tracks) {
        if (!track.confirmed && deserves_confirming(track, settings.targets)) track.confirmed = true;
    }
    for (std::size_t index = 0; index < detections.size() && now_.tracks.size() < max_tracks; ++index) {
        const Detection& detection = detections[index];
        if (taken_[index] || detection.compactness == 0) continue;
        Track track{++now_.last_serial, false, Kalman::start(detection, 0.3 * settings.targets.assumed_speed())};
        track.origin = track.state.position;
        track.origin_covariance = track.state.pp;
        take(track, detection);
        now_.tracks.push_back(track);
    }
}

}  // namespace vs
