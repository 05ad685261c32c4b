// The buttons and forms that review the selected track.
#include <algorithm>

#include <imgui.h>
#include <imgui_stdlib.h>
#include <glm/geometric.hpp>

#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/panels/tracks/tracks.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/selection.hpp"
#include "core/base/text.hpp"
#include "store/reviews.hpp"

namespace vs::panels {
namespace {

struct Partner {
    int id = 0;
    double miss_m = 0;  ///< From where the earlier track was heading.
    std::string words;
};

/// The tracks that end shortly before the selected one, or begin shortly after it. The likeliest comes first.
std::vector<Partner> partners_of(TrackStore& store, int id) {
    constexpr double longest_gap_s = 30;
    constexpr std::size_t most = 6;
    const std::vector<TrackPoint> points = store.points(id);
    std::vector<Partner> partners;
    if (points.empty()) return partners;
    const TrackQuery query{.time_s = {points.front().time_s - longest_gap_s, points.back().time_s + longest_gap_s},
                           .with_rejected = false};
    store.for_each_track(query, [&](const StoredTrack& other) {
        const bool is_later = other.summary.start_s > points.back().time_s;
        if (!is_later && other.summary.end_s >= points.front().time_s) return;
        const TrackPoint& end = is_later ? points.back() : points.front();
        const double gap_s = (is_later ? other.summary.start_s : other.summary.end_s) - end.time_s;
        const glm::dvec3 there = is_later ? other.first : other.last;
        partners.push_back(
            {other.summary.id, glm::distance(end.position + end.velocity * gap_s, there),
             fmt::format("Track {} {} {:.2f} s {}, {:.3g} m away", other.summary.id, is_later ? "begins" : "ends",
                         std::abs(gap_s), is_later ? "later" : "earlier", glm::distance(end.position, there))});
    });
    std::ranges::sort(partners, {}, &Partner::miss_m);
    partners.resize(std::min(partners.size(), most));
    return partners;
}

/// It has the keyboard from the start. Returns whether Enter was pressed in it.
bool first_field(const char* hint, std::string& text) {
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-FLT_MIN);
    return ImGui::InputTextWithHint("##text", hint, &text,
                                    ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
}

/// Esc cancels also while the user types.
ui::Answer answer_of(const char* accept, bool is_entered, bool may_accept = true) {
    const ui::Answer answer = ui::accept_or_cancel(accept, may_accept);
    if (is_entered && may_accept) return ui::Answer::accept;
    return ImGui::IsKeyPressed(ImGuiKey_Escape, false) ? ui::Answer::cancel : answer;
}

/// Returns whether it fits, and says so if not.
bool fits(const std::string& text, std::size_t most_bytes) {
    if (text.size() > most_bytes) ui::text(fmt::format("It may have {} bytes.", most_bytes), theme::caution);
    return text.size() <= most_bytes;
}

void verdict_button(Workspace& work, Judgement verdict, const char* label, const char* help, const char* key) {
    const bool is_on = work.selection.row().track.verdict == verdict;
    if (ui::tool_button("", label, help, key, is_on)) work.reviewer.judge(is_on ? Judgement::none : verdict);
    ImGui::SameLine(0, 0);
}

}  // namespace

void ask_for_label(Workspace& work) {
    if (!work.reviewer.prepare()) return;
    const auto draw = [&work, label = work.selection.row().track.label]() mutable {
        constexpr std::size_t most_listed = 9;
        bool is_entered = first_field("Such as a species. Empty for none", label);
        const std::vector<std::string>& labels = work.reviewer.labels();
        for (std::size_t index = 0; index < std::min(labels.size(), most_listed); ++index) {
            if (!ui::menu_item(icon::label, labels[index], fmt::format("Shift+{}", index + 1))) continue;
            label = labels[index];
            is_entered = true;
        }
        const ui::Answer answer = answer_of("Label", is_entered, fits(label, Reviews::most_label_bytes));
        if (answer == ui::Answer::accept) {
            label.erase(label.find_last_not_of(' ') + 1);
            work.reviewer.label(label.erase(0, label.find_first_not_of(' ')));
        }
        return answer != ui::Answer::none;
    };
    work.forms.ask({fmt::format("Label track {}", work.selection.id()), draw, 340});
}

void ask_for_note(Workspace& work) {
    if (!work.reviewer.prepare()) return;
    const auto draw = [&work, note = work.selection.row().track.note]() mutable {
        if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
        const bool is_entered =
            ImGui::InputTextMultiline("##note", &note, {-FLT_MIN, ui::px(120)},
                                      ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CtrlEnterForNewLine);
        ui::text("Ctrl+Enter starts a new line.", theme::muted);
        const ui::Answer answer = answer_of("Save", is_entered, fits(note, Reviews::most_note_bytes));
        if (answer == ui::Answer::accept) work.reviewer.annotate(note);
        return answer != ui::Answer::none;
    };
    work.forms.ask({fmt::format("Note on track {}", work.selection.id()), draw});
}

void ask_to_join(Workspace& work) {
    std::vector<Partner> partners;
    if (!work.reviewer.prepare() ||
        !work.notices.attempt([&] { partners = partners_of(*work.list.store(), work.selection.id()); }))
        return;
    const auto draw = [&work, partners, typed = partners.empty() ? "" : std::to_string(partners[0].id)]() mutable {
        bool is_entered = first_field("The other track's id", typed);
        for (const Partner& partner : partners) {
            if (!ui::menu_item(icon::link, partner.words)) continue;
            typed = std::to_string(partner.id);
            is_entered = true;
        }
        if (partners.empty()) ui::wrapped_text("No track ends within 30 s before it, or begins within 30 s after it.");
        const double id = number_in(typed).value_or(0);
        const ui::Answer answer = answer_of("Join", is_entered, id >= 1 && id <= INT32_MAX && id == std::floor(id));
        if (answer == ui::Answer::accept) work.reviewer.join(static_cast<int>(id));
        return answer != ui::Answer::none;
    };
    work.forms.ask({fmt::format("Join track {} with", work.selection.id()), draw, 400});
}

void review_buttons(Workspace& work) {
    verdict_button(work, Judgement::kept, "Keep", "It is a real target.", "K");
    verdict_button(work, Judgement::rejected, "Reject", "It is false. Exports and reports leave it out.", "X");
    const auto button = [](const char* icon, std::string_view help, const char* key) {
        const bool is_pressed = ui::tool_button(icon, "", help, key);
        ImGui::SameLine(0, 0);
        return is_pressed;
    };
    if (button(icon::label, "Label it.", "G, or Shift+1 to Shift+9 for a label in use")) ask_for_label(work);
    if (button(icon::note, "Write a note on it.", "C")) ask_for_note(work);
    if (button(icon::link, "Join it with another track of the same target.", "J")) ask_to_join(work);
    if (button(icon::cut, "Split it at this time. A click on its film or on a plot goes to another.", "S"))
        work.reviewer.split();
    const auto history_button = [&](const char* icon, const char* verb, const std::string& step, const char* key) {
        ImGui::BeginDisabled(step.empty());
        const bool is_pressed = button(icon, fmt::format("{} {}.", verb, step.empty() ? "a review" : step), key);
        ImGui::EndDisabled();
        return is_pressed;
    };
    if (history_button(icon::undo, "Undo", work.reviewer.undoable(), "U")) work.reviewer.undo();
    if (history_button(icon::redo, "Redo", work.reviewer.redoable(), "Shift+U")) work.reviewer.redo();
    ImGui::NewLine();
}

}  // namespace vs::panels
