#include "core/results/rig_change.hpp"

#include <array>

#include <fmt/format.h>

namespace vs {

const char* name_of(RigChange::Kind kind) {
    constexpr std::array names{"start", "sway", "calm", "creep", "knock", "slip"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string describe(const RigChange& change) {
    using Kind = RigChange::Kind;
    const std::string aim = fmt::format("{:.2f} degrees", change.turned_deg);
    const std::string clock = fmt::format("{:+.0f} ms", 1000 * change.delayed_s);
    if (change.kind == Kind::sway) return "it sways by about " + aim;
    if (change.kind == Kind::calm) return "it has stopped swaying";
    if (change.kind == Kind::knock) return "it was knocked by " + aim;
    if (change.kind == Kind::slip) return "its clock slipped by " + clock;
    std::string parts = change.turned_deg != 0 ? "its aim by " + aim : "";
    if (change.delayed_s != 0) parts += (parts.empty() ? "its clock by " : " and its clock by ") + clock;
    return (change.kind == Kind::start ? "it was not as the scene says, so this run corrects " : "creep has moved ") +
           parts;
}

}  // namespace vs
