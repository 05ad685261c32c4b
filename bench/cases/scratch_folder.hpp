#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace vs::bench {

/// A folder that goes when this does.
class ScratchFolder {
public:
    ScratchFolder() {
        if (mkdtemp(name_.data()) == nullptr) throw Error("cannot create {}: {}", name_, std::strerror(errno));
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(name_, ignored);
    }
    [[nodiscard]] Path operator/(const char* file) const { return Path(name_) / file; }

private:
    std::string name_ = (std::filesystem::temp_directory_path() / "voxelscope-bench-XXXXXX").string();
};

}  // namespace vs::bench
