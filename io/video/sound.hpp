// How far apart two videos began, by what they both heard.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/base/files.hpp"

namespace vs {

/// How the loudness of each pitch changes, step by step. Unlike the wave itself, that is much the same at microphones
/// that stand far apart, and bears clocks that drift.
struct SoundPrint {
    static constexpr double step_s = 0.02;
    /// Of a video, only so much is heard.
    static constexpr double longest_s = 1200;

    double start_s = 0;                     ///< After the video's first frame.
    std::vector<std::vector<float>> bands;  ///< All of one length. There are none without sound.
};

/// A video in slow motion, or whose sound cannot be decoded, has none. `tick` is called often, and may throw. Throws
/// an Error that names the file if it is no video.
SoundPrint hear(const Path& video, const std::function<void()>& tick = {});

struct SoundMatch {
    double later_s = 0;  ///< By which the second video began after the first.
    double margin = 0;   ///< How many times as well they agree there as at any other offset.
};

/// Nothing unless one offset stands far out, as for silence, unrelated noise, or a sound that repeats.
std::optional<SoundMatch> match_sounds(const SoundPrint& first, const SoundPrint& second);

}  // namespace vs
