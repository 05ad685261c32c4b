// The analysis of one stretch of a long recording, as a worker does it for an Archive.
#pragma once

#include <functional>
#include <string>

#include "core/base/files.hpp"
#include "engine/backends.hpp"
#include "io/source/source.hpp"

namespace vs {

struct Scene;

/// In scene time. A recording's last one ends at infinity, as the end of footage is only an estimate.
struct Stretch {
    double from_s = 0, to_s = 0;
    bool operator==(const Stretch&) const = default;
};

struct StretchOptions {
    BackendRequest backend;
    int threads = 1;  ///< For computing. The decoders have their own.
    Warn warn;
    /// Is called at each moment with the share that is done, and may throw to give up.
    std::function<void(double)> meanwhile;
};

/// Makes `file` a store that has the stretch as a run from the start would, and the seconds before it by which a Seam
/// knows its tracks. Throws an Error if what it finds under the scene's paths has another signature_of().
void analyse_stretch(const Scene& scene, const std::string& signature, Stretch stretch, const Path& file,
                     const StretchOptions& options);

}  // namespace vs
