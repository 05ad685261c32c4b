#pragma once

#include "core/stages/paint.hpp"
#include "engine/engine.hpp"

namespace vs::test {

/// Images in the host's memory, for tests that paint without Vulkan.
class HostDisplay final : public Display {
public:
    explicit HostDisplay(Backend& backend) : backend_(backend) {}

    /// The engine's moment, with all that a view gets.
    const Moment& paint(Engine& engine, const InspectionRequest* request = nullptr) {
        engine.paint(*this, uniform_sides(), {}, request);
        return *showing_.moment;
    }

private:
    Target claim(const ImageLayout& layout) override {
        if (!surfaces_ || layout != layout_) make_images(layout);
        return {*surfaces_, {}};
    }
    void publish(Showing showing) override { showing_ = std::move(showing); }
    [[nodiscard]] bool is_waiting() const override { return false; }

    SurfaceImage image(TexelFormat format, glm::ivec3 size, bool is_3d) {
        return {format, size, is_3d,
                memory_.emplace_back(Grid{.size = size}.voxel_count() * texel_bytes(format)).data()};
    }
    void make_images(const ImageLayout& layout) {
        layout_ = layout;
        surfaces_.reset();
        memory_.clear();
        SurfaceSet set{image(TexelFormat::half, layout.volume, true),
                       image(TexelFormat::half, bricks_for(layout.volume), true)};
        for (const glm::ivec2 size : layout.cameras) {
            set.pictures.push_back(image(TexelFormat::rgba8, {size, 1}, false));
            set.motions.push_back(image(TexelFormat::rgba8, {size, 1}, false));
        }
        for (const ImageLayout::Extra& extra : layout.extras)
            set.extras.push_back(image(extra.format, {extra.size, 1}, false));
        surfaces_ = backend_.paint().attach(set);
    }

    Backend& backend_;
    ImageLayout layout_;
    std::vector<std::vector<std::byte>> memory_;
    std::unique_ptr<Surfaces> surfaces_;
    Showing showing_;
};

}  // namespace vs::test
