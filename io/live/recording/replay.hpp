#pragma once

#include "io/video/sources.hpp"

namespace vs {

/// Whether a path is one camera's folder of a recording.
bool is_recording(const Path& folder);
/// Its segments as one source, with the times that they had. Those that do not open are left out with a warning.
std::unique_ptr<Source> open_recording(const Path& folder, const SourceOptions& options);

}  // namespace vs
