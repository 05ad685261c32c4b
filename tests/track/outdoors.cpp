#include "tests/track/outdoors.hpp"

#include <numbers>
#include <tuple>

namespace vs::test {
namespace {

constexpr glm::dvec2 picture(960, 540);
constexpr double pi = std::numbers::pi;
/// A mote lives this long around the time at which it passes some point of the picture.
constexpr double mote_life_s = 6;

}  // namespace

Outdoors::Outdoors(std::size_t count, const Clutter& near_the_lenses, unsigned seed, ShareOut share_out)
    : clutter(near_the_lenses),
      random_(seed),
      motes_(count),
      spots_(count),
      tracker_(count, share_out),
      hindsight_(share_out) {
    const Lens lens = make_lens({.fov_deg = 66, .distortion = {-0.1, 0, 0, 0}}, picture);
    for (std::size_t index = 0; index < count; ++index) {
        const double angle = 2 * pi * (static_cast<double>(index) + any(-0.2, 0.2)) /
                             static_cast<double>(std::max<std::size_t>(count, 4));
        const glm::dvec3 position(90 * std::cos(angle), 90 * std::sin(angle), any(1, 6));
        cameras.push_back({{position, rotation_towards(glm::dvec3(0, 0, 36) - position)}, lens});
    }
    survey();
    for (std::vector<Mote>& motes : motes_) {
        add_motes(motes, mote_life_s);
        for (Mote& mote : motes) {
            const double age_s = any(0, mote_life_s);
            mote.born_s -= age_s;
            mote.ends_s -= age_s;
        }
    }
}

void Outdoors::add_motes(std::vector<Mote>& motes, double elapsed_s) {
    const auto add = [&](double usual, double share_in_view, const auto& shape) {
        const double expected = usual * elapsed_s / (mote_life_s * share_in_view);
        for (int count = expected > 0 ? std::poisson_distribution(expected)(random_) : 0; count > 0; --count) {
            Mote mote{picture * glm::dvec2{any(0, 1), any(0, 1)},
                      {},
                      {},
                      {any(0, 2 * pi), any(0, 2 * pi)},
                      0,
                      time_s(),
                      time_s() + mote_life_s,
                      0};
            shape(mote);
            motes.push_back(mote);
        }
    };
    add(clutter.flakes, 0.6, [&](Mote& mote) {
        mote.gustiness = any(0.3, 1);
        mote.velocity = mote.gustiness * glm::dvec2{40 + normal(25), 200 + normal(25)};
    });
    add(clutter.insects, 0.5, [&](Mote& mote) {
        mote.velocity = {normal(200), normal(200)};
        mote.weave = {any(2, 15), any(2, 15)};
        mote.pace = any(3, 9);
        // Half are of one kind, which makes them more alike than chance would.
        if (any(0, 1) < 0.5) std::tie(mote.weave, mote.pace) = std::pair(glm::dvec2(10), 6);
    });
    add(clutter.darts, 0.7, [&](Mote& mote) { mote.velocity = {normal(100), normal(100)}; });
    add(clutter.leaves, 1, [&](Mote& mote) {
        mote.start.y = picture.y - 0.12 * mote.start.y;
        mote.weave = {any(0, 5), any(0, 2)};
        mote.pace = any(2, 6);
    });
}

void Outdoors::film(std::size_t camera, std::vector<Observation>& spots) {
    const double now_s = time_s();
    const auto add = [&](glm::dvec2 pixel, double width_px) {
        pixel += glm::dvec2{normal(noise_px), normal(noise_px)};
        if (!in_image(cameras[camera].lens, pixel)) return;
        spots.push_back({.time_s = now_s,
                         .pixel = pixel,
                         .covariance = {0.03F, 0, 0.03F},
                         .radius_px = static_cast<float>(std::sqrt(3 + square(width_px / 3))),
                         .contrast = 100});
    };
    spots.clear();
    std::vector<Mote>& motes = motes_[camera];
    std::erase_if(motes, [&](const Mote& mote) { return mote.ends_s < now_s; });
    add_motes(motes, frame_s);
    const glm::dvec2 gust(20 * std::sin(0.9 * now_s) + 8 * std::sin(2.3 * now_s), 5 * std::sin(1.4 * now_s));
    for (const Mote& mote : motes) {
        const double age_s = now_s - mote.born_s - mote_life_s / 2;
        const glm::dvec2 phase = mote.phase + mote.pace * age_s;
        add(mote.start + mote.velocity * age_s + mote.gustiness * gust +
                mote.weave * glm::dvec2(std::sin(phase.x), std::sin(phase.y)),
            0);
    }
    for (int speck = 0; speck < clutter.specks; ++speck) add(picture * glm::dvec2{any(0, 1), any(0, 1)}, 0);
    const Camera& real = true_cameras_[camera];
    for (const Flight& flight : flights) {
        const glm::dvec3 place = flight.at(now_s);
        const std::optional<glm::vec2> pixel = real.project(place);
        if (pixel && flight.is_seen(camera, now_s)) add(*pixel, flight.width_m * real.lens.focal.x / real.depth(place));
        for (int age = 1; age <= 30 && flight.leaves_remnant && !flight.is_seen(camera, now_s); ++age) {
            const double then_s = now_s - age * frame_s;
            const std::optional<glm::vec2> last = real.project(flight.at(then_s));
            if (!last || !flight.is_seen(camera, then_s)) continue;
            spots.push_back({.time_s = now_s, .pixel = *last, .covariance = {0.1F, 0, 0.1F}, .contrast = 10});
            break;
        }
    }
}

void Outdoors::run(double duration_s) {
    std::vector<Exposure> exposures;
    for (const long end = frame_ + std::lround(duration_s / frame_s); frame_ < end; ++frame_) {
        exposures.clear();
        for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
            film(camera, spots_[camera]);
            exposures.push_back({camera, &cameras[camera], 0, spots_[camera]});
        }
        tracker_.make_room();
        tracker_.update({time_s(), frame_s, exposures, {}}, settings, hindsight_);
        hindsight_.settle(time_s(), settled_);
        hindsight_.states_of(tracker_.tracks(), states_);
        for (const TrackState& state : states_) {
            if (state.is_confirmed && state.is_seen) live_[state.serial].push_back(state.point);
        }
    }
}

std::map<std::uint64_t, std::vector<TrackPoint>> Outdoors::final_tracks() const {
    std::map<std::uint64_t, std::vector<TrackPoint>> tracks;
    for (const Settled& part : {settled_, hindsight_.waiting()}) {
        for (const auto& [serial, point] : part.points) {
            if (point.cameras.any()) tracks[serial].push_back(point);
        }
    }
    return tracks;
}

}  // namespace vs::test
