#include "render/view/scene_view.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/results/moment.hpp"
#include "core/results/overview.hpp"
#include "render/renderer.hpp"
#include "render/view/camera_knobs.hpp"
#include "render/view/captions.hpp"
#include "render/view/mask_tint.hpp"
#include "render/view/points_and_terrain.hpp"
#include "render/view/trails.hpp"
#include "render/view/view_range.hpp"
#include "render/view/zones.hpp"

namespace vs {
namespace {

/// Tracks may lie outside the volume.
void outline_overview(const ViewOptions& options, std::vector<glm::dvec3>& points) {
    if (options.density != nullptr && options.density->most > 0) {
        for (const glm::dvec3 corner : corners_of(options.density->grid)) points.push_back(corner);
    }
    if (options.paths == nullptr) return;
    for (const TrackPath& path : *options.paths) {
        if (!path.points.empty()) points.insert(points.end(), {path.points.front(), path.points.back()});
    }
}

/// What the view should keep in sight.
std::vector<glm::dvec3> outline_of(const Moment& now, const ShownScene& scene, const ViewSizes& sizes,
                                   const ViewOptions& options) {
    const bool with_knobs = options.plan != nullptr;
    const std::array corners = corners_of(sizes.grid);
    std::vector<glm::dvec3> points(corners.begin(), corners.end());
    outline_points_and_terrain(now, sizes, points);
    outline_overview(options, points);
    for (const Camera& camera : scene.drawn_cameras()) {
        points.push_back(camera.pose.position);
        if (with_knobs)
            points.push_back(camera.pose.position - sizes.frustum_m * (camera.pose.axis(2) + glm::dvec3(0, 0, 0.5)));
        for (int corner = 0; corner < 4; ++corner)
            points.push_back(frustum_point(sizes, camera, glm::ivec2(corner % 2, corner / 2)));
    }
    return points;
}

/// Knobs have a size on the screen, so the room that they take is known only once the rest has been framed.
void frame_knobs(Navigation& navigation, std::vector<glm::dvec3> outline, const ShownScene& scene, glm::ivec2 size) {
    const Camera viewpoint = navigation.orbit().camera(size);
    for (const Camera& camera : scene.drawn_cameras()) {
        const double arm_m = std::min(knobs_of(viewpoint, camera.pose).arm_m, 0.1 * navigation.orbit().distance_m);
        for (const int axis : {0, 1}) {
            for (const double way : {-arm_m, arm_m})
                outline.push_back(camera.pose.position + way * viewpoint.pose.axis(axis));
        }
    }
    navigation.frame(outline, size);
}

/// Of the picture that sketch_camera() draws.
float picture_side_in(const Sketch& sketch, const ViewSizes& sizes, const Camera& camera) {
    const Lens& lens = sketch.viewpoint().lens;
    const std::optional<glm::vec3> middle = sketch.project(frustum_point(sizes, camera, {0.5F, 0.5F}));
    return middle && in_image(lens, *middle) ? static_cast<float>(sizes.frustum_m) * lens.focal.x / middle->z : 0;
}

/// The volume's, and that of a slice or of what clipping leaves.
void sketch_boxes(Sketch& sketch, const Grid& grid, const MarchRequest& march) {
    sketch_box(sketch, grid.corner(), grid.corner() + grid.extent(), {rgba(0xA9B6CC, 0.5), 1.1F});
    const ShownPart part = shown_part(march.view, march.grid.size);
    if (march.shows_volume && part.high - part.low != glm::dvec3(march.grid.size))
        sketch_box(sketch, march.grid.to_world(part.low), march.grid.to_world(part.high), {rgba(0x6CB2FF, 0.6), 1.1F});
}

/// A track's ring stands for its detection.
std::vector<Detection> untracked(std::span<const Detection> detections, std::span<const TrackPoint> targets,
                                 double voxel_m) {
    struct Place {
        double x, y;
        std::size_t index;
    };
    std::vector<Place> by_x;
    by_x.reserve(detections.size());
    for (const Detection& one : detections) by_x.push_back({one.position.x, one.position.y, by_x.size()});
    std::ranges::sort(by_x, {}, &Place::x);
    std::vector<bool> is_tracked(detections.size());
    for (const TrackPoint& target : targets) {
        const double reach_m = voxel_m + 3 * target.error_m;
        for (auto near = std::ranges::lower_bound(by_x, target.position.x - reach_m, {}, &Place::x);
             near != by_x.end() && near->x < target.position.x + reach_m; ++near) {
            const Detection& detection = detections[near->index];
            if (std::abs(near->y - target.position.y) < reach_m && target.cameras == detection.cameras &&
                glm::distance(target.position, detection.position) < reach_m)
                is_tracked[near->index] = true;
        }
    }
    std::vector<Detection> rest;
    for (std::size_t index = 0; index < detections.size(); ++index) {
        if (!is_tracked[index]) rest.push_back(detections[index]);
    }
    return rest;
}

void sketch_results(Sketch& sketch, const ViewSizes& sizes, const Moment& now, const Layers& layers,
                    const Navigation& navigation) {
    const bool with_stems = !navigation.through();
    const std::vector<TrackPoint> targets = layers.tracks ? present_targets(now) : std::vector<TrackPoint>();
    if (layers.detections)
        sketch_detections(sketch, sizes, untracked(now.detections, targets, sizes.grid.voxel), with_stems);
    if (layers.tracks) sketch_tracks(sketch, sizes, now, targets, navigation.selected_track(), with_stems);
}

}  // namespace

void SceneView::compose(const Moment& now, const ShownScene& scene, const ViewOptions& options, Navigation& navigation,
                        glm::ivec2 size) {
    options_ = options;
    const Layers& layers = options.layers;
    const std::optional<std::size_t> through = navigation.through();
    const ViewSizes sizes(scene.grid, scene.drawn_cameras(), navigation.orbit().level_from_world);
    if (!options.is_dragging) {
        std::vector<glm::dvec3> outline = outline_of(now, scene, sizes, options);
        navigation.frame(outline, size);
        if (options.is_posing) frame_knobs(navigation, std::move(outline), scene, size);
    }
    navigation.follow(now, scene.grid, size, !options.is_painting);

    picture_sides_px_ = {};
    layers_ = layer_request(now, scene.fusion, layers, through.has_value());
    march_ = {scene.grid, with_range(scene.style, options.brightest)};
    if (options.density != nullptr) march_ = {options.density->grid, density_style(scene.style, options.density->most)};
    march_.shows_volume = layers.volume || options.density != nullptr;
    if (through) {
        march_.backdrop_camera = *through;
        march_.backdrop = navigation.picture_zoom().rect(now.rig.cameras[*through].lens.size, size);
        march_.show_motion = layers.motion;
        picture_sides_px_[*through] = std::max(march_.backdrop.z, march_.backdrop.w);
    }

    const Camera viewpoint = through && options.is_posing
                                 ? navigation.picture_zoom().camera(scene.cameras[*through], size)
                                 : navigation.viewpoint(now, size);
    sketch_.start(viewpoint, 0.002 * (through ? sizes.frustum_m : navigation.orbit().distance_m),
                  ImGui::GetStyle().FontScaleDpi * ui::density());
    if (layers.ground && !layers_.terrain) sketch_ground(sketch_, sizes);
    if (layers.axes) sketch_axes(sketch_, sizes);
    if (options.plan != nullptr) plan_.sketch(sketch_, options, scene.cameras.size());
    if (layers.box) sketch_boxes(sketch_, scene.grid, march_);
    if (layers.box && layers.points && scene.fusion.crop && !now.points.sensors.empty())
        sketch_crop_box(sketch_, sizes, *scene.fusion.crop);
    for (std::size_t index = 0; index < scene.cameras.size() && layers.cameras; ++index) {
        if (through == index || !scene.sources[index].is_placed) continue;
        const ShownScene::Source& source = scene.sources[index];
        sketch_camera(sketch_, sizes, scene.cameras[index], index,
                      source.has_lens ? source.name : source.name + " (lens unknown)",
                      source.has_picture && options.with_pictures);
        picture_sides_px_[index] = picture_side_in(sketch_, sizes, scene.cameras[index]);
    }
    for (std::size_t index = 0; index < scene.zones.size(); ++index) {
        if (layers.zones || options.lit_zone) sketch_zone(sketch_, scene.zones[index], options.lit_zone == index);
    }
    if (options.paths != nullptr) sketch_paths(sketch_, *options.paths);
    sketch_results(sketch_, sizes, now, layers, navigation);
}

void SceneView::render(Renderer& renderer, int block_px) const {
    MarchRequest request = march_;
    request.block_px = block_px;
    renderer.draw_view(request, sketch_, layers_);
}

void SceneView::draw_image(const Renderer& renderer, const ShownScene& scene, MaskTint& masks, ImVec2 corner,
                           ImVec2 extent) const {
    ImGui::GetWindowDrawList()->AddImage(renderer.view_texture(), corner, corner + extent);
    if (!has_backdrop() || !(options_.layers.masks || options_.is_painting)) return;
    const std::size_t camera = march_.backdrop_camera;
    const glm::vec4 place = march_.backdrop / ui::density();
    masks.draw(camera, scene.sources[camera].mask, corner + ImVec2(place.x, place.y), {place.z, place.w});
}

void SceneView::draw_captions(const Moment& now, const ShownScene& scene, ImVec2 corner, ImVec2 extent,
                              const std::string& time) const {
    if (!options_.layers.labels) return;
    const glm::vec2 size = sketch_.viewpoint().lens.size;
    const glm::vec4 shown = has_backdrop() ? march_.backdrop : glm::vec4(0, 0, size);
    const glm::vec2 low = glm::max(glm::vec2(shown), 0.0F) / ui::density();
    const glm::vec2 high = glm::min(glm::vec2(shown.x + shown.z, shown.y + shown.w), size) / ui::density();
    draw_labels(sketch_, corner, corner + ImVec2(low.x, low.y), corner + ImVec2(high.x, high.y));
    if (options_.density != nullptr && options_.plan == nullptr)
        return draw_density_legend(march_, corner, corner + extent);
    options_.plan != nullptr ? plan_.draw_legend(corner + extent - ImVec2(ui::px(8), ui::px(8)))
                             : draw_legend(time.empty() ? fmt::format("{:.3f} s", now.time_s) : time, scene, march_,
                                           corner, corner + extent);
}

}  // namespace vs
