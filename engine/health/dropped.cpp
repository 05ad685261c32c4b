#include "engine/health/dropped.hpp"

#include <fmt/format.h>

#include "scene/settings_table.hpp"

namespace vs {

std::string DropCause::describe(const Dropped& dropped, const Settings& settings) const {
    std::string text = fmt::format("{} {} dropped {}", dropped.*count, dropped.*count == 1 ? one : many, why);
    if (setting == nullptr) return text;
    const Setting& limit = setting_named(setting);
    const double value = limit.get(settings, 0);
    const bool is_choice = limit.kind == Setting::Kind::choice;
    // The window may have lifted the limit since.
    if (value == (is_choice ? 0 : automatic)) return fmt::format("{} ({})", text, setting);
    return is_choice ? fmt::format("{} ({} = \"{}\")", text, setting, limit.choices[static_cast<std::size_t>(value)])
                     : fmt::format("{} ({} = {:g})", text, setting, value);
}

std::vector<std::string> describe(const Dropped& dropped, const Settings& settings) {
    std::vector<std::string> lines;
    for (const DropCause& cause : drop_causes) {
        if (dropped.*cause.count > 0) lines.push_back(cause.describe(dropped, settings));
    }
    return lines;
}

}  // namespace vs
