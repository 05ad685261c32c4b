// Choosing a camera's source.
#include <imgui.h>
#include <imgui_stdlib.h>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/editing/address.hpp"
#include "app/window/editing/frame_rate.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "scene/address.hpp"

namespace vs::panels {
namespace {

/// The answer may come long after the question, when the cameras are others.
void give_to(Workspace& work, const std::string& name, const std::string& chosen) {
    work.notices.attempt([&] {
        Document next = work.editor.document();
        const std::size_t index = next.scene.camera_named(name);
        give_source(next.scene, next.scene.cameras[index], chosen);
        with_frame_rates(work, std::move(next),
                         [&work, index](Document timed) { work.editor.replace(std::move(timed), index); });
    });
}

void ask_for_source(Workspace& work, const char* title, FileDialog::Choice choice) {
    const auto answer = [&work, name = work.editor.scene().cameras[work.editor.selected()].name](const Path& file) {
        give_to(work, name, file.string());
    };
    work.dialog.ask({title, work.files.folder() / "", "", false, answer, choice});
}

void timestamps_row(Workspace& work, SceneCamera& camera) {
    ui::row_label("Timestamps", "A file with the time of each frame.");
    if (camera.timestamps.empty()) {
        if (!ui::tool_button(icon::folder, "Choose", "Choose a CSV file, or what rpicam-vid --save-pts wrote.")) return;
        const auto answer = [&work, name = camera.name](const Path& file) {
            work.notices.attempt([&] {
                Document next = work.editor.document();
                const std::size_t index = next.scene.camera_named(name);
                next.scene.cameras[index].timestamps = as_source(next.scene, file.string());
                work.editor.replace(std::move(next), index);
            });
        };
        work.dialog.ask(
            {"Choose the timestamps", work.files.folder() / "", "", false, answer, FileDialog::Choice::file});
        return;
    }
    const std::string name = Path(camera.timestamps).filename().string();
    ImGui::PushID("timestamps");
    if (ui::tool_button(icon::close, "", "Go back to the footage's own times.")) camera.timestamps.clear();
    ImGui::PopID();
    ImGui::SameLine();
    ui::fitted_text(name, theme::muted);
}

/// Returns whether Enter was pressed in it.
bool address_form(Address& address) {
    const auto field = [](const char* label, const char* help, const char* hint, std::string& text, bool hides) {
        ui::row_label(label, help);
        ImGui::PushID(label);
        const bool entered = ImGui::InputTextWithHint(
            "##text", hint, &text, ImGuiInputTextFlags_EnterReturnsTrue | (hides ? ImGuiInputTextFlags_Password : 0));
        ImGui::PopID();
        return entered;
    };
    ui::wrapped_text(
        "A stream at rtsp://, http://, tcp://, udp:// or srt://, a device such as /dev/video0, or the broker of this "
        "camera's node at mqtt://.");
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    const bool was_hidden = Address::may_hold_secret(address.place);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    bool entered = field("Address", "It is hidden while it may hold a password.", "rtsp://192.168.1.20/stream1",
                         address.place, was_hidden);
    // What was pasted has been drawn already.
    if (!was_hidden && Address::may_hold_secret(address.place))
        list.AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), theme::control, ui::px(4));
    if (!ImGui::IsItemActive()) {
        const Address split = Address::parse(address.place);
        address.place = split.place;
        if (!split.login.empty()) address = split;
    }
    entered = field("User", "Leave it empty if the camera asks for none.", "", address.user, false) || entered;
    entered = field("Password", "Leave it empty if the camera asks for none. With srt://, it is the passphrase.", "",
                    address.password, true) ||
              entered;
    ui::wrapped_text(
        "The password is kept in the scene file. To keep it out, type ${NAME}, which stands for that environment "
        "variable.");
    return entered;
}

}  // namespace

