#include "track/drift.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/settings.hpp"
#include "core/stages/spots.hpp"

namespace vs {
namespace {

constexpr std::size_t moments_between_looks = 4;
constexpr std::size_t tracks_at_once = 6;
constexpr std::size_t fewest_looks = 12;
/// How far around the expected pixel it searches, as a share of the focal length: 3.4 degrees.
constexpr float search_reach = 0.06F;
/// A target that stands still is steadily beside anything else that does.
constexpr float least_spread_px = 12;

/// What a small turn of the camera does to its picture.
struct Slip {
    glm::vec2 origin, shift;
    float roll;

    /// From the offsets at two pixels.
    static Slip through(glm::vec2 a, glm::vec2 at_a, glm::vec2 b, glm::vec2 at_b) {
        const glm::vec2 apart = b - a;
        const glm::vec2 change = at_b - at_a;
        const float roll = (apart.x * change.y - apart.y * change.x) / (glm::dot(apart, apart) + 100);
        return {0.5F * (a + b), 0.5F * (at_a + at_b), std::clamp(roll, -search_reach, search_reach)};
    }
    [[nodiscard]] glm::vec2 at(glm::vec2 pixel) const {
        return shift + roll * glm::vec2(origin.y - pixel.y, pixel.x - origin.x);
    }
};

}  // namespace

DriftMeter::DriftMeter() : watches_(max_cameras) {
    asking_.reserve(max_cameras * tracks_at_once);
    queries_.reserve(asking_.capacity() * cells);
    spots_.reserve(asking_.capacity() * cells);
}

void DriftMeter::forget() {
    for (Watch& watch : watches_) {
        watch.total = 0;
        watch.drift = {};
    }
}

void DriftMeter::Watch::judge(double time_s, double focal_px) {
    const std::span<const Look> recent(looks.data(), std::min(total, memory));
    const auto missed = static_cast<std::size_t>(std::ranges::count(recent, false, &Look::agreed));
    std::size_t most = 0;
    double offset_px = 0;
    const auto consider = [&](const Slip& slip) {
        std::size_t count = 0;
        float sum_px = 0;
        glm::vec2 low(INFINITY);
        glm::vec2 high(-INFINITY);
        for (const Look& look : recent) {
            const glm::vec2 wanted = slip.at(look.expected);
            const float tolerance_px = 2 + 0.06F * glm::length(wanted);
            const auto fits = [&](glm::vec2 offset) { return glm::distance(offset, wanted) < tolerance_px; };
            if (std::ranges::none_of(std::span(look.offsets).first(look.count), fits)) continue;
            ++count;
            sum_px += glm::length(wanted);
            low = glm::min(low, look.expected);
            high = glm::max(high, look.expected);
        }
        if (count <= most || glm::distance(low, high) < least_spread_px) return;
        most = count;
        offset_px = sum_px / static_cast<float>(count);
    };
    if (recent.size() >= fewest_looks && 2 * missed > recent.size()) {
        for (std::size_t back = 1; back <= 6; ++back) {
            const Look& a = looks[(total - back) % memory];
            const Look& b = looks[(total - back - 5) % memory];
            for (std::size_t pair = 0; pair < a.count * b.count; ++pair)
                consider(Slip::through(a.expected, a.offsets[pair / b.count], b.expected, b.offsets[pair % b.count]));
        }
    }
    // Less keeps the verdict than makes it, so that it does not flicker.
    const bool drifted = offset_px > 2 && (drift.drifted ? 4 : 2) * most > recent.size();
    const double share = static_cast<double>(missed) / static_cast<double>(recent.size());
    drift = drifted ? Drift{true, offset_px, glm::degrees(offset_px / focal_px), drift.drifted ? drift.since_s : time_s,
                            share}
                    : Drift{.missed_share = share};
}

void DriftMeter::add(Backend& backend, const Outlook& outlook, std::span<const Track> tracks,
                     const Settings& settings) {
    if (moments_++ % moments_between_looks != 0) return;
    std::array<const Track*, tracks_at_once> chosen{};
    std::size_t count = 0;
    for (std::size_t tried = 0; tried < tracks.size() && count < chosen.size(); ++tried) {
        const Track& track = tracks[turn_++ % tracks.size()];
        if (track.confirmed && track.cameras != 0) chosen[count++] = &track;
    }

    asking_.clear();
    queries_.clear();
    std::array<float, max_cameras> focal_px{};  // of the cameras that looked
    for (std::size_t index = 0; index < outlook.views.size(); ++index) {
        const auto camera = static_cast<std::size_t>(outlook.cameras[index]);
        const View& view = outlook.views[index];
        Watch& watch = watches_[camera];
        for (const Track* track : std::span(chosen).first(count)) {
            const glm::dvec3 place = track->state.position + track->state.velocity * outlook.lags_s[index];
            const glm::vec3 point = view.to_camera(settings.grid.to_grid(place));
            Footprint footprint;
            if (!find_footprint(view, point, footprint)) continue;
            focal_px[camera] = view.lens.focal.x;
            Look& look = watch.looks[watch.total++ % memory];
            look = {footprint.centre, (track->cameras >> camera & 1U) != 0};
            if (look.agreed) continue;
            asking_.push_back(&look);
            const float reach = search_reach * view.lens.focal.x / 3;
            const auto widest =
                static_cast<float>(settings.targets.max_size / settings.grid.voxel) * view.lens.focal.x / point.z;
            for (std::size_t cell = 0; cell < cells; ++cell) {
                const glm::vec2 middle = look.expected + 2 * reach * (glm::vec2(cell % 3, cell / 3) - 1.0F);
                queries_.push_back(
                    {static_cast<int>(index), view.motion.tiles_around(middle, glm::vec2(reach)), widest});
            }
        }
    }
    spots_.resize(queries_.size());
    if (!queries_.empty()) backend.spots().measure(outlook.views, queries_, spots_);
    for (std::size_t query = 0; query < queries_.size(); ++query) {
        Look& look = *asking_[query / cells];
        const Observation& spot = spots_[query];
        if (spot.contrast > 0 && spot.whole) look.offsets[look.count++] = spot.pixel - look.expected;
    }
    for (std::size_t camera = 0; camera < focal_px.size(); ++camera) {
        if (focal_px[camera] > 0) watches_[camera].judge(outlook.rig->time_s, focal_px[camera]);
    }
}

}  // namespace vs
