#pragma once

#include <utility>

#include "app/window/alignment/change_log.hpp"
#include "app/window/alignment/corrector.hpp"
#include "app/window/alignment/problems.hpp"

namespace vs {

class Notices;
class Player;
class PlayerState;
class SceneEditor;
class ViewState;

/// What is wrong with the cameras, and what the last attempt to correct them gave.
class AlignmentState {
public:
    AlignmentState(Player& player, const PlayerState& latest, SceneEditor& editor, ViewState& view, Notices& notices)
        : player_(player), latest_(latest), editor_(editor), view_(view), notices_(notices) {}

    /// Forgets all that was about the scene before.
    void take_opened();
    /// Once a frame.
    void update();
    [[nodiscard]] const std::vector<Problem>& problems() const { return problems_; }

    [[nodiscard]] Corrector& corrector() { return corrector_; }
    /// While it runs, and until the panels have made room for its outcome.
    [[nodiscard]] bool needs_frames() const { return corrector_.is_running() || settling_frames_ > 0; }
    void start_self_correction();
    /// Whether solving for the landmarks may change the focal lengths.
    [[nodiscard]] bool& landmarks_set_focal() { return landmarks_set_focal_; }
    void solve_for_landmarks();

    /// Between two cameras that are placed. It takes no new fit.
    void set_distance(const KnownDistance& distance);

    /// What has happened to the cameras while the scene played, the latest first.
    [[nodiscard]] const std::vector<RigChange>& changes() const { return changes_.listed(); }
    /// The camera's name, the time and what happened, as a sentence.
    [[nodiscard]] std::string describe_change(const RigChange& change) const;

    /// The last one.
    [[nodiscard]] const std::optional<Correction>& correction() const { return correction_; }
    /// True once after each, for the panel to scroll to it.
    bool take_new_correction() { return std::exchange(has_new_correction_, false); }

private:
    /// Shows the outcome, and takes it on unless the cameras have been edited meanwhile.
    void correct(Correction outcome);

    Player& player_;
    const PlayerState& latest_;
    SceneEditor& editor_;
    ViewState& view_;
    Notices& notices_;
    std::vector<Problem> problems_;
    ChangeLog changes_;
    Corrector corrector_;
    std::optional<Correction> correction_;
    bool has_new_correction_ = false;
    int settling_frames_ = 0;
    bool landmarks_set_focal_ = false;
};

}  // namespace vs
