// The motion settings, each camera's own, and the histogram that shows what they do.
#include <algorithm>

#include "app/window/editing/scene_editor.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/viewing/camera_pictures.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/results/inspection.hpp"
#include "core/settings.hpp"
#include "render/passes/march_request.hpp"
#include "scene/address.hpp"
#include "scene/calibrated.hpp"
#include "scene/points.hpp"
#include "scene/settings_table.hpp"

namespace vs::panels {
namespace {

bool has_own(const SceneCamera& camera) {
    return camera.threshold || camera.sigmas;
}

MotionSettings motion_of(const Scene& scene, const SceneCamera& camera) {
    const MotionSettings& all = scene.settings->motion;
    return {motion_model_in_use(*scene.settings), camera.threshold.value_or(all.threshold),
            camera.sigmas.value_or(all.sigmas)};
}

bool goes_by_noise(const MotionSettings& motion) {
    return motion.model == MotionModel::background && motion.threshold == automatic;
}

const Inspection::Changes* changes_of(const Moment& now, std::size_t camera) {
    if (!now.inspection || camera >= now.inspection->changes.size()) return nullptr;
    const std::optional<Inspection::Changes>& changes = now.inspection->changes[camera];
    return changes ? &*changes : nullptr;
}

/// What an automatic threshold comes to in this camera; 0 if that is unknown.
double automatic_threshold(const Moment& now, std::size_t camera) {
    const Inspection::Changes* changes = changes_of(now, camera);
    const bool is_automatic =
        changes != nullptr && motion_of(*now.scene, now.scene->cameras[camera]).threshold == automatic;
    return is_automatic ? ui::rounded(changes->usual_limit, 2) : 0;
}

/// Logarithmic, as noise and targets are far apart.
struct Axis {
    double low, high;
    float left, width;

