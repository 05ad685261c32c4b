#include "app/window/alignment/alignment_state.hpp"

#include <algorithm>

#include "app/window/controls/notices.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/viewing/view_state.hpp"
#include "calibrate/landmarks.hpp"
#include "calibrate/plan/diagnosis.hpp"
#include "core/base/error.hpp"
#include "engine/refine/outcome.hpp"

namespace vs {

void AlignmentState::take_opened() {
    corrector_.cancel();
    corrector_.options.from_s.reset();
    correction_.reset();
}

void AlignmentState::update() {
    if (settling_frames_ > 0) --settling_frames_;
    if (std::optional<Correction> outcome = editor_.is_waiting() ? std::nullopt : corrector_.finish())
        correct(std::move(*outcome));
    problems_ = problems_in(latest_.moment());
    for (const RigChange& change : changes_.take(latest_.moment().rig_changes)) {
        // Creep is told again and again, and needs nobody's attention.
        if (change.kind != RigChange::Kind::creep) notices_.note(describe_change(change));
    }
}

std::string AlignmentState::describe_change(const RigChange& change) const {
    const Moment& now = latest_.moment();
    const std::string time = latest_.time_scale().brief(change.time_s);
    return fmt::format("{}, at {}: {}.", now.scene->cameras[change.camera].name, time, describe(change));
}

void AlignmentState::set_distance(const KnownDistance& distance) {
    notices_.attempt([&] {
        // The last correction takes it in, so that its Undo goes on working.
        const bool holds = correction_ && correction_->holds_in(editor_.scene(), true);
        refine::scale_rig(editor_.scene(), distance);
        if (holds) {
            refine::scale_rig(correction_->result->scene, distance);
            correction_->result->changed = true;
        }
        view_.frame_all();
        notices_.note("The rig is scaled, and its lengths are in metres.");
    });
}

void AlignmentState::start_self_correction() {
    correction_.reset();
    if (!latest_.moment().is_live) player_.set_playing(false);  // leaves it the machine
    corrector_.start(editor_.scene());
}

void AlignmentState::solve_for_landmarks() {
    std::vector<glm::ivec2> sizes;
    for (const Camera& camera : editor_.cameras()) sizes.push_back(camera.lens.size);
    Correction correction{true, editor_.scene()};
    try {
        correction.result =
            solve_landmarks(ready_to_correct(editor_.scene()), editor_.landmarks(), sizes, landmarks_set_focal_);
    } catch (const Error& error) {
        correction.failure = error.what();
    }
    correct(std::move(correction));
}

void AlignmentState::correct(Correction outcome) {
    correction_ = std::move(outcome);
    has_new_correction_ = true;
    settling_frames_ = 3;
    if (correction_->result) {
        // The panel says what is unknown for as long as it is, which a note would outlast.
        const std::string unknown = describe_unknowns(correction_->result->scene.rig);
        std::erase_if(correction_->result->notes, [&](const std::string& note) {
            return !unknown.empty() && note.find(unknown.substr(1)) != std::string::npos;
        });
    }
    const bool applies = correction_->holds_in(editor_.scene(), false);
    if (applies) correction_->put_into(editor_.scene(), true);
    if (correction_->by_landmarks) return;
    if (applies && std::ranges::any_of(correction_->result->cameras, &CameraChange::was_unplaced)) {
        view_.frame_all();
        view_.show_section(Tab::align, "Self-correction");
        // To where the last camera begins.
        if (!latest_.moment().is_live)
            player_.seek(std::ranges::max(editor_.scene().cameras, {}, &SceneCamera::time_offset_s).time_offset_s);
        player_.set_playing(true);
        notices_.note("The cameras are found. Save the scene to keep them.");
    } else if (applies) {
        player_.set_playing(true);
        notices_.note(correction_->result->changed ? "The cameras are corrected. Save the scene to keep that."
                                                   : "The cameras agree already.");
    } else if (correction_->result) {
        notices_.warn("The cameras were edited meanwhile, so the correction waits under Align.");
    } else if (view_.tab() != Tab::align && !awaits_placing(editor_.scene())) {
        notices_.warn("Self-correction changed nothing: " + correction_->describe_failure());
    }
}

}  // namespace vs
