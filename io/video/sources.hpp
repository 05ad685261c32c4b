#pragma once

#include <optional>

#include "core/base/files.hpp"
#include "io/source/source.hpp"

namespace vs {

class Inlet;

struct SourceOptions {
    std::optional<double> frame_rate;  ///< Overrides the timestamps.
    int threads = 1;
    Warn warn;
    std::shared_ptr<Inlet> inlet;  ///< With one, video is decoded on the GPU where it can be.
    double start_s = 0;            ///< The time of a video's first frame.
};

// Both decode the first picture, and throw an Error that names the file if they cannot.
std::unique_ptr<Source> open_video(const Path& path, const SourceOptions& options);
std::unique_ptr<Source> open_stills(std::vector<Path> files, const SourceOptions& options);

/// The pictures in a folder, or those whose names match the last part of a pattern, in natural order.
std::vector<Path> list_stills(const Path& folder_or_pattern);
/// Runs of digits compare as numbers: shot2 is before shot10.
bool naturally_before(std::string_view a, std::string_view b);

}  // namespace vs
