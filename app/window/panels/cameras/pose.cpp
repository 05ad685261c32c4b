// Where a camera stands and looks, and where the scene lies on the Earth.
#include "app/window/controls/forms.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "scene/degrees.hpp"

namespace vs::panels {
namespace {

/// From 0 to 360.
double bearing(double degrees) {
    return degrees - 360 * std::floor(degrees / 360);
}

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

/// Returns whether the user changed it.
bool heights_row(Heights& heights) {
    static constexpr auto kinds = std::to_array<ui::Segment>(
        {{"Sea", "Mean sea level, as phones, maps and Google Earth give heights."},
         {"Ellipsoid", "The WGS84 ellipsoid, as surveying receivers give heights. It lies up to 107 m from the sea."}});
    const Heights before = heights;
    ui::row_label("Heights above", "What every height in the scene is measured from. Changing it keeps the numbers.");
    ui::choose(kinds, heights);
    return heights != before;
}

void ask_for_compass(SceneEditor& editor, Forms& forms) {
    const Scene& opened = editor.scene();
    const double heading = opened.aim_of(opened.cameras[editor.selected()]).heading;
    const auto draw = [&editor, reading = bearing(heading - editor.declination_deg()),
                       declination = editor.declination_deg()]() mutable {
        ui::wrapped_text(
            "A compass points to magnetic north, which can be 20\u00B0 from true north. A map's margin, or "
            "a magnetic field calculator, gives the declination for your place.");
        if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
        ui::drag_row("Compass", "Clockwise from magnetic north.", {&reading, 1}, 0.2, -360, 360, "%.2f\u00B0");
        ui::drag_row("Declination", "How far east of true north a compass points. West is negative.", {&declination, 1},
                     0.05, -180, 180, "%.2f\u00B0 east");
        ui::value_row("Heading", "Their sum.",
                      fmt::format("{:.2f}\u00B0 from true north", bearing(reading + declination)));
        Scene& scene = editor.scene();
        const ui::Answer answer = ui::accept_or_cancel("Turn", editor.selected() < scene.cameras.size());
        if (answer == ui::Answer::accept) {
            SceneCamera& camera = scene.cameras[editor.selected()];
            Aim aim = scene.aim_of(camera);
            aim.heading = reading + declination;
            camera.pose.camera_from_world = scene.rotation_of(camera, aim);
            camera.has_aim = true;
            editor.declination_deg() = declination;
        }
        return answer != ui::Answer::none;
    };
    forms.ask({"Heading from a compass", draw, 420});
}

/// In place of fields, whose zeros would pass for a pose. Returns whether the user wants to give it.
bool unknown_row(const char* label, const char* help) {
    ui::row_label(label, "Find the cameras from what flew by, or give it.");
    ImGui::AlignTextToFramePadding();
    ui::text("Not known", theme::caution);
    ImGui::SameLine();
    ImGui::PushID(label);
    const bool gives = ui::button("", "Give it", help);
    ImGui::PopID();
    return gives;
}

void error_row(const char* label, const char* help, std::optional<double>& error, double most) {
    std::string words = error ? fmt::format("{:.3g}", *error) : "";
    if (!ui::text_row(label, help, words)) return;
    const std::optional<double> typed = number_in(replaced(replaced(words, ",", "."), " ", ""));
    if (words.empty() || (typed && *typed >= 0 && *typed <= most)) error = typed;
}

void ask_for_site(SceneEditor& editor, Forms& forms) {
    const auto draw = [&editor, site = GeoSite{.heights = Heights::sea}]() mutable {
        ui::wrapped_text("Where x, y and z are 0. From there, x runs east and y to true north.");
        if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
        place_rows(site.origin, site.heights);
        heights_row(site.heights);
        const ui::Answer answer = ui::accept_or_cancel("Place");
        if (answer == ui::Answer::accept) editor.scene().set_site(site);
        return answer != ui::Answer::none;
    };
    forms.ask({"Place the scene on the Earth", draw, 420});
}

}  // namespace

bool place_rows(Geodetic& place, Heights heights) {
    const bool north = degrees_row(place, Coordinate::latitude);
    const bool east = degrees_row(place, Coordinate::longitude);
    const bool is_sea = heights == Heights::sea;
    const bool up = ui::drag_row(
        "Height",
        is_sea ? "Above mean sea level, as a phone or a map gives it."
               : "Above the WGS84 ellipsoid. Phones and maps give heights above the sea instead.",
        {&place.height, 1}, 0.02, -2e4, 1e6, is_sea ? "%.3f m above the sea" : "%.3f m above the ellipsoid");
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
    if (scene.site && in_full && camera.has_position) place_form_row(camera.by_location);
    Aim aim = scene.aim_of(camera);
    if (!camera.has_position) {
        camera.has_position = unknown_row("Position", "Type where it stands.");
    } else if (scene.site && camera.by_location) {
        Geodetic place = scene.site->to_geodetic(camera.pose.position);
        if (place_rows(place, scene.site->heights)) {
            camera.pose.position = scene.site->to_world(place);
            camera.pose.camera_from_world = scene.rotation_of(camera, aim);
        }
    } else {
        ui::drag_row("Position", "x (east), y (north) and z (up), in metres.", {&camera.pose.position.x, 3},
                     0.05 * scene.grid().voxel, -1e8, 1e8, "%.7g");
    }
    if (!camera.has_aim) {
        camera.has_aim = unknown_row("Aim", "Type its heading, tilt and roll.");
        return;
    }
    const auto angle = [&](const char* label, const char* help, double& value, double limit,
                           const char* format = "%.3f\u00B0") {
        if (std::abs(value) < 1e-9 || value > 360 - 1e-9) value = 0;  // or rounding shows as -0.000
        if (ui::drag_row(label, help, {&value, 1}, in_full ? 0.01 : 0.2, -limit, limit, format))
            camera.pose.camera_from_world = scene.rotation_of(camera, aim);
    };
    angle("Heading", "Clockwise from true north, which is +y. A compass points to magnetic north instead.", aim.heading,
          720, "%.3f\u00B0 from true north");
    angle("Tilt", "Up from the horizon.", aim.tilt, 90);
    if (in_full) angle("Roll", "Clockwise, seen from behind.", aim.roll, 360);
}

void compass_row(SceneEditor& editor, Forms& forms) {
    SceneCamera& camera = editor.scene().cameras[editor.selected()];
    if (!camera.poses.empty()) return;
    if (ui::button(icon::aim, "Heading from a compass\u2026", "Adds the declination to a compass's reading."))
        ask_for_compass(editor, forms);
    if (camera.source.empty() || (!camera.has_position && !camera.has_aim)) return;
    ImGui::SameLine(0, ui::px(4));
    if (ui::button("", "Forget", "Mark this camera as not placed, so that it is found anew.")) forget_pose(camera);
}

void doubt_rows(SceneCamera& camera) {
    error_row("Position, m", "One sigma on each axis. Refining estimates it if it is empty, and writes what it found.",
              camera.position_error_m, 1e6);
    error_row("Aim, \u00B0",
              "One sigma about each axis. Refining estimates it if it is empty, and writes what it found.",
              camera.aim_error_deg, 180);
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
    GeoSite site = *scene.site;
    ImGui::PushID("site");
    const bool has_moved = place_rows(site.origin, site.heights);
    if (heights_row(site.heights) || has_moved) move_site(scene, editor.landmarks(), site);
    ImGui::PopID();
    if (ui::tool_button(icon::remove, "Remove the site", "The cameras keep their x, y and z.")) scene.set_site({});
}

}  // namespace vs::panels
