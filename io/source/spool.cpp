#include "io/source/spool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/base/error.hpp"

namespace vs {
namespace {

/// /tmp is often held in memory.
Path temporary_folder() {
    const char* chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

}  // namespace

void Spool::add(std::span<const std::byte> bytes) {
    latest_ += std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (latest_.size() < most_in_memory_ || has_failed_) return;
    const Path folder = temporary_folder();
    if (!file_) file_ = Descriptor::nameless_in(folder);
    has_failed_ = !file_ || !file_.write_at(static_cast<std::int64_t>(stored_), latest_);
    if (has_failed_) {
        const std::string cause = describe_errno(errno);
        tell_why_(fmt::format("{} cannot be written: {}; set TMPDIR", folder.string(), cause));
        return;
    }
    stored_ += latest_.size();
    latest_.clear();
}

void Spool::read(std::size_t offset, std::span<std::byte> bytes) const {
    while (!bytes.empty() && offset < stored_) {
        const ssize_t count =
            pread(file_.number(), bytes.data(), std::min(bytes.size(), stored_ - offset), static_cast<off_t>(offset));
        if (count <= 0) throw Error("cannot read a temporary file back: {}", describe_errno(count < 0 ? errno : EIO));
        offset += static_cast<std::size_t>(count);
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    if (!bytes.empty()) std::memcpy(bytes.data(), &latest_[offset - stored_], bytes.size());
}

}  // namespace vs
