#include "app/window/controls/notices.hpp"

#include <algorithm>

#include "app/window/controls/widgets.hpp"
#include "core/base/error.hpp"
#include "engine/player.hpp"
#include "scene/address.hpp"

namespace vs {

struct Notices::Notice {
    Message message;
    double until_s;
};

Notices::Notices() = default;
Notices::~Notices() = default;

void Notices::tell(Message message) {
    message.text = hide_passwords(message.text);
    constexpr std::size_t most = 4;
    constexpr std::array<double, 3> seconds_shown{2, 10, INFINITY};
    const double reading_s = static_cast<double>(message.text.size()) / 20;
    const double until_s = ImGui::GetTime() + reading_s + seconds_shown[static_cast<std::size_t>(message.kind)];
    std::erase_if(notices_, [&](const Notice& notice) { return notice.message.text == message.text; });
    if (notices_.size() == most) notices_.erase(notices_.begin());
    notices_.push_back({std::move(message), until_s});
}

void Notices::note(std::string text) {
    tell({Message::Kind::note, std::move(text)});
}

void Notices::warn(std::string text) {
    tell({Message::Kind::warning, std::move(text)});
}

void Notices::report_error(std::string text) {
    tell({Message::Kind::error, std::move(text)});
}

bool Notices::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const std::runtime_error& error) {
        report_error(error.what());
        return false;
    }
}

bool Notices::dismiss_last() {
    if (notices_.empty()) return false;
    notices_.pop_back();
    return true;
}

void Notices::dismiss_errors() {
    std::erase_if(notices_, [](const Notice& notice) { return notice.message.kind == Message::Kind::error; });
}

void Notices::throw_first_error() const {
    for (const Notice& notice : notices_) {
        if (notice.message.kind == Message::Kind::error) throw Error("{}", notice.message.text);
    }
}

bool Notices::is_fading() const {
    return std::ranges::any_of(notices_, [](const Notice& notice) { return std::isfinite(notice.until_s); });
}

void Notices::draw(ImVec2 bottom_centre, float width) {
    constexpr std::array colours{theme::good, theme::caution, theme::danger};
    constexpr ImGuiWindowFlags flags = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                                       ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing |
                                       ImGuiWindowFlags_NoNav;
    std::erase_if(notices_, [](const Notice& notice) { return notice.until_s < ImGui::GetTime(); });
    for (std::size_t index = notices_.size(); index-- > 0;) {
        Notice& notice = notices_[index];
        const ImU32 colour = colours[static_cast<std::size_t>(notice.message.kind)];
        ImGui::SetNextWindowPos(bottom_centre, ImGuiCond_Always, {0.5F, 1});
        ImGui::PushStyleColor(ImGuiCol_Border, colour);
        ImGui::Begin(fmt::format("##notice {}", index).c_str(), nullptr, flags);
        ImGui::PopStyleColor();
        ImGui::AlignTextToFramePadding();
        ui::text(notice.message.kind == Message::Kind::note ? icon::done : icon::warning, colour);
        ImGui::SameLine();
        ui::wrapped_text(notice.message.text, theme::text, std::clamp(width - ui::px(124), ui::px(126), ui::px(606)));
        ImGui::SameLine();
        if (ui::tool_button(icon::close, "", "Dismiss.", "Esc")) notice.until_s = 0;
        bottom_centre.y -= ImGui::GetWindowHeight() + ui::px(6);
        ImGui::End();
    }
}

}  // namespace vs
