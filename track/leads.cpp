#include "track/leads.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <glm/geometric.hpp>

#include "track/prefetch.hpp"

namespace vs {

void RayLog::clear() {
    entries_.clear();
    entries_.reserve(32);
    first_ = 0;
    last_ = before_ = {};
    updates_ = 0;
}

void RayLog::prefetch_end() const {
    constexpr std::size_t recent = 5, oldest = 13;
    const std::size_t size = entries_.size();
    if (size <= oldest) return prefetch(entries_.data(), size);
    prefetch(&entries_[first_ < size ? first_ : 0]);
    prefetch(&entries_[size - oldest], 2);
    prefetch(&entries_[size - recent + 1], recent);
}

SpotRef RayLog::append(const History& history, SpotRef ref, std::int64_t after, double from_s) {
    const std::size_t known = entries_.size();
    for (; history.holds(ref) && ref.moment > after; ref = history.next(camera_, ref, false)) {
        if (entries_.size() >= known + 2 && entries_.back().time_s <= from_s) break;
        const Shot& shot = history.shot(ref.moment, camera_);
        const Spot& spot = shot.spots[static_cast<std::size_t>(ref.index)];
        entries_.push_back({shot.readout_s != 0 ? shot.exposed_s(spot.seen.pixel) : shot.time_s, spot.ray,
                            static_cast<std::uint32_t>(ref.moment)});
    }
    std::reverse(entries_.begin() + static_cast<std::ptrdiff_t>(known), entries_.end());
    return ref;
}

void RayLog::catch_up(const History& history, std::size_t camera, SpotRef last, double from_s) {
    constexpr int short_updates = 6;
    camera_ = camera;
    while (first_ < entries_.size() && moment_of(entries_[first_]) < history.first()) ++first_;
    if (entries_.size() == entries_.capacity() && 8 * first_ >= entries_.size()) {
        entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(first_));
        first_ = 0;
    }
    // One that has lasted will most likely fill the history. Growing by steps, all of snow's would move at once.
    constexpr std::size_t spare = 8;
    if (first_ == 0 && entries_.size() + spare > entries_.capacity()) {
        const double most = std::min<double>(entries_a_second_ * History::longest_s, History::most_moments);
        entries_.reserve(static_cast<std::size_t>(most) * 5 / 4);
    }
    if (updates_++ == 0) {
        before_ = append(history, last, -1, from_s);
    } else if (history.holds(before_) && (updates_ > short_updates || entries_.front().time_s > from_s)) {
        entries_.clear();
        before_ = append(history, last, -1, -INFINITY);
    } else {
        append(history, last, last_.moment, -INFINITY);
    }
    updates_ = std::min(updates_, short_updates);
    last_ = last;
    const double length_s = first_ < entries_.size() ? entries_.back().time_s - entries_[first_].time_s : 0;
    entries_a_second_ = length_s > 0 ? static_cast<double>(entries_.size() - first_ - 1) / length_s : 0;
}

std::size_t RayLog::trace(const History& history, std::span<const double> times_s, std::span<glm::vec3> rays,
                          std::span<glm::dvec3> eyes) const {
    if (entries_.size() < first_ + 2) return 0;
    const Entry* oldest = &entries_[first_];
    if (times_s.back() < oldest->time_s && history.holds(before_)) {
        thread_local RayLog whole;
        whole.clear();
        whole.catch_up(history, camera_, last_, -INFINITY);
        return whole.trace(history, times_s, rays, eyes);
    }
    const auto last = static_cast<std::ptrdiff_t>(entries_.size() - first_ - 2);
    for (std::size_t index = 0; index < times_s.size(); ++index) {
        const double time_s = times_s[index];
        // Where it would be if no spot were missing.
        const Entry* earlier =
            oldest + static_cast<std::ptrdiff_t>(
                         clamped((time_s - oldest->time_s) * entries_a_second_, 0.0, static_cast<double>(last)));
        while (earlier < oldest + last && earlier[1].time_s <= time_s) ++earlier;
        while (earlier > oldest && earlier->time_s > time_s) --earlier;
        const Entry* later = earlier + 1;
        const double share = (time_s - earlier->time_s) / (later->time_s - earlier->time_s);
        if (share < -0.6) return index;
        rays[index] = glm::normalize(glm::mix(earlier->ray, later->ray, static_cast<float>(share)));
        if (eyes.empty()) continue;
        eyes[index] = glm::mix(history.shot(moment_of(*earlier), camera_).camera.pose.position,
                               history.shot(moment_of(*later), camera_).camera.pose.position, share);
    }
    return times_s.size();
}

void Leads::give_logs() {
    is_used_.assign(logs_.size(), 0);
    for (const Lead& lead : all) {
        if (lead.end->log >= 0) is_used_[static_cast<std::size_t>(lead.end->log)] = 1;
    }
    std::size_t next = 0;
    for (const Lead& lead : all) {
        if (lead.end->log >= 0) continue;
        while (next < is_used_.size() && is_used_[next] != 0) ++next;
        if (next == logs_.size()) logs_.emplace_back();
        logs_[next].clear();
        lead.end->log = static_cast<int>(next++);
    }
    for (Lead& lead : all) lead.log = &logs_[static_cast<std::size_t>(lead.end->log)];
}

