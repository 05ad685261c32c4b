#include "track/claims.hpp"

#include <algorithm>
#include <utility>

#include "core/geometry/projection.hpp"

namespace vs {

void Claim::share(glm::dvec2 middle) {
    miss += expected - middle;
    weight = glm::inverse(glm::inverse(weight) + glm::dmat2(0.3) +
                          0.3 * glm::outerProduct(expected - middle, expected - middle));
    is_shared = true;
}

std::optional<Claim> claim_at(const Camera& camera, glm::dvec3 position) {
    constexpr float margin = 0.1F;
    const std::optional<Projection> seen = projection_of(camera, position, margin);
    if (!seen) return std::nullopt;
    return Claim{
        .expected = seen->pixel, .du = seen->du, .dv = seen->dv, .is_inside = in_image(camera.lens, seen->pixel)};
}

void Sharing::add(std::span<Claim> claims) {
    for (Claim& claim : claims) {
        if (claim.index < 0) continue;
        const auto index = static_cast<std::size_t>(claim.index);
        std::vector<std::uint8_t>& counts = counts_[claim.camera];
        if (counts.size() <= index) counts.resize(2 * index + 64);
        counts[index] = counts[index] == 0 ? 1 : 2;
        by_spot_.emplace_back((claim.camera << 16U | index) << 32U | by_spot_.size(), &claim);
    }
}

void Sharing::settle() {
    const auto count_of = [&](const auto& one) -> std::uint8_t& {
        return counts_[one.second->camera][static_cast<std::size_t>(one.second->index)];
    };
    std::erase_if(by_spot_,
                  [&](const auto& one) { return count_of(one) == 1 && std::exchange(count_of(one), 0) == 1; });
    for (const auto& one : by_spot_) count_of(one) = 0;
    std::ranges::sort(by_spot_);
    for (auto first = by_spot_.begin(); first != by_spot_.end();) {
        const auto end = std::find_if(first, by_spot_.end(),
                                      [&](const auto& other) { return other.first >> 32U != first->first >> 32U; });
        const std::span sharers(std::exchange(first, end), end);
        // One that fits much worse than the best, and does not pull the spot its way, is not in it.
        const Claim best =
            *std::ranges::min(sharers, {}, [](const auto& one) { return glm::length(one.second->miss); }).second;
        glm::dvec2 middle(0);
        int count = 0;
        for (const auto& [spot, claim] : sharers) {
            const glm::dvec2 apart = claim->expected - best.expected;
            constexpr double blur_px = 1.2, least_pull = 0.15;
            if (!claim->is_shared && glm::length(apart) > blur_px &&
                glm::dot(best.miss, apart) < least_pull * glm::dot(apart, apart))
                claim->index = -1;
            else
                middle += (claim->expected - middle) / static_cast<double>(++count);
        }
        for (const auto& [spot, claim] : sharers) {
            if (count > 1 && claim->index >= 0 && !claim->is_shared) claim->share(middle);
        }
    }
    by_spot_.clear();
}

}  // namespace vs
