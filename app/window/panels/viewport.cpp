#include <algorithm>
#include <bit>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "app/window/panels/sensors.hpp"
#include "core/settings.hpp"

namespace vs::panels {
namespace {

using ui::density;
using ui::draw_plate;
using ui::in_pixels;

std::vector<glm::dvec3> outline_of(const Workspace& work, const Site& site) {
    const std::array corners = corners_of(site.grid);
    std::vector<glm::dvec3> points(corners.begin(), corners.end());
    outline_world(work, site, points);
    for (const Camera& camera : work.cameras) {
        points.push_back(camera.pose.position);
        if (work.is_planning())  // room for the handles
            points.push_back(camera.pose.position - site.frustum_m * (camera.pose.axis(2) + glm::dvec3(0, 0, 0.5)));
        for (int corner = 0; corner < 4; ++corner)
            points.push_back(frustum_point(site, camera, glm::ivec2(corner % 2, corner / 2)));
    }
    return points;
}

bool look_alike(const Sketch& a, const Sketch& b) {
    const Lens& p = a.viewpoint().lens;
    const Lens& q = b.viewpoint().lens;
    return a.viewpoint().pose == b.viewpoint().pose && p.size == q.size && p.focal == q.focal && p.centre == q.centre &&
           std::ranges::equal(a.stroke_vertices(), b.stroke_vertices());
}

void draw_legend(const Workspace& work, ImVec2 low, ImVec2 high) {
    if (high.x - low.x < ui::px(420) || (!work.has_sources() && work.scene.volume_source.empty())) return;
    const ViewSettings view = work.view_settings();
    const ImVec2 end = high - ImVec2(ui::px(14), ui::px(28));
    const ImVec2 start = end - ImVec2(ui::px(120), ui::px(6));
    const std::string time = work.has_sources() ? fmt::format("{:.3f} s", work.moment->time_s)
                                                : Path(work.scene.volume_source).filename().string();
    const std::string caption =
        work.through ? fmt::format("{}, through {}", time, work.scene.cameras[*work.through].name) : time;
    const ImVec2 caption_corner(low.x + ui::px(14), end.y + ui::px(3));
    const ImVec2 caption_end = caption_corner + ui::small_text_size(caption);
    const ImVec2 margin(ui::px(6), ui::px(3));
    draw_plate(caption_corner - margin, caption_end + margin);
    ui::draw_text(caption_corner, {0, 0}, caption, theme::muted);
    // Nothing can light the volume then, and its scale would be taken for that of the points.
    if (work.scene.cameras.empty() && !work.scene.fusion.accumulate) return;
    draw_plate(start - ImVec2(margin.x, margin.x), ImVec2(end.x, caption_end.y) + margin);
    colour_bar(view.colours, start, end);
    ui::draw_text({start.x, caption_corner.y}, {0, 0}, fmt::format("{:.3g}", view.low), theme::muted);
    ui::draw_text({end.x, caption_corner.y}, {1, 0}, fmt::format("{:.{}g}", view.high, view.high < 999 ? 3 : 5),
                  theme::muted);
}

}  // namespace

void Viewport::navigate(Workspace& work, const Site& site) {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::ivec2 size(rect_.z, rect_.w);
    const glm::vec2 mouse = in_pixels(io.MousePos) - glm::vec2(rect_);
    const glm::vec2 drag = ImGui::IsItemActive() && !ImGui::IsItemActivated() ? in_pixels(io.MouseDelta) : glm::vec2(0);
    const float zoom = ImGui::IsItemHovered() ? std::pow(1.2F, io.MouseWheel) : 1;
    const bool pans = !ImGui::IsMouseDown(ImGuiMouseButton_Left) || io.KeyShift;
    const bool has_tool = work.is_painting() || work.is_marking();
    if (ImGui::IsItemHovered() && !has_tool) point_at_things(work, site, mouse);
    if (work.through) {
        const glm::ivec2 picture = work.moment->rig.cameras[*work.through].lens.size;
        if (zoom != 1) work.loupe.zoom(zoom, mouse, picture, size);
        if (pans || !has_tool) work.loupe.pan(drag, picture, size);
        if (drag != glm::vec2(0)) work.follows_track = false;
        return;
    }
    if (zoom != 1) work.orbit.zoom(zoom, mouse, size);
    if (!pans) {
        work.orbit.turn(glm::vec2(drag.x, -drag.y) * (30 / (ui::px(100) * density())));
    } else {
        work.orbit.pan(drag, size);
        if (drag != glm::vec2(0)) work.follows_track = false;
    }
    work.keep_framed = work.keep_framed && zoom == 1 && drag == glm::vec2(0);
}

void Viewport::follow(Workspace& work, const Site& site) {
    work.follows_track = work.follows_track && !work.keep_framed;
    // Nearer at first, and then as near as the user likes.
    if (!std::exchange(was_following_, work.follows_track) && work.follows_track)
        work.orbit.distance_m = std::min(work.orbit.distance_m, 1.6 * glm::length(site.grid.extent()));
    const TrackRecord* track = work.follows_track ? work.track() : nullptr;
    const std::optional<TrackPoint> point = track != nullptr ? track->at(work.moment->time_s) : std::nullopt;
    if (!point) return;
    work.orbit.target = point->position;
    if (!work.through || work.is_painting()) return;
    const Camera& camera = work.moment->rig.cameras[*work.through];
    if (const std::optional<glm::vec2> pixel = camera.project(point->position)) {
        work.loupe.middle = (*pixel + 0.5F) / glm::vec2(camera.lens.size);
        work.loupe.pan({0, 0}, camera.lens.size, {rect_.z, rect_.w});  // keeps the picture in the view
    }
}

void Viewport::point_at_things(Workspace& work, const Site& site, glm::vec2 mouse) {
    const Moment& now = *work.moment;
    float nearest = ui::px(12) * density();
    if (const TrackRecord* track = work.layers.tracks ? track_under(now, sketch_, mouse, nearest) : nullptr) {
        ui::tooltip(fmt::format("Track {}, {:.1f} m/s on average", track->id(), track->means().speed),
                    "Click to follow it");
        if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !ui::was_dragged(4))
            work.select_track(track->id());
        return;
    }
    const auto is_nearer = [&](glm::dvec3 point) {
        const std::optional<glm::vec3> place = sketch_.project(point);
        const float distance = place ? glm::distance(glm::vec2(*place), mouse) : INFINITY;
        return std::exchange(nearest, std::min(nearest, distance)) > distance;
    };
    const Detection* pointed = nullptr;
    for (const Detection& detection : now.detections) {
        if (work.layers.detections && is_nearer(detection.position)) pointed = &detection;
    }
    const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    if (pointed != nullptr) {
        const glm::dvec3 at = pointed->position;
        ui::tooltip(fmt::format("{:.2f}, {:.2f}, {:.2f} m\n{} cameras, {}", at.x, at.y, at.z,
                                std::popcount(pointed->cameras), work.describe_score(pointed->score)),
                    "Double-click to centre on it");
        if (!twice) return;
        work.look_through(std::nullopt);
        work.orbit.target = at;
        work.keep_framed = work.follows_track = false;
        return;
    }
    nearest *= 3;
    std::optional<std::size_t> camera;
    for (std::size_t index = 0; index < now.rig.cameras.size() && work.layers.cameras; ++index) {
        if (work.through == index) continue;
        if (is_nearer(now.rig.cameras[index].pose.position) ||
            is_nearer(frustum_point(site, now.rig.cameras[index], {0.5F, 0.5F})))
            camera = index;
    }
    if (camera && twice) return work.look_through(camera);
    if (work.is_planning() && !work.through) probe_plan(work, sketch_.viewpoint(), mouse);
}

