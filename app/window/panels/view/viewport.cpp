#include "app/window/panels/view/viewport.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/zone_editor.hpp"
#include "app/window/exporting/exports.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/preferences.hpp"
#include "app/window/reviewing/density_images.hpp"
#include "app/window/reviewing/overview.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/timeline/timeline_state.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "calibrate/plan/planner.hpp"
#include "core/results/moment.hpp"
#include "engine/shown_scene.hpp"
#include "render/renderer.hpp"
#include "render/view/captions.hpp"
#include "render/view/plan_overlay.hpp"
#include "render/view/scenery.hpp"
#include "render/view/trails.hpp"

namespace vs::panels {
namespace {

bool look_alike(const Sketch& a, const Sketch& b) {
    const Lens& p = a.viewpoint().lens;
    const Lens& q = b.viewpoint().lens;
    return a.viewpoint().pose == b.viewpoint().pose && p.size == q.size && p.focal == q.focal && p.centre == q.centre &&
           std::ranges::equal(a.stroke_vertices(), b.stroke_vertices());
}

/// What the plan says of the voxel of the slice at this pixel of the view, as a tooltip.
void probe_plan(const SceneEditor& editor, const Planner& planner, const Camera& viewpoint, glm::vec2 pixel) {
    const std::optional<glm::dvec3> ray = viewpoint.ray(pixel);
    const std::optional<glm::dvec3> at = ray ? planner.voxel_on(viewpoint.pose.position, *ray) : std::nullopt;
    if (!at) return;
    const Prospect prospect = planner.plan().at(*at);
    std::vector<std::string_view> names;
    for (std::size_t planned = 0; const SceneCamera& camera : editor.scene().cameras) {
        if (is_planned(camera) && prospect.seen_by[planned++]) names.emplace_back(camera.name);
    }
    std::string words = names.empty() ? "Seen by no camera" : fmt::format("Seen by {}", fmt::join(names, ", "));
    if (prospect.cameras >= 2) {
        words += fmt::format("\nExpected error: {}\nA target is {:.1f} pixels across",
                             describe_length(prospect.error_m), prospect.target_px);
    }
    ui::tooltip(words, fmt::format("{:.5g}, {:.5g}, {:.5g} m", at->x, at->y, at->z));
}

bool edits_zones(Workspace& work) {
    return work.zones.is_open && work.view.tab() == Tab::tracks && !work.view.through() && !work.exports.is_capturing();
}

bool poses(Workspace& work) {
    return work.view.posing().is_on && !work.view.is_painting() && !work.view.is_marking() && !edits_zones(work) &&
           !work.exports.is_capturing();
}

const std::vector<TrackPath>* paths_of(const Overview& overview) {
    return overview.shows_paths && overview.result() ? &overview.result()->paths : nullptr;
}

std::shared_ptr<const Density> density_of(const Overview& overview) {
    const std::shared_ptr<const Overview::Result>& result = overview.result();
    if (!overview.shows_density || !result) return nullptr;
    const std::optional<Density>& density = result->density;
    return {result, density ? &*density : nullptr};
}

/// Returns whether there is one.
bool point_at_tracks(Workspace& work, const Sketch& sketch, glm::vec2 mouse, float reach_px) {
    const bool is_clicked =
        ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !ui::was_dragged(4);
    const Moment& now = work.selection.moment();
    if (const TrackRecord* track = work.view.layers().tracks ? track_under(now, sketch, mouse, reach_px) : nullptr) {
        ui::tooltip(fmt::format("Track {}, {:.1f} m/s on average", track->id(), track->means().speed),
                    "Click to follow it");
        if (is_clicked) work.view.select_track(work.selection.listed_id(*track));
        return true;
    }
    const std::vector<TrackPath>* paths = paths_of(work.overview);
    const int id = paths != nullptr ? path_under(*paths, sketch, mouse, reach_px / 2) : 0;
    if (id == 0) return false;
    ui::tooltip(fmt::format("Track {}", id), "Click to select it");
    if (is_clicked) work.view.select_track(id);
    return true;
}

void point_at_things(Workspace& work, const Sketch& sketch, glm::vec2 mouse) {
    const Moment& now = work.latest.moment();
    float nearest = ui::px(12) * ui::density();
    if (point_at_tracks(work, sketch, mouse, nearest)) return;
    const auto is_nearer = [&](glm::dvec3 point) {
        const std::optional<glm::vec3> place = sketch.project(point);
        const float distance = place ? glm::distance(glm::vec2(*place), mouse) : INFINITY;
        return std::exchange(nearest, std::min(nearest, distance)) > distance;
    };
    const Detection* pointed = nullptr;
    for (const Detection& detection : now.detections) {
        if (work.view.layers().detections && is_nearer(detection.position)) pointed = &detection;
    }
    const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    if (pointed != nullptr) {
        const glm::dvec3 at = pointed->position;
        ui::tooltip(fmt::format("{:.2f}, {:.2f}, {:.2f} m\n{} cameras, {}", at.x, at.y, at.z, pointed->cameras.count(),
                                work.latest.describe_score(pointed->score)),
                    "Double-click to centre on it");
        if (!twice) return;
        work.view.look_through(std::nullopt);
        Navigation& navigation = work.view.navigation();
        navigation.orbit().target = at;
        navigation.keep_framed(false);
        navigation.stop_following();
        return;
    }
    nearest *= 3;
    const ViewSizes sizes(now.scene->grid(), shown_scene(now, work.editor.scene()).drawn_cameras());
    std::optional<std::size_t> camera;
    for (std::size_t index = 0; index < now.rig.cameras.size() && work.view.layers().cameras; ++index) {
        if (work.view.through() == index || !is_placed(work.editor.scene().cameras[index])) continue;
        if (is_nearer(now.rig.cameras[index].pose.position) ||
            is_nearer(frustum_point(sizes, now.rig.cameras[index], {0.5F, 0.5F})))
            camera = index;
    }
    if (camera && twice) return work.view.look_through(camera);
    if (work.view.is_planning() && !work.view.through())
        probe_plan(work.editor, work.planner, sketch.viewpoint(), mouse);
}

ViewOptions options_of(Workspace& work) {
    return {.layers = work.view.layers(),
            .brightest = work.latest.brightest(),
            .plan = work.view.is_planning() ? &work.planner.shown() : nullptr,
            .plan_quantity = work.preferences.plan_quantity,
            .plan_dots = work.preferences.plan_dots,
            .with_pictures = !work.view.is_marking() && !(poses(work) && work.view.through()),
            .is_dragging = ImGui::IsAnyItemActive(),
            .is_painting = work.view.is_painting(),
            .is_posing = poses(work),
            .lit_zone = edits_zones(work) ? work.zones.selected() : std::nullopt,
            .paths = paths_of(work.overview),
            .density = density_of(work.overview).get()};
}

}  // namespace

void Viewport::navigate(Workspace& work) const {
    const ImGuiIO& io = ImGui::GetIO();
    Navigation& navigation = work.view.navigation();
    const glm::ivec2 size(rect_.z, rect_.w);
    const glm::vec2 mouse = ui::in_pixels(io.MousePos) - glm::vec2(rect_);
    const glm::vec2 drag =
        ImGui::IsItemActive() && !ImGui::IsItemActivated() ? ui::in_pixels(io.MouseDelta) : glm::vec2(0);
    const float zoom = ImGui::IsItemHovered() ? std::pow(1.2F, io.MouseWheel) : 1;
    const bool pans = !ImGui::IsMouseDown(ImGuiMouseButton_Left) || io.KeyShift;
    const bool has_tool = work.view.is_painting() || work.view.is_marking();
    if (ImGui::IsItemHovered() && !has_tool && !edits_zones(work)) point_at_things(work, scene_view_.sketch(), mouse);
    if (work.view.through()) {
        const glm::ivec2 picture = work.latest.moment().rig.cameras[*work.view.through()].lens.size;
        if (zoom != 1) navigation.picture_zoom().zoom(zoom, mouse, picture, size);
        if (pans || !has_tool) navigation.picture_zoom().pan(drag, picture, size);
        if (drag != glm::vec2(0)) navigation.stop_following();
        return;
    }
    if (zoom != 1) navigation.orbit().zoom(zoom, mouse, size);
    if (!pans) {
        navigation.orbit().turn(glm::vec2(drag.x, -drag.y) * (30 / (ui::px(100) * ui::density())));
    } else {
        navigation.orbit().pan(drag, size);
        if (drag != glm::vec2(0)) navigation.stop_following();
    }
    if (zoom != 1 || drag != glm::vec2(0)) navigation.keep_framed(false);
}

/// A slow device draws drafts until the view comes to rest.
void Viewport::render_if_changed(const PlayerState& latest, const std::shared_ptr<const Density>& density,
                                 bool may_draft) {
    constexpr double slow_ms = 50;
    constexpr double rest_s = 0.4;
    constexpr int coarsest_px = 4;
    const bool changed = density != drawn_density_ || latest.showing().serial != drawn_serial_ ||
                         scene_view_.layers() != drawn_layers_ || scene_view_.march() != drawn_march_ ||
                         !look_alike(scene_view_.sketch(), drawn_sketch_);
    if (changed) changed_s_ = ImGui::GetTime();
    const bool rests = ImGui::GetTime() - changed_s_ > rest_s && !latest.status().playing && !latest.status().busy &&
                       !ImGui::IsAnyItemActive();
    int block_px = drawn_block_px_;
    if (!may_draft || rests) {
        block_px = 1;
    } else if (changed) {
        if (drawn_block_px_ == draft_block_px_) {
            const double ms = renderer_.view_ms();
            const int step = ms > slow_ms ? 1 : (ms < slow_ms / 4 ? -1 : 0);
            draft_block_px_ = std::clamp(draft_block_px_ + step, 1, coarsest_px);
        }
        block_px = draft_block_px_;
    }
    if (density) renderer_.replace_volume(density_images_.of(density));
    if (!changed && block_px == drawn_block_px_) return;
    scene_view_.render(renderer_, block_px);
    drawn_density_ = density;
    drawn_sketch_ = scene_view_.sketch();
    drawn_march_ = scene_view_.march();
    drawn_layers_ = scene_view_.layers();
    drawn_serial_ = latest.showing().serial;
    drawn_block_px_ = block_px;
}

/// The reading is that of the frame before.
void Viewport::probe(ImVec2 corner, ImVec2 extent) const {
    const Camera& viewpoint = scene_view_.sketch().viewpoint();
    const std::optional<glm::dvec3> ray = viewpoint.ray(ui::in_pixels(ImGui::GetMousePos() - corner));
    if (!ray || !scene_view_.march().shows_volume) return;
    renderer_.probe(scene_view_.march(), viewpoint.pose.position, *ray);
    if (renderer_.reading()) draw_reading(*renderer_.reading(), scene_view_.sketch(), corner, extent);
}

void Viewport::draw(Workspace& work, bool is_among_panels, bool may_draft) {
    const Moment& now = work.selection.moment();
    const ImVec2 corner = ImGui::GetWindowPos();
    const ImVec2 extent = ImGui::GetWindowSize();
    const glm::ivec2 size = glm::max(glm::round(ui::in_pixels(extent)), 1.0F);
    rect_ = {glm::round(ui::in_pixels(corner)), size};
    ImGui::InvisibleButton(
        "view", extent,
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    const bool is_clean = work.exports.is_capturing();
    const bool is_pointed_at = ImGui::IsItemHovered() && !ImGui::IsItemActive() && !is_clean;
    const bool has_handles = poses(work) || (work.view.is_planning() && !work.view.through() && !is_clean);
    const Camera orbit = work.view.navigation().orbit().camera(size);
    const std::vector<Zone>& zones = work.editor.scene().zones;
    if (edits_zones(work)) work.view.navigation().stop_following();
    const bool is_taken = has_handles ? posing_.drag(work, scene_view_.sketch().viewpoint(), corner, poses(work))
                                      : edits_zones(work) && zone_handles_.drag(work.zones, zones, orbit, corner);
    if (!is_taken) navigate(work);
    work.editor.place_cameras(now);
    if (work.view.is_planning()) update_plan(work);

    const ShownScene scene = shown_scene(now, work.editor.scene());
    scene_view_.compose(now, scene, options_of(work), work.view.navigation(), size);
    for (std::size_t camera = 0; camera < scene.cameras.size(); ++camera)
        work.pictures.note_size(camera, scene_view_.picture_side_px(camera));
    render_if_changed(work.latest, density_of(work.overview), may_draft);

    ImGui::PushClipRect(corner, corner + extent, false);
    scene_view_.draw_image(renderer_, scene, work.pictures.mask_tint(), corner, extent);
    if (const glm::vec4 place = scene_view_.march().backdrop / ui::density(); place.z > 0 && !is_clean) {
        const ImVec2 picture_corner = corner + ImVec2(place.x, place.y);
        if (work.view.is_painting()) mask_brush(work, picture_corner, {place.z, place.w});
        if (work.view.tab() == Tab::align) landmark_marks(work, picture_corner, {place.z, place.w});
    }
    const std::string time = is_among_panels ? work.timeline.scale().text(now.time_s + work.list.offset_s()) : "";
    scene_view_.draw_captions(now, scene, corner, extent, time);
    if (is_pointed_at && !is_taken && !work.view.is_planning()) probe(corner, extent);
    if (has_handles) posing_.draw(work, scene_view_.sketch().viewpoint(), corner, poses(work));
    if (edits_zones(work)) zone_handles_.draw(work.zones, zones, scene_view_.sketch().viewpoint(), corner);
    ImGui::PopClipRect();
}

}  // namespace vs::panels