void Leads::prepare(const History& history, std::span<const double, 3> times_s, ShareOut share_out) {
    give_logs();
    for_each_range(share_out, all.size(), all.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            constexpr std::size_t ahead = 4;
            if (index + 2 * ahead < end) prefetch(all[index + 2 * ahead].log);
            if (index + ahead < end) all[index + ahead].log->prefetch_end();
            Lead& lead = all[index];
            lead.log->catch_up(history, lead.camera, lead.last, times_s.back());
            lead.known = lead.log->trace(history, times_s, lead.rays);
        }
    });
    std::erase_if(all, [](const Lead& lead) { return lead.known < 2; });

    for (std::vector<float>& column : columns_) column.resize(all.size());
    tally_of_.resize(all.size());
    tallies_.clear();
    for (std::size_t index = 0; index < all.size(); ++index) {
        const Lead& lead = all[index];
        const std::array parts{lead.rays[0].x, lead.rays[0].y, lead.rays[0].z, lead.pixel.x, lead.pixel.y};
        for (std::size_t part = 0; part < parts.size(); ++part) columns_[part][index] = parts[part];
        auto tally = std::ranges::find_if(tallies_, [&](const Tally& one) {
            return one.kind.speed == lead.kind.speed && one.kind.age == lead.kind.age &&
                   one.kind.is_clear == lead.kind.is_clear;
        });
        if (tally == tallies_.end()) tally = tallies_.insert(tally, {lead.kind});
        ++tally->count;
        tally_of_[index] = static_cast<std::uint16_t>(tally - tallies_.begin());
    }
    grid_.build(all.size(), [&](std::size_t index) { return glm::vec2(columns_[3][index], columns_[4][index]); });
}

void Leads::take(const Lead& lead) {
    const auto index = static_cast<std::size_t>(&lead - all.data());
    all[index].is_taken = true;
    --tallies_[tally_of_[index]].count;
}

/// Among a block of leads from `first` on. Few are in a plane, so it asks about eight at once.
std::size_t Leads::find_in_plane(glm::vec3 normal, float widest, std::size_t first,
                                 std::span<std::uint32_t, block> found) const {
    const std::size_t size = std::min(block, all.size() - first);
    const float *x = &columns_[0][first], *y = &columns_[1][first], *z = &columns_[2][first];
    std::array<std::uint8_t, block + 8> is_in;
    for (std::size_t at = 0; at < size; ++at)
        is_in[at] = std::abs(normal.x * x[at] + normal.y * y[at] + normal.z * z[at]) <= widest ? 1 : 0;
    std::fill_n(&is_in[size], 8, 0);
    std::size_t count = 0;
    for (std::size_t at = 0; at < size; at += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, &is_in[at], sizeof eight);
        for (; eight != 0; eight &= eight - 1) {
            found[count] = static_cast<std::uint32_t>(first + at) + std::countr_zero(eight) / 8;
            prefetch(&all[found[count++]].rays);
        }
    }
    return count;
}

int Leads::count_rivals(const Lead& lead, Census::Kind kind) const {
    int count = !lead.is_taken && kind.is_rivalled_by(lead.kind) ? -1 : 0;
    for (const Tally& tally : tallies_) count += kind.is_rivalled_by(tally.kind) ? tally.count : 0;
    return count;
}

std::size_t Leads::find_rivals(const Lead& lead, Census::Kind kind, const glm::vec3* normal,
                               std::span<Neighbour> nearest) const {
    thread_local std::vector<Neighbour> near;
    near.clear();
    float furthest = INFINITY;
    const auto keep_nearest = [&] {
        if (near.size() <= nearest.size()) return;
        std::ranges::nth_element(near, near.begin() + std::ssize(nearest) - 1);
        near.resize(nearest.size());
        furthest = near.back().first;
    };
    const glm::vec3 own = lead.rays[0];
    const glm::vec2 pixel = lead.pixel;
    std::array<float, block> distances;
    for (std::size_t first = 0; first < all.size(); first += block) {
        const std::size_t size = std::min(block, all.size() - first);
        if (normal != nullptr) {
            const float *x = &columns_[0][first], *y = &columns_[1][first], *z = &columns_[2][first];
            const glm::vec3 by = *normal;
            for (std::size_t at = 0; at < size; ++at)
                distances[at] = std::abs(by.x * (x[at] - own.x) + by.y * (y[at] - own.y) + by.z * (z[at] - own.z));
        } else {
            const float *u = &columns_[3][first], *v = &columns_[4][first];
            for (std::size_t at = 0; at < size; ++at)
                distances[at] = std::sqrt(square(u[at] - pixel.x) + square(v[at] - pixel.y));
        }
        for (std::size_t at = 0; at < size; ++at) {
            if (!(distances[at] < furthest) || !kind.is_rivalled_by(tallies_[tally_of_[first + at]].kind)) continue;
            const Lead& other = all[first + at];
            if (&other == &lead || other.is_taken) continue;
            near.emplace_back(distances[at], &other);
            if (near.size() == 2 * nearest.size()) keep_nearest();
        }
    }
    keep_nearest();
    std::ranges::sort(near);
    std::ranges::copy(near, nearest.begin());
    return near.size();
}

}  // namespace vs
