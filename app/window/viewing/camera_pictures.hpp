#pragma once

#include "core/backend/display.hpp"
#include "core/results/inspection.hpp"
#include "render/view/mask_tint.hpp"

namespace vs {

class Renderer;

/// The cameras' pictures as Dear ImGui's textures, which are painted only as large as they are drawn.
class CameraPictures {
public:
    explicit CameraPictures(const Renderer& renderer) : renderer_(renderer) {}

    [[nodiscard]] std::uint64_t picture_texture(std::size_t camera) const;
    [[nodiscard]] std::uint64_t motion_texture(std::size_t camera) const;
    /// As Renderer's.
    [[nodiscard]] std::uint64_t extra_texture(std::size_t index) const;
    [[nodiscard]] MaskTint& mask_tint() { return mask_tint_; }

    /// Notes that a camera's picture is drawn this large, in pixels along its longer side.
    void note_size(std::size_t camera, float side_px);
    /// At the end of a frame: the sizes to paint them at.
    const PictureSides& settle_sides();
    /// What the panels of this frame want to see of the cameras. They leave its canvas alone.
    [[nodiscard]] InspectionRequest& wishes() { return wishes_; }
    /// At the end of a frame. It is the same one for as long as nothing changes, and null for nothing.
    const std::shared_ptr<const InspectionRequest>& settle_wishes();

private:
    const Renderer& renderer_;
    MaskTint mask_tint_;
    PictureSides sides_{}, wanted_sides_ = uniform_sides();
    InspectionRequest wishes_;
    std::shared_ptr<const InspectionRequest> settled_;
};

}  // namespace vs
