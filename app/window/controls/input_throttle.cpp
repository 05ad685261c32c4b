#include "app/window/controls/input_throttle.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <imgui_internal.h>

namespace vs {
namespace {

/// A form takes this long to open and focus its first field. What is typed meanwhile would be lost.
constexpr int frames_to_settle = 3;

bool is_modifier(const ImGuiInputEvent& event) {
    return event.Type == ImGuiInputEventType_Key && (event.Key.Key & ImGuiMod_Mask_) != 0;
}

bool is_press(const ImGuiInputEvent& event) {
    return event.Type == ImGuiInputEventType_Key && event.Key.Down && !is_modifier(event) &&
           !ImGui::IsLRModKey(event.Key.Key);
}

bool is_typing(const ImGuiInputEvent& event) {
    return is_press(event) || event.Type == ImGuiInputEventType_Text;
}

/// Those that label, annotate and join a track.
bool opens_form(const ImGuiInputEvent& event) {
    constexpr std::array keys{ImGuiKey_G, ImGuiKey_C, ImGuiKey_J};
    return is_press(event) && std::ranges::count(keys, event.Key.Key) > 0;
}

bool moves_focus(const ImGuiInputEvent& event) {
    constexpr std::array keys{ImGuiKey_Tab, ImGuiKey_Enter, ImGuiKey_KeypadEnter, ImGuiKey_Escape};
    return is_press(event) && std::ranges::count(keys, event.Key.Key) > 0;
}

/// ImGui takes one press and release of a key a frame, but any amount of text. A field needs only the text.
void drop_presses_of_letters(ImVector<ImGuiInputEvent>& queue) {
    const auto is_letter = [](const ImGuiInputEvent& event) {
        const ImGuiKey key = event.Key.Key;
        return event.Type == ImGuiInputEventType_Key && ((key >= ImGuiKey_0 && key <= ImGuiKey_Z) ||
                                                         (key >= ImGuiKey_Apostrophe && key <= ImGuiKey_GraveAccent));
    };
    for (ImGuiInputEvent* event = queue.begin();
         event != queue.end() && (event->Type == ImGuiInputEventType_Text || is_letter(*event));)
        event = is_press(*event) ? queue.erase(event) : event + 1;
}

}  // namespace

void InputThrottle::begin_frame(ImGuiContext& context) {
    ImVector<ImGuiInputEvent>& queue = context.InputEventsQueue;
    const bool was_typing = context.IO.WantTextInput;
    if (was_typing && settling_frames_ == 0 && !context.IO.KeyCtrl) drop_presses_of_letters(queue);
    // ImGui reads modifiers as they stand at the end of a frame's events, so a Ctrl+S that ends within one slow frame
    // would arrive as S. What follows a key press waits for the next frame once a modifier changes.
    ImGuiInputEvent* cut = std::find_if(std::find_if(queue.begin(), queue.end(), is_press), queue.end(), is_modifier);
    if (ImGuiInputEvent* key = std::find_if(queue.begin(), cut, moves_focus); key != cut) cut = key + 1;
    if (ImGuiInputEvent* key = std::find_if(queue.begin(), cut, opens_form); key != cut && !was_typing) {
        // Its own letter goes with it, so that the form does not get that.
        cut = key + 1 != queue.end() && key[1].Type == ImGuiInputEventType_Text ? key + 2 : key + 1;
    }
    if (settling_frames_ > 0) cut = std::find_if(queue.begin(), cut, is_typing);
    const std::vector<ImGuiInputEvent> later(cut, queue.end());
    queue.shrink(static_cast<int>(cut - queue.begin()));
    ImGui::NewFrame();
    for (const ImGuiInputEvent& event : later) queue.push_back(event);

    settling_frames_ = std::max(settling_frames_ - 1, 0);
    for (const ImGuiInputEvent& event : context.InputEventsTrail) {
        const bool is_shortcut =
            is_press(event) && !was_typing && (context.IO.KeyCtrl || context.IO.KeyShift || opens_form(event));
        const bool is_click = event.Type == ImGuiInputEventType_MouseButton && !event.MouseButton.Down;
        if (moves_focus(event) || is_shortcut || is_click) settling_frames_ = frames_to_settle;
    }
}

}  // namespace vs
