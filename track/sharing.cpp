#include "track/sharing.hpp"

#include <algorithm>
#include <utility>

#include "track/prefetch.hpp"

namespace vs {

void Sharing::resize(std::size_t cameras, std::size_t tracks) {
    rows_.resize(cameras);
    for (Row& row : rows_) row.cells.resize(tracks);
    claims_.resize(tracks);
    marks_.resize(tracks);
}

void Sharing::post(std::size_t track, std::span<Claim> claims, double reach_m) {
    claims_[track] = claims.data();
    std::uint16_t next = 0;
    for (std::size_t camera = 0; camera < rows_.size(); ++camera) {
        Cell& cell = rows_[camera].cells[track];
        cell = {};
        if (next == claims.size() || claims[next].camera != camera) continue;
        const Claim& claim = claims[next];
        cell = {claim.index, reach_m > 0 ? static_cast<float>(reach_m * glm::length(claim.du)) : 0, next++};
    }
}

void Sharing::settle(std::size_t camera, const Shot& shot) {
    Row& row = rows_[camera];
    row.counts.assign(shot.spots.size(), 0);
    for (const Cell& cell : row.cells) {
        if (cell.index < 0) continue;
        std::uint8_t& count = row.counts[static_cast<std::size_t>(cell.index)];
        count = count == 0 ? 1 : 2;
    }
    row.sharers.clear();
    for (std::size_t track = 0; track < row.cells.size(); ++track) {
        const int index = row.cells[track].index;
        if (index >= 0 && row.counts[static_cast<std::size_t>(index)] > 1) row.sharers.emplace_back(index, track);
    }
    std::ranges::sort(row.sharers);
    const auto claim_of = [&](const auto& sharer) -> Claim& {
        return claims_[sharer.second][row.cells[sharer.second].claim];
    };
    for (auto first = row.sharers.begin(); first != row.sharers.end();) {
        const auto end =
            std::find_if(first, row.sharers.end(), [&](const auto& other) { return other.first != first->first; });
        const std::span sharers(std::exchange(first, end), end);
        // One that fits much worse than the best, and does not pull the spot its way, is not in it.
        const Claim best =
            claim_of(std::ranges::min(sharers, {}, [&](const auto& one) { return glm::length(claim_of(one).miss); }));
        glm::dvec2 middle(0);
        int count = 0;
        for (const auto& sharer : sharers) {
            Claim& claim = claim_of(sharer);
            const glm::dvec2 apart = claim.expected - best.expected;
            constexpr double blur_px = 1.2, least_pull = 0.15;
            if (!claim.is_shared && glm::length(apart) > blur_px &&
                glm::dot(best.miss, apart) < least_pull * glm::dot(apart, apart))
                claim.index = -1;
            else
                middle += (claim.expected - middle) / static_cast<double>(++count);
        }
        for (const auto& sharer : sharers) {
            Claim& claim = claim_of(sharer);
            if (count > 1 && claim.index >= 0 && !claim.is_shared) claim.share(middle);
        }
    }
}

void Sharing::mark(std::size_t camera, Shot& shot) {
    std::vector<Cell>& cells = rows_[camera].cells;
    for (std::size_t track = 0; track < cells.size(); ++track) {
        constexpr std::size_t ahead = 8;
        if (track + ahead < cells.size() && cells[track + ahead].index >= 0)
            prefetch(&shot.spots[static_cast<std::size_t>(cells[track + ahead].index)]);
        Cell& cell = cells[track];
        if (cell.index < 0) continue;
        const Mark mark = marks_[track];
        Spot& spot = shot.spots[static_cast<std::size_t>(cell.index)];
        cell.was_free = spot.owner == 0;
        if (cell.was_free || mark.insists) spot.owner = mark.owner;
        if (cell.reach_px < 2 || square(cell.reach_px) < spot.clearance2) continue;
        shot.grid.visit(spot.seen.pixel, cell.reach_px, [&](int index, glm::vec2 /*off*/) {
            std::uint32_t& owner = shot.spots[static_cast<std::size_t>(index)].owner;
            if (owner == 0) owner = mark.owner;
        });
    }
}

bool Sharing::is_borrowed(std::size_t track) const {
    return std::ranges::none_of(rows_, [&](const Row& row) { return row.cells[track].was_free; });
}

}  // namespace vs
