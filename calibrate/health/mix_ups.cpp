#include "calibrate/health/mix_ups.hpp"

#include <array>

namespace vs {
namespace {

using Kind = Finding::Kind;

constexpr auto mix_ups = std::to_array<PictureMixUp>({
    {Kind::mirrored, true, false, false, "mirrored, left to right",
     "turn off mirroring in the camera, or flip the footage back with `ffmpeg -i IN -vf hflip OUT`"},
    {Kind::mirrored, false, true, false, "mirrored, top to bottom",
     "turn off flipping in the camera, or flip the footage back with `ffmpeg -i IN -vf vflip OUT`"},
    {Kind::turned, true, true, false, "upside down",
     "add 180 degrees to its roll, or turn the footage back with `ffmpeg -i IN -vf hflip,vflip OUT`"},
    {Kind::turned, true, false, true, "turned a quarter clockwise",
     "take 90 degrees from its roll and give its lens for the picture as it is, or turn the footage back with `ffmpeg "
     "-i IN -vf transpose=cclock OUT`"},
    {Kind::turned, false, true, true, "turned a quarter anticlockwise",
     "add 90 degrees to its roll and give its lens for the picture as it is, or turn the footage back with `ffmpeg -i "
     "IN -vf transpose=clock OUT`"},
    {Kind::mirrored, false, false, true, "mirrored and turned a quarter",
     "undo both with `ffmpeg -i IN -vf transpose=cclock_flip OUT`"},
    {Kind::mirrored, true, true, true, "mirrored and turned a quarter",
     "undo both with `ffmpeg -i IN -vf transpose=clock_flip OUT`"},
});

}  // namespace

std::vector<Witness> PictureMixUp::undo(const Witness& witness) const {
    const auto turned = [&](glm::dvec2 step) {
        step *= glm::dvec2(flips_u ? -1 : 1, flips_v ? -1 : 1);
        return transposes ? glm::dvec2(step.y, step.x) : step;
    };
    const auto through = [&](const Lens& lens) {
        Witness undone = witness;
        undone.placed.lens = lens;
        const glm::dvec2 middle = 0.5 * glm::dvec2(witness.placed.lens.size - 1);
        for (Trail& trail : undone.film.trails) {
            for (TrailPoint& point : trail) {
                point.pixel = 0.5 * glm::dvec2(lens.size - 1) + turned(point.pixel - middle);
                point.raw = 0.5 * glm::dvec2(lens.size - 1) + turned(point.raw - middle);
                point.velocity = turned(point.velocity);
            }
        }
        return undone;
    };
    std::vector<Witness> readings{through(witness.placed.lens)};
    if (transposes && witness.turned_lens) readings.push_back(through(*witness.turned_lens));
    return readings;
}

std::span<const PictureMixUp> picture_mix_ups() {
    return mix_ups;
}

}  // namespace vs
