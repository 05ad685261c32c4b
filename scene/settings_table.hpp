// The one description of each setting, which the scene file, `--set`, the panels and diff() all use.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/settings_fwd.hpp"
#include "scene/diff.hpp"

namespace vs {

struct Setting {
    enum class Kind : std::uint8_t { number, number_or_auto, integer, integer_or_auto, choice };

    const char* table;
    const char* key;
    const char* label;
    const char* unit;
    const char* help;
    Cost cost;  ///< Of changing it.
    Kind kind;
    int count;  ///< 1, or 3 for an array.
    double min, max;
    double slider_min, slider_max;     ///< The part of the range that is usually wanted.
    std::vector<const char*> choices;  ///< In the order of the enum.
    double (*get)(const Settings&, int index);
    void (*set)(Settings&, int index, double value);

    [[nodiscard]] bool is_whole() const { return kind == Kind::integer || kind == Kind::integer_or_auto; }
    [[nodiscard]] bool may_be_automatic() const {
        return kind == Kind::number_or_auto || kind == Kind::integer_or_auto;
    }
};

std::span<const Setting> all_settings();
/// `name` is "table.key", and must exist.
const Setting& setting_named(std::string_view name);

}  // namespace vs
