// Where a source has frames, for SourceInfo::clips.
#pragma once

#include <span>

#include "core/base/files.hpp"
#include "core/results/source_info.hpp"

namespace vs {

/// The runs among these rising times. A few dropped frames do not end one. `files` is empty, or has one for each time.
std::shared_ptr<const std::vector<Clip>> clips_of(std::span<const double> times_s, double frame_rate,
                                                  std::span<const Path> files = {});

}  // namespace vs
