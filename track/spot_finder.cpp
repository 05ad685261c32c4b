#include "track/spot_finder.hpp"

#include <algorithm>

#include <glm/vector_relational.hpp>

namespace vs {
namespace {

using Kind = Blob::Kind;

constexpr unsigned index_bits = 21, kind_bits = 2;
static_assert(max_blobs * max_cameras <= 1 << index_bits);

std::uint64_t key_of(std::uint64_t seed, Kind kind = {}, std::uint64_t index = 0) {
    return (seed << kind_bits | static_cast<std::uint64_t>(kind)) << index_bits | index;
}

std::uint32_t index_of(std::uint64_t key) {
    return key & ((1U << index_bits) - 1);
}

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

SpotFinder::SpotFinder() {
    constexpr std::size_t usual_most = 512;
    fates_.reserve(max_blobs);
    for (Sorting& picture : pictures_) {
        picture.keys.reserve(usual_most);
        picture.columns.reserve(usual_most);
        picture.large.reserve(usual_most);
        picture.within.reserve(usual_most);
        picture.spots.reserve(usual_most);
    }
}

/// A large blob is one thing if its motion lies mostly in pieces, and a crowd if mostly in points.
void SpotFinder::judge(std::uint32_t whole, Sorting& picture, int width) {
    const Blob& large = blobs_[whole];
    const auto row_start = [&](int y) {
        return std::ranges::lower_bound(picture.keys, key_of(std::uint64_t{1} * std::max(y, 0) * width)) -
               picture.keys.begin();
    };
    float points = 0;
    float pieces = 0;
    picture.within.clear();
    const auto left = static_cast<float>(large.low.x - surround_reach);
    const auto right = static_cast<float>(large.high.x + surround_reach);
    for (auto place = row_start(large.low.y - surround_reach), end = row_start(large.high.y + surround_reach);
         place < end; ++place) {
        if (const float column = picture.columns.begin()[place]; column < left || column > right) continue;
        const std::uint32_t index = index_of(picture.keys.begin()[place]);
        const Blob& blob = blobs_[index];
        if (index == whole || fates_[index] == Fate::gone) continue;
        picture.within.push_back(index);
        points += blob.kind == Kind::point ? blob.weight : 0;
        pieces += blob.kind == Kind::piece ? blob.weight : 0;
    }
    if (pieces <= points) {
        fates_[whole] = Fate::gone;
        return;
    }
    const glm::ivec2 extent = large.high - large.low;
    for (const std::uint32_t index : picture.within) {
        const Blob& blob = blobs_[index];
        const bool is_apart = blob.is_alone && blob.weight < 0.1F * large.weight && blob.kind != Kind::mass;
        if (is_apart) continue;
        // Something small may pass in front of what is much larger.
        constexpr int widest_animal_px = 48;
        fates_[index] =
            std::max(extent.x, extent.y) > widest_animal_px && blob.kind != Kind::mass ? Fate::part : Fate::gone;
    }
}

void SpotFinder::sort_out(Sorting& picture, int width) {
    std::ranges::sort(picture.keys);
    picture.large.clear();
    picture.columns.clear();
    for (const std::uint64_t key : picture.keys) {
        const Blob& blob = blobs_[index_of(key)];
        picture.columns.push_back(blob.pixel.x);
        if (blob.kind >= Kind::group) picture.large.emplace_back(-blob.weight, key);
    }
    std::ranges::sort(picture.large);
    for (const auto& [lightness, key] : picture.large) {
        if (fates_[index_of(key)] != Fate::gone) judge(index_of(key), picture, width);
    }
    picture.spots.clear();
    for (const std::uint64_t key : picture.keys) {
        const std::uint32_t index = index_of(key);
        if (fates_[index] != Fate::gone)
            picture.spots.push_back(observation_of(blobs_[index], fates_[index] == Fate::part));
    }
}

void SpotFinder::sort(std::span<const SpotJob> jobs, const SpotKernels::Found& found, ShareOut share_out) {
    blobs_ = found.blobs;
    counts_ = found.counts;
    for (Sorting& picture : pictures_) picture.keys.clear();
    for (std::size_t index = 0; index < blobs_.size(); ++index) {
        const Blob& blob = blobs_[index];
        if (overflow(blob.job) == 0) pictures_[blob.job].keys.push_back(key_of(blob.seed, blob.kind, index));
    }
    fates_.assign(blobs_.size(), Fate::own);
    for_each_part(share_out, jobs.size(), blobs_.size(),
                  [&](std::size_t job) { sort_out(pictures_[job], jobs[job].map.size.x); });
}

}  // namespace vs
