#include "app/window/editing/importer.hpp"

#include <algorithm>
#include <numeric>

#include "app/window/alignment/problems.hpp"
#include "app/window/controls/file_dialog.hpp"
#include "app/window/controls/forms.hpp"
#include "app/window/controls/notices.hpp"
#include "app/window/controls/widgets.hpp"
#include "app/window/editing/rig.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/editing/scene_files.hpp"
#include "app/window/viewing/view_state.hpp"
#include "calibrate/plan/diagnosis.hpp"
#include "core/base/error.hpp"
#include "core/pictures/frame.hpp"
#include "core/settings.hpp"
#include "io/calibration/import.hpp"

namespace vs {
namespace {

// What becomes of an imported camera, unless it goes to the scene's camera of some index.
constexpr int added = -1;
constexpr int left_out = -2;

/// The form has a control for each option.
std::string without_option(std::string note) {
    const std::size_t start = note.find(" (--");
    return start == std::string::npos ? note : note.erase(start, note.find(')', start) + 1 - start);
}

class ImportForm {
public:
    /// Throws as import_calibration() does, but asks for a size that is missing.
    ImportForm(Workspace& work, Path path)
        : work_(work),
          path_(std::move(path)),
          base_(work.editor.is_demo() ? Document{blank_scene()} : work.editor.document()) {
        try {
            import_ = import_calibration(path_, options_);
        } catch (const NeedsSize&) {
            const bool has_picture = !work.editor.is_demo() && !work.editor.cameras().empty();
            options_.size =
                has_picture ? work.editor.cameras()[work.editor.selected()].lens.size : glm::ivec2(1920, 1080);
            import_ = import_calibration(path_, options_);
        }
        pair_cameras();
        examine();
    }

    bool operator()() {
        ui::value_row("File", path_.string(), (path_.has_filename() ? path_ : path_.parent_path()).filename().string());
        ui::value_row("Holds", {},
                      fmt::format("{}, {}", ui::count_of(targets_.size(), import_.has_poses ? "camera" : "calibration"),
                                  import_.format));
        option_rows();
        if (!base_.scene.cameras.empty()) target_rows();
        ImGui::Spacing();
        for (const std::string& note : import_.notes) ui::remark(icon::info, theme::muted, without_option(note));
        for (const Problem& problem : problems_) ui::remark(icon::warning, theme::caution, problem.text);
        if (!fault_.empty()) ui::remark(icon::warning, theme::danger, fault_);
        const ui::Answer answer = ui::accept_or_cancel("Import", fault_.empty());
        if (answer == ui::Answer::accept) work_.notices.attempt([&] { apply(); });
        return answer != ui::Answer::none;
    }

private:
    void examine() {
        constexpr std::size_t most = 3;
        const bool is_rig = import_.has_poses && import_.scene.cameras.size() > 1;
        problems_ = is_rig ? problems_in(import_.scene, diagnose(import_.scene)) : std::vector<Problem>();
        problems_.resize(std::min(problems_.size(), most));
    }

    void pair_cameras() {
        const std::vector<SceneCamera>& cameras = base_.scene.cameras;
        for (const SceneCamera& camera : import_.scene.cameras) {
            const auto named = std::ranges::find(cameras, camera.name, &SceneCamera::name);
            targets_.push_back(named != cameras.end() ? static_cast<int>(named - cameras.begin()) : added);
        }
        if (std::ranges::count(targets_, added) < std::ssize(targets_) || cameras.empty()) return;
        if (targets_.size() == 1 && !import_.has_poses) targets_[0] = static_cast<int>(work_.editor.selected());
        if (targets_.size() == cameras.size()) std::iota(targets_.begin(), targets_.end(), 0);
    }

    void option_rows() {
        static constexpr auto units = std::to_array<ui::Segment>({{"Metres", "Take its lengths as they are."},
                                                                  {"Centimetres", "Divide its lengths by 100."},
                                                                  {"Millimetres", "Divide its lengths by 1000."},
                                                                  {"Other", "Give the length of its unit."}});
        bool changed = false;
        if (options_.size) {
            glm::dvec2 size = *options_.size;
            ui::drag_row("Pictures", "The width and height that were calibrated. The file does not say.", {&size.x, 2},
                         2, 16, max_picture_side, "%.0f");
            changed = ImGui::IsItemDeactivatedAfterEdit();
            options_.size = size;
        }
        if (import_.has_poses) {
            ui::row_label("Lengths in", "The unit that the calibration was made in.");
            const std::size_t before = std::exchange(unit_, ui::segments(units, unit_));
            changed = changed || unit_ != before;
            if (constexpr std::array scales{1.0, 1e-2, 1e-3}; unit_ < scales.size()) {
                options_.scale = scales[unit_];
            } else {
                ui::drag_row("One unit is", "A distance that you measured, divided by the same in the file.",
                             {&options_.scale, 1}, 0.002 * options_.scale, 1e-9, 1e9, "%.6g m");
                changed = changed || ImGui::IsItemDeactivatedAfterEdit();
            }
        }
        const Calibration& first = import_.scene.cameras[0].calibration;
        if (options_.fisheye || (first.kind == LensKind::pinhole && first.distortion.size() == 4)) {
            ui::row_label("Fisheye", "Some files do not say which model their four coefficients belong to.");
            changed = ImGui::Checkbox("##fisheye", &options_.fisheye) || changed;
        }
        if (!changed) return;
        try {
            import_ = import_calibration(path_, options_);
            targets_.resize(import_.scene.cameras.size(), added);
            fault_.clear();
            examine();
        } catch (const Error& error) {
            fault_ = error.what();
        }
    }

