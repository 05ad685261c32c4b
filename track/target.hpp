// The filter that follows one target through the pictures, forwards or backwards in time.
#pragma once

#include <array>
#include <optional>

#include <glm/mat2x2.hpp>

#include "core/results/detection.hpp"
#include "track/history.hpp"
#include "track/track.hpp"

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
    bool is_shared = false;
    bool is_doubted = false;  ///< It is on the trail that is held, but further off than it should be.
    double leeway_px = 0;     ///< How far that trail may stray before it is more likely something else's.

    [[nodiscard]] glm::dvec2 moved_by(glm::dvec3 offset) const { return {glm::dot(du, offset), glm::dot(dv, offset)}; }
    /// A covariance of the position, as one of the pixel.
    [[nodiscard]] glm::dmat2 spread_of(const glm::dmat3& covariance) const {
        return {moved_by(covariance * du), moved_by(covariance * dv)};
    }
    /// Other targets are in the spot too. `middle` is where all of them together are expected.
    void share(glm::dvec2 middle);
};

/// How a point looks from a camera, which may be a little outside its picture.
std::optional<Claim> claim_at(const Camera& camera, glm::dvec3 position);

class Target {
public:
    /// What it knows of one camera.
    struct Eye {
        SpotRef held;        ///< The last spot that it took, whose trail it follows.
        glm::dvec2 bias{0};  ///< By which the camera steadily misses it.
        float noise = 1;     ///< The variance of its spots, as a multiple of what they state.
        float hit_rate = 0;
        float log_shade = 0;  ///< Of that spot; 0 if unknown.
        int samples = 0;      ///< Of the bias.
        int misses = 1000;    ///< Pictures since that spot.
    };

    Kalman state;  ///< At its last step.
    double time_s = 0;
    double placed_s = 0;  ///< The last time at which its distance was measured.
    double agility = 0;
    double miss_px = 0;           ///< How far a camera may steadily miss it.
    double founding_miss_px = 0;  ///< How far it did when it was found.
    float offset_m = 0;           ///< As in its last step that was placed.
    double width_m = 0, partness = 0;
    double ground_m = 0;  ///< What the heights in its looks count from.
    int hits = 0;
    std::array<Eye, max_cameras> eyes{};

    /// Its state `at_s`, if nothing has been seen in between.
    [[nodiscard]] Kalman predicted(double at_s) const;
    [[nodiscard]] double agility_until(double at_s) const;
    [[nodiscard]] bool holds_a_trail() const;

    /// Chooses spots at that moment, and appends a claim for each camera that may see it. Returns the agility that
    /// they ask for, which is higher than its own after a sudden turn.
    double reach(const History& history, std::int64_t moment, bool forwards, std::vector<Claim>& claims) const;

    struct Taken {
        Step step;  ///< With no cameras if the target was not seen.
        Measurement measurement;
        std::optional<glm::dvec3> fix;  ///< From this moment's rays alone.
    };
    /// Moves on to that moment with those claims, and with what a depth camera has measured, unless that is null.
    Taken take(const History& history, std::int64_t moment, std::span<Claim> claims, double asked_agility,
               const Detection* ranged);

private:
    double settle(std::span<Claim> claims, const glm::dmat3& prior, double own_agility, double elapsed_s) const;
    void put(Claim& claim, const Shot& shot, int index) const;
    void look_for_spot(const Shot& shot, const Kalman& prior, glm::dvec3 offset, const glm::dmat3& covariance,
                       int support, Claim& claim) const;
    [[nodiscard]] bool is_likely(const History& history, std::int64_t moment, std::span<const Claim> claims) const;
    std::uint32_t note_cameras(const History& history, std::int64_t moment, std::span<const Claim> claims);
    void learn(std::span<const Claim> claims, const Kalman& prior, Taken& taken);
    void describe(const History& history, std::int64_t moment, std::span<const Claim> claims, Step& step);
};

}  // namespace vs
