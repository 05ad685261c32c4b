#pragma once

#include "core/geometry/zone.hpp"
#include "render/view/sketch.hpp"

namespace vs {

inline constexpr std::uint32_t zone_rgb = 0xE3B341;

/// Its edges and its name.
void sketch_zone(Sketch& sketch, const Zone& zone, bool is_lit);

}  // namespace vs
