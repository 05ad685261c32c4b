#pragma once

#include <gtest/gtest.h>
#include <imgui.h>

#include "core/results/layers.hpp"
#include "render/renderer.hpp"
#include "tests/support/environment.hpp"

namespace vs::test {

/// A renderer with a volume and one green picture, which tests paint by hand. The validation layers must stay silent.
class PaintedVolume : public testing::Test {
protected:
    PaintedVolume();
    void TearDown() override { EXPECT_EQ(validation_faults(), 0); }

    void light(glm::ivec3 voxel, float value);
    /// Leaves the march no empty space to skip.
    void mark_every_brick();
    [[nodiscard]] glm::dvec3 centre_of(glm::ivec3 voxel) const {
        return request.grid.to_world(glm::dvec3(voxel) + 0.5);
    }
    void look(const Camera& viewpoint) { sketch.start(viewpoint, 0.01, 1); }
    /// As a source of its own, in this colour.
    void add_point(glm::dvec3 at, std::uint32_t rgb);
    Picture draw();
    /// What the view shows at a pixel.
    std::optional<VoxelReading> probe(glm::vec2 pixel);

    /// Not a cube, and not of whole bricks.
    MarchRequest request{{{1, -2, 3}, {43, 37, 29}, 0.25}, {.colours = ColourMap::grey, .low = 1, .high = 100}};
    Sketch sketch;
    LayerRequest layers;

private:
    std::optional<glm::vec2> probed_;
    ScopedVariable validation_{"VOXELSCOPE_VALIDATE", "1"};
    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_{ImGui::CreateContext(), ImGui::DestroyContext};
    Instance instance_;
    Gpu gpu_{instance_, std::nullopt};
    SharedImages images_{gpu_, {request.grid.size, {{4, 4}}, {{TexelFormat::words4, {point_image_width, 1}}}}, false};
    SurfaceSet set_ = images_.surfaces();
    Renderer renderer_{gpu_};
};

/// From 0 to 255.
glm::ivec3 rgb_at(const Picture& picture, glm::ivec2 pixel);

}  // namespace vs::test
