#include "app/window/editing/scene_files.hpp"

#include <algorithm>
#include <utility>

#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/controls/widgets.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/preferences.hpp"
#include "core/base/error.hpp"
#include "engine/keeping/stored_scene.hpp"
#include "engine/load_scene.hpp"
#include "engine/player.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/export/save_scene.hpp"
#include "scene/address.hpp"
#include "store/file/schema.hpp"

namespace vs {
namespace {

/// Whether saving would lose what another program has written there since `text` was read.
bool has_changed(const Path& file, const std::string& text) {
    std::error_code ignored;
    try {
        return exists(file, ignored) && load_scene(file, {}, IfEmpty::allow).text != text;
    } catch (const Error&) {
        return true;
    }
}

}  // namespace

Path SceneFiles::folder() const {
    const Scene& scene = editor_.scene();
    std::error_code ignored;
    if (!scene.file.empty()) return absolute(scene.file, ignored).parent_path();
    // A new scene belongs with its videos.
    for (const SceneCamera& camera : scene.cameras) {
        if (!camera.source.empty() && !is_live(camera) && exists(scene.resolve(camera.source[0]), ignored))
            return weakly_canonical(scene.resolve(camera.source[0]), ignored).parent_path();
    }
    return std::filesystem::current_path(ignored);
}

std::string SceneFiles::stem() const {
    const Scene& scene = editor_.scene();
    return scene.file.empty() ? (editor_.is_demo() ? "demo" : "scene") : scene.file.stem().string();
}

bool SceneFiles::is_modified() const {
    Document now = editor_.document();
    if (is_in_store_) now.scene.zones = saved_.scene.zones;  // the store takes them as they are drawn
    return !describe_change(saved_, now).empty();
}

void SceneFiles::leave_scene(const char* verb, std::function<void()> work) {
    dialog_.cancel();  // its answer would be about this scene
    const auto leave = [this, work = std::move(work)] {
        ongoing_.stop();
        work();
    };
    const auto settle_changes = [this, leave] {
        if (!is_modified() || editor_.is_demo()) return leave();
        forms_.close();
        after_leaving_ = leave;
    };
    const std::string ongoing = ongoing_.describe();
    if (ongoing.empty() || is_asking()) return settle_changes();
    const auto draw = [verb, ongoing, settle_changes] {
        ui::wrapped_text(ongoing, theme::text);
        const ui::Answer answer = ui::accept_or_cancel(verb);
        if (answer == ui::Answer::accept) settle_changes();
        return answer != ui::Answer::none;
    };
    forms_.ask({"Stop what is running?", draw, 400});
}

void SceneFiles::start_new(Scene first) {
    leave_scene("Start anew", [this, first = std::move(first)] {
        player_.open(first);
        preferences_.tab = Tab::plan;
    });
}

void SceneFiles::open_checked(const Path& file) {
    Scene whole = load_scene_or_store(file);
    if (is_from_store(whole)) player_.set_playing(false);
    Scene rest = whole;
    const std::vector<std::string> missing = drop_missing_sources(rest);
    if (missing.empty()) return player_.open(std::move(whole));
    const auto draw = [this, rest, missing] {
        for (const std::string& line : std::span(missing).first(std::min<std::size_t>(missing.size(), 6)))
            ui::remark(icon::warning, theme::caution, line);
        ui::wrapped_text("Open the scene without them, and then drop the videos on the window.");
        const ui::Answer answer = ui::accept_or_cancel("Open");
        if (answer == ui::Answer::accept) player_.open(rest);
        return answer != ui::Answer::none;
    };
    forms_.ask({"Sources are missing", draw});
}

void SceneFiles::open(const Path& file) {
    notices_.attempt([&] {
        // A faulty file is refused before anything is asked. It is read again in case it is saved to.
        load_scene_or_store(file);
        leave_scene("Open", [this, file] { notices_.attempt([&] { open_checked(file); }); });
    });
}

void SceneFiles::ask_to_open(bool for_store) {
    dialog_.ask({for_store ? "Open a store" : "Open a scene", folder() / "", for_store ? ".db" : ".toml", false,
                 [this](const Path& file) { open(file); }});
}

void SceneFiles::load_landmarks(const Path& file) {
    const Scene& scene = editor_.scene();
    std::vector<Landmark>& landmarks = editor_.landmarks();
    std::vector<Landmark> loaded = read_landmarks(file, scene.site);
    for (const Landmark& landmark : loaded)
        with_context(file.string(), [&] { return scene.camera_named(landmark.camera); });
    std::erase_if(landmarks,
                  [&](const Landmark& old) { return std::ranges::count(loaded, old.camera, &Landmark::camera) > 0; });
    landmarks.insert(landmarks.end(), loaded.begin(), loaded.end());
}

void SceneFiles::open_own_landmarks() {
    const Scene& scene = editor_.scene();
    landmarks_file_.clear();
    std::error_code ignored;
    const Path file = landmarks_beside(scene.file);
    if (scene.file.empty() || !exists(file, ignored)) return;
    try {
        load_landmarks(file);
        landmarks_file_ = file;
    } catch (const Error& error) {
        notices_.warn(error.what());
    }
}

void SceneFiles::save_own_landmarks(const Document& saving) {
    const Path file = landmarks_beside(saving.scene.file);
    std::error_code error;
    const bool is_ours = equivalent(file, landmarks_file_, error);
    if (is_ours ? saving.landmarks == saved_.landmarks : saving.landmarks.empty()) return;
    if (saving.landmarks.empty()) {
        if (!remove(file, error)) throw Error("cannot remove {}: {}", file.string(), describe_errno(error.value()));
        return;
    }
    if (!is_ours && exists(file, error)) {
        throw Error("the scene is saved but not its landmarks, as {} holds others. Move it, or choose another name",
                    file.string());
    }
    write_landmarks(file, saving.landmarks);
    landmarks_file_ = file;
}

void SceneFiles::write_scene(const Path& file, const std::function<void()>& then) {
    const bool written = notices_.attempt([&] {
        if (is_store(file)) throw Error("cannot write {}: it is a store of tracks", file.string());
        Document next = editor_.document();
        Scene sources = next.scene;
        sources.file = editor_.scene().resolve(".") / "";
        check_output(sources, file, Output::other);  // its own file may have any name
        saved_.scene = next.scene = save_scene_as(next.scene, file, notices_.warner());
        editor_.take_saved(next.scene);
        is_in_store_ = false;
        preferences_.note_recent(file);
        save_own_landmarks(next);
        saved_.landmarks = next.landmarks;
    });
    if (!written) return;
    notices_.note("Saved " + file.string());
    if (then) then();
}

void SceneFiles::save(bool rename, const std::function<void()>& then) {
    const Scene& scene = editor_.scene();
    const auto write = [this, then](const Path& file) { write_scene(file, then); };
    if (rename || scene.file.empty() || is_in_store_) {
        // Not the name of the scene that the store came from, whose comments and live sources this one lacks.
        const Path own = is_in_store_ ? Path(stem() + "-stored.toml") : scene.file.filename();
        const Path name = scene.file.empty() ? "scene.toml" : own;
        return dialog_.ask({"Save the scene", folder() / name, ".toml", true, write});
    }
    if (!has_changed(scene.file, saved_.scene.text)) return write(Path(scene.file));
    const auto draw = [write, file = scene.file] {
        ui::wrapped_text(fmt::format("Another program has changed {}, and saving would replace that. To keep both, "
                                     "cancel and save under another name.",
                                     file.filename().string()),
                         theme::text);
        const ui::Answer answer = ui::accept_or_cancel("Replace");
        if (answer == ui::Answer::accept) write(file);
        return answer != ui::Answer::none;
    };
    forms_.ask({"The file has changed", draw, 400});
}

void SceneFiles::quit() {
    leave_scene("Quit", [this] { has_quit_ = true; });
}

void SceneFiles::take_opened() {
    const Scene& scene = editor_.scene();
    is_in_store_ = is_from_store(scene);
    open_own_landmarks();
    // A new scene may open with cameras, which are not saved anywhere.
    const bool is_new = scene.file.empty() && !editor_.is_demo() && !scene.is_only_volume();
    saved_ = {is_new ? blank_scene() : scene, editor_.landmarks()};
    editor_.start_history(saved_);
    preferences_.note_recent(scene.file.empty() ? Path(scene.volume_source) : scene.file);
}

void SceneFiles::draw_question() {
    const Scene& scene = editor_.scene();
    if (!ui::begin_form("Unsaved changes", is_asking(), 340)) return;
    ui::wrapped_text(
        fmt::format("Save the changes to {}?", scene.file.empty() ? "the new scene" : scene.file.filename().string()),
        theme::text);
    ImGui::Dummy({0, ui::px(4)});
    const ImVec2 size(ui::px(96), 0);
    const bool saves = ui::button("", "Save", {}, true, size.x) || ImGui::IsKeyPressed(ImGuiKey_Enter, false);
    ImGui::SameLine();
    const bool discard = ImGui::Button("Discard", size);
    ImGui::SameLine();
    if (ImGui::Button("Cancel", size) || ImGui::IsKeyPressed(ImGuiKey_Escape, false) || saves || discard) {
        const std::function<void()> then = std::exchange(after_leaving_, {});
        ImGui::CloseCurrentPopup();
        if (saves) save(false, then);
        if (discard) then();
    }
    ImGui::EndPopup();
}

}  // namespace vs
