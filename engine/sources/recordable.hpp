#pragma once

#include "io/source/source.hpp"
#include "scene/scene.hpp"

namespace vs {

/// A recording's scene keeps every path but the live cameras' addresses. Throws an Error if it could then not be
/// replayed, or would hold a password, as with a mistyped address.
void check_recordable(const Scene& scene, const Warn& warn = {});

}  // namespace vs
