// The filter that follows one target through the pictures, forwards or backwards in time.
#pragma once

#include <optional>
#include <vector>

#include "core/results/detection.hpp"
#include "track/claims.hpp"
#include "track/history.hpp"
#include "track/track.hpp"

namespace vs {

class Target {
public:
    /// What it knows of one camera.
    struct Eye {
        SpotRef held;        ///< The last spot that it took, whose trail it follows.
        glm::dvec2 bias{0};  ///< By which the camera steadily misses it.
        float noise = 1;     ///< The variance of its spots, as a multiple of what they state.
        float hit_rate = 0;
        float contrast = 0;   ///< The most that its spots have had lately.
        float log_shade = 0;  ///< Of that spot; 0 if unknown.
        int samples = 0;      ///< Of the bias.
        int misses = 1000;    ///< Pictures since that spot.
    };

    Kalman state;  ///< At its last step.
    double time_s = 0;
    double placed_s = 0;  ///< The last time at which its distance was measured.
    double agility = 0;
    double miss_px = 0;         ///< How far a camera may steadily miss it.
    double room_px = INFINITY;  ///< A running mean of its claims'.
    double excess_span_m = 0;   ///< By which its shape, across its way, is wider than a point's.
    float offset_m = 0;         ///< As in its last step that was placed.
    double width_m = 0, partness = 0;
    double ground_m = 0;  ///< What the heights in its looks count from.
    int hits = 0;
    bool is_in_sight = true;  ///< As in its last step.
    std::vector<Eye> eyes;    ///< One for each camera.

    /// Its state `at_s`, if nothing has been seen in between.
    [[nodiscard]] Kalman predicted(double at_s) const;
    [[nodiscard]] double agility_until(double at_s) const;
    [[nodiscard]] bool holds_a_trail() const;

    /// Appends a claim for each camera that may see it at that moment: on the trail that it holds there, or else on a
    /// spot that it may be merged in.
    void reach(const History& history, std::int64_t moment, bool forwards, std::vector<Claim>& claims) const;
    /// Once it is known which of those are shared: gives up the spots that do not fit, and looks for others. Returns
    /// the agility that they ask for, which is higher than its own after a sudden turn.
    double choose(const History& history, std::int64_t moment, std::span<Claim> claims) const;
    /// Whether its cameras miss it by more than a crowd allows, so that it has probably gone after other things.
    [[nodiscard]] bool is_astray(double rig_miss_px) const { return miss_px > 2.5 * rig_miss_px + 0.4 * room_px; }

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
    CameraSet note_cameras(const History& history, std::int64_t moment, std::span<const Claim> claims);
    void learn(std::span<const Claim> claims, const Kalman& prior, Taken& taken);
    void describe(const History& history, std::int64_t moment, std::span<const Claim> claims, Step& step);
};

}  // namespace vs
