#include "track/claims.hpp"

#include <algorithm>
#include <utility>

namespace vs {

void Claim::share(glm::dvec2 middle) {
    miss += expected - middle;
    weight = glm::inverse(glm::inverse(weight) + glm::dmat2(0.3) +
                          0.3 * glm::outerProduct(expected - middle, expected - middle));
    is_shared = true;
}

std::optional<Claim> claim_at(const Camera& camera, glm::dvec3 position) {
    const Lens& lens = camera.lens;
    const glm::dvec3 local = camera.pose.to_camera(position);
    const double range = glm::length(local);
    glm::vec2 pixel;
    if (!(range > 0) || !project(lens, local / range, pixel)) return std::nullopt;
    const glm::vec2 margin = 0.1F * glm::vec2(lens.size);
    if (glm::any(glm::greaterThan(glm::abs(pixel - 0.5F * glm::vec2(lens.size)), 6.0F * margin))) return std::nullopt;
    // The slopes are taken towards the axis, which is away from the fold.
    const glm::dvec3 ray = local / range;
    const glm::dvec3 first = glm::normalize(glm::dvec3(ray.z + 1, 0, 0) - ray.x * glm::dvec3(ray.x, ray.y, ray.z + 1));
    Claim claim{.expected = pixel, .is_inside = in_image(lens, pixel)};
    for (glm::dvec3 across : {first, glm::cross(ray, first)}) {
        constexpr double angle = 2e-3;
        if (across.z < 0) across = -across;
        glm::vec2 beside;
        if (!project(lens, ray + angle * across, beside)) return std::nullopt;
        const glm::dvec3 way = across * camera.pose.camera_from_world / (angle * range);
        claim.du += static_cast<double>(beside.x - pixel.x) * way;
        claim.dv += static_cast<double>(beside.y - pixel.y) * way;
    }
    return claim;
}

void Sharing::settle(std::span<Claim> claims) {
    by_spot_.clear();
    for (Claim& claim : claims) {
        if (claim.index >= 0)
            by_spot_.emplace_back(claim.camera << 32U | static_cast<std::uint32_t>(claim.index), &claim);
    }
    std::ranges::sort(by_spot_);
    for (auto first = by_spot_.begin(); first != by_spot_.end();) {
        const auto end =
            std::find_if(first, by_spot_.end(), [&](const auto& other) { return other.first != first->first; });
        const std::span sharers(std::exchange(first, end), end);
        if (sharers.size() < 2) continue;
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
}

}  // namespace vs
