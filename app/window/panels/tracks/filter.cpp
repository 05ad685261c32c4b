// The form that says which tracks are listed.
#include <algorithm>

#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "core/base/text.hpp"

namespace vs::panels {
namespace {

constexpr float field_width = 150;

using Parse = std::function<std::optional<double>(const std::string&)>;

std::optional<double> parse_number(const std::string& text) {
    return number_in(replaced(replaced(text, ",", "."), " ", ""));
}

/// An empty field means `none`. What cannot be read changes nothing.
void bound_field(const char* hint, double& bound, double none, std::string shown, const Parse& parse) {
    ImGui::PushID(hint);
    ImGui::SetNextItemWidth(ui::px(field_width));
    // As it is typed, since a click beside the form closes that at once.
    if (ImGui::InputTextWithHint("##bound", hint, &shown, ImGuiInputTextFlags_AutoSelectAll))
        bound = split(shown).empty() ? none : parse(shown).value_or(bound);
    ImGui::PopID();
}

void range_row(const char* label, const char* help, TrackQuery::Range& range) {
    const auto shown = [](double value) { return std::isfinite(value) ? fmt::format("{:g}", value) : ""; };
    ui::row_label(label, help);
    ImGui::PushID(label);
    bound_field("at least", range.low, -INFINITY, shown(range.low), parse_number);
    ImGui::SameLine();
    bound_field("at most", range.high, INFINITY, shown(range.high), parse_number);
    ImGui::PopID();
}

void time_row(const TimeScale& scale, TrackQuery::Range& range) {
    const auto shown = [&](double value) { return std::isfinite(value) ? scale.full(value) : ""; };
    ui::row_label(
        scale.utc_zero_s ? ("Time, " + scale.zone(scale.end_s)).c_str() : "Time",
        fmt::format("Some of the track lies between these, which are the timeline's range. {}", scale.typing_help()));
    bound_field("from", range.low, -INFINITY, shown(range.low),
                [&](const std::string& text) { return scale.parse(text); });
    ImGui::SameLine();
    bound_field("until", range.high, INFINITY, shown(range.high), [&](const std::string& text) {
        return scale.parse(text, std::isfinite(range.low) ? std::optional(range.low) : std::nullopt);
    });
}

/// The empty name is shown as "None".
void name_combo(const char* label, const char* help, std::optional<std::string>& chosen,
                const std::vector<std::string>& names) {
    const auto shown = [](const std::string& name) { return name.empty() ? "None" : name; };
    ui::row_label(label, help);
    ImGui::PushID(label);
    ImGui::SetNextItemWidth(ui::px(field_width));
    if (ui::begin_combo(chosen ? shown(*chosen) : "Any", chosen ? theme::text : theme::muted)) {
        if (ui::option(-1, "Any", !chosen)) chosen.reset();
        for (int index = 0; const std::string& name : names) {
            if (ui::option(index++, shown(name), chosen == name)) chosen = name;
        }
        ImGui::EndCombo();
    }
    ImGui::PopID();
}

void zone_row(TrackQuery& query, const std::vector<Zone>& zones) {
    std::vector<std::string> names;
    names.reserve(zones.size());
    for (const Zone& zone : zones) names.push_back(zone.name);
    name_combo("Zone", "The track entered this zone, or came within so many metres of it.", query.zone, names);
    if (!query.zone) return;
    ImGui::SameLine();
    bound_field("or within, m", query.within_m, 0, query.within_m != 0 ? fmt::format("{:g}", query.within_m) : "",
                parse_number);
}

void verdict_row(TrackQuery& query) {
    struct Choice {
        const char* words;
        std::optional<Judgement> verdict;
        bool with_rejected = true;
    };
    static constexpr auto choices = std::to_array<Choice>({{"Any"},
                                                           {"Not reviewed", Judgement::none},
                                                           {"Kept", Judgement::kept},
                                                           {"Rejected", Judgement::rejected},
                                                           {"Not rejected", std::nullopt, false}});
    const auto is_chosen = [&](const Choice& one) {
        return one.verdict == query.verdict && one.with_rejected == query.with_rejected;
    };
    const auto* const chosen = std::find_if(choices.begin() + 1, choices.end(), is_chosen);
    ui::row_label("Verdict", "Whether the track has been kept or rejected.");
    ImGui::SetNextItemWidth(ui::px(field_width));
    if (!(chosen == choices.end() ? ui::begin_combo("Any", theme::muted) : ui::begin_combo(chosen->words))) return;
    for (int index = 0; const Choice& choice : choices) {
        if (!ui::option(index++, choice.words, is_chosen(choice))) continue;
        query.verdict = choice.verdict;
        query.with_rejected = choice.with_rejected;
    }
    ImGui::EndCombo();
}

}  // namespace

void track_filter(TrackList& list) {
    TrackQuery& query = list.query();
    if (ui::tool_button(icon::filter, "Filter", "List only some of the tracks.", {}, list.is_filtered()))
        ImGui::OpenPopup("filter");
    if (!ImGui::IsPopupOpen("filter")) return;
    // Beside the panel, so that the table stays in sight.
    ImGui::SetNextWindowPos({ImGui::GetWindowPos().x - ui::px(8), ImGui::GetItemRectMin().y + ui::px(20)},
                            ImGuiCond_Always, {1, 0});
    if (!ImGui::BeginPopup("filter")) return;
    time_row(list.time_scale(), query.time_s);
    range_row("Height, m", "Some of the track lies between these values of z.", query.height_m);
    range_row("Speed, m/s", "The track's mean speed.", query.speed);
    range_row("Size, m", "From wing tip to wing tip. A size that is not known counts as 0.", query.span_m);
    if (!list.zones().empty()) zone_row(query, list.zones());
    if (list.is_stored()) {
        std::vector<std::string> labels = list.facts().labels;
        labels.emplace(labels.begin());
        name_combo("Label", "The label that you have given the track.", query.label, labels);
        verdict_row(query);
    }
    ImGui::Spacing();
    if (ui::button("", "List all", "Clear the filter.")) list.clear_filter();
    ui::right_text(fmt::format("{} of {}", list.ids().size(), ui::count_of(list.total(), "track")));
    ImGui::EndPopup();
}

}  // namespace vs::panels
