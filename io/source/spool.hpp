#pragma once

#include <span>

#include "io/export/text/descriptor.hpp"
#include "io/source/source.hpp"

namespace vs {

/// Records that may grow all night. All but the latest wait in a nameless file, so that memory stays flat.
class Spool {
public:
    /// Where that file cannot be written, the records stay in memory, and `tell_why` gets the cause and the cure.
    Spool(std::size_t most_in_memory, Warn tell_why)
        : most_in_memory_(most_in_memory), tell_why_(std::move(tell_why)) {}

    void add(std::span<const std::byte> bytes);
    /// They must have been added.
    void read(std::size_t offset, std::span<std::byte> bytes) const;
    [[nodiscard]] std::size_t size() const { return stored_ + latest_.size(); }
    void clear() { *this = Spool(most_in_memory_, tell_why_); }

private:
    std::size_t most_in_memory_;
    Warn tell_why_;
    Descriptor file_;
    std::size_t stored_ = 0;
    std::string latest_;
    bool has_failed_ = false;
};

}  // namespace vs
