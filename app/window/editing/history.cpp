#include "app/window/editing/history.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "scene/saved_view.hpp"

namespace vs {
namespace {

std::string describe_change(SceneCamera before, const SceneCamera& after) {
    const char* verb = "changing";
    before.line = after.line;
    before.mask_line = after.mask_line;
    before.mask = after.mask;
    before.mask_is_painted = after.mask_is_painted;
    if (before == after) return "";
    if (before.pose.camera_from_world != after.pose.camera_from_world) verb = "turning";
    if (before.pose.position != after.pose.position) verb = "moving";
    if (is_placed(before) != is_placed(after)) verb = is_placed(after) ? "placing" : "forgetting the pose of";
    if (before.calibration != after.calibration) verb = "changing the lens of";
    if (before.mask_picture != after.mask_picture) verb = "changing the mask of";
    if (before.threshold != after.threshold || before.sigmas != after.sigmas) verb = "changing the threshold of";
    if (before.is_enabled != after.is_enabled) verb = after.is_enabled ? "switching on" : "switching off";
    if (before.source != after.source) verb = "changing the source of";
    if (before.name != after.name) verb = "renaming";
    return fmt::format("{} {}", verb, before.name);
}

}  // namespace

std::string describe_change(const Document& before, const Document& after) {
    const Scene& was = before.scene;
    const Scene& now = after.scene;
    if (was.cameras.size() != now.cameras.size()) {
        const bool adds = now.cameras.size() > was.cameras.size();
        const auto& [more, fewer] = adds ? std::tie(now.cameras, was.cameras) : std::tie(was.cameras, now.cameras);
        const auto odd = std::ranges::mismatch(more, fewer, {}, &SceneCamera::name, &SceneCamera::name).in1;
        return fmt::format("{} {}", adds ? "adding" : "removing",
                           more.size() > fewer.size() + 1 ? "cameras" : odd->name);
    }
    if (was.rig != now.rig) return "changing the rig";
    if (was.site != now.site) return "changing the site";
    if (was.clouds != now.clouds) return "changing the clouds";
    if (was.zones != now.zones) return "changing the zones";
    if (was.terrain != now.terrain) return "changing the terrain";
    std::string change;
    for (std::size_t index = 0; index < now.cameras.size(); ++index) {
        const std::string one = describe_change(was.cameras[index], now.cameras[index]);
        if (!one.empty()) change = change.empty() ? one : "changing the cameras";
    }
    if (!change.empty()) return change;
    if (was.views != now.views) return "changing the named views";
    if (was.grid() != now.grid()) return "changing the volume";
    if (was.settings != now.settings || was.depth_filter != now.depth_filter || was.fusion != now.fusion ||
        was.volume_source != now.volume_source)
        return "changing a setting";
    return before.landmarks != after.landmarks ? "changing the landmarks" : "";
}

void UndoHistory::note(Document now) {
    if (describe_change(states_[present_], now).empty()) return;
    states_.resize(++present_);
    states_.push_back(std::move(now));
    for (; present_ > most_steps || (present_ > 1 && mask_bytes() > most_mask_bytes); --present_, ++forgotten_)
        states_.pop_front();
}

void UndoHistory::amend(Document actual) {
    const auto place = states_.begin() + static_cast<std::ptrdiff_t>(present_);
    *place = std::move(actual);
    if (present_ > 0 && undoable().empty()) {
        states_.erase(place);
        --present_;
    } else if (present_ + 1 < states_.size() && redoable().empty()) {
        states_.erase(place);
    }
}

void UndoHistory::note_saved(const Scene& saved) {
    for (Document& state : states_) {
        state.scene = moved_scene(state.scene, saved.file);
        // The files of masks now hold the saved ones.
        for (SceneCamera& camera : state.scene.cameras) {
            const auto twin = std::ranges::find(saved.cameras, camera.mask_picture, &SceneCamera::mask_picture);
            const bool is_on_file = twin != saved.cameras.end();
            if (!camera.mask_picture) continue;
            camera.mask_is_painted = !is_on_file;
            if (is_on_file) camera.mask = twin->mask;
        }
    }
    states_[present_].scene = saved;
}

std::string UndoHistory::undoable() const {
    return present_ > 0 ? describe_change(states_[present_ - 1], states_[present_]) : "";
}

std::string UndoHistory::redoable() const {
    return present_ + 1 < states_.size() ? describe_change(states_[present_], states_[present_ + 1]) : "";
}

const Document& UndoHistory::undo() {
    present_ -= present_ > 0 ? 1 : 0;
    return states_[present_];
}

const Document& UndoHistory::redo() {
    present_ += present_ + 1 < states_.size() ? 1 : 0;
    return states_[present_];
}

std::size_t UndoHistory::mask_bytes() const {
    std::set<const MaskPicture*> counted{nullptr};
    std::size_t bytes = 0;
    for (const Document& state : states_) {
        for (const SceneCamera& camera : state.scene.cameras) {
            if (counted.insert(camera.mask_picture.get()).second) bytes += camera.mask_picture->pixels.size();
        }
    }
    return bytes;
}

}  // namespace vs
