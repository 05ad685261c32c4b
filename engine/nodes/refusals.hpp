#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include <fmt/core.h>

namespace vs::node {

/// Counts the messages that are refused, and keeps a flood of them from filling the log.
class Refusals {
public:
    /// Returns a warning if one is due, and otherwise nothing.
    std::string add(const char* why, double now_s) {
        constexpr double period_s = 10;
        ++count_;
        if (now_s < told_s_ + period_s) return "";
        told_s_ = now_s;
        return fmt::format("a message is refused, as {} ({} so far)", why, count_);
    }
    [[nodiscard]] std::uint64_t count() const { return count_; }

private:
    std::uint64_t count_ = 0;
    double told_s_ = -INFINITY;
};

}  // namespace vs::node
