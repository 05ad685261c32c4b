// Bringing another tool's calibration into the scene.
#pragma once

#include "app/window/workspace.hpp"
#include "core/base/files.hpp"

namespace vs {

void ask_to_import(Workspace& work, bool from_folder);
/// Asks what becomes of each of its cameras. Returns false if it is no calibration; throws an Error if it is a faulty
/// one.
bool offer_import(Workspace& work, const Path& path);

}  // namespace vs
