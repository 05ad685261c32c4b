// How often the present clutter would give trails that agree as well as these do.
//
// Over their common life, one trail's miss from what the others predict is a series. Its mean says how near the trail
// is, and its trend, bend and so on say how steady the miss is. The neighbouring trails of the same camera are put to
// the same test. They cannot all be the target, so how densely they lie around a perfect match, in all those numbers
// together, is the chance of one. Flakes that all fall alike then prove little, and a flight that nothing else
// resembles proves much. Where there are too few neighbours, they are taken to move as far as the trail does, in any
// direction.
#pragma once

#include <optional>

#include "track/leads.hpp"

namespace vs {

/// How far a camera's ray may steadily miss a target. `blur_px` is its radius plus half its way in a frame, as a wide
/// thing has no one middle, and clocks are a little off.
float widest_miss_px(const Lens& lens, float blur_px);

struct Agreement {
    double log_chance = 0;  ///< Of the number of such matches that one trail finds in one other camera by chance.
    float miss_px = 0;      ///< The steady part.
    float noise_px = 0;     ///< What no smooth course explains.
    double length_s = 0;
    int hits = 0;
};

class Chance {
public:
    /// `leads` has every camera's, and `rig_miss_px` is how far the rig's rays usually miss.
    Chance(const History& history, std::span<const Leads> leads, const Census& census, float rig_miss_px)
        : history_(history), leads_(leads), census_(census), rig_miss_px_(rig_miss_px) {}

    /// The first two of `members` fix a path, and each further one is of another camera. Those that do not follow the
    /// path are set to null. It stops early where the chance cannot fall to `log_wanted`, or is far below it.
    [[nodiscard]] std::optional<Agreement> judge(std::span<const Lead*> members, double log_wanted) const;

private:
    const History& history_;
    std::span<const Leads> leads_;
    const Census& census_;
    float rig_miss_px_;
};

}  // namespace vs
