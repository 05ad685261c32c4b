#pragma once

#include <map>
#include <memory>
#include <utility>

#include <imgui.h>

#include "store/film.hpp"

namespace vs {

/// Runs a film in a loop, and draws its crops. They are kept in Dear ImGui's own texture.
class Projector {
public:
    bool is_paused = false;

    /// In each frame that shows it.
    void load(const std::shared_ptr<const Film>& film);
    /// The one that is due. The film must have any.
    [[nodiscard]] std::size_t frame() const { return frame_; }
    /// Pauses there.
    void hold(std::size_t frame);
    /// `crop` is one of the film's.
    void draw(const Crop& crop, ImVec2 low, ImVec2 high);
    /// Whether the last frame of the window has shown a film that runs.
    [[nodiscard]] bool is_running() const { return !is_paused && shown_in_ == ImGui::GetFrameCount(); }

private:
    void forget_crops();

    std::shared_ptr<const Film> film_;
    std::map<const Crop*, ImFontAtlasRectId> places_;
    std::size_t frame_ = 0;
    double due_s_ = 0;
    int shown_in_ = -1;
};

}  // namespace vs
