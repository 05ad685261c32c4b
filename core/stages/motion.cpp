#include "core/stages/motion.hpp"

#include <algorithm>
#include <cmath>

#include "core/settings.hpp"

namespace vs {
namespace {

constexpr std::int64_t background_frames = 32;
/// Near 256 over the golden ratio, so that any few frames have dithers that are evenly spread.
constexpr int golden_step = 159;
/// It keeps the model's products within 31 bits.
constexpr int most_noise_shift = 7;
/// Compression freezes still pictures, whose noise would otherwise be taken as none.
constexpr double least_noise_levels = 0.65;
constexpr double automatic_difference = 10;
constexpr double automatic_brightness = 127;

}  // namespace

MotionRule make_motion_rule(const MotionSettings& settings, const Levels& levels, std::int64_t frames_learnt) {
    const double codes_per_level = (levels.white - levels.black) / 255.0;
    const double codes_per_used_level = (levels.bright - levels.dark) / 255.0;
    const bool is_automatic = settings.threshold == automatic;

    MotionRule rule;
    rule.dark = static_cast<int>(levels.dark);
    rule.saturation = static_cast<int>(std::ceil(255 * codes_per_used_level));
    rule.gain = static_cast<std::uint32_t>(std::lround(65536 / codes_per_used_level));
    rule.noise_floor = static_cast<int>(least_noise_levels * fixed_one * codes_per_used_level);
    rule.first = frames_learnt == 0;
    rule.rate = divide_up(256, static_cast<int>(std::min(frames_learnt + 1, background_frames)));
    rule.dither = static_cast<int>(frames_learnt * golden_step % 256);
    rule.noise_shift = std::clamp(std::ilogb(codes_per_used_level), 0, most_noise_shift);

    double codes = settings.threshold * codes_per_level;
    switch (settings.model) {
        case MotionModel::background:
            codes = is_automatic ? 0 : fixed_one * codes;
            rule.leeway = is_automatic ? 1 : 0;
            rule.margin = is_automatic ? static_cast<int>(std::lround(16 * settings.sigmas)) : 0;
            break;
        case MotionModel::difference:
            if (is_automatic) codes = automatic_difference * codes_per_used_level;
            break;
        case MotionModel::none:
            codes = is_automatic ? automatic_brightness * codes_per_used_level : codes + levels.black - levels.dark;
            break;
    }
    rule.threshold = static_cast<int>(std::max(codes, 0.0) + 1e-6);
    return rule;
}

}  // namespace vs