void Viewport::sketch_scene(Workspace& work, const Site& site, const Camera& viewpoint) {
    const Moment& now = *work.moment;
    const Workspace::Layers& layers = work.layers;
    sketch_.start(viewpoint, 0.002 * (work.through ? site.frustum_m : work.orbit.distance_m),
                  ImGui::GetStyle().FontScaleDpi * density());
    if (layers.ground && !(layers.terrain && now.terrain.ground)) sketch_ground(sketch_, site);
    if (layers.axes) sketch_axes(sketch_, site);
    if (work.is_planning()) plan_.sketch(work, sketch_);
    if (layers.box) sketch_box(sketch_, site);
    sketch_world(work, sketch_, site);
    for (std::size_t index = 0; index < now.rig.cameras.size() && layers.cameras; ++index) {
        if (work.through == index) continue;
        const Camera& camera = work.cameras[index];
        sketch_camera(sketch_, site, camera, index, work.scene.cameras[index].name,
                      has_source(now.scene->cameras[index]) && !work.is_marking());
        const std::optional<glm::vec3> middle = sketch_.project(frustum_point(site, camera, {0.5F, 0.5F}));
        if (middle && in_image(viewpoint.lens, *middle)) {
            work.show_picture(index, static_cast<float>(site.frustum_m) * viewpoint.lens.focal.x / middle->z);
        }
    }
    const std::vector<TrackPoint> targets = layers.tracks ? present_targets(now) : std::vector<TrackPoint>();
    if (layers.detections) {
        // A track's ring stands for its detection.
        std::vector<Detection> untracked = now.detections;
        std::erase_if(untracked, [&](const Detection& detection) {
            return std::ranges::any_of(targets, [&](const TrackPoint& target) {
                return target.cameras == detection.cameras &&
                       glm::distance(target.position, detection.position) < site.grid.voxel + 3 * target.error_m;
            });
        });
        sketch_detections(sketch_, site, untracked, !work.through);
    }
    if (layers.tracks) sketch_tracks(work, sketch_, site, targets);
}

