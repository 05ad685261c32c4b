#include "engine/keeping/evidence_log.hpp"

#include <algorithm>
#include <numeric>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "cpu/parallel.hpp"
#include "engine/nodes/relayed.hpp"
#include "track/share_out.hpp"

namespace vs {
namespace {

/// A track is cropped at every moment for a few wingbeats, and then now and again.
constexpr int filmed_moments = 32;
constexpr double later_period_s = 0.5;
/// In a flock the others wait for their turn.
constexpr int most_tracks_a_moment = 24;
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

EvidenceLog::Seen EvidenceLog::seen_at(const Moment& moment) {
    Seen seen{moment.time_s, moment.rig.cameras};
    seen.starts.resize(seen.cameras.size() + 1);
    for (const Observation& spot : moment.observations) {
        ++seen.starts.at(spot.camera + 1U);
        seen.largest_px = std::max(seen.largest_px, spot.radius_px);
    }
    std::partial_sum(seen.starts.begin(), seen.starts.end(), seen.starts.begin());
    std::vector<std::pair<float, const Observation*>> listed(moment.observations.size());
    std::vector<std::size_t> ends = seen.starts;
    for (const Observation& spot : moment.observations) listed[ends[spot.camera]++] = {spot.pixel.x, &spot};
    seen.spots.resize(listed.size());
    seen.us.resize(listed.size());
    for_each_part(cpu::run_ranges, seen.cameras.size(), listed.size(), [&](std::size_t camera) {
        std::sort(listed.data() + seen.starts[camera], listed.data() + ends[camera]);
        for (std::size_t at = seen.starts[camera]; at < ends[camera]; ++at) {
            seen.us[at] = listed[at].first;
            seen.spots[at] = *listed[at].second;
        }
    });
    return seen;
}

/// Where a camera that saw the point has it, and the spot there if it has one.
std::optional<EvidenceLog::Aimed> EvidenceLog::aim(const Seen& seen, std::size_t camera, const TrackPoint& point) {
    constexpr float gate_px = 6;
    if (!point.cameras[camera]) return std::nullopt;
    const std::size_t first = seen.starts[camera], end = seen.starts[camera + 1];
    const double lag_s = first < end ? seen.spots[first].time_s - point.time_s : 0;
    const std::optional<glm::vec2> pixel = seen.cameras[camera].project(point.position + point.velocity * lag_s);
    if (!pixel) return std::nullopt;
    Aimed aimed{*pixel};
    float least_px = gate_px + 2 * seen.largest_px;
    const float* us = seen.us.data();
    for (const float* u = std::lower_bound(us + first, us + end, pixel->x - least_px);
         u < us + end && *u < pixel->x + least_px; ++u) {
        const Observation* spot = &seen.spots[u - us];
        if (std::abs(spot->pixel.y - pixel->y) >= least_px) continue;
        const float miss_px = glm::distance(spot->pixel, *pixel);
        if (miss_px >= std::min(least_px, gate_px + 2 * spot->radius_px)) continue;
        least_px = miss_px;
        aimed = {spot->pixel, spot};
    }
    return aimed;
}

void EvidenceLog::add(const Moment& moment, std::span<const FramePtr> frames, Backend& backend) {
    if (!seen_.empty() && moment.time_s <= seen_.back().time_s) seen_.clear();
    const Seen& seen = seen_.emplace_back(seen_at(moment));

    cutouts_.clear();
    unfilled_.clear();
    int budget = most_tracks_a_moment;
    for (const bool are_confirmed : {true, false}) {
        for (const TrackState& track : moment.tracks) {
            if (track.is_confirmed != are_confirmed || !track.is_seen) continue;
            Film& film = films_[track.serial];
            if (track.point.id != 0) serials_[track.point.id] = track.serial;
            film.followed_s = moment.time_s;
            const bool is_due = film.moments < filmed_moments || moment.time_s >= film.cropped_s + later_period_s;
            if (!is_due || budget-- <= 0) continue;
            ++film.moments;
            film.cropped_s = moment.time_s;
            for (std::size_t camera = 0; camera < std::min(frames.size(), seen.cameras.size()); ++camera) {
                const Frame* frame = frames[camera].get();
                const Lens& lens = seen.cameras[camera].lens;
                if (frame == nullptr || (frame->points && !frame->relayed) || frame->planes.luma == nullptr ||
                    frame->planes.size != lens.size)
                    continue;
                const std::optional<Aimed> aimed = aim(seen, camera, track.point);
                if (!aimed || !in_image(lens, aimed->pixel)) continue;
                const float radius_px = aimed->spot != nullptr ? aimed->spot->radius_px : 0;
                const Relayed* relayed = frame->relayed.get();
                if (relayed != nullptr && aimed->spot == nullptr) continue;
                film.stills.push_back(relayed != nullptr
                                          ? Still{{}, relayed->orders, relayed->node, relayed->number, aimed->pixel}
                                          : Still{order_crop(cutouts_, *frame, aimed->pixel, radius_px)});
                Crop& crop = film.stills.back().crop;
                crop.time_s = track.point.time_s;
                crop.camera = static_cast<int>(camera);
                if (relayed == nullptr) unfilled_.emplace_back(frame, &crop);
            }
        }
    }
    cutouts_.fetch(backend);
    cpu::for_each_index(static_cast<int>(unfilled_.size()), 32, [&](int index) {
        const auto [frame, crop] = unfilled_[static_cast<std::size_t>(index)];
        fill_crop(cutouts_, *frame, *crop);
    });
}

void EvidenceLog::give(const TrackPoint& row, int stored_id, Batch& batch) {
    const auto seen = std::ranges::lower_bound(seen_, row.time_s - same_moment_s, {}, &Seen::time_s);
    const bool is_seen = seen != seen_.end() && seen->time_s < row.time_s + same_moment_s;
    for (std::size_t camera = 0; is_seen && camera < seen->cameras.size(); ++camera) {
        const std::optional<Aimed> aimed = aim(*seen, camera, row);
        if (aimed && aimed->spot != nullptr) batch.sightings.push_back({stored_id, row.time_s, *aimed->spot});
    }
    const auto serial = serials_.find(row.id);
    if (serial == serials_.end()) return;
    std::deque<Still>& stills = films_.at(serial->second).stills;
    for (; !stills.empty() && stills.front().crop.time_s < row.time_s + same_moment_s; stills.pop_front()) {
        Still& still = stills.front();
        still.crop.id = stored_id;
        if (still.orders) {
            still.orders->add({0, still.node, still.number, still.pixel}, still.crop);
            orders_.insert(still.orders);
        } else {
            batch.crops.push_back(still.crop);
        }
    }
}

void EvidenceLog::collect(Batch& batch) {
    for (const std::shared_ptr<CropOrders>& orders : orders_) orders->take_delivered(batch.crops);
    std::erase_if(orders_, [](const auto& orders) { return orders.use_count() == 1; });  // its camera has gone
}

void EvidenceLog::forget_tracks() {
    films_.clear();
    serials_.clear();
}

void EvidenceLog::forget_until(double time_s) {
    while (!seen_.empty() && seen_.front().time_s <= time_s) seen_.pop_front();
    std::erase_if(films_, [&](const auto& entry) { return entry.second.followed_s < time_s - remembered_s; });
    std::erase_if(serials_, [&](const auto& entry) { return !films_.contains(entry.second); });
    for (auto& [serial, film] : films_) {
        while (!film.stills.empty() && film.stills.front().crop.time_s < time_s - longest_row_wait_s)
            film.stills.pop_front();
    }
}

}  // namespace vs