void ask_for_address(Workspace& work, bool adds_camera) {
    const SceneCamera camera = adds_camera ? SceneCamera{} : work.editor.scene().cameras[work.editor.selected()];
    Address address = is_live(camera) ? Address::parse(camera.source[0]) : Address{};
    const auto draw = [&work, adds_camera, name = camera.name, address]() mutable {
        const bool entered = address_form(address);
        const bool is_valid = is_live(SceneCamera{.source = {address.place}});
        const ui::Answer answer = ui::accept_or_cancel("Connect", is_valid);
        if (answer != ui::Answer::accept && !(entered && is_valid)) return answer == ui::Answer::cancel;
        adds_camera ? add_camera(work.editor, work.view, work.notices, address.written())
                    : give_to(work, name, address.written());
        return true;
    };
    work.forms.ask({"Live camera", draw});
}

void source_rows(Workspace& work) {
    SceneCamera& camera = work.editor.scene().cameras[work.editor.selected()];
    const bool has_source = !camera.source.empty();
    const float width = std::floor((ImGui::GetContentRegionAvail().x - ui::px(30 + 3 * 4)) / 3);
    if (ui::button(icon::film, "Video", "Choose a video file. You can also drop one on the window.", false, width))
        ask_for_source(work, "Choose a video", FileDialog::Choice::file);
    ImGui::SameLine(0, ui::px(4));
    if (ui::button(icon::folder, "Stills", "Choose a folder of pictures.", false, width))
        ask_for_source(work, "Choose a folder of stills", FileDialog::Choice::folder);
    ImGui::SameLine(0, ui::px(4));
    if (ui::button(icon::link, "Live", "Give the address of a network camera, or a device.", false, width))
        ask_for_address(work, false);
    ImGui::SameLine(0, ui::px(4));
    ImGui::BeginDisabled(!has_source);
    if (ui::tool_button(icon::close, "", "Leave this camera without a source.")) camera.source.clear();
    ImGui::EndDisabled();
    if (camera.source.empty())
        return ui::wrapped_text(camera.depth.source.empty() ? "None yet, so it counts only in the plan."
                                                            : "Depth alone.");

    const SourceInfo& info = work.latest.moment().states[work.editor.selected()].source;
    const std::string written = is_live(camera) ? shown_address(camera.source[0]) : hide_passwords(camera.source[0]);
    const Path path = Path(written).has_filename() ? Path(written) : Path(written).parent_path();
    ui::wrapped_text(
        (is_live(camera) ? written : path.filename().string()) + (camera.source.size() > 1 ? ", \u2026" : ""),
        theme::text);
    ui::tooltip(written);
    if (camera.source == work.latest.moment().scene->cameras[work.editor.selected()].source) {
        ui::wrapped_text(fmt::format("{} \u00D7 {}, {:.5g} frames a second{}", info.size.x, info.size.y,
                                     info.frame_rate,
                                     is_live(camera) ? "" : fmt::format(", {:.2f} s", info.duration_s)));
        ui::tooltip(info.format);
    } else {
        ui::wrapped_text("Opening\u2026");
    }
    if (!is_live(camera)) {
        double rate = camera.frame_rate.value_or(info.frame_rate);
        if (camera.timestamps.empty() &&
            ui::typed_row("Frame rate", "Overrides the source's timestamps. 0 goes back to the timestamps.", rate))
            camera.frame_rate = rate > 0 ? std::optional(std::clamp(rate, 1e-3, 1e6)) : std::nullopt;
        timestamps_row(work, camera);
    }
    double offset_s = camera.time_offset_s != 0 ? camera.time_offset_s : info.late_s;
    if (ui::drag_row("Time offset", "The scene time of its first frame.", {&offset_s, 1}, 0.001, -1e7, 1e7, "%.4f s"))
        camera.time_offset_s = offset_s;
    ui::row_label("Mask", "The part of the picture that is ignored.");
    if (ui::tool_button(icon::brush, "Paint", "Look through this camera, and paint what it should ignore.", "B",
                        work.view.is_painting() && work.view.through() == work.editor.selected())) {
        if (work.view.through() != work.editor.selected()) work.view.look_through(std::nullopt);
        work.view.toggle_painting();
    }
    ImGui::SameLine();
    ui::text(camera.mask_is_painted ? "not saved" : (camera.mask.empty() ? "none" : camera.mask), theme::muted);
}

}  // namespace vs::panels
