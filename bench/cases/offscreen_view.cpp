#include "bench/cases/offscreen_view.hpp"

#include <imgui.h>
#include <glm/packing.hpp>

#include "core/settings.hpp"
#include "core/stages/paint.hpp"
#include "render/view/scenery.hpp"
#include "render/view/view_range.hpp"
#include "render/view/viewpoint.hpp"

namespace vs::bench {
namespace {

Camera view_of(const Grid& grid, glm::ivec2 size) {
    Orbit orbit;
    orbit.frame(corners_of(grid), size);
    orbit.distance_m *= 0.6;  // so that every ray crosses the box
    return orbit.camera(size);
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
      viewpoint_(view_of(engine.scene().grid(), size)),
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
    const Site site(moment.scene->grid(), moment.rig.cameras);
    sketch_.start(viewpoint_, site.grid.voxel, 1);
    if (with_scenery) {
        sketch_ground(sketch_, site);
        sketch_axes(sketch_, site);
        sketch_box(sketch_, site);
        for (std::size_t index = 0; index < moment.rig.cameras.size(); ++index)
            sketch_camera(sketch_, site, moment.rig.cameras[index], index, "");
        sketch_detections(sketch_, site, moment.detections, true);
    }
    renderer_.begin(&images);
    ImGui::NewFrame();
    renderer_.draw_view({site.grid, with_range(moment.scene->settings->view, bright_end(moment.histogram))}, sketch_);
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
