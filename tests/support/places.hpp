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

/// A new, empty folder, which is removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace vs::test
