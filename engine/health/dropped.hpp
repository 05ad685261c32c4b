// The words for what limits and caps have dropped, which the commands, the window and Python share.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/results/losses.hpp"
#include "core/settings_fwd.hpp"

namespace vs {

/// One of the counts in Dropped.
struct DropCause {
    const char* name;  ///< As Python gives it.
    std::uint64_t Dropped::*count;
    const char *one, *many;  ///< What is counted.
    const char* why;
    const char* setting;  ///< The limit; null for a cap, which no setting lifts.

    /// Such as "3 targets dropped as too fast (targets.max_speed = 30)".
    [[nodiscard]] std::string describe(const Dropped& dropped, const Settings& settings) const;
};

inline constexpr auto drop_causes = std::to_array<DropCause>({
    {"outside", &Dropped::outside, "target", "targets", "as outside the volume", "volume.outside"},
    {"too_large", &Dropped::too_large, "target", "targets", "as too large", "targets.max_size"},
    {"too_fast", &Dropped::too_fast, "target", "targets", "as too fast", "targets.max_speed"},
    {"too_few_cameras", &Dropped::too_few_cameras, "target", "targets", "as seen by too few cameras",
     "projection.min_cameras"},
    {"spots", &Dropped::spots, "spot", "spots",
     "from pictures that had too many; mask what moves, or raise motion.threshold", nullptr},
    {"maxima", &Dropped::maxima, "maximum", "maxima",
     "from a volume that had too many; mask what moves, or raise motion.threshold", nullptr},
});

/// A line for each cause that has dropped anything.
std::vector<std::string> describe(const Dropped& dropped, const Settings& settings);

}  // namespace vs
