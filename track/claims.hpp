// What a target takes from each picture, and the position that follows from it.
#pragma once

#include <span>
#include <vector>

#include <glm/geometric.hpp>
#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>

#include "core/geometry/camera.hpp"

namespace vs {

/// Where a camera expects a target, and the spot that the target takes there.
struct Claim {
    std::size_t camera = 0;
    glm::dvec2 expected{0};   ///< With the camera's steady miss.
    glm::dvec3 du{0}, dv{0};  ///< How the pixel moves with the position.
    bool is_inside = false;
    int index = -1;        ///< Of the spot; negative for none.
    glm::dvec2 miss{0};    ///< From `expected` to the spot.
    glm::dmat2 weight{0};  ///< The inverse of that spot's covariance.
    bool is_held = false;  ///< The spot is on the trail that the target follows.
    bool is_shared = false;
    bool is_doubted = false;  ///< It is on the trail that is held, but further off than it should be.
    double room_px = 0;       ///< How far a spot may stray there before it may well be something else's.

    [[nodiscard]] glm::dvec2 moved_by(glm::dvec3 offset) const { return {glm::dot(du, offset), glm::dot(dv, offset)}; }
    /// A covariance of the position, as one of the pixel.
    [[nodiscard]] glm::dmat2 spread_of(const glm::dmat3& covariance) const {
        return {moved_by(covariance * du), moved_by(covariance * dv)};
    }
    /// Takes on how a point looks from a camera. False if it is more than a little outside the picture.
    bool aim(const Camera& from, glm::dvec3 position);
    /// Other targets are in the spot too. `middle` is where all of them together are expected.
    void share(glm::dvec2 middle);
};

inline double size2_of(glm::dvec2 miss, const glm::dmat2& weight) {
    return glm::dot(miss, weight * miss);
}

/// The claims' least squares, about the place at which they were made.
struct Normal {
    glm::dmat3 information{0};
    glm::dvec3 pull{0};
    double squares = 0;
    int count = 0;

    void add(const Claim& claim, glm::dvec2 miss) {
        const glm::dmat2& weight = claim.weight;
        const glm::dvec3 u = weight[0][0] * claim.du + weight[0][1] * claim.dv;
        const glm::dvec3 v = weight[0][1] * claim.du + weight[1][1] * claim.dv;
        information += glm::outerProduct(u, claim.du) + glm::outerProduct(v, claim.dv);
        pull += u * miss.x + v * miss.y;
        squares += size2_of(miss, weight);
        ++count;
    }
    static Normal of(std::span<const Claim> claims, const Claim* without = nullptr) {
        Normal normal;
        for (const Claim& claim : claims) {
            if (claim.index >= 0 && &claim != without) normal.add(claim, claim.miss);
        }
        return normal;
    }
};

struct Fit {
    glm::dvec3 offset{0};
    glm::dmat3 covariance{0};
    double size2 = 0;
    double cost = 0;  ///< Twice the negative logarithm of the likelihood.

    Fit(const Normal& normal, const glm::dmat3& prior)
        : covariance(glm::inverse(glm::inverse(prior) + normal.information)) {
        offset = covariance * normal.pull;
        size2 = normal.squares - glm::dot(normal.pull, offset);
        cost = size2 + std::log(glm::determinant(prior) / glm::determinant(covariance));
    }
    /// How far a claim that is part of the fit lies from what the others say, in squared sigmas.
    [[nodiscard]] double surprise_at(const Claim& claim) const {
        return size2_of(claim.miss - claim.moved_by(offset),
                        glm::inverse(glm::inverse(claim.weight) * 1.0001 - claim.spread_of(covariance)));
    }
};

}  // namespace vs
