// Where a camera stands and looks, and where the scene lies on the Earth.
#include "app/window/controls/forms.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "core/base/error.hpp"
#include "scene/degrees.hpp"

namespace vs::panels {
namespace {

bool degrees_row(Geodetic& place, Coordinate which) {
    const bool is_latitude = which == Coordinate::latitude;
    const char* label = is_latitude ? "Latitude" : "Longitude";
    std::string words = fmt::format("{:.8f}\u00B0", is_latitude ? place.latitude : place.longitude);
    const bool typed = ui::text_row(label,
                                    "On WGS84, in degrees or with minutes and seconds. South and west are negative. "
                                    "A latitude and a longitude that are pasted together fill both fields.",
                                    words);
    bool& is_refused = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID(label));
    is_refused = is_refused && !typed && !ImGui::IsWindowAppearing();
    try {
        if (typed) place = with_coordinates(place, words, which);
    } catch (const Error&) {
        is_refused = true;
    }
    if (is_refused) ui::remark(icon::warning, theme::caution, fmt::format("That was not {}.", example_of(which)));
    return typed && !is_refused;
}

void ask_for_site(SceneEditor& editor, Forms& forms) {
    const auto draw = [&editor, origin = Geodetic{}]() mutable {
        ui::wrapped_text("Where x, y and z are 0. From there, x runs east and y north.");
        if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
        place_rows(origin);
        const ui::Answer answer = ui::accept_or_cancel("Place");
        if (answer == ui::Answer::accept) editor.scene().set_site(GeoSite{origin});
        return answer != ui::Answer::none;
    };
    forms.ask({"Place the scene on the Earth", draw, 420});
}

}  // namespace

bool place_rows(Geodetic& place) {
    const bool north = degrees_row(place, Coordinate::latitude);
    const bool east = degrees_row(place, Coordinate::longitude);
    const bool up = ui::drag_row("Height", "Above the WGS84 ellipsoid, as a GPS receiver measures it.",
                                 {&place.height, 1}, 0.02, -2e4, 1e6, "%.3f m");
    return north || east || up;
}

void place_form_row(bool& by_location) {
    static constexpr auto forms = std::to_array<ui::Segment>(
        {{"Metres", "x, y and z from the site's origin."}, {"Location", "Latitude, longitude and height."}});
    ui::row_label("Given by", "How you give this place.");
    ui::choose(forms, by_location);
}

void pose_rows(SceneEditor& editor, bool in_full) {
    Scene& scene = editor.scene();
    SceneCamera& camera = scene.cameras[editor.selected()];
    if (!camera.poses.empty()) return ui::wrapped_text("It moves: each frame's pose is in a file.");
    if (scene.site && in_full) place_form_row(camera.by_location);
    Aim aim = scene.aim_of(camera);
    if (scene.site && camera.by_location) {
        Geodetic place = scene.site->to_geodetic(camera.pose.position);
        if (place_rows(place)) {
            camera.pose.position = scene.site->to_world(place);
            camera.pose.camera_from_world = scene.rotation_of(camera, aim);
        }
    } else {
        ui::drag_row("Position", "x (east), y (north) and z (up), in metres.", {&camera.pose.position.x, 3},
                     0.05 * scene.grid().voxel, -1e8, 1e8, "%.7g");
    }
    const auto angle = [&](const char* label, const char* help, double& value, double limit) {
        if (std::abs(value) < 1e-9 || value > 360 - 1e-9) value = 0;  // or rounding shows as -0.000
        if (ui::drag_row(label, help, {&value, 1}, in_full ? 0.01 : 0.2, -limit, limit, "%.3f\u00B0"))
            camera.pose.camera_from_world = scene.rotation_of(camera, aim);
    };
    angle("Heading", "Clockwise from north, which is +y.", aim.heading, 720);
    angle("Tilt", "Up from the horizon.", aim.tilt, 90);
    if (in_full) angle("Roll", "Clockwise, seen from behind.", aim.roll, 360);
}

void site_rows(SceneEditor& editor, Forms& forms) {
    Scene& scene = editor.scene();
    if (!scene.site) {
        if (ui::button(icon::pin, "Place the scene on the Earth\u2026",
                       "Give cameras by latitude and longitude, and export tracks for maps."))
            ask_for_site(editor, forms);
        return;
    }
    ui::wrapped_text("Where x, y and z are 0.");
    Geodetic origin = scene.site->origin;
    ImGui::PushID("site");
    if (place_rows(origin)) move_site(scene, editor.landmarks(), GeoSite{origin});
    ImGui::PopID();
    if (ui::tool_button(icon::remove, "Remove the site", "The cameras keep their x, y and z.")) scene.set_site({});
}

}  // namespace vs::panels
