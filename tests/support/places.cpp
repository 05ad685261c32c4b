#include "tests/support/places.hpp"

#include <cstdlib>

namespace vs::test {

namespace fs = std::filesystem;

fs::path program_path() {
    return fs::read_symlink("/proc/self/exe").parent_path() / "voxelscope";
}

fs::path source_folder() {
    if (const char* given = std::getenv("VOXELSCOPE_SOURCE")) return given;
    // The compiler may have been given a path from the build folder.
    const fs::path this_file = (program_path().parent_path() / __FILE__).lexically_normal();
    return exists(this_file) ? this_file.parent_path().parent_path().parent_path() : fs::current_path();
}

std::optional<fs::path> recorded_data(const fs::path& relative) {
    const char* root = std::getenv("VOXELSCOPE_DATA");
    if (root == nullptr || !exists(root / relative)) return std::nullopt;
    return root / relative;
}

}  // namespace vs::test
