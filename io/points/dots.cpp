#include "io/points/dots.hpp"

#include <algorithm>

#include <glm/common.hpp>

namespace vs {

void Dots::Drawn::paint(std::uint8_t level) {
    for (const Observation& point : drawn) {
        const glm::ivec2 middle = point.pixel + 0.5F;
        const glm::ivec2 low = glm::max(middle - 1, 0);
        const glm::ivec2 end = glm::min(middle + 2, planes.size);
        for (int y = low.y; y < end.y; ++y)
            std::fill_n(row_of(luma.data(), planes.luma_pitch, y) + low.x, end.x - low.x, level);
    }
}

FramePtr Dots::frame_of(std::span<const Observation> points, glm::ivec2 size, double time_s,
                        std::shared_ptr<const Relayed> relayed) {
    const std::shared_ptr<Drawn> frame = pool_.take();
    if (!draws) {
        frame->luma = {};
        frame->planes = {size};
    } else if (frame->planes.size == size && !frame->luma.empty()) {
        frame->paint(0);
    } else {
        frame->luma.assign(static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y), 0);
        frame->planes = {size, 1, frame->luma.data(), size.x};
    }
    frame->on_device = !draws;  // as there is nothing to upload
    frame->drawn.assign(points.begin(), points.end());
    if (draws) frame->paint(255);
    frame->points = frame->drawn;
    frame->time_s = time_s;
    frame->relayed = std::move(relayed);
    return frame;
}

}  // namespace vs