void Viewport::draw_labels(ImVec2 corner, ImVec2 low, ImVec2 high) const {
    std::vector<std::pair<ImVec2, ImVec2>> taken;
    for (auto label = sketch_.labels().rbegin(); label != sketch_.labels().rend(); ++label) {
        ImVec2 at = corner + ImVec2(label->place.x, label->place.y) / density();
        const ImVec2 half = ui::small_text_size(label->text) / 2 + ImVec2(ui::px(5), ui::px(1));
        // A tag at the edge moves inside.
        const ImVec2 inside(std::max(low.x + half.x + 1, std::min(at.x, high.x - half.x - 1)),
                            std::max(low.y + half.y + 1, std::min(at.y, high.y - half.y - 1)));
        if (label->is_tag && std::abs(inside.x - at.x) < half.x && std::abs(inside.y - at.y) < 2 * half.y) at = inside;
        const auto overlaps = [&](const auto& box) {
            return std::abs(box.first.x - at.x) < box.second.x + half.x &&
                   std::abs(box.first.y - at.y) < box.second.y + half.y;
        };
        const auto is_covered = [&](float x, float y) {
            return sketch_.is_covered(label->place + glm::vec3(x * half.x, y * half.y, 0) * density());
        };
        // Whole or not at all: a figure without its sign would mislead.
        if (at.x - half.x < low.x || at.y - half.y < low.y || at.x + half.x > high.x || at.y + half.y > high.y)
            continue;
        if (std::any_of(taken.begin(), taken.end(), overlaps)) continue;
        if (label->is_tag) {
            draw_plate(at - half, at + half);
        } else if (is_covered(-1, -1) || is_covered(1, -1) || is_covered(-1, 1) || is_covered(1, 1)) {
            continue;
        } else {
            ui::draw_text(at + ImVec2(1, 1), {0.5F, 0.5F}, label->text, rgba(0, 0.7));
        }
        taken.emplace_back(at, half);
        ui::draw_text(at, {0.5F, 0.5F}, label->text, label->colour);
    }
}

