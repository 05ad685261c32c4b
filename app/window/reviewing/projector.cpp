#include "app/window/reviewing/projector.hpp"

#include <algorithm>

namespace vs {

void Projector::forget_crops() {
    for (const auto& [crop, place] : places_) ImGui::GetIO().Fonts->RemoveCustomRect(place);
    places_.clear();
}

void Projector::load(const std::shared_ptr<const Film>& film) {
    constexpr std::size_t most_crops = 800;
    constexpr double period_s = 1.0 / Film::frame_rate;
    if (film != film_ || places_.size() > most_crops) forget_crops();
    // One that has only grown runs on.
    if (!film_ || film_->frames() == 0 || film_->time_s(0) != film->time_s(0)) {
        frame_ = 0;
        is_paused = false;
        due_s_ = ImGui::GetTime() + period_s;
    }
    film_ = film;
    // No frame is left out, however slowly the window is drawn.
    if (!is_paused && ImGui::GetTime() >= due_s_) {
        due_s_ = std::max(due_s_ + period_s, ImGui::GetTime());
        ++frame_;
    }
    frame_ %= film->frames();
    shown_in_ = ImGui::GetFrameCount();
}

void Projector::hold(std::size_t frame) {
    frame_ = frame;
    is_paused = true;
}

void Projector::draw(const Crop& crop, ImVec2 low, ImVec2 high) {
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFontAtlasRect rect;
    if (const auto known = places_.find(&crop); known != places_.end()) {
        atlas.GetCustomRect(known->second, &rect);
    } else {
        const ImFontAtlasRectId place = atlas.AddCustomRect(Crop::side, Crop::side, &rect);
        if (place == ImFontAtlasRectId_Invalid) return;
        places_[&crop] = place;
        for (int y = 0; y < Crop::side; ++y) {
            const std::uint8_t* row = row_of(crop.pixels.data(), Crop::side, y);
            std::transform(row, row + Crop::side, static_cast<ImU32*>(atlas.TexData->GetPixelsAt(rect.x, rect.y + y)),
                           [](std::uint8_t level) { return IM_COL32(level, level, level, 255); });
        }
    }
    const ImVec2 half_texel = (rect.uv1 - rect.uv0) / (2 * Crop::side);
    ImGui::GetWindowDrawList()->AddImage(atlas.TexRef, low, high, rect.uv0 + half_texel, rect.uv1 - half_texel);
}

}  // namespace vs
