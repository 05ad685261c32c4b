#include "render/still.hpp"

#include <algorithm>
#include <cmath>

#include <imgui.h>

#include "render/view/camera_knobs.hpp"
#include "render/view/mask_tint.hpp"
#include "render/view/scenery.hpp"

namespace vs {

float still_scale(glm::ivec2 size) {
    const glm::vec2 room = glm::vec2(size) / glm::vec2(1600, 900);
    return std::max(std::floor(4 * std::min(room.x, room.y)) / 4, 1.0F);
}

StillRenderer::StillRenderer(const Gpu& gpu, glm::ivec2 size) : size_(size), renderer_(gpu) {
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
    theme::set_text_scale(still_scale(size));
}

void StillRenderer::compose(const Moment& now, const ShownScene& scene, const ViewOptions& options,
                            Navigation& navigation) {
    view_.compose(now, scene, options, navigation, size_);
}

Picture StillRenderer::draw(const Handover::Slot& slot, const ShownScene& scene, const ViewOptions& options,
                            Navigation& navigation) {
    const Moment& now = *slot.showing.moment;
    const ImVec2 extent = ImGui::GetIO().DisplaySize;
    compose(now, scene, options, navigation);
    renderer_.begin(slot.images.get());
    view_.render(renderer_);

    ImGui::NewFrame();
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(extent);
    ImGui::Begin("view", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground);
    ImGui::PushClipRect({0, 0}, extent, false);
    MaskTint masks;
    view_.draw_image(renderer_, scene, masks, {0, 0}, extent);
    view_.draw_captions(now, scene, {0, 0}, extent);
    // As in the window, where the first camera is selected.
    if (options.plan != nullptr && !navigation.through() && scene.sources.front().is_placed)
        knobs_of(view_.sketch().viewpoint(), scene.cameras.front().pose).draw({0, 0}, camera_rgb(0));
    ImGui::PopClipRect();
    ImGui::End();
    ImGui::Render();
    renderer_.finish(*ImGui::GetDrawData(), nullptr);
    return renderer_.read_back();
}

}  // namespace vs
