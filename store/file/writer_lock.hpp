#pragma once

#include "core/base/files.hpp"

namespace vs {

/// The right to add tracks to a store, which ends with the process at the latest. It is held on a file beside the
/// store, since closing any descriptor of the store itself would drop SQLite's own locks.
class WriterLock {
public:
    /// Null if another has it. Throws an Error if the folder cannot be written.
    static std::unique_ptr<WriterLock> take(const Path& store);
    static bool is_held(const Path& store);

    WriterLock(Path file, int descriptor) : file_(std::move(file)), descriptor_(descriptor) {}
    ~WriterLock();
    WriterLock(const WriterLock&) = delete;
    WriterLock& operator=(const WriterLock&) = delete;

private:
    Path file_;
    int descriptor_;
};

/// The store's real name with `ending`, as SQLite names its own side files.
Path side_file(const Path& store, const char* ending);

}  // namespace vs
