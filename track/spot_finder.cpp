#include "track/spot_finder.hpp"

#include <algorithm>

#include <glm/vector_relational.hpp>

namespace vs {
namespace {

using Kind = Blob::Kind;

constexpr unsigned index_bits = 20, kind_bits = 2, seed_bits = 28;
static_assert(max_blobs * max_cameras <= 1 << index_bits && square(max_picture_side) <= 1 << seed_bits);

std::uint64_t key_of(std::uint64_t job, std::uint64_t seed, Kind kind = {}, std::uint64_t index = 0) {
    return ((job << seed_bits | seed) << kind_bits | static_cast<std::uint64_t>(kind)) << index_bits | index;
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
    const float length2 = std::hypot(spread.x - spread.z, 2 * spread.y);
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
    blobs_.reserve(max_blobs);
    keys_.reserve(max_blobs);
    fates_.reserve(max_blobs);
    large_.reserve(max_blobs);
    within_.reserve(max_blobs);
    spots_.reserve(max_blobs);
}

/// A large blob is one thing if its motion lies mostly in pieces, and a crowd if mostly in points.
void SpotFinder::judge(std::uint32_t whole, std::span<const std::uint64_t> keys, int width) {
    const Blob& large = blobs_[whole];
    const auto row_start = [&](int y) {
        return std::ranges::lower_bound(keys,
                                        key_of(large.job, 0) + key_of(0, std::uint64_t{1} * std::max(y, 0) * width));
    };
    float points = 0;
    float pieces = 0;
    within_.clear();
    for (const std::uint64_t key :
         std::span(row_start(large.low.y - surround_reach), row_start(large.high.y + surround_reach))) {
        const std::uint32_t index = index_of(key);
        const Blob& blob = blobs_[index];
        const bool is_inside = blob.pixel.x >= static_cast<float>(large.low.x - surround_reach) &&
                               blob.pixel.x <= static_cast<float>(large.high.x + surround_reach);
        if (index == whole || !is_inside || fates_[index] == Fate::gone) continue;
        within_.push_back(index);
        points += blob.kind == Kind::point ? blob.weight : 0;
        pieces += blob.kind == Kind::piece ? blob.weight : 0;
    }
    if (pieces <= points) {
        fates_[whole] = Fate::gone;
        return;
    }
    const glm::ivec2 extent = large.high - large.low;
    for (const std::uint32_t index : within_) {
        const Blob& blob = blobs_[index];
        const bool is_apart = blob.is_alone && blob.weight < 0.1F * large.weight && blob.kind != Kind::mass;
        if (is_apart) continue;
        // Something small may pass in front of what is much larger.
        constexpr int widest_animal_px = 48;
        fates_[index] =
            std::max(extent.x, extent.y) > widest_animal_px && blob.kind != Kind::mass ? Fate::part : Fate::gone;
    }
}

void SpotFinder::sort_out(std::span<const std::uint64_t> keys, int width) {
    large_.clear();
    for (const std::uint64_t key : keys) {
        if (blobs_[index_of(key)].kind >= Kind::group) large_.push_back(index_of(key));
    }
    std::ranges::sort(large_, {}, [&](std::uint32_t index) {
        return std::tuple(-blobs_[index].weight, blobs_[index].seed, blobs_[index].kind);
    });
    for (const std::uint32_t index : large_) {
        if (fates_[index] != Fate::gone) judge(index, keys, width);
    }
    for (const std::uint64_t key : keys) {
        const std::uint32_t index = index_of(key);
        if (fates_[index] != Fate::gone) spots_.push_back(observation_of(blobs_[index], fates_[index] == Fate::part));
    }
}

void SpotFinder::find(Backend& backend, std::span<const SpotJob> jobs) {
    backend.spots().find(jobs, blobs_, counts_);
    keys_.clear();
    for (const Blob& blob : blobs_) keys_.push_back(key_of(blob.job, blob.seed, blob.kind, keys_.size()));
    std::ranges::sort(keys_);
    fates_.assign(blobs_.size(), Fate::own);
    spots_.clear();
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        const std::span keys(std::ranges::lower_bound(keys_, key_of(job, 0)),
                             std::ranges::lower_bound(keys_, key_of(job + 1, 0)));
        if (overflow(job) == 0) sort_out(keys, jobs[job].map.size.x);
        ends_[job + 1] = spots_.size();
    }
}

}  // namespace vs
