#pragma once

struct ImGuiContext;

namespace vs {

/// Hands Dear ImGui its input no faster than it can act on it, however many events a slow frame has gathered.
class InputThrottle {
public:
    /// In place of ImGui::NewFrame().
    void begin_frame(ImGuiContext& context);

private:
    int settling_frames_ = 0;
};

}  // namespace vs
