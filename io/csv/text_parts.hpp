#pragma once

#include <fstream>

#include "core/base/files.hpp"

namespace vs {

/// A text file as UTF-8, in parts that end with a line, so that a file of any length takes little memory.
class TextParts {
public:
    enum class Count : bool { one, many };
    static constexpr std::size_t part_bytes = std::size_t{256} << 10U;

    /// `max_bytes` limits what is read as one part. So is UTF-16, which cannot be cut at any newline.
    TextParts(Path file, std::size_t max_bytes, Count count);

    [[nodiscard]] bool at_end() const { return at_end_; }
    /// Throws an Error that names the file.
    std::string next();

private:
    std::string next_bytes();

    Path file_;
    std::size_t max_bytes_;
    std::ifstream stream_;  ///< Closed if there is only one part.
    std::string begun_line_;
    bool at_end_ = false;
};

}  // namespace vs
