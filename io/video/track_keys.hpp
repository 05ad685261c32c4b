// The keys that a QuickTime file holds inside a track. An iPhone puts its lens there, and FFmpeg passes over them.
#pragma once

#include <optional>

#include "core/base/files.hpp"

namespace vs {

/// A text or a whole number, as text. Nothing if the file has no such key, is damaged, or is of another kind.
std::optional<std::string> track_key_of(const Path& video, std::string_view key);

}  // namespace vs
