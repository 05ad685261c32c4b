#include "app/window/editing/scene_editor.hpp"

#include <imgui.h>
#include <algorithm>
#include <utility>

#include "core/geometry/coverage.hpp"
#include "core/settings.hpp"
#include "engine/player.hpp"
#include "engine/shown_scene.hpp"

namespace vs {

Scene blank_scene() {
    Scene scene = parse_scene("", {}, {}, IfEmpty::allow);
    scene.grid() = grid_for({});
    return scene;
}

Document SceneEditor::document() const {
    return awaited_ ? *awaited_ : Document{scene_, landmarks_};
}

void SceneEditor::replace(Document next, std::size_t selection) {
    if (next.scene.cameras.size() != scene_.cameras.size()) {
        scene_.file = next.scene.file;
        awaited_ = std::move(next);
        awaited_selection_ = selection;
        return;
    }
    awaited_.reset();
    awaited_selection_.reset();
    // In place, as a panel may be holding on to a camera.
    std::vector<SceneCamera> kept = std::move(scene_.cameras);
    std::ranges::move(next.scene.cameras, kept.begin());
    scene_ = std::move(next.scene);
    scene_.cameras = std::move(kept);
    landmarks_ = std::move(next.landmarks);
    if (selection < scene_.cameras.size()) selected_ = selection;
}

void SceneEditor::undo() {
    if (ImGui::IsAnyItemActive()) return;
    history_.note(document());
    replace(history_.undo(), selected_);
}

void SceneEditor::redo() {
    if (ImGui::IsAnyItemActive()) return;
    history_.note(document());
    replace(history_.redo(), selected_);
}

void SceneEditor::start_history(Document first) {
    history_ = UndoHistory(std::move(first));
}

void SceneEditor::take_saved(Scene saved) {
    Document next = document();
    history_.note(next);
    history_.note_saved(saved);
    next.scene = std::move(saved);
    replace(std::move(next), awaited_selection_.value_or(selected_));
}

void SceneEditor::take_opened(const Scene& opened) {
    scene_ = sent_ = opened;
    landmarks_.clear();
    awaited_.reset();
    awaited_selection_.reset();
    selected_ = 0;
}

void SceneEditor::take_refusal(const Moment& latest) {
    const ViewSettings view = scene_.settings->view;
    const std::string text = scene_.text;
    scene_ = moved_scene(*latest.scene, scene_.file);
    scene_.settings->view = view;
    scene_.settings->view.colour_by = latest.scene->settings->view.colour_by;
    scene_.settings->view.bodies = latest.scene->settings->view.bodies;
    scene_.text = text;
    sent_ = scene_;
    awaited_.reset();
    awaited_selection_.reset();
    history_.amend(document());
}

void SceneEditor::match_cameras(const Moment& latest) {
    const std::size_t count = latest.rig.cameras.size();
    if (scene_.cameras.size() != count) {
        // A replacement that has been overtaken by another shows until that one comes.
        awaited_ = document();
        scene_.cameras = latest.scene->cameras;
    }
    if (awaited_ && awaited_->scene.cameras.size() == count) {
        scene_ = std::move(awaited_->scene);
        landmarks_ = std::move(awaited_->landmarks);
        awaited_.reset();
        selected_ = std::exchange(awaited_selection_, std::nullopt).value_or(selected_);
    }
    selected_ = std::min(selected_, std::max<std::size_t>(count, 1) - 1);
    place_cameras(latest);
}

void SceneEditor::place_cameras(const Moment& latest) {
    cameras_ = placed_cameras(latest, scene_);
}

void SceneEditor::send(Player& player, std::uint64_t opening) {
    // A drag, a stroke or a typed value is one step.
    if (!ImGui::IsAnyItemActive()) history_.note(document());
    const Scene& latest = awaited_ ? awaited_->scene : scene_;
    // Only the renderer uses the rest of these.
    const ViewSettings painted = std::exchange(sent_.settings->view, latest.settings->view);
    sent_.settings->view.colour_by = painted.colour_by;
    sent_.settings->view.bodies = painted.bodies;
    if (diff(sent_, latest).cost != Cost::none) {
        sent_ = latest;
        player.change(latest, opening);
    }
}

}  // namespace vs
