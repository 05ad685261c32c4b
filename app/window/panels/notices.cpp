// Messages over the view, and questions.
#include "app/window/panels/panels.hpp"

namespace vs::panels {

void notices(Workspace& work, ImVec2 bottom_centre, float width) {
    constexpr std::array colours{theme::good, theme::caution, theme::danger};
    constexpr ImGuiWindowFlags flags = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                                       ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing |
                                       ImGuiWindowFlags_NoNav;
    std::erase_if(work.notices, [](const Workspace::Notice& notice) { return notice.until_s < ImGui::GetTime(); });
    for (std::size_t index = work.notices.size(); index-- > 0;) {
        Workspace::Notice& notice = work.notices[index];
        const ImU32 colour = colours[static_cast<std::size_t>(notice.message.kind)];
        ImGui::SetNextWindowPos(bottom_centre, ImGuiCond_Always, {0.5F, 1});
        ImGui::PushStyleColor(ImGuiCol_Border, colour);
        ImGui::Begin(fmt::format("##notice {}", index).c_str(), nullptr, flags);
        ImGui::PopStyleColor();
        ImGui::AlignTextToFramePadding();
        ui::text(notice.message.kind == Message::Kind::note ? icon::done : icon::warning, colour);
        ImGui::SameLine();
        ImGui::PushTextWrapPos(std::clamp(width - ui::px(90), ui::px(160), ui::px(640)));
        ui::text(notice.message.text);
        ImGui::PopTextWrapPos();
        ImGui::SameLine();
        if (ui::tool_button(icon::close, "", "Dismiss.", "Esc")) notice.until_s = 0;
        bottom_centre.y -= ImGui::GetWindowHeight() + ui::px(6);
        ImGui::End();
    }
}

void unsaved_changes(Workspace& work) {
    if (!ui::begin_form("Unsaved changes", static_cast<bool>(work.after_leaving), 340)) return;
    ui::wrapped_text(fmt::format("Save the changes to {}?",
                                 work.scene.file.empty() ? "the new scene" : work.scene.file.filename().string()),
                     theme::text);
    ImGui::Dummy({0, ui::px(4)});
    const ImVec2 size(ui::px(96), 0);
    const bool save = ui::button("", "Save", {}, true, size.x) || ImGui::IsKeyPressed(ImGuiKey_Enter, false);
    ImGui::SameLine();
    const bool discard = ImGui::Button("Discard", size);
    ImGui::SameLine();
    if (ImGui::Button("Cancel", size) || ImGui::IsKeyPressed(ImGuiKey_Escape, false) || save || discard) {
        const std::function<void()> then = std::exchange(work.after_leaving, {});
        ImGui::CloseCurrentPopup();
        if (save) work.save(false, then);
        if (discard) then();
    }
    ImGui::EndPopup();
}

void question(Workspace& work) {
    if (!work.question || !ui::begin_form(work.question->title.c_str(), true, work.question->width)) return;
    // Taken out, as its answer may ask the next question.
    std::optional<Workspace::Question> open = std::exchange(work.question, std::nullopt);
    if (open->draw()) {
        ImGui::CloseCurrentPopup();
    } else {
        work.question = std::move(open);
    }
    ImGui::EndPopup();
}

}  // namespace vs::panels