/// Only if something has changed. A slow device draws drafts until the view comes to rest.
void Viewport::march(Workspace& work, MarchRequest request) {
    constexpr double slow_ms = 50;
    constexpr double rest_s = 0.4;
    constexpr int coarsest_px = 4;
    request.block_px = drawn_request_.block_px;
    const LayerRequest world = layer_request(work);
    const bool changed = work.showing.serial != drawn_serial_ || world != drawn_world_ || request != drawn_request_ ||
                         !look_alike(sketch_, drawn_sketch_);
    if (changed) changed_s_ = ImGui::GetTime();
    const bool rests = ImGui::GetTime() - changed_s_ > rest_s && !work.status.playing && !work.status.busy &&
                       !ImGui::IsAnyItemActive();
    if (!work.may_draft || rests) {
        request.block_px = 1;
    } else if (changed) {
        if (drawn_request_.block_px == draft_block_px_) {
            const double ms = work.renderer.view_ms();
            const int step = ms > slow_ms ? 1 : (ms < slow_ms / 4 ? -1 : 0);
            draft_block_px_ = std::clamp(draft_block_px_ + step, 1, coarsest_px);
        }
        request.block_px = draft_block_px_;
    }
    work.is_draft = request.block_px > 1;
    if (!changed && request == drawn_request_) return;
    work.renderer.draw_view(request, sketch_, world);
    drawn_world_ = world;
    drawn_serial_ = work.showing.serial;
    drawn_request_ = request;
    drawn_sketch_ = sketch_;
}

void Viewport::draw(Workspace& work) {
    const Moment& now = *work.moment;
    const ImVec2 corner = ImGui::GetWindowPos();
    const ImVec2 extent = ImGui::GetWindowSize();
    const glm::ivec2 size = glm::max(glm::round(in_pixels(extent)), 1.0F);
    rect_ = {glm::round(in_pixels(corner)), size};
    const Site site(now.scene->grid(), work.cameras);
    ImGui::InvisibleButton(
        "view", extent,
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    const bool is_clean = work.screenshot || work.video;
    const bool has_handles = work.is_planning() && !work.through && work.layers.cameras && !is_clean;
    if (!has_handles || !handles_.drag(work, work.orbit.camera(size), corner)) navigate(work, site);
    work.place_cameras();
    // Not while a slider is held: the view would follow whatever that slider moves, and hide the change.
    if (work.keep_framed && !work.through && !ImGui::IsAnyItemActive()) work.orbit.frame(outline_of(work, site), size);
    follow(work, site);
    if (work.is_planning()) work.update_plan();

    MarchRequest request{site.grid, work.view_settings()};
    if (work.through) {
        request.backdrop_camera = *work.through;
        request.backdrop = work.loupe.rect(now.rig.cameras[*work.through].lens.size, size);
        request.show_motion = work.layers.motion;
        work.show_picture(*work.through, std::max(request.backdrop.z, request.backdrop.w));
    }
    sketch_scene(work, site,
                 work.through ? work.loupe.camera(now.rig.cameras[*work.through], size) : work.orbit.camera(size));
    march(work, request);
    ImGui::PushClipRect(corner, corner + extent, false);
    ImGui::GetWindowDrawList()->AddImage(work.renderer.view_texture(), corner, corner + extent);
    if (work.through && request.backdrop.z > 0) {
        const glm::vec4 place = request.backdrop / density();
        const ImVec2 picture_corner = corner + ImVec2(place.x, place.y);
        mask_tint(work, *work.through, picture_corner, {place.z, place.w});
        if (work.is_painting() && !is_clean) mask_brush(work, picture_corner, {place.z, place.w});
        if (work.tab == Tab::align && !is_clean) landmark_marks(work, picture_corner, {place.z, place.w});
    }
    if (work.layers.labels) {
        const glm::vec4 shown = work.through ? request.backdrop : glm::vec4(0, 0, size);
        const glm::vec2 low = glm::max(glm::vec2(shown), 0.0F) / density();
        const glm::vec2 high = glm::min(glm::vec2(shown.x + shown.z, shown.y + shown.w), glm::vec2(size)) / density();
        draw_labels(corner, corner + ImVec2(low.x, low.y), corner + ImVec2(high.x, high.y));
        work.is_planning() ? plan_.draw_legend(work, corner + extent - ImVec2(ui::px(8), ui::px(8)))
                           : draw_legend(work, corner, corner + extent);
    }
    if (has_handles) handles_.draw(work, sketch_.viewpoint(), corner);
    ImGui::PopClipRect();
}

}  // namespace vs::panels
