#include "bench/cases/offscreen_view.hpp"

#include <imgui.h>
#include <glm/packing.hpp>

#include "core/stages/paint.hpp"
#include "engine/shown_scene.hpp"
#include "render/view/scenery.hpp"
#include "render/view/view_range.hpp"

namespace vs::bench {
namespace {

Navigation view_of(const Grid& grid, glm::ivec2 size) {
    Navigation navigation;
    navigation.keep_framed(false);
    navigation.orbit().frame(corners_of(grid), size);
    navigation.orbit().distance_m *= 0.6;  // so that every ray crosses the box
    return navigation;
}

/// One set of images on the host.
class HostDisplay final : public Display {
public:
    HostDisplay(const Gpu& gpu, Backend& backend) : gpu_(gpu), backend_(backend) {}

    Target claim(const ImageLayout& layout) override {
        images = std::make_unique<SharedImages>(gpu_, layout, false);
        surfaces_ = backend_.paint().attach(images->surfaces());
        return {*surfaces_, images->next_paint()};
    }
    void publish(Showing /*showing*/) override { surfaces_.reset(); }
    [[nodiscard]] bool is_waiting() const override { return false; }

    std::unique_ptr<SharedImages> images;

private:
    const Gpu& gpu_;
    Backend& backend_;
    std::unique_ptr<Surfaces> surfaces_;
};

}  // namespace

OffscreenView::OffscreenView(const Gpu& gpu, Backend& backend, Engine& engine, glm::ivec2 size)
    : gpu_(gpu),
      backend_(backend),
      engine_(engine),
      navigation_(view_of(engine.scene().grid(), size)),
      viewpoint_(navigation_.orbit().camera(size)),
      context_(ImGui::CreateContext(), ImGui::DestroyContext),
      handover_(gpu, backend),
      renderer_(gpu) {
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
}

void OffscreenView::show() {
    drawer_.wait();
    engine_.paint(handover_, uniform_sides());
    drawer_.start([this] {
        renderer_.wait();
        const Handover::Slot& shown = *handover_.take();
        draw(*shown.images, *shown.showing.moment);
    });
}

void OffscreenView::wait() {
    drawer_.wait();
    renderer_.wait();
}

Picture OffscreenView::read_back() {
    wait();
    return renderer_.read_back();
}

void OffscreenView::draw(SharedImages& images, const Moment& moment) {
    ViewOptions options{.brightest = bright_end(moment.histogram)};
    Layers& layers = options.layers;
    layers.ground = layers.axes = layers.box = layers.cameras = layers.detections = layers.tracks = with_scenery;
    view_.compose(moment, shown_scene(moment, *moment.scene), options, navigation_, viewpoint_.lens.size);
    renderer_.begin(&images);
    ImGui::NewFrame();
    view_.render(renderer_);
    ImGui::GetBackgroundDrawList()->AddImage(renderer_.view_texture(), {0, 0}, ImGui::GetIO().DisplaySize);
    ImGui::Render();
    renderer_.finish(*ImGui::GetDrawData(), nullptr);
}

/// Null is for the images that are shown.
double OffscreenView::timed_draw(SharedImages* images) {
    wait();
    const Handover::Slot& shown = *handover_.take();
    draw(images != nullptr ? *images : *shown.images, *shown.showing.moment);
    renderer_.wait();
    return renderer_.march_ms();
}

double OffscreenView::redraw_ms() {
    return timed_draw(nullptr);
}

double OffscreenView::redraw_unskipped_ms() {
    if (!unskipped_) {
        HostDisplay host(gpu_, backend_);
        engine_.paint(host, uniform_sides());
        unskipped_ = std::move(host.images);
        const SurfaceSet set = unskipped_->surfaces();
        std::fill_n(static_cast<std::uint16_t*>(set.bricks.host), Grid{.size = set.bricks.size}.voxel_count(),
                    static_cast<std::uint16_t>(glm::packHalf2x16({brightest_texel, 0})));
    }
    return timed_draw(unskipped_.get());
}

}  // namespace vs::bench