    [[nodiscard]] float x_of(double value) const {
        return left + width * static_cast<float>(std::log(std::clamp(value, low, high) / low) / std::log(high / low));
    }
    [[nodiscard]] double value_at(float x) const {
        return low * std::pow(high / low, std::clamp((x - left) / width, 0.0F, 1.0F));
    }
};

/// The heights are logarithmic too. What lies beyond the axis is in the bars at its ends.
void draw_bars(std::span<const std::uint32_t> counts, const Axis& axis, float top, float bottom, double threshold) {
    const int first = Histogram::bin_of(static_cast<float>(axis.low));
    const int last = Histogram::bin_of(static_cast<float>(0.999 * axis.high));
    std::array<double, Histogram::bins> held{};
    for (int bin = 0; bin < Histogram::bins; ++bin) held[std::clamp(bin, first, last)] += counts[bin];
    const double tallest = std::log(std::ranges::max(held) + 2);
    for (int bin = first; bin <= last; ++bin) {
        if (held[bin] == 0) continue;
        const float height = (bottom - top) * static_cast<float>(std::log(held[bin] + 1) / tallest);
        const float left = std::round(axis.x_of(Histogram::edge(bin)));
        const float right = std::max(std::round(axis.x_of(Histogram::edge(bin + 1))), left + 1);
        const float cut = std::clamp(std::round(axis.x_of(threshold)), left, right);
        ImGui::GetWindowDrawList()->AddRectFilled({left, bottom - height}, {cut, bottom}, theme::faint);
        ImGui::GetWindowDrawList()->AddRectFilled({cut, bottom - height}, {right, bottom}, rgba(motion_rgb));
    }
}

void draw_ticks(const Axis& axis, float y, const char* unit) {
    const float end = axis.left + axis.width;
    const float last = end - ui::draw_text({end, y}, {1, 0}, unit, theme::muted).x - ui::px(14);
    float taken = axis.left - 1;
    for (int power = static_cast<int>(std::floor(std::log10(axis.low))); std::pow(10.0, power) < axis.high; ++power) {
        for (const double step : {1, 2, 5}) {
            const double value = step * std::pow(10.0, power);
            const std::string words = fmt::format("{:g}", value);
            const float x = std::round(axis.x_of(value));
            const float half = ui::small_text_size(words).x / 2;
            if (value < axis.low || x - half < taken || x > last) continue;
            ImGui::GetWindowDrawList()->AddRectFilled({x, y}, {x + 1, y + ui::px(2)}, theme::muted);
            ui::draw_text({x, y}, {0.5F, 0}, words, theme::muted);
            taken = x + half + ui::px(10);
        }
    }
}

/// Changes the value that is in force for the camera. With Shift, that becomes its own.
void drag_threshold(Scene& scene, SceneCamera& camera, const Axis& axis) {
    const bool in_sigmas = goes_by_noise(motion_of(scene, camera));
    const Setting& setting = setting_named(in_sigmas ? "motion.sigmas" : "motion.threshold");
    const double value = std::clamp(ui::rounded(axis.value_at(ImGui::GetIO().MousePos.x), 2), setting.min, setting.max);
    if (has_own(camera) || ImGui::GetIO().KeyShift) {
        (in_sigmas ? camera.sigmas : camera.threshold) = value;
    } else {
        setting.set(*scene.settings, 0, value);
    }
}

/// As much as fits into `width`.
std::string describe_threshold(const MotionSettings& motion, double automatic_levels, bool is_own, float width) {
    const double levels = motion.threshold == automatic ? automatic_levels : motion.threshold;
    const std::string plain = fmt::format("{:g} levels", levels);
    std::string whole = motion.threshold == automatic ? "auto: " + plain : plain;
    if (goes_by_noise(motion)) whole = fmt::format("{:g} sigma, about {}", motion.sigmas, plain);
    for (const std::string& words : {is_own ? "Own: " + whole : whole, whole, plain, fmt::format("{:g}", levels)}) {
        if (ui::small_text_size(words).x <= width) return words;
    }
    return {};
}

const char* why_no_histogram(const Moment& now, std::size_t index) {
    const SceneCamera& camera = now.scene->cameras[index];
    if (!takes_part(camera)) return "This camera is left out";
    if (is_remote(camera)) return "Its node searches its picture";
    if (gives_points(camera)) return "It gives points, which need no threshold";
    if (has_depth(camera)) return "Its depth is searched, not its colour";
    return now.states[index].present ? "" : "No frame at this time";
}

void threshold_rows(Settings& settings, MotionModel model, double automatic_levels) {
    const std::string words = automatic_levels > 0 ? fmt::format("auto: {:g} levels", automatic_levels) : "auto";
    ui::setting_row("motion.threshold", settings, automatic_levels, words.c_str());
    ImGui::BeginDisabled(!goes_by_noise({model, settings.motion.threshold}));
    ui::setting_row("motion.sigmas", settings);
    ImGui::EndDisabled();
}

void camera_rows(Workspace& work) {
    Scene& scene = work.editor.scene();
    ui::row_label("Camera", "The one whose change the histogram shows.");
    camera_combo(work.editor, work.view, -ui::px(88));
    SceneCamera& camera = scene.cameras[work.editor.selected()];
    ImGui::SameLine(0, ui::px(4));
    if (ui::tool_button("", "Own", "Give this camera a threshold and a noise margin of its own.",
                        "In the scene file: its threshold and sigmas", has_own(camera))) {
        const bool takes = !has_own(camera);
        camera.threshold = takes ? std::optional(scene.settings->motion.threshold) : std::nullopt;
        camera.sigmas = takes ? std::optional(scene.settings->motion.sigmas) : std::nullopt;
    }
    ImGui::SameLine(0, ui::px(2));
    if (ui::tool_button("", camera.is_enabled ? "On" : "Off", "A camera that is off is shown, but finds nothing.",
                        "In the scene file: enabled", camera.is_enabled))
        camera.is_enabled = !camera.is_enabled;
    change_histogram(work, work.editor.selected(), {ImGui::GetContentRegionAvail().x, ui::px(78)});
    if (!has_own(camera)) return;
    const MotionSettings before = motion_of(scene, camera);
    Settings own{.motion = before};
    ui::fitted_text(fmt::format("Only for {}:", camera.name), theme::accent);
    ImGui::PushID("own");
    threshold_rows(own, before.model, automatic_threshold(work.latest.moment(), work.editor.selected()));
    ImGui::PopID();
    if (own.motion.threshold != before.threshold) camera.threshold = own.motion.threshold;
    if (own.motion.sigmas != before.sigmas) camera.sigmas = own.motion.sigmas;
}

}  // namespace

void change_histogram(Workspace& work, std::size_t index, ImVec2 size) {
    const ImVec2 low = ImGui::GetCursorScreenPos();
    ImGui::InvisibleButton("histogram", {std::max(size.x, 1.0F), size.y});
    if (!ImGui::IsItemVisible() || size.x < ui::px(24)) return;
    work.pictures.wishes().tallies.set(index);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(low, low + size, theme::well, ui::px(4));
    const Moment& now = work.latest.moment();
    const Inspection::Changes* changes = changes_of(now, index);
    if (changes == nullptr) {
        ui::draw_text(low + size / 2, {0.5F, 0.5F}, ui::shortened(why_no_histogram(now, index), size.x, true),
                      theme::faint);
        return;
    }
    Scene& scene = work.editor.scene();
    SceneCamera& camera = scene.cameras[index];
    const MotionSettings before = motion_of(scene, camera);
    const bool in_sigmas = goes_by_noise(before);
    const double level = changes->used_levels / 255;
    Axis axis{0.5, 64, low.x + ui::px(6), size.x - ui::px(12)};
    if (!in_sigmas) {
        axis.low = (before.model == MotionModel::background ? 0.25 : 1) * level;
        axis.high = before.model == MotionModel::none ? 256 : 256 * level;
    }
    const bool is_lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (is_lit) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (ImGui::IsItemActive() && ImGui::IsMousePosValid()) drag_threshold(scene, camera, axis);
    const bool is_faint = scene.settings->projection.mode == ProjectionMode::faint;
    ui::tooltip(
        fmt::format("How many pixels have changed by how much. The red ones pass. Both scales are logarithmic.{}",
                    is_faint ? " Faint mode finds its tracks without this threshold." : ""),
        has_own(camera) ? "Drag to set this camera's own threshold"
                        : "Drag to set the threshold of all cameras, or with Shift of this one");

    const MotionSettings motion = motion_of(scene, camera);
    const double automatic_levels = ui::rounded(changes->usual_limit, 2);
    const double threshold =
        in_sigmas ? motion.sigmas : (motion.threshold == automatic ? changes->usual_limit : motion.threshold);
    const float line = ui::small_text_size("").y;
    const bool has_ticks = size.y > 4 * line;
    const float bottom = low.y + size.y - (has_ticks ? line + ui::px(1) : ui::px(3));
    draw_bars(changes->tally.counts[in_sigmas ? ChangeTally::sigmas : ChangeTally::change], axis,
              low.y + line + ui::px(3), bottom, threshold);
    if (has_ticks) draw_ticks(axis, bottom, in_sigmas ? "sigma" : "levels");
    const float x = std::round(axis.x_of(threshold));
    const ImU32 colour = is_lit ? theme::text : theme::accent;
    const float top = low.y + line + ui::px(2);
    list.AddRectFilled({x - ui::px(1), top}, {x + ui::px(1), bottom}, colour);
    list.AddTriangleFilled({x - ui::px(5), top}, {x + ui::px(5), top}, {x, top + ui::px(7)}, colour);
    const std::string words = describe_threshold(motion, automatic_levels, has_own(camera), axis.width);
    const float half = ui::small_text_size(words).x / 2;
    const float middle = std::min(std::max(x, axis.left + half), axis.left + axis.width - half);
    ui::draw_text({std::round(middle - half), low.y + ui::px(1)}, {0, 0}, words,
                  has_own(camera) ? theme::accent : theme::text);
}

void motion_rows(Workspace& work) {
    Scene& scene = work.editor.scene();
    Settings& now = *scene.settings;
    const bool is_faint = now.projection.mode == ProjectionMode::faint;
    Settings in_use = now;
    in_use.motion.model = motion_model_in_use(now);
    ImGui::BeginDisabled(is_faint);
    ui::setting_row("motion.model", is_faint ? in_use : now);
    ImGui::EndDisabled();
    const bool has_camera = !scene.cameras.empty();
    const bool speaks_for_all = has_camera && !has_own(scene.cameras[work.editor.selected()]);
    threshold_rows(now, in_use.motion.model,
                   speaks_for_all ? automatic_threshold(work.latest.moment(), work.editor.selected()) : 0);
    if (has_camera) camera_rows(work);
}

}  // namespace vs::panels
