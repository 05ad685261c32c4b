#include "engine/keeping/evidence_log.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/base/share_out.hpp"
#include "cpu/parallel.hpp"
#include "engine/nodes/relayed.hpp"

namespace vs {
namespace {

/// A track is cropped at every moment for a few wingbeats, and then now and again.
constexpr int filmed_moments = 32;
constexpr double later_period_s = 0.5;
/// In a flock the others wait for their turn.
constexpr int most_tracks_a_moment = 24;
/// In a large rig, only the cameras in which it is largest.
constexpr std::ptrdiff_t most_cameras_a_crop = 12;
/// Past this, the rows take turns to keep their spots, as no store could be written fast enough for all.
constexpr std::size_t most_spots_a_moment = 4096;
/// A track may go on after this long, and still counts as filmed.
constexpr double remembered_s = 10;

/// The part of it that is in the picture, or the nearest pixels that are.
Excerpt excerpt_of(const Crop& crop, glm::ivec2 size) {
    const glm::ivec2 first = glm::clamp(crop.corner, glm::ivec2(0), size - 1);
    return {first, glm::clamp(crop.corner + Crop::side * crop.step - 1, glm::ivec2(0), size - 1) - first + 1};
}

}  // namespace

Crop order_crop(Cutouts& cutouts, const Frame& frame, glm::vec2 pixel, float radius_px) {
    Crop crop;
    crop.step = std::clamp(static_cast<int>(std::ceil(5 * radius_px / Crop::side)), 1, 8);
    crop.corner = glm::ivec2(glm::round(pixel)) - Crop::side * crop.step / 2;
    cutouts.order(frame, excerpt_of(crop, frame.planes.size));
    return crop;
}

void fill_crop(const Cutouts& cutouts, const Frame& frame, Crop& crop) {
    const Excerpt excerpt = excerpt_of(crop, frame.planes.size);
    const Planes planes = cutouts.of(frame, excerpt);
    const int side = Crop::side * crop.step;
    const glm::ivec2 corner = crop.corner - excerpt.corner;
    const glm::ivec2 last = excerpt.size - 1;
    std::array<int, std::size_t{Crop::side} * Crop::side> sums{};
    const bool is_plain = crop.step == 1 && planes.sample_bytes == 1 && excerpt.size.x == side;
    for (int y = 0; y < side; ++y) {
        const std::uint8_t* row = row_of(planes.luma, planes.luma_pitch, std::clamp(corner.y + y, 0, last.y));
        int* sum = row_of(sums.data(), Crop::side, y / crop.step);
        if (is_plain) {
            std::copy_n(row, Crop::side, sum);
            continue;
        }
        for (int column = 0, x = corner.x; column < Crop::side; ++column) {
            for (int part = 0; part < crop.step; ++part) sum[column] += planes.sample(row, std::clamp(x++, 0, last.x));
        }
    }
    // Unlike std::minmax(), this has no branches.
    int least = sums[0], most = sums[0];
    for (const int sum : sums) {
        least = std::min(least, sum);
        most = std::max(most, sum);
    }
    const float gain = 255.0F / static_cast<float>(std::max(most - least, 1));
    for (std::size_t at = 0; at < sums.size(); ++at)
        crop.pixels[at] = static_cast<std::uint8_t>(static_cast<float>(sums[at] - least) * gain + 0.5F);
    const auto level_of = [&](int sum) {
        const float code = static_cast<float>(sum) / static_cast<float>(crop.step * crop.step);
        return (code - planes.levels.dark) * 255 / (planes.levels.bright - planes.levels.dark);
    };
    crop.low = level_of(least);
    crop.high = level_of(most);
}

/// A moment lists its observations camera after camera.
const EvidenceLog::Seen& EvidenceLog::see(const Moment& moment) {
    if (spare_.empty()) spare_.emplace_back();
    Seen& seen = seen_.emplace_back(std::move(spare_.back()));
    spare_.pop_back();
    std::size_t wanted = 0;
    for (const TrackState& track : moment.tracks) wanted += static_cast<std::size_t>(track.point.cameras.count());
    seen.time_s = moment.time_s;
    seen.number = moments_++;
    seen.turns = std::bit_ceil(1 + wanted / most_spots_a_moment);
    seen.pictures.resize(moment.rig.cameras.size());
    for_each_part(cpu::run_ranges, seen.pictures.size(), moment.observations.size() / 4, [&](std::size_t camera) {
        Picture& picture = seen.pictures[camera];
        const auto first_of = [&](std::size_t one) {
            return std::ranges::lower_bound(moment.observations, one, {}, &Observation::camera);
        };
        const std::span<const Observation> own(first_of(camera), first_of(camera + 1));
        picture.camera = moment.rig.cameras[camera];
        picture.largest_px = 0;
        picture.spots.resize(own.size());
        std::ranges::transform(own, picture.spots.begin(), [&](const Observation& spot) {
            picture.largest_px = std::max(picture.largest_px, spot.radius_px);
            return Spot{spot.time_s, spot.pixel, spot.radius_px, spot.contrast, spot.shade};
        });
        picture.grid.build(own.size(), [&](std::size_t index) { return picture.spots[index].pixel; });
    });
    return seen;
}

/// Where a camera that saw the point has it, and the spot there if it has one.
std::optional<EvidenceLog::Aimed> EvidenceLog::aim(const Picture& picture, const TrackPoint& point) {
    constexpr float gate_px = 6;
    const double lag_s = picture.spots.empty() ? 0 : picture.spots[0].time_s - point.time_s;
    const std::optional<glm::vec2> pixel = picture.camera.project(point.position + point.velocity * lag_s);
    if (!pixel) return std::nullopt;
    Aimed aimed{*pixel};
    float least_px = gate_px + 2 * picture.largest_px;
    picture.grid.visit(*pixel, least_px, [&](int index, glm::vec2 off) {
        const Spot& spot = picture.spots[static_cast<std::size_t>(index)];
        if (glm::length(off) >= std::min(least_px, gate_px + 2 * spot.radius_px)) return;
        least_px = glm::length(off);
        aimed = {spot.pixel, &spot};
    });
    return aimed;
}

void EvidenceLog::crop(const Seen& seen, const TrackState& track, std::span<const FramePtr> frames) {
    const std::size_t count = std::min(frames.size(), seen.pictures.size());
    // With the width of a pixel at the target.
    std::array<std::pair<double, std::size_t>, max_cameras> cameras;
    auto end = cameras.begin();
    for (const std::size_t camera : track.point.cameras& CameraSet::below(count)) {
        const Frame* frame = frames[camera].get();
        const auto& [pose, lens] = seen.pictures[camera].camera;
        if (frame != nullptr && (frame->relayed || (!frame->points && frame->planes.luma != nullptr)) &&
            frame->planes.size == lens.size)
            *end++ = {glm::distance(pose.position, track.point.position) / lens.focal.x, camera};
    }
    if (end - cameras.begin() > most_cameras_a_crop) {
        std::nth_element(cameras.begin(), cameras.begin() + most_cameras_a_crop, end);
        end = cameras.begin() + most_cameras_a_crop;
    }
    for (const auto& [pixel_m, camera] : std::span(cameras.begin(), end)) {
        const Frame* frame = frames[camera].get();
        const std::optional<Aimed> aimed = aim(seen.pictures[camera], track.point);
        if (!aimed || !in_image(seen.pictures[camera].camera.lens, aimed->pixel)) continue;
        const float radius_px = aimed->spot != nullptr ? aimed->spot->radius_px : 0;
        const Relayed* relayed = frame->relayed.get();
        if (relayed != nullptr && aimed->spot == nullptr) continue;
        Still& still = stills_[track.serial].emplace_back(Still{track.point.time_s, static_cast<int>(camera)});
        if (relayed != nullptr)
            still = {still.time_s,  still.camera,    nullptr,     relayed->orders,
                     relayed->node, relayed->number, aimed->pixel};
        else
            unfilled_.push_back({frame, &still, order_crop(cutouts_, *frame, aimed->pixel, radius_px)});
    }
}

void EvidenceLog::add(const Moment& moment, std::span<const FramePtr> frames, Backend& backend) {
    if (!seen_.empty() && moment.time_s <= seen_.back().time_s) seen_.clear();
    const Seen& seen = see(moment);

    cutouts_.clear();
    unfilled_.clear();
    int budget = most_tracks_a_moment;
    for (const bool are_confirmed : {true, false}) {
        auto film = films_.begin();
        for (const TrackState& track : moment.tracks) {
            if (track.is_confirmed != are_confirmed || !track.is_seen) continue;
            if (film == films_.end() || ++film == films_.end() || film->serial != track.serial)
                film = std::ranges::lower_bound(films_, track.serial, {}, &Film::serial);
            if (film == films_.end() || film->serial != track.serial) film = films_.insert(film, {track.serial});
            if (track.point.id != 0 && std::exchange(film->id, track.point.id) != track.point.id)
                serials_[film->id] = track.serial;
            film->followed_s = moment.time_s;
            const bool is_due = film->moments < filmed_moments || moment.time_s >= film->cropped_s + later_period_s;
            if (!is_due || budget-- <= 0) continue;
            ++film->moments;
            film->cropped_s = moment.time_s;
            crop(seen, track, frames);
        }
    }
    cutouts_.fetch(backend);
    // Fresh memory is slow to touch, so that is shared out too.
    cpu::for_each_index(static_cast<int>(unfilled_.size()), 16, [&](int index) {
        const Unfilled& one = unfilled_[static_cast<std::size_t>(index)];
        one.still->crop = std::make_unique<Crop>(one.crop);
        fill_crop(cutouts_, *one.frame, *one.still->crop);
    });
}

void EvidenceLog::give(const TrackPoint& row, int stored_id, Batch& batch) {
    const auto seen = std::ranges::lower_bound(seen_, row.time_s - same_moment_s, {}, &Seen::time_s);
    const bool is_seen = seen != seen_.end() && seen->time_s < row.time_s + same_moment_s;
    if (is_seen && (seen->number + static_cast<std::size_t>(row.id)) % seen->turns == 0) {
        TrackPoint& wanted = wanted_.emplace_back(Wanted{&*seen, row, found_.size()}).row;
        wanted.id = stored_id;
        wanted.cameras &= CameraSet::below(seen->pictures.size());
        found_.resize(found_.size() + static_cast<std::size_t>(wanted.cameras.count()));
    }
    const auto serial = serials_.find(row.id);
    const auto held = serial != serials_.end() ? stills_.find(serial->second) : stills_.end();
    if (held == stills_.end()) return;
    std::deque<Still>& stills = held->second;
    for (; !stills.empty() && stills.front().time_s < row.time_s + same_moment_s; stills.pop_front()) {
        const Still& still = stills.front();
        Crop label;
        Crop& crop = still.crop ? batch.crops.emplace_back(*still.crop) : label;
        crop.id = stored_id;
        crop.time_s = still.time_s;
        crop.camera = still.camera;
        if (still.crop) continue;
        still.orders->add({0, still.node, still.number, still.pixel}, label);
        orders_.insert(still.orders);
    }
}

void EvidenceLog::collect(Batch& batch) {
    for_each_part(cpu::run_ranges, wanted_.size(), found_.size() / 2, [&](std::size_t index) {
        const auto& [seen, row, first] = wanted_[index];
        std::optional<StoredSpot>* found = found_.data() + first;
        for (const std::size_t camera : row.cameras) {
            const Spot* spot = aim(seen->pictures[camera], row).value_or(Aimed()).spot;
            if (spot != nullptr)
                *found++ = {row.id,
                            row.time_s,
                            {.time_s = spot->time_s,
                             .pixel = spot->pixel,
                             .radius_px = spot->radius_px,
                             .contrast = spot->contrast,
                             .shade = spot->shade,
                             .camera = static_cast<std::uint8_t>(camera)}};
        }
    });
    for (const std::optional<StoredSpot>& spot : found_) {
        if (spot) batch.sightings.push_back(*spot);
    }
    wanted_.clear();
    found_.clear();
    for (const std::shared_ptr<CropOrders>& orders : orders_) orders->take_delivered(batch.crops);
    std::erase_if(orders_, [](const auto& orders) { return orders.use_count() == 1; });  // its camera has gone
}

void EvidenceLog::forget_tracks() {
    films_.clear();
    stills_.clear();
    serials_.clear();
}

void EvidenceLog::forget_until(double time_s) {
    for (; !seen_.empty() && seen_.front().time_s <= time_s; seen_.pop_front())
        spare_.push_back(std::move(seen_.front()));
    const auto is_forgotten = [&](const Film& film) { return film.followed_s < time_s - remembered_s; };
    if (std::erase_if(films_, is_forgotten) > 0)
        std::erase_if(serials_, [&](const auto& entry) {
            return !std::ranges::binary_search(films_, entry.second, {}, &Film::serial);
        });
    for (auto held = stills_.begin(); held != stills_.end();) {
        std::deque<Still>& stills = held->second;
        while (!stills.empty() && stills.front().time_s < time_s - longest_row_wait_s) stills.pop_front();
        held = stills.empty() ? stills_.erase(held) : std::next(held);
    }
}

}  // namespace vs
