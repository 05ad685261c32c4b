#include "render/view/trails.hpp"

#include <algorithm>

namespace vs {

std::uint32_t track_rgb(int id) {
    constexpr std::array<std::uint32_t, 12> colours{0x4FC3FF, 0xFFC94D, 0x7BE87B, 0xFF7AB8, 0xB79CFF, 0xFF9457,
                                                    0x52F0C8, 0xDDF05A, 0x8AA6FF, 0xFF7777, 0xE58CFF, 0xBDEBFF};
    return colours[static_cast<std::size_t>(id - 1) % colours.size()];
}

void sketch_trail(Sketch& sketch, std::span<const TrackPoint> points, double now_s, double fade_s, Pen pen,
                  std::size_t most_segments) {
    if (points.empty()) return;
    const auto colour_at = [&](const TrackPoint& point) {
        const double fresh = std::sqrt(std::clamp(1 - (now_s - point.time_s) / fade_s, 0.0, 1.0));
        return (pen.colour & 0xFFFFFFU) | static_cast<std::uint32_t>(fresh * (pen.colour >> 24U)) << 24U;
    };
    const std::size_t stride = points.size() / most_segments + 1;
    const TrackPoint* from = points.data();
    for (std::size_t index = stride; from != &points.back(); index += stride) {
        const TrackPoint* to = &points[std::min(index, points.size() - 1)];
        sketch.line(from->position, to->position, {colour_at(*from), pen.width}, colour_at(*to));
        from = to;
    }
}

void sketch_target(Sketch& sketch, const Site& site, const TrackPoint& point, float radius_px, float width_px) {
    sketch_marker(sketch, site, point.position, radius_px,
                  {rgba(track_rgb(point.id), point.cameras != 0 ? 1 : 0.5), width_px});
}

}  // namespace vs
