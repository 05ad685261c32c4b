#pragma once

#include "core/base/files.hpp"

namespace vs {

class Backend;
class Engine;

/// The present moment's volume, as NRRD if `name` has that extension, and else in NumPy's format. It does not commit.
void save_volume(const Engine& engine, Backend& backend, OutputFile& file, const Path& name);

}  // namespace vs
