#include "bench/stand.hpp"

#include <imgui.h>
#include <glm/packing.hpp>

#include "pipeline/player.hpp"
#include "render/scenery.hpp"
#include "render/view_range.hpp"
#include "render/viewpoint.hpp"

namespace vs::bench {
namespace {

Camera view_of(const Grid& grid, glm::ivec2 size) {
    Orbit orbit;
    orbit.frame(corners_of(grid), size);
    orbit.distance_m *= 0.6;  // so that every ray crosses the box
    return orbit.camera(size);
}

}  // namespace

Stand::Stand(const Gpu& gpu, Backend& backend, const std::vector<Camera>& cameras, const Settings& settings,
             glm::ivec2 view_size)
    : gpu_(gpu),
      backend_(backend),
      cameras_(cameras),
      viewpoint_(view_of(settings.grid, view_size)),
      layout_{settings.grid.size},
      processor_(backend, cameras.size(), settings),
      context_(ImGui::CreateContext(), ImGui::DestroyContext),
      handover_(gpu, backend),
      renderer_(gpu) {
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().DisplaySize = {static_cast<float>(view_size.x), static_cast<float>(view_size.y)};
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        processor_.place(index, cameras[index]);
        const glm::ivec2 size = cameras[index].lens.size;
        const int shrink = divide_up(std::max(size.x, size.y), Player::least_picture_side);
        layout_.cameras.emplace_back(divide_up(size.x, shrink), divide_up(size.y, shrink));
    }
}

void Stand::show(std::span<const FramePtr> frames, double time_s) {
    processor_.load(frames);
    processor_.compute(Pass::commit, time_s - std::exchange(last_s_, time_s));
    history_.add(time_s, processor_.tracks(), processor_.settings().targets);

    drawer_.wait();
    Handover::Slot& slot = handover_.claim(layout_);
    slot.snapshot.detections.assign(processor_.detections().begin(), processor_.detections().end());
    slot.snapshot.tracks.assign(history_.records().begin(), history_.records().end());
    slot.snapshot.histogram = backend_.histogram(processor_.volume());
    const std::array changed = processor_.changed_pixels();
    for (std::size_t index = 0; index < changed.size(); ++index) changed_[index] += changed[index];
    processor_.paint(*slot.surfaces, slot.images->next_paint());
    handover_.publish();
    drawer_.start([this] {
        renderer_.wait();
        const Handover::Slot& shown = *handover_.take();
        draw(*shown.images, shown.snapshot);
    });
}

void Stand::wait() {
    drawer_.wait();
    renderer_.wait();
}

Picture Stand::read_back() {
    wait();
    return renderer_.read_back();
}

void Stand::draw(SharedImages& images, const Snapshot& snapshot) {
    const Site site(processor_.settings().grid, cameras_);
    sketch_.start(viewpoint_, site.grid.voxel, 1);
    if (with_scenery) {
        sketch_ground(sketch_, site);
        sketch_axes(sketch_, site);
        sketch_box(sketch_, site);
        for (std::size_t index = 0; index < cameras_.size(); ++index)
            sketch_camera(sketch_, site, cameras_[index], index, "");
        sketch_detections(sketch_, site, snapshot.detections, true);
    }
    renderer_.begin(&images);
    ImGui::NewFrame();
    renderer_.draw_view({site.grid, with_range(processor_.settings().view, bright_end(snapshot.histogram))}, sketch_);
    ImGui::GetBackgroundDrawList()->AddImage(renderer_.view_texture(), {0, 0}, ImGui::GetIO().DisplaySize);
    ImGui::Render();
    renderer_.finish(*ImGui::GetDrawData(), nullptr);
}

/// Null is for the images that are shown.
double Stand::timed_draw(SharedImages* images) {
    wait();
    const Handover::Slot& shown = *handover_.take();
    draw(images != nullptr ? *images : *shown.images, shown.snapshot);
    renderer_.wait();
    return renderer_.march_ms();
}

double Stand::redraw_ms() {
    return timed_draw(nullptr);
}

double Stand::redraw_unskipped_ms() {
    if (!unskipped_) {
        unskipped_ = std::make_unique<SharedImages>(gpu_, layout_, false);
        const SurfaceSet set = unskipped_->surfaces();
        processor_.paint(*backend_.attach(set), unskipped_->next_paint());
        std::fill_n(static_cast<std::uint16_t*>(set.bricks.host), Grid{.size = set.bricks.size}.voxel_count(),
                    static_cast<std::uint16_t>(glm::packHalf2x16({brightest_texel, 0})));
    }
    return timed_draw(unskipped_.get());
}

}  // namespace vs::bench
