#include "track/history.hpp"

#include "core/geometry/turns.hpp"
#include "core/pictures/picture.hpp"
#include "core/results/track.hpp"

namespace vs {
namespace {

void reserve(Shot& shot, std::size_t spots) {
    shot.spots.reserve(spots * 9 / 8 + 8);
    shot.grid.reserve(shot.spots.capacity());
}

}  // namespace

void History::clear() {
    for (; first_ < end_; ++first_) spare_.push_back(std::move(ring_[slot_of(first_)].shots));
    std::ranges::fill(last_new_s_, -INFINITY);
    std::ranges::fill(last_taken_s_, -INFINITY);
}

bool History::is_new(std::size_t camera, double time_s) const {
    return time_s > last_new_s_[camera] + same_moment_s;
}

void History::add(double time_s, std::span<const Exposure> exposures) {
    begin(time_s);
    for (const Exposure& exposure : exposures) take(exposure);
}

void History::begin(double time_s) {
    std::vector<Shot> shots;
    if (!spare_.empty()) {
        shots = std::move(spare_.back());
        spare_.pop_back();
    }
    // Slow footage needs its frames all the same.
    constexpr std::int64_t fewest_moments = 48;
    for (; end_ - first_ >= (first_ < end_ && time_s - at(first_).time_s > longest_s ? fewest_moments : most_moments);
         ++first_)
        spare_.push_back(std::move(ring_[slot_of(first_)].shots));
    Instant& now = ring_[slot_of(end_++)];
    now.time_s = time_s;
    now.shots = std::move(shots);
    now.shots.resize(cameras_);
    for (Shot& shot : now.shots) {
        shot.is_present = shot.is_new = false;
        shot.spots.clear();
        shot.grid.clear();
    }
}

void History::make_room(ShareOut share_out) {
    if (first_ == end_) return;
    const std::vector<Shot>& shots = at(last()).shots;
    if (spare_.empty()) spare_.emplace_back(cameras_);
    std::size_t spots = 0;
    for (const Shot& shot : shots) spots += shot.spots.size();
    for_each_part(share_out, cameras_, spots, [&](std::size_t camera) {
        Shot& next = spare_.back()[camera];
        const std::size_t count = shots[camera].spots.size();
        if (next.spots.capacity() >= count) return;
        reserve(next, count);
        next.spots.resize(count);
        next.grid = shots[camera].grid;
    });
}

void History::take(const Exposure& exposure) {
    Shot& taken = shot(last(), exposure.camera);
    taken.camera = *exposure.placed;
    taken.ground = exposure.ground;
    taken.mask = exposure.mask;
    const double stamped_s = time_s(last()) + exposure.lag_s;
    taken.time_s = stamped_s + exposure.delay_s;
    taken.readout_s = exposure.readout_s;
    taken.jitter_px2 = 0;
    taken.is_present = true;
    // A picture whose delay has been moved into its lag is no new one.
    taken.is_new = is_new(exposure.camera, stamped_s) && taken.time_s > last_taken_s_[exposure.camera] + same_moment_s;
    last_new_s_[exposure.camera] = std::max(last_new_s_[exposure.camera], stamped_s);
    if (!taken.is_new) return;
    last_taken_s_[exposure.camera] = taken.time_s;
    if (taken.spots.capacity() < exposure.spots.size()) reserve(taken, exposure.spots.size());
    for (const Observation& seen : exposure.spots) taken.spots.emplace_back().seen = seen;
    taken.grid.build(exposure.spots.size(), [&](std::size_t index) { return exposure.spots[index].pixel; });
}

void Shot::turn(glm::dvec3 by, double doubt2) {
    jitter_px2 = doubt2 * square(camera.lens.focal.x);
    turn_by(camera.pose, by);
    const glm::mat3 rotation = rotation_by(by);
    for (Spot& spot : spots) spot.ray = rotation * spot.ray;
}

bool Shot::sees(glm::dvec3 place, glm::vec2 pixel) const {
    return in_image(camera.lens, pixel) && !is_masked(mask, camera.lens, pixel) &&
           !ground.hides(pixel, static_cast<float>(camera.depth(place)) / ground.unit_m);
}

bool is_masked(const MaskPicture* mask, const Lens& lens, glm::vec2 pixel) {
    return mask != nullptr &&
           mask->at(glm::clamp(glm::ivec2(pixel + 0.5F), glm::ivec2(0), lens.size - 1), lens.size) == 0;
}

}  // namespace vs
