#include "app/window/viewing/named_views.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "core/base/error.hpp"
#include "engine/shown_scene.hpp"
#include "render/text/drawing.hpp"
#include "render/view/camera_knobs.hpp"

namespace vs {
namespace {

std::optional<std::size_t> camera_of(const Scene& scene, const SavedView& view) {
    if (view.through.empty()) return std::nullopt;
    return with_context(fmt::format("view \"{}\"", view.name), [&] { return scene.camera_named(view.through); });
}

}  // namespace

std::vector<SavedView> axis_views() {
    const auto along = [](const char* name, double heading_deg, double tilt_deg) {
        return SavedView{.name = name, .heading_deg = heading_deg, .tilt_deg = tilt_deg, .is_orthographic = true};
    };
    return {along("top", 0, -90), along("front", 0, 0), along("side", -90, 0)};
}

SavedView view_named(const Scene& scene, const std::string& name) {
    std::vector<SavedView> views = scene.views;
    for (const SceneCamera& camera : scene.cameras) views.push_back({.name = camera.name, .through = camera.name});
    for (const SavedView& view : axis_views()) views.push_back(view);
    std::vector<std::string_view> names;
    for (const SavedView& view : views) {
        if (view.name != name) {
            names.emplace_back(view.name);
            continue;
        }
        with_context(scene.title(), [&] {
            camera_of(scene, view);
            // A test would otherwise go on with the pictures of all cameras.
            if (!view.layout.camera.empty()) camera_of(scene, {.name = name, .through = view.layout.camera});
        });
        return view;
    }
    throw Error("{} has no view or camera \"{}\"; there are {}", scene.title(), name, fmt::join(names, ", "));
}

void look_as(Workspace& work, const SavedView& view) {
    const Scene& scene = work.editor.scene();
    work.view.look_through(camera_of(scene, view));
    Navigation& navigation = work.view.navigation();
    navigation.stop_following();
    if (!view.through.empty()) {
        navigation.picture_zoom() = {static_cast<float>(view.magnification), view.middle};
        return;
    }
    Orbit& orbit = navigation.orbit();
    ShownScene shown = shown_scene(work.latest.moment(), scene);
    shown.level_from_world = orbit.level_from_world;  // as the scene opened, though a camera may have moved since
    orbit = Navigation(shown).orbit();
    orbit.heading_deg = view.heading_deg.value_or(orbit.heading_deg);
    orbit.tilt_deg = view.tilt_deg.value_or(orbit.tilt_deg);
    orbit.is_orthographic = view.is_orthographic;
    orbit.target = view.target.value_or(orbit.target);
    orbit.distance_m = view.distance_m;
    navigation.keep_framed(!view.target);
}

void show_view(Workspace& work, const SavedView& view) {
    look_as(work, view);
    work.view.layers() = view.layers;
    work.preferences.layout = view.layout;
    const auto* tab = std::ranges::find(tab_names, view.tab);
    if (tab != tab_names.end()) work.view.open_tab(static_cast<Tab>(tab - tab_names.begin()));
}

SavedView present_view(Workspace& work, std::string name) {
    SavedView view{.name = std::move(name),
                   .layers = work.view.layers(),
                   .layout = work.preferences.layout,
                   .tab = tab_names[static_cast<std::size_t>(work.view.tab())]};
    view.layout.share = ui::rounded(view.layout.share);
    if (std::ranges::count(work.editor.scene().cameras, view.layout.camera, &SceneCamera::name) == 0)
        view.layout.camera.clear();
    Navigation& navigation = work.view.navigation();
    if (const std::optional<std::size_t> camera = navigation.through()) {
        const PictureZoom& zoom = navigation.picture_zoom();
        view.through = work.editor.scene().cameras[*camera].name;
        view.magnification = ui::rounded(zoom.magnification, 4);
        // Posing can drag a picture's edge past the middle.
        const auto share = [](float part) { return std::clamp(snapped(part, 2e-5), 0.0, 1.0); };
        view.middle = {share(zoom.middle.x), share(zoom.middle.y)};
        return view;
    }
    // Always with its target, so that a test's picture stays in place when a camera moves.
    const Orbit& orbit = navigation.orbit();
    const auto place = [&](int axis) {
        return std::clamp(snapped(orbit.target[axis], orbit.distance_m / 5000), -1e8, 1e8);
    };
    view.heading_deg = snapped(orbit.heading_deg, 0.02);
    view.tilt_deg = snapped(orbit.tilt_deg, 0.02);
    view.target = glm::dvec3(place(0), place(1), place(2));
    view.distance_m = std::clamp(ui::rounded(orbit.distance_m, 5), 1e-5, 1e10);
    view.is_orthographic = orbit.is_orthographic;
    return view;
}

}  // namespace vs
