// Where tests find things, also when they were built on another machine.
#pragma once

#include <filesystem>
#include <optional>

namespace vs::test {

/// The voxelscope beside the running test program.
std::filesystem::path program_path();
/// The repository's root: VOXELSCOPE_SOURCE, else where the tests were built from, else the working directory.
std::filesystem::path source_folder();
/// `relative` under VOXELSCOPE_DATA, if that is set and holds it.
std::optional<std::filesystem::path> recorded_data(const std::filesystem::path& relative);

}  // namespace vs::test
