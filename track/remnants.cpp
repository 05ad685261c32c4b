#include "track/remnants.hpp"

#include <algorithm>

namespace vs {
namespace {

constexpr float widest_px = 2;

}  // namespace

void Vigour::add(float spot_contrast, float spot_step_px) {
    constexpr float kept = 0.9F;
    contrast = std::max(spot_contrast, kept * contrast);
    step_px = std::max(spot_step_px, kept * step_px);
}

/// Returns whether it has a spot that no other has.
bool Remnants::flag(Shot& shot, const Mark& mark, float reach_px) {
    bool is_found = false;
    shot.grid.visit(mark.pixel, reach_px, [&](int index, glm::vec2 /*off*/) {
        Spot& spot = shot.spots[static_cast<std::size_t>(index)];
        if (!spot.is_remnant && spot.seen.contrast < mark.most_contrast) is_found = spot.is_remnant = true;
    });
    return is_found;
}

void Remnants::follow(Shot& shot) {
    constexpr int most_misses = 4;
    for (Mark& mark : marks_) mark.misses = flag(shot, mark, widest_px) ? 0 : mark.misses + 1;
    std::erase_if(marks_, [](const Mark& mark) { return mark.misses > most_misses; });
}

bool Remnants::look_behind(Shot& shot, glm::vec2 last, int frames, const Vigour& vigour) {
    constexpr float stopped = 0.5F, least_step_px = 0.5F;
    const Mark mark{last, vigour.faded_contrast()};
    const float reach_px = std::min(stopped * vigour.step_px * static_cast<float>(frames), widest_px);
    const bool is_found = vigour.step_px > least_step_px && flag(shot, mark, reach_px);
    if (is_found) marks_.push_back(mark);
    return is_found;
}

}  // namespace vs
