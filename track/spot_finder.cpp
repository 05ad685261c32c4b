#include "track/spot_finder.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {
namespace {

using Kind = Blob::Kind;

Observation observation_of(const Blob& blob, bool is_part) {
    // The outline of a wide thing shows its middle less well than its shape does.
    const bool by_shape = blob.kind != Kind::point && blob.shade != 0;
    const glm::vec3 spread = by_shape ? blob.shape : blob.spread;
    const float radius2 = std::max(spread.x + spread.z, 0.0F);
    // A long spot may be two things, or a thing whose ends come and go, so it is less sure along its length.
    const float length2 = std::sqrt(square(spread.x - spread.z) + square(2 * spread.y));
    const glm::vec3 along =
        0.5F * glm::vec3(length2 + spread.x - spread.z, 2 * spread.y, length2 - spread.x + spread.z);
    const float round = 0.005F + 0.6F / blob.weight + (by_shape || blob.kind == Kind::point ? 0.005F : 0.04F) * radius2;
    return {.pixel = by_shape ? blob.middle : blob.pixel,
            .covariance =
                glm::vec3(round, 0, round) + along * (0.03F + 0.7F * length2 / (1 + length2 + square(length2) / 3)),
            .radius_px = std::sqrt(radius2),
            .contrast = blob.weight,
            .shade = blob.shade,
            .shape = blob.shape,
            .is_part = is_part};
}

}  // namespace

/// A large blob is one thing if its motion lies mostly in pieces, and a crowd if mostly in points.
void SpotFinder::judge(std::span<const Blob> blobs, std::uint32_t whole) {
    const Blob& thing = blobs[whole];
    const glm::vec2 low = thing.low - surround_reach;
    const glm::vec2 high = thing.high + surround_reach;
    float points = 0;
    float pieces = 0;
    within_.clear();
    grid_.visit_cells(low, high, [&](std::uint32_t index, glm::vec2 at) {
        if (at.x < low.x || at.x > high.x || at.y < low.y || at.y >= high.y || index == whole ||
            fates_[index] == Fate::gone)
            return;
        const Blob& blob = blobs[index];
        within_.push_back(index);
        points += blob.kind == Kind::point ? blob.weight : 0;
        pieces += blob.kind == Kind::piece ? blob.weight : 0;
    });
    if (pieces <= points) {
        fates_[whole] = Fate::gone;
        return;
    }
    const glm::ivec2 extent = thing.high - thing.low;
    for (const std::uint32_t index : within_) {
        const Blob& blob = blobs[index];
        const bool is_apart = blob.is_alone && blob.weight < 0.1F * thing.weight && blob.kind != Kind::mass;
        if (is_apart) continue;
        // Something small may pass in front of what is much larger.
        constexpr int widest_animal_px = 48;
        fates_[index] =
            std::max(extent.x, extent.y) > widest_animal_px && blob.kind != Kind::mass ? Fate::part : Fate::gone;
    }
}

std::span<const Observation> SpotFinder::sort_out(std::span<const Blob> blobs, int width) {
    constexpr std::size_t usual_most = 512;
    const auto reserve = [](auto&... lists) { (lists.reserve(usual_most), ...); };
    reserve(fates_, places_, grid_, large_, within_, kept_, spots_);
    const auto count = static_cast<std::uint32_t>(blobs.size());
    fates_.assign(count, Fate::own);
    places_.resize(count);
    large_.clear();
    for (std::uint32_t index = 0; index < count; ++index) {
        const Blob& blob = blobs[index];
        places_[index] = {blob.pixel.x, blob.seed / static_cast<std::uint32_t>(width)};
        if (blob.kind >= Kind::group) large_.add(index, blob.weight);
    }
    if (!large_.empty()) grid_.build(count, [&](std::size_t index) { return places_[index]; });
    large_.visit([&](std::uint32_t index) {
        if (fates_[index] != Fate::gone) judge(blobs, index);
    });
    // Which are kept cannot be foreseen, so they are listed without a branch.
    kept_.resize(count);
    std::size_t kept = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
        kept_[kept] = index;
        kept += fates_[index] != Fate::gone ? 1 : 0;
    }
    spots_.resize(kept);
    for (std::size_t at = 0; at < kept; ++at)
        spots_[at] = observation_of(blobs[kept_[at]], fates_[kept_[at]] == Fate::part);
    return spots_;
}

}  // namespace vs