    [[nodiscard]] std::string describe_target(int target) const {
        if (target < 0) return target == added ? "Add as a new camera" : "Leave out";
        return fmt::format("{} of {}", import_.has_poses ? "Pose and lens" : "Lens",
                           base_.scene.cameras[static_cast<std::size_t>(target)].name);
    }

    void target_rows() {
        ImGui::Separator();
        const float row = ImGui::GetFrameHeightWithSpacing();
        ImGui::BeginChild("targets", {0, row * std::min(static_cast<float>(targets_.size()), 6.5F)});
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            ImGui::PushID(static_cast<int>(index));
            ImGui::AlignTextToFramePadding();
            ui::text(ui::shortened(import_.scene.cameras[index].name, ui::px(162)));
            ImGui::SameLine(ui::px(170));
            ImGui::SetNextItemWidth(-FLT_MIN);
            if (ui::begin_combo(describe_target(targets_[index]))) {
                for (int target = left_out; target < std::ssize(base_.scene.cameras); ++target) {
                    if (!ui::option(target, describe_target(target), target == targets_[index])) continue;
                    if (target >= 0) std::ranges::replace(targets_, target, left_out);
                    targets_[index] = target;
                }
                ImGui::EndCombo();
            }
            ImGui::PopID();
        }
        ImGui::EndChild();
    }

    void apply() {
        Scene& scene = base_.scene;
        const Scene imported = moved_scene(import_.scene, scene.file);
        const bool was_empty = scene.is_empty();
        std::size_t taken = 0;
        std::size_t last = work_.editor.selected();
        for (std::size_t index = 0; index < targets_.size(); ++index) {
            if (targets_[index] == left_out) continue;
            const SceneCamera& from = imported.cameras[index];
            if (targets_[index] == added) {
                const std::string name = free_name(scene, from.name);
                append_camera(scene);
                const Pose planned = std::exchange(scene.cameras.back(), from).pose;
                scene.cameras.back().pose = planned;
                scene.cameras.back().name = name;
                scene.cameras.back().has_position = scene.cameras.back().has_aim = true;
                if (!import_.has_poses && has_source(from)) forget_pose(scene.cameras.back());
            }
            last = targets_[index] == added ? scene.cameras.size() - 1 : static_cast<std::size_t>(targets_[index]);
            scene.cameras[last].calibration = from.calibration;
            if (import_.has_poses) {
                scene.cameras[last].pose = from.pose;
                scene.cameras[last].has_position = scene.cameras[last].has_aim = true;
            }
            ++taken;
        }
        if (import_.has_poses && was_empty) scene.settings = imported.settings;
        if (import_.has_poses && taken == scene.cameras.size()) {
            scene.grid() = imported.grid();
            scene.settings->targets.keeps_to_volume = false;
            scene.rig = {.is_followed = scene.rig.is_followed};
        }
        work_.view.navigation().keep_framed(true);
        work_.editor.is_demo() ? work_.files.start_new(std::move(scene)) : work_.editor.replace(std::move(base_), last);
        work_.notices.note(fmt::format("Imported {}.", ui::count_of(taken, "camera")));
    }

    Workspace& work_;
    Path path_;
    Document base_;
    ImportOptions options_;
    Import import_;
    std::vector<int> targets_;
    std::size_t unit_ = 0;
    std::vector<Problem> problems_;
    std::string fault_;
};

}  // namespace

void ask_to_import(Workspace& work, bool from_folder) {
    const auto answer = [&work](const Path& path) {
        work.notices.attempt([&] { work.forms.ask({"Import a calibration", ImportForm(work, path)}); });
    };
    work.dialog.ask({"Choose a calibration", work.files.folder() / "", "", false, answer,
                     from_folder ? FileDialog::Choice::folder : FileDialog::Choice::file});
}

bool offer_import(Workspace& work, const Path& path) {
    try {
        work.forms.ask({"Import a calibration", ImportForm(work, path)});
        return true;
    } catch (const NotACalibration&) {
        return false;
    }
}

}  // namespace vs
