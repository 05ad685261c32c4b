// The built-in demo: cameras around a site, and fliers in a generated sky. It loops without a seam.
#pragma once

#include "io/files.hpp"
#include "io/source.hpp"

namespace vs::demo {

/// A camera whose `source` is this and its name is filmed by the program.
inline constexpr std::string_view source_prefix = "demo:";

/// The scene file, with such sources.
std::string scene_text();
/// `camera` is what follows the prefix. Throws an Error that lists the cameras if it is none of them.
std::unique_ptr<Source> open_source(std::string_view camera);
/// Writes one video a camera, scene.toml and reference.csv into `folder`, creating it if need be.
/// `progress` gets the share that is done, and may throw to stop the work.
void write(const Path& folder, const std::function<void(double)>& progress);

}  // namespace vs::demo
