#include "store/stored.hpp"

#include <fmt/format.h>

namespace vs {
namespace {

std::string describe_duration(double seconds) {
    if (seconds < 600) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 1);
    return seconds < 36'000 ? fmt::format("{:.1f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

std::string Completeness::describe() const {
    if (!is_partial) return {};
    const std::string length = end_s - start_s > analysed_s ? " of " + describe_duration(end_s - start_s) : "";
    return fmt::format("only part of the footage was analysed: {}{}", describe_duration(analysed_s), length);
}

}  // namespace vs
