#pragma once

#include <functional>

#include "track/matcher.hpp"
#include "track/target.hpp"

namespace vs {

/// A match's way back through the history. It becomes the start of a new track, or the next part of one that lost it.
class Past {
public:
    /// Follows it back for as long as it can be told from other tracks. `is_placed` says whether the owner of a spot
    /// still has its target. False if the match cannot even be placed at the present moment.
    bool follow(const History& history, const Match& match, double period_s, double rig_miss_px,
                const std::function<bool(std::uint32_t)>& is_placed);

    [[nodiscard]] const Target::Taken& present() const { return moments_.front(); }
    /// The owner of the spots at which it ended; 0 if it did not end at a track's.
    [[nodiscard]] std::uint32_t met() const { return met_; }
    /// Whether the filter could follow it for most of the time in which its trails agree.
    [[nodiscard]] bool bears_out(const Match& match) const;
    /// Whether it rests mostly on spots that no track has.
    [[nodiscard]] bool is_its_own(const Match& match) const;
    /// Whether tracks have since taken so many of its spots that it has to be followed again.
    [[nodiscard]] bool is_outdated(const History& history) const;
    /// Infinite if it cannot be that target, which was last placed as `anchor` and whose spots have `mark`.
    [[nodiscard]] double cost_of_joining(const Target& lost, const Kalman& anchor, std::uint32_t mark) const;

    /// Both filter its measurements forwards, replace `steps` by the result, and leave `target` ready to go on.
    void start(Target& target, std::vector<Step>& steps);
    void join(Target& target, const Kalman& anchor, std::vector<Step>& steps);
    void mark(History& history, std::uint32_t owner) const;

private:
    struct Used {
        std::size_t camera = 0;
        SpotRef spot;
        std::uint32_t owner = 0;  ///< As it was found.
    };

    void replay(Kalman state, double time_s, double first_agility, Target& target, std::vector<Step>& steps) const;

    std::vector<Target::Taken> moments_;  ///< The latest first.
    std::vector<Used> spots_;
    std::vector<Claim> claims_;
    Target target_;  ///< With what it has learnt that still holds at the present.
    int own_hits_ = 0;
    std::uint32_t met_ = 0;
};

}  // namespace vs
